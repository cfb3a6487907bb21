"""Values that the compiler can work out. Each function gives an owned zval, or None."""

from __future__ import annotations

import os
from typing import cast

from zdbg.vm.annotations import uint32_t
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.shared_names import share_name
from zdbg.vm.compiler.core.tree import ast_name
from zdbg.vm.compiler.resolving.class_refs import checked_fetch_type, known_self
from zdbg.vm.compiler.resolving.names import (
    imported_class,
    unqualified,
    zend_resolve_class_name_ast,
)
from zdbg.vm.constants import (
    IS_OBJECT,
    ZEND_ACC_TRAIT,
    ZEND_FETCH_CLASS_DEFAULT,
    ZEND_FETCH_CLASS_SELF,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.opcodes import ZEND_DIV, ZEND_MOD, ZEND_SL, ZEND_SR
from zdbg.vm.outside import outside
from zdbg.vm.runtime.execution.class_lookup import zend_get_class_fetch_type
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_long
from zdbg.vm.runtime.operations.operators import BINARY_OPERATORS, UNARY_OPERATORS
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.syntax.kinds import ZEND_AST_ZVAL
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.syntax.tokens import T_CLASS_C, T_DIR, T_FILE, T_FUNC_C, T_LINE, T_METHOD_C, T_NS_C
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.string import EMPTY_STRING, ZendString
from zdbg.vm.values.zval import Zval, new_zval

RESERVED_CONSTANTS = {b"true": True, b"false": False, b"null": None}


def zend_try_ct_eval_binary_op(opcode: uint32_t, op1: Zval, op2: Zval) -> Zval | None:
    """What would warn or throw is left for run time."""
    if opcode in (ZEND_DIV, ZEND_MOD) and zval_get_long(op2) == 0:
        return None
    if opcode in (ZEND_SL, ZEND_SR) and zval_get_long(op2) < 0:
        return None
    result = new_zval()
    BINARY_OPERATORS[opcode](result, op1, op2)
    return result


def zend_ct_eval_unary_op(opcode: uint32_t, op: Zval) -> Zval:
    result = new_zval()
    UNARY_OPERATORS[opcode](result, op)
    return result


def _duplicate(value: Zval | None) -> Zval | None:
    """Only plain data is substituted: not a resource, and nothing that is still unresolved."""
    if value is None or value.type >= IS_OBJECT:
        return None
    copy = new_zval()
    ZVAL_DUP(copy, value)
    return copy


def zend_try_ct_eval_const(name: bytes, is_fully_qualified: bool) -> Zval | None:
    short_name = (name if is_fully_qualified else unqualified(name)).lower()
    if short_name in RESERVED_CONSTANTS:
        return to_zval(RESERVED_CONSTANTS[short_name])
    constant = EG.zend_constants.find(name) if compiling.file.substitute_constants else None
    return _duplicate(constant.value) if constant else None


def zend_try_ct_eval_class_const(class_ast: Ast, name: bytes) -> Zval | None:
    if class_ast.kind != ZEND_AST_ZVAL:
        return None
    lcname = zend_resolve_class_name_ast(class_ast).lower()
    ce = _known_class(lcname) if compiling.file.substitute_constants else None
    return _duplicate(ce.constants_table.get(name)) if ce else None


def _known_class(lcname: bytes) -> ClassEntry | None:
    if zend_get_class_fetch_type(lcname):
        return known_self() if lcname == b"self" else None
    ce = CG.active_class_entry
    return ce if ce and ce.name.val.lower() == lcname else EG.class_table.find(lcname)


def is_class_name_fetch(ast: Ast) -> bool:
    """Whether a class constant is really `::class`."""
    return ast_name(ast.child[1]).lower() == b"class"


def try_class_name(class_ast: Ast) -> Zval | None:
    """The value of `A::class`."""
    if class_ast.kind != ZEND_AST_ZVAL:
        compile_error("Dynamic class names are not allowed in compile-time ::class fetch")
    fetch_type = checked_fetch_type(zval_get_bytes(cast(AstZval, class_ast).val))
    if fetch_type == ZEND_FETCH_CLASS_DEFAULT:
        name = zend_resolve_class_name_ast(class_ast)
        return _shared(imported) if (imported := imported_class(class_ast)) else to_zval(name)
    ce = known_self() if fetch_type == ZEND_FETCH_CLASS_SELF else None
    return _shared(ce.name) if ce else None


def _shared(string: ZendString | None) -> Zval:
    return share_name(string or EMPTY_STRING)


def zend_try_ct_eval_magic_const(ast: Ast) -> Zval | None:
    """Only `__CLASS__` in a trait is unknown: it is the class that uses the trait."""
    if ast.attr == T_LINE:
        return to_zval(ast.lineno)
    if ast.attr == T_FILE:
        return _shared(compiling.file.filename)
    if ast.attr == T_DIR:
        return to_zval(_directory())
    if ast.attr == T_NS_C:
        return _shared(compiling.file.namespace)
    if ast.attr == T_FUNC_C:
        return _shared(compiling.op_array.function_name)
    if ast.attr == T_METHOD_C:
        return _method_name()
    ce = CG.active_class_entry
    if ce and ce.ce_flags & ZEND_ACC_TRAIT:
        return None if ast.attr == T_CLASS_C else _shared(ce.name)
    return _shared(ce.name if ce and ast.attr == T_CLASS_C else None)


def _directory() -> bytes:
    directory = os.path.dirname(compiling.file.filename.val)
    return outside.ask(os.getcwdb) if directory in (b"", b".") else directory


def _method_name() -> Zval:
    op_array, ce = compiling.op_array, CG.active_class_entry
    name = op_array.function_name
    if ce is None or (name and op_array.scope is None):
        return _shared(name)
    return to_zval(b"%b::%b" % (ce.name.val, name.val)) if name else _shared(ce.name)
