"""`return`, `yield` and `yield from`."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import (
    compiles_expression,
    compiles_statement,
    zend_compile_expr,
    zend_compile_var,
)
from zdbg.vm.compiler.core.emit import MINUS_ONE, make_result, zend_emit_op, zend_emit_op_tmp
from zdbg.vm.compiler.core.literals import reserve_cache
from zdbg.vm.compiler.core.tree import CALL_KINDS, WRITABLE_KINDS
from zdbg.vm.compiler.core.znodes import Znode, native_node
from zdbg.vm.compiler.statements.jumps import zend_handle_loops_and_finally
from zdbg.vm.constants import (
    BP_VAR_REF,
    IS_CONST,
    IS_TMP_VAR,
    ZEND_ACC_GENERATOR,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_RETURNS_FUNCTION,
    ZEND_RETURNS_VALUE,
)
from zdbg.vm.opcodes import (
    ZEND_DISCARD_EXCEPTION,
    ZEND_RETURN,
    ZEND_RETURN_BY_REF,
    ZEND_VERIFY_RETURN_TYPE,
    ZEND_YIELD,
    ZEND_YIELD_FROM,
)
from zdbg.vm.runtime.operations.conversions import zend_get_type_by_const
from zdbg.vm.structures.function import ArgInfo
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_RETURN, ZEND_AST_YIELD, ZEND_AST_YIELD_FROM
from zdbg.vm.syntax.nodes import Ast

_GENERATOR_TYPES = (b"generator", b"iterator", b"traversable")


def _returns_reference() -> bool:
    return bool(compiling.op_array.fn_flags & ZEND_ACC_RETURN_REFERENCE)


def _compile_returned(ast: Ast) -> Znode:
    if ast.kind in WRITABLE_KINDS and _returns_reference():
        return zend_compile_var(ast, BP_VAR_REF)
    return zend_compile_expr(ast)


def _emit_return(value: Znode) -> Op:
    return zend_emit_op(ZEND_RETURN_BY_REF if _returns_reference() else ZEND_RETURN, value)


@compiles_statement(ZEND_AST_RETURN)
def zend_compile_return(ast: Ast) -> None:
    expr_ast = ast.child[0]
    value = expr_ast and _compile_returned(expr_ast)
    if compiling.context.in_finally:
        zend_emit_op(ZEND_DISCARD_EXCEPTION, compiling.context.fast_call_var)
    if not compiling.op_array.fn_flags & ZEND_ACC_GENERATOR:
        value = zend_emit_return_type_check(value)
    zend_handle_loops_and_finally()
    opline = _emit_return(value or native_node(None))
    if expr_ast and expr_ast.kind in CALL_KINDS:
        opline.extended_value = ZEND_RETURNS_FUNCTION
    elif expr_ast and expr_ast.kind not in WRITABLE_KINDS and _returns_reference():
        opline.extended_value = ZEND_RETURNS_VALUE


def zend_emit_final_return(value: int | None) -> None:
    """Ends an op array: a file returns 1, and anything else null."""
    zend_emit_return_type_check(None)
    _emit_return(native_node(value)).extended_value = MINUS_ONE


def zend_emit_return_type_check(value: Znode | None) -> Znode | None:
    """Gives the value to return: the check may convert it, so a constant moves to a temporary."""
    return_info = compiling.op_array.return_info
    if return_info is None:
        return value
    check = zend_emit_op(ZEND_VERIFY_RETURN_TYPE, value)
    check.op2 = reserve_cache() if return_info.class_name else MINUS_ONE
    return make_result(check, IS_TMP_VAR) if check.op1_type == IS_CONST else value


@compiles_expression(ZEND_AST_YIELD)
def zend_compile_yield(ast: Ast) -> Znode:
    value_ast, key_ast = ast.child
    zend_mark_function_as_generator()
    key = key_ast and zend_compile_expr(key_ast)
    opline = zend_emit_op(ZEND_YIELD, value_ast and _compile_returned(value_ast), key)
    if value_ast and value_ast.kind in CALL_KINDS and _returns_reference():
        opline.extended_value = ZEND_RETURNS_FUNCTION
    return make_result(opline)


@compiles_expression(ZEND_AST_YIELD_FROM)
def zend_compile_yield_from(ast: Ast) -> Znode:
    zend_mark_function_as_generator()
    if _returns_reference():
        compile_error('Cannot use "yield from" inside a by-reference generator')
    return zend_emit_op_tmp(ZEND_YIELD_FROM, zend_compile_expr(ast.child[0]))


def zend_mark_function_as_generator() -> None:
    op_array = compiling.op_array
    if op_array.function_name is None:
        compile_error('The "yield" expression can only be used inside a function')
    if op_array.return_info:
        _check_generator_type(op_array.return_info)
    op_array.fn_flags |= ZEND_ACC_GENERATOR


def _check_generator_type(return_info: ArgInfo) -> None:
    class_name = return_info.class_name
    if class_name and class_name.val.lower() in _GENERATOR_TYPES:
        return
    compile_error(
        "Generators may only declare a return type of Generator, Iterator or Traversable,"
        f" {class_name or zend_get_type_by_const(return_info.type_hint)} is not permitted"
    )
