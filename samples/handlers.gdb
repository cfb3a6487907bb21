# 2. From an opline to its handler
# PHP compiles a script to oplines. Each has an opcode, up to two operands and a result.
# The three assignments all have the opcode ASSIGN, but their operands differ in kind: a literal
# (CONST), a variable (CV) and the temporary (TMP) that ADD leaves.
list handlers.php:4,7
start
disassemble

# The compiler gives each opline a pointer to its handler, the function that carries it out.
# It comes from a table with 25 slots for each opcode, one for each pair of kinds.
info handler

# So the next assignment has a handler of its own, which never has to ask what kind op2 is.
next
explain

# The choice is made once, while compiling. Run again, and stop as ASSIGN's handler is chosen.
break zend_vm_get_opcode_handler if opcode == ZEND_ASSIGN
run
print op->opcode
print op->op1_type
print op->op2_type

# 16 is IS_CV and 1 is IS_CONST, which decode to 4 and 0: slot 38 * 25 + 4 * 5 + 0.
print zend_opcode_handlers[970]
delete

# At run time execute_ex only calls one opline's handler after another.
tbreak ZEND_ASSIGN_SPEC_CV_TMP_HANDLER
continue
backtrace
continue
