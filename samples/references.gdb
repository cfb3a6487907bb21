# 7. References, and one inside a copied array
# `$b = &$a` does not make $b point to $a. The value moves into a new box, a zend_reference,
# and both variables point to the box. Neither is the original.
list references.php:4,13
break 5
run
explain

# An assignment to either goes into the box.
next
holders $a
explain

# unset takes away one name. The box stays, with one holder; 10 is IS_REFERENCE.
advance 9
print $a.u1.v.type
holders $a

# A reference to an element puts the box inside the array. The array is then shared as usual.
advance 12
holders $list[0]
holders $list

# The write separates the array, but the copy's element 0 points to the same box, and the 100
# goes into the box.
explain

# So a write to the copy has changed the original.
next
holders $first
continue
