# 16. From source to oplines
# PHP compiles a whole file before it runs any of it. The lexer cuts the text into tokens, and the
# parser builds a tree of them. Precedence is in its shape: the product lies below the sum.
list compiling.php:4,6
draw ast 5

# The compiler walks the tree, children first, and emits oplines. A node's result goes into a
# temporary.
# predict: Line 5 has *, + and =. How many oplines does it become?
disassemble /s
# Two. Both operands of * were literals, so the compiler has worked out the 6 itself.

# The tree of line 6 has a GREATER node, but there is no such opcode.
draw ast 6

# The compiler has swapped the operands: 10 IS_SMALLER than $total. The `if` has become a JMPZ,
# which jumps over the ECHO if that is false.
disassemble

# The last pass gives each opline its handler, chosen by the opcode and the kinds of the operands:
# here a variable and a constant. By now the tree has been freed.
break 5
run
print opline->handler
continue
