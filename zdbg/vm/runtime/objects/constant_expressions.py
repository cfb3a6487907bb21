"""Defaults and class constants that name other constants: they are resolved on first use."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    E_COMPILE_ERROR,
    E_NOTICE,
    IS_CONSTANT,
    IS_CONSTANT_AST,
    IS_CONSTANT_CLASS,
    IS_CONSTANT_UNQUALIFIED,
    IS_DOUBLE,
    IS_LONG,
    IS_NULL,
    IS_STRING,
    IS_TMP_VAR,
    IS_UNDEF,
    ZEND_ACC_CONSTANTS_UPDATED,
    ZEND_DIM_IS,
    ZEND_FETCH_CLASS_EXCEPTION,
    ZEND_FETCH_CLASS_SILENT,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.constants import constant_key, find_constant, zend_get_constant
from zdbg.vm.runtime.core.errors import zend_error, zend_error_noreturn, zend_throw_error
from zdbg.vm.runtime.execution.class_lookup import (
    fetch_relative_class,
    zend_fetch_class,
    zend_get_class_fetch_type,
)
from zdbg.vm.runtime.objects.property_lookup import default_value
from zdbg.vm.runtime.operations.arithmetic import add_function, sub_function
from zdbg.vm.runtime.operations.comparison import is_smaller_function, is_smaller_or_equal_function
from zdbg.vm.runtime.operations.conversions import zend_is_true, zval_get_long
from zdbg.vm.runtime.operations.dimensions import zend_fetch_dimension_address_read
from zdbg.vm.runtime.operations.operators import BINARY_OPERATORS, UNARY_OPERATORS
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.syntax import kinds
from zdbg.vm.syntax.nodes import Ast, AstZval
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.hash import (
    zend_hash_index_update,
    zend_hash_next_index_insert,
    zend_symtable_update,
)
from zdbg.vm.values.native import assign, to_zval
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.string import (
    EMPTY_STRING,
    ZendString,
    cstr,
    zend_string_copy,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.unresolved import ConstantName
from zdbg.vm.values.zval import (
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    Zval,
    new_zval,
    zval_ptr_dtor,
    zval_ptr_dtor_nogc,
)

#: The cells that are being resolved, to catch a constant that depends on itself.
_visited: list[Zval] = []


@macro
def Z_CONSTANT(z: Zval) -> bool:
    return IS_CONSTANT <= z.type <= IS_CONSTANT_AST


def zend_get_constant_ex(name: ZendString, scope: ClassEntry | None, flags: int) -> Zval | None:
    """The value of `NAME`, `ns\\NAME` or `Class::NAME`."""
    full_name = name.val.removeprefix(b"\\")
    prefix, _, short_name = full_name.rpartition(b":")
    if prefix.endswith(b":"):
        return _get_class_constant(prefix[:-1], short_name, scope, flags)
    if b"\\" not in full_name:
        return zend_get_constant(full_name)
    if (constant := find_constant(constant_key(full_name), full_name.lower())) is not None:
        return constant.value
    if flags & IS_CONSTANT_UNQUALIFIED:
        return zend_get_constant(full_name.rpartition(b"\\")[2])
    return None


def _get_class_constant(
    class_name: bytes, name: bytes, scope: ClassEntry | None, flags: int
) -> Zval | None:
    if kind := zend_get_class_fetch_type(class_name):
        scope = scope or (EG.scope if EG.current_execute_data else CG.active_class_entry)
        ce = fetch_relative_class(kind, scope, ZEND_FETCH_CLASS_EXCEPTION)
    else:
        string = zend_string_init(class_name)
        ce = zend_fetch_class(string, flags)
        zend_string_release(string)
    if ce is None:
        return None
    if name not in ce.constants_table:
        if not flags & ZEND_FETCH_CLASS_SILENT:
            zend_throw_error(f"Undefined class constant '{cstr(class_name)}::{cstr(name)}'")
        return None
    value = ZVAL_DEREF(ce.constants_table[name])
    return value if zval_update_constant_ex(value, ce) else None


def zval_update_constant_ex(p: Zval, scope: ClassEntry | None) -> bool:
    """Replaces a constant's name or a constant expression with its value, in place."""
    if p.type == IS_CONSTANT_AST:
        value = zend_ast_evaluate(p.value.ast, scope)
    elif p.type != IS_CONSTANT:
        return True
    elif p in _visited:
        zend_throw_error(f"Cannot declare self-referencing constant '{p.value}'")
        return False
    else:
        _visited.append(p)
        try:
            value = _resolve_name(p.value, scope)
        finally:
            _visited.pop()
    if value is None:
        return False
    zval_ptr_dtor(p)
    ZVAL_COPY_VALUE(p, value)
    return True


