# 15. The layout of a frame
# A call gets one block on the VM's stack: a header, the zend_execute_data, and then a slot of 16
# bytes for each variable and each temporary.
break 5
run
print sizeof(zend_execute_data)
print sizeof(zval)

# The caller wrote the arguments straight into the first slots, so they are the parameters without
# a copy.
# predict: area() takes two arguments and was given three. Where is the third?
draw frame
# It has been moved behind the temporaries, since $result needs its slot.

# An opline names no variable. It holds the slot's offset from the frame: 96 is $width, and 112 is
# $height.
print opline->op1.var
print opline->op2.var
print EX_VAR(opline->op1.var)->value.lval

# A temporary lives from the opline that writes it to the one that reads it. The product, 12, now
# waits for the addition.
stepi
draw frame

# Each header points to its caller's, which lies lower on the same stack.
print execute_data
print execute_data->prev_execute_data
continue
