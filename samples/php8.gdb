# 18. What has changed by PHP 8
# engine: php 8.0
# This tour runs on your own PHP. In 7.0 a packed array has a Bucket of 32 bytes for each element,
# though it needs neither the key nor the hash.
info target
break 7
run
print sizeof(Bucket)
print sizeof(zval)

# In 8.0 and 8.1 that is still so, and the picture says "buckets". From 8.2 on it says "zvals": the
# elements lie there bare, in half the memory.
draw table $list

# In 7.0 without opcache, every array is counted.
# predict: $empty and $also were each assigned []. How many arrays is that?
print $empty.value.arr
print $also.value.arr
print &zend_empty_array
# One, which is part of the PHP binary.

# It is immutable. The zval's flags are 0, so copying the zval counts nothing. The refcount stays
# at 2, so that a write always separates first.
print $empty.u1.v.type_flags
print $empty.value.arr->gc.refcount
next
draw

# Since 7.4 a property can have a type, and a reference to it must keep to that. So a zend_reference
# has a new member, `sources`, which leads to the typed properties that hold it.
advance 13
print *$alias.value.ref->sources.ptr->name

# $alias itself has no type.
# predict: What does $alias = "many" do?
continue
# It throws a TypeError, and the value is still 1: the assignment has checked the sources.