def _resolve_name(name: ConstantName, scope: ClassEntry | None) -> Zval | None:
    flags = name.const_flags & 0xFF
    if flags & IS_CONSTANT_CLASS:  # __CLASS__ in a trait
        return to_zval(zend_string_copy(EG.scope.name if EG.scope else EMPTY_STRING))
    if (value := zend_get_constant_ex(name, scope, flags)) is not None:
        return _duplicate(value)
    if EG.exception is not None:
        return None
    if b":" in name.val:
        zend_throw_error(f"Undefined class constant '{name}'")
    elif not flags & IS_CONSTANT_UNQUALIFIED:
        zend_throw_error("Undefined constant '{}'".format(str(name).removeprefix("\\")))
    else:
        actual = name.val.rpartition(b"\\")[2]
        zend_error(E_NOTICE, f"Use of undefined constant {cstr(actual)} - assumed '{cstr(actual)}'")
        if EG.exception is None:
            return to_zval(actual)
    return None


def _duplicate(value: Zval) -> Zval:
    result = new_zval()
    ZVAL_DUP(result, value)
    return result


def zend_update_class_constants(class_type: ClassEntry) -> bool:
    """Resolves the constants and the defaults of a class, once, before it is first used."""
    if class_type.ce_flags & ZEND_ACC_CONSTANTS_UPDATED:
        return True
    class_type.ce_flags |= ZEND_ACC_CONSTANTS_UPDATED
    if class_type.parent is not None and not zend_update_class_constants(class_type.parent):
        return False
    old_scope = EG.scope, CG.active_class_entry
    updated = _update_members(class_type)
    EG.scope, CG.active_class_entry = old_scope
    return updated


def _update_members(class_type: ClassEntry) -> bool:
    _enter_scope(class_type)
    for value in class_type.constants_table.values():
        if not zval_update_constant_ex(ZVAL_DEREF(value), class_type):
            return False
    ce: ClassEntry | None = class_type
    while ce is not None:
        _enter_scope(ce)
        for info in ce.properties_info.values():
            value = ZVAL_DEREF(default_value(class_type, info))
            if info.ce is ce and not zval_update_constant_ex(value, None):
                return False
        ce = ce.parent
    return True


def _enter_scope(ce: ClassEntry) -> None:
    if EG.current_execute_data is not None:
        EG.scope = ce
    else:
        CG.active_class_entry = ce


def zend_ast_evaluate(ast: Ast, scope: ClassEntry | None) -> Zval | None:
    """The value of a constant expression, which the caller owns. None if it threw."""
    if isinstance(ast, AstZval):
        return _evaluate_leaf(ast.val, scope)
    if ast.kind == kinds.ZEND_AST_ARRAY:
        return _evaluate_array(ast, scope)
    if ast.kind in _CHOICES:
        return _evaluate_choice(ast, scope)
    if ast.kind == kinds.ZEND_AST_DIM and ast.child[1] is None:
        zend_error_noreturn(E_COMPILE_ERROR, "Cannot use [] for reading")
    operands: list[Zval] = []
    result = None
    for child in ast.child:
        if (operand := zend_ast_evaluate(child, scope)) is None:
            break
        operands.append(operand)
    else:
        result = _apply_operator(ast, operands)
    for operand in operands:
        zval_ptr_dtor_nogc(operand)
    return result


