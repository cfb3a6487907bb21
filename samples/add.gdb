# 3. Adding a string to an integer
# C cannot add "6" and 5, so something in the engine must convert. Stop in ADD's handler.
list add.php:4,7
break ZEND_ADD_SPEC_CV_CONST_HANDLER
run

# The handler adds integers and doubles by itself, and leaves all else to add_function.
# op1 is the string (type 6) and op2 the integer (type 4).
tbreak add_function
continue
print op1->u1.v.type
print op2->u1.v.type

# add_function has the string read as a number. The answer is a type, here 4 for IS_LONG; the
# number itself comes back through the pointer lval.
tbreak _is_numeric_string_ex
continue
finish

# `explain` tells the whole opline at once. The 6 was a copy: $str is untouched.
explain

# And so it is still a string at the end.
continue
