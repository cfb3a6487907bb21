# 12. A generator is a frame that waits
# Calling a function that has `yield` runs none of its body. Its frame is moved to the heap, and
# the result is a Generator object that owns it.
list generators.php:4,15
break 13
run
holders $numbers
print ((zend_generator *) $numbers.value.obj)->execute_data

# foreach resumes the generator, which runs that frame in an execute_ex of its own, inside the
# loop's handler. Note the frame's address.
break ZEND_YIELD_SPEC_CV_UNUSED_HANDLER
continue
backtrace 3

# YIELD stores the value and a key in the object, and makes that execute_ex return.
explain

# Between two turns the frame keeps its variables and its place. It is the same frame as before.
continue
print $n.value.lval

# When the function ends, the frame is freed. The object lives on, finished.
delete
tbreak ZEND_FE_FREE_SPEC_TMPVAR_HANDLER
continue
print ((zend_generator *) $numbers.value.obj)->execute_data
continue