def _evaluate_leaf(leaf: Zval, scope: ClassEntry | None) -> Zval | None:
    if scope is not None:  # a class's own expression keeps what it has resolved
        return _duplicate(leaf) if zval_update_constant_ex(leaf, scope) else None
    result = _duplicate(leaf)
    if zval_update_constant_ex(result, None):
        return result
    zval_ptr_dtor_nogc(result)
    return None


def _apply_operator(ast: Ast, operands: list[Zval]) -> Zval | None:
    result, zero = new_zval(), new_zval(IS_LONG, 0)
    op1, op2 = operands[0], operands[-1]
    match ast.kind:
        case kinds.ZEND_AST_BINARY_OP:
            BINARY_OPERATORS[ast.attr](result, op1, op2)
        case kinds.ZEND_AST_UNARY_OP:
            UNARY_OPERATORS[ast.attr](result, op1)
        case kinds.ZEND_AST_GREATER:
            is_smaller_function(result, op2, op1)
        case kinds.ZEND_AST_GREATER_EQUAL:
            is_smaller_or_equal_function(result, op2, op1)
        case kinds.ZEND_AST_UNARY_PLUS:
            add_function(result, zero, op1)
        case kinds.ZEND_AST_UNARY_MINUS:
            sub_function(result, zero, op1)
        case kinds.ZEND_AST_DIM:
            element = new_zval()
            fetch_type = BP_VAR_IS if ast.attr == ZEND_DIM_IS else BP_VAR_R
            zend_fetch_dimension_address_read(element, op1, op2, IS_TMP_VAR, fetch_type)
            ZVAL_DUP(result, ZVAL_DEREF(element))
            zval_ptr_dtor(element)
        case _:
            zend_throw_error("Unsupported constant expression")
    return None if result.type == IS_UNDEF else result


#: From the value of the first child, the child that gives the result.
_CHOICES: dict[int, Callable[[Zval], int]] = {
    kinds.ZEND_AST_AND: lambda first: 1 if zend_is_true(first) else 0,
    kinds.ZEND_AST_OR: lambda first: 0 if zend_is_true(first) else 1,
    kinds.ZEND_AST_CONDITIONAL: lambda first: 1 if zend_is_true(first) else 2,
    kinds.ZEND_AST_COALESCE: lambda first: 0 if first.type > IS_NULL else 1,
}


def _evaluate_choice(ast: Ast, scope: ClassEntry | None) -> Zval | None:
    result = first = zend_ast_evaluate(ast.child[0], scope)
    if first is None:
        return None
    chosen = _CHOICES[ast.kind](first)
    if chosen and ast.child[chosen] is not None:
        result = zend_ast_evaluate(ast.child[chosen], scope)
        zval_ptr_dtor_nogc(first)
    if result is not None and ast.kind in (kinds.ZEND_AST_AND, kinds.ZEND_AST_OR):
        assign(result, zend_is_true(result))
    return result


def _evaluate_array(ast: Ast, scope: ClassEntry | None) -> Zval | None:
    result = to_zval(zend_new_array())
    for element in ast.child:
        value_ast, key_ast = element.child
        key = new_zval() if key_ast is None else zend_ast_evaluate(key_ast, scope)
        value = key and zend_ast_evaluate(value_ast, scope)
        added = key and value and _add_element(result.value, key, value)
        if key is not None:
            zval_ptr_dtor_nogc(key)
        if not added:
            zval_ptr_dtor_nogc(result)
            return None
    return result


def _add_element(array: ZendArray, key: Zval, value: Zval) -> bool:
    if key.type == IS_UNDEF:
        if zend_hash_next_index_insert(array, value) is None:
            zval_ptr_dtor_nogc(value)
    elif key.type in (IS_STRING, IS_NULL):
        zend_symtable_update(array, key.value if key.type == IS_STRING else EMPTY_STRING, value)
    elif key.type <= IS_DOUBLE:
        zend_hash_index_update(array, zval_get_long(key), value)
    else:
        zval_ptr_dtor_nogc(value)
        zend_throw_error("Illegal offset type")
        return False
    return True
