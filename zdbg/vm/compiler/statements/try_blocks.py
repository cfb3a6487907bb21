"""`try`, `catch` and `finally`."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import Unwind, compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import compiles_statement, zend_compile_stmt
from zdbg.vm.compiler.core.emit import (
    append_op,
    get_next_op_number,
    get_temporary_variable,
    jump_to_next,
    set_op1_literal,
    zend_emit_jump,
    zend_emit_op,
)
from zdbg.vm.compiler.core.literals import lookup_cv, zend_add_class_name_literal
from zdbg.vm.compiler.core.tree import ast_string
from zdbg.vm.compiler.core.znodes import Znode
from zdbg.vm.compiler.resolving.names import names_a_class, zend_resolve_class_name_ast
from zdbg.vm.compiler.statements.jumps import aim_fast_call
from zdbg.vm.constants import IS_CV, IS_TMP_VAR, ZEND_ACC_HAS_FINALLY_BLOCK
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import ZEND_CATCH, ZEND_FAST_CALL, ZEND_FAST_RET, ZEND_JMP, ZEND_NOP
from zdbg.vm.structures.function import TryCatch
from zdbg.vm.syntax.kinds import ZEND_AST_TRY
from zdbg.vm.syntax.nodes import Ast


@compiles_statement(ZEND_AST_TRY)
def zend_compile_try(ast: Ast) -> None:
    body, catches, finally_ast = ast.child
    if not catches.child and finally_ast is None:
        compile_error("Cannot use try without catch or finally")
    _separate_from_label()
    element = TryCatch(get_next_op_number())
    compiling.op_array.try_catch_array.append(element)
    if finally_ast is not None:
        _expect_finally()
    zend_compile_stmt(body)
    to_end = []
    for catch_ast in catches.child:
        to_end.append(zend_emit_jump())
        _compile_catch(catch_ast, element, is_last=catch_ast is catches.child[-1])
    for jump in to_end:
        jump_to_next(jump)
    if finally_ast is not None:
        _compile_finally(finally_ast, element)


def _separate_from_label() -> None:
    """A jump to `label: try {}` leaves the try block, and one to `try { label: }` does not."""
    last_label = next(reversed(compiling.context.labels.values()), None)
    if last_label and last_label.opline_num == get_next_op_number():
        zend_emit_op(ZEND_NOP)


def _compile_catch(ast: Ast, element: TryCatch, is_last: bool) -> None:
    class_ast, var_ast, body = ast.child
    if not names_a_class(class_ast):
        compile_error("Bad class name in the catch statement")
    element.catch_op = element.catch_op or get_next_op_number()
    CG.zend_lineno = ast.lineno
    catch = append_op(ZEND_CATCH, None, Znode(IS_CV, lookup_cv(ast_string(var_ast))))
    set_op1_literal(catch, zend_add_class_name_literal(zend_resolve_class_name_ast(class_ast)))
    catch.result = int(is_last)
    zend_compile_stmt(body)
    # Where to go if the class does not match: past the jump that ends this block, if it has one.
    catch.extended_value = get_next_op_number() + (not is_last)


def _expect_finally() -> None:
    """One temporary holds the way back from every finally block of a function."""
    context, op_array = compiling.context, compiling.op_array
    op_array.fn_flags |= ZEND_ACC_HAS_FINALLY_BLOCK
    context.fast_call_var = context.fast_call_var or get_temporary_variable(IS_TMP_VAR)
    offset = len(op_array.try_catch_array) - 1
    context.unwinds.append(Unwind(ZEND_FAST_CALL, context.fast_call_var, offset))


def _compile_finally(body: Ast, element: TryCatch) -> None:
    """The block is a subroutine: FAST_CALL enters it, and FAST_RET comes back to a jump over it."""
    context = compiling.context
    CG.zend_lineno = body.lineno
    aim_fast_call(zend_emit_op(ZEND_FAST_CALL), context.unwinds.pop())
    to_end = zend_emit_op(ZEND_JMP)
    element.finally_op = get_next_op_number()
    context.in_finally += 1
    zend_compile_stmt(body)
    context.in_finally -= 1
    element.finally_end = get_next_op_number()
    zend_emit_op(ZEND_FAST_RET, context.fast_call_var)
    jump_to_next(to_end)
