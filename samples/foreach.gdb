# 8. foreach by reference
# The second loop only reads, and yet it changes the array.
list foreach.php:4,10
break ZEND_FE_FETCH_RW_SPEC_VAR_HANDLER
run

# By reference, each turn puts an element into a zend_reference and binds $item to it.
explain

# A loop has no scope of its own. After it, $item still shares a box with the last element.
delete
break ZEND_FE_FETCH_R_SPEC_VAR_HANDLER
continue
holders $item

# A loop by value assigns each element to $item, and an assignment goes into the box: into
# $list[2].
explain

# The last element becomes 10, then 20, and then is assigned to itself. `unset($item)` after the
# first loop would have prevented it.
delete
continue
