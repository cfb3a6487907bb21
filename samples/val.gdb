# 1. A variable is a zval
# PHP's variables have no fixed type, but the engine is written in C, whose variables do.
# The bridge is the zval: 16 bytes that hold a value and say what type it has.
list val.php:1,7
ptype zval

# Each `echo $a` is carried out by one function of the engine, a handler. Stop in it.
break ZEND_ECHO_SPEC_CV_HANDLER
run

# One line on, the handler's `z` points to the zval of $a. Its type is 4, IS_LONG, so the
# member of the union to read is lval. The integer lies in the zval itself.
next
print z->u1.v.type
print z->value.lval

# The second echo. It is the same zval, but now its type is 6, IS_STRING.
continue
next
print z->u1.v.type

# A string does not fit in eight bytes, so the zval points to a zend_string: a header, a length
# and then the bytes. `@11` asks for eleven of them.
print z->value.str->len
print *z->value.str.val@11

# Read as an integer, the same eight bytes are only the string's address. The type alone says
# which member means anything.
print/x z->value.lval
print z->value.str
continue
