# 4. How instanceof decides
# An object points to its class's zend_class_entry, and that to its parent and its interfaces.
list instanceof.php:4,13
break ZEND_INSTANCEOF_SPEC_CV_CONST_HANDLER
run
print $dog.value.obj->ce
print $dog.value.obj->ce->parent

# Against a class, instanceof_class climbs through the parents, comparing pointers.
explain

# Against an interface, instanceof_interface goes through the class's list of interfaces. Dog
# names none, but its parent's were copied to its list when it was declared.
continue
print $dog.value.obj->ce->num_interfaces
explain

# With an object on the right, FETCH_CLASS first takes that object's class. The kind of op2 is
# then VAR, so the handler is another. Only Cat itself is looked for: a common parent is not enough.
tbreak ZEND_INSTANCEOF_SPEC_CV_VAR_HANDLER
continue
subtype $dog $cat
continue
