"""`break`, `continue`, `goto` and labels. Their oplines become plain jumps in pass_two."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import Label, Unwind, compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import compiles_statement, zend_compile_expr
from zdbg.vm.compiler.core.emit import append_op, get_next_op_number, set_result, zend_emit_op
from zdbg.vm.compiler.core.tree import ast_name
from zdbg.vm.constants import IS_LONG, ZEND_BRK, ZEND_CONT, ZEND_FREE_ON_RETURN, ZEND_GOTO
from zdbg.vm.opcodes import ZEND_FAST_CALL
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_BREAK, ZEND_AST_CONTINUE, ZEND_AST_GOTO, ZEND_AST_LABEL
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.string import cstr


def zend_handle_loops_and_finally() -> None:
    """Leaves all the loops and `try` blocks."""
    zend_handle_loops_and_finally_ex(-1)


def zend_handle_loops_and_finally_ex(depth: int) -> bool:
    """Frees the loops and runs the finally blocks on the way to the loop `depth` levels out.

    False if there is no such loop.
    """
    for unwind in reversed(compiling.context.unwinds):
        if unwind.opcode == ZEND_FAST_CALL:
            aim_fast_call(append_op(ZEND_FAST_CALL), unwind)
            continue
        depth -= 1
        if depth == 0:
            return True
        if unwind.variable:
            free = append_op(unwind.opcode, unwind.variable)
            free.op2, free.extended_value = unwind.offset, ZEND_FREE_ON_RETURN
    return False


def aim_fast_call(call: Op, unwind: Unwind) -> None:
    assert unwind.variable is not None
    call.op1 = unwind.offset
    set_result(call, unwind.variable)


@compiles_statement(ZEND_AST_BREAK, ZEND_AST_CONTINUE)
def zend_compile_break_continue(ast: Ast) -> None:
    keyword = "break" if ast.kind == ZEND_AST_BREAK else "continue"
    depth = _levels(ast.child[0], keyword)
    innermost = compiling.context.current_brk_cont
    if innermost == -1:
        compile_error(f"'{keyword}' not in the 'loop' or 'switch' context")
    if not zend_handle_loops_and_finally_ex(depth):
        compile_error(f"Cannot '{keyword}' {depth} levels")
    opline = zend_emit_op(ZEND_BRK if ast.kind == ZEND_AST_BREAK else ZEND_CONT)
    opline.op1, opline.op2 = innermost, depth


def _levels(ast: Ast | None, keyword: str) -> int:
    if ast is None:
        return 1
    if not isinstance(ast, AstZval):
        compile_error(f"'{keyword}' operator with non-constant operand is no longer supported")
    if ast.val.type != IS_LONG or ast.val.value < 1:
        compile_error(f"'{keyword}' operator accepts only positive numbers")
    return ast.val.value


@compiles_statement(ZEND_AST_GOTO)
def zend_compile_goto(ast: Ast) -> None:
    """The label may come later, so this leaves everything, and pass_two takes back the excess."""
    start = get_next_op_number()
    label = zend_compile_expr(ast.child[0])
    zend_handle_loops_and_finally()
    unwinding_oplines = get_next_op_number() - start
    opline = zend_emit_op(ZEND_GOTO, None, label)
    opline.op1, opline.extended_value = unwinding_oplines, compiling.context.current_brk_cont


@compiles_statement(ZEND_AST_LABEL)
def zend_compile_label(ast: Ast) -> None:
    context, name = compiling.context, ast_name(ast.child[0])
    if name in context.labels:
        compile_error(f"Label '{cstr(name)}' already defined")
    context.labels[name] = Label(get_next_op_number(), context.current_brk_cont)
