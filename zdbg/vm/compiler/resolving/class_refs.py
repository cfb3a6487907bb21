"""The class in `new A`, `A::f()`, `A::$p`, `A::C` and `instanceof A`."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import zend_compile_expr
from zdbg.vm.compiler.core.emit import make_result, set_op2_literal, zend_emit_op
from zdbg.vm.compiler.core.literals import zend_add_class_name_literal
from zdbg.vm.compiler.core.znodes import Znode, take_string
from zdbg.vm.compiler.resolving.names import (
    names_a_class,
    zend_resolve_class_name,
    zend_resolve_class_name_ast,
)
from zdbg.vm.constants import (
    IS_CONST,
    IS_STRING,
    ZEND_ACC_CLOSURE,
    ZEND_ACC_TRAIT,
    ZEND_FETCH_CLASS_DEFAULT,
    ZEND_FETCH_CLASS_EXCEPTION,
    ZEND_NAME_FQ,
)
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import ZEND_FETCH_CLASS
from zdbg.vm.runtime.execution.class_lookup import zend_get_class_fetch_type
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_ZVAL
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.string import cstr


def zend_is_scope_known() -> bool:
    """Closures can be rebound, traits are used by others, and a file takes its includer's scope."""
    op_array, ce = compiling.op_array, CG.active_class_entry
    if op_array.fn_flags & ZEND_ACC_CLOSURE:
        return False
    return op_array.function_name is not None if ce is None else not ce.ce_flags & ZEND_ACC_TRAIT


def known_self() -> ClassEntry | None:
    """The class that `self` is sure to mean."""
    return CG.active_class_entry if zend_is_scope_known() else None


def checked_fetch_type(name: bytes) -> int:
    fetch_type = zend_get_class_fetch_type(name)
    if fetch_type and CG.active_class_entry is None and zend_is_scope_known():
        compile_error(f'Cannot use "{cstr(name.lower())}" when no class scope is active')
    return fetch_type


def zend_compile_class_ref(ast: Ast, flags: int) -> Znode:
    """Emits a FETCH_CLASS."""
    name_node = zend_compile_expr(ast)
    if name_node.op_type != IS_CONST:
        opline = zend_emit_op(ZEND_FETCH_CLASS, None, name_node)
    elif name_node.holds(IS_STRING):
        opline = _fetch_named_class(take_string(name_node), ast)
    else:
        compile_error("Illegal class name")
    opline.extended_value |= flags
    return make_result(opline)


def _fetch_named_class(name: bytes, ast: Ast) -> Op:
    opline = zend_emit_op(ZEND_FETCH_CLASS)
    opline.extended_value = checked_fetch_type(name)
    if opline.extended_value == ZEND_FETCH_CLASS_DEFAULT:
        type = ast.attr if ast.kind == ZEND_AST_ZVAL else ZEND_NAME_FQ
        set_op2_literal(opline, zend_add_class_name_literal(zend_resolve_class_name(name, type)))
    return opline


def compile_class_operand(ast: Ast, flags: int = ZEND_FETCH_CLASS_EXCEPTION) -> bytes | Znode:
    """The class's full name, if it is written out, or else the result of a FETCH_CLASS."""
    if names_a_class(ast):
        return zend_resolve_class_name_ast(ast)
    return zend_compile_class_ref(ast, flags)


def class_operand(class_node: bytes | Znode) -> tuple[int, int]:
    """The kind and the number of an opline's operand."""
    if isinstance(class_node, bytes):
        return IS_CONST, zend_add_class_name_literal(class_node)
    return class_node.op_type, class_node.var


def zend_set_class_name_op1(opline: Op, class_node: bytes | Znode) -> None:
    opline.op1_type, opline.op1 = class_operand(class_node)
