# 11. What a closure captures
# A closure's code is compiled once. Each time that the script comes to it, an object of the class
# Closure is made, with its own table of static variables for what `use` names.
list closures.php:4,11
break ZEND_DECLARE_LAMBDA_FUNCTION_SPEC_CONST_UNUSED_HANDLER
run
explain

# $step was copied there and then. $total was put into a reference, which the closure shares.
tbreak closures.php:10
continue
holders $total

# A call begins by fetching them from that table into ordinary local variables.
tbreak closures.php:7
continue
disassemble

# So $step is still 1 in here, and the local $total is a third holder of the reference.
info locals
holders $total
continue
