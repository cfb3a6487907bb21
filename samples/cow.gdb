# 6. Copy-on-write
# Assigning an array behaves like a copy, but copies only the zval. The array gains a holder.
list cow.php:4,9
break 5
run
explain

# Now three zvals point to one zend_array. Its refcount is the number of its holders.
advance 7
print $a.value.arr
print $b.value.arr
holders $a

# A write must not show in the others. The refcount is above 1, so $b first gets an array of its
# own from zend_array_dup. This is called separation.
explain

# That array has one holder, so the next write happens in place.
next
explain

# `watch` and `reverse-continue` find the moment at which $b left the shared array.
watch $b
reverse-continue
holders $b
delete
continue
