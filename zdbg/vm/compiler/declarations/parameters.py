"""Parameters, with their types and default values, and return types."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.diagnostics import compile_error, newer_php
from zdbg.vm.compiler.core.emit import MINUS_ONE, set_result, zend_emit_op
from zdbg.vm.compiler.core.literals import lookup_cv, reserve_cache, zend_alloc_cache_slot
from zdbg.vm.compiler.core.tree import ast_name, ast_string
from zdbg.vm.compiler.core.znodes import Znode, constant_node
from zdbg.vm.compiler.resolving.class_refs import checked_fetch_type
from zdbg.vm.compiler.resolving.defaults import zend_const_expr_to_zval
from zdbg.vm.compiler.resolving.names import (
    imported_class,
    names_a_class,
    refuse_reserved_name,
    zend_is_reserved_class_name,
    zend_resolve_class_name_ast,
)
from zdbg.vm.constants import (
    _IS_BOOL,
    IS_ARRAY,
    IS_CALLABLE,
    IS_CV,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_STRING,
    IS_TRUE,
    ZEND_ACC_CLOSURE,
    ZEND_ACC_HAS_RETURN_TYPE,
    ZEND_ACC_HAS_TYPE_HINTS,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_ACC_STATIC,
    ZEND_ACC_VARIADIC,
    ZEND_NAME_NOT_FQ,
    ZEND_PARAM_REF,
    ZEND_PARAM_VARIADIC,
)
from zdbg.vm.opcodes import ZEND_RECV, ZEND_RECV_INIT, ZEND_RECV_VARIADIC
from zdbg.vm.runtime.objects.constant_expressions import Z_CONSTANT
from zdbg.vm.runtime.request.auto_globals import zend_is_auto_global
from zdbg.vm.structures.function import ArgInfo, OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.kinds import ZEND_AST_TYPE
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.string import ZendString, cstr, zend_string_copy, zend_string_init
from zdbg.vm.values.zval import Zval

_SCALAR_TYPES = {b"int": IS_LONG, b"float": IS_DOUBLE, b"string": IS_STRING, b"bool": _IS_BOOL}
#: For each type: what its default value can be besides null, and how PHP says so.
_DEFAULTS: dict[int, tuple[tuple[int, ...], str]] = {
    IS_ARRAY: ((IS_ARRAY,), "array type can only be an array or NULL"),
    IS_CALLABLE: ((), "callable type can only be NULL"),
    IS_OBJECT: ((), "a class type can only be NULL"),
    IS_DOUBLE: ((IS_DOUBLE, IS_LONG), "a float type can only be float, integer, or NULL"),
    IS_LONG: ((IS_LONG,), "a integer type can only be integer or NULL"),
    IS_STRING: ((IS_STRING,), "a string type can only be string or NULL"),
    _IS_BOOL: ((IS_FALSE, IS_TRUE), "a boolean type can only be boolean or NULL"),
}


def zend_compile_params(ast: Ast, return_type_ast: Ast | None) -> None:
    """Emits a RECV for each parameter. They are the first compiled variables."""
    op_array = compiling.op_array
    if return_type_ast is not None:
        op_array.return_info = ArgInfo(None, int(op_array.fn_flags & ZEND_ACC_RETURN_REFERENCE > 0))
        zend_compile_typename(return_type_ast, op_array.return_info)
        op_array.fn_flags |= ZEND_ACC_HAS_RETURN_TYPE
    for param_ast in ast.child:
        _compile_param(param_ast, op_array)


def _compile_param(ast: Ast, op_array: OpArray) -> None:
    type_ast, name_ast, default_ast = ast.child
    name = ast_string(name_ast)
    variable = _declare_parameter(name, op_array)
    info = ArgInfo(zend_string_copy(name), int(ast.attr & ZEND_PARAM_REF > 0))
    info.is_variadic, info.allow_null = bool(ast.attr & ZEND_PARAM_VARIADIC), True
    op_array.arg_info.append(info)
    receive = _emit_receive(info, default_ast, op_array)
    receive.op1 = len(op_array.arg_info)
    set_result(receive, variable)
    default = op_array.literals[receive.op2] if default_ast else None
    if type_ast is not None:
        op_array.fn_flags |= ZEND_ACC_HAS_TYPE_HINTS
        zend_compile_typename(type_ast, info)
        _check_default(info, default)
    if default is None:
        receive.op2 = reserve_cache() if info.class_name else MINUS_ONE
    elif info.class_name:
        zend_alloc_cache_slot(receive.op2)


def _declare_parameter(name: ZendString, op_array: OpArray) -> Znode:
    if zend_is_auto_global(name.val):
        compile_error(f"Cannot re-assign auto-global variable {name}")
    if name.val in compiling.context.cvs:
        compile_error(f"Redefinition of parameter ${name}")
    var = lookup_cv(name)
    if name.val == b"this":
        can_be_bound = op_array.scope or op_array.fn_flags & ZEND_ACC_CLOSURE
        if can_be_bound and not op_array.fn_flags & ZEND_ACC_STATIC:
            compile_error("Cannot use $this as parameter")
        op_array.this_var = var
    if op_array.fn_flags & ZEND_ACC_VARIADIC:
        compile_error("Only the last parameter can be variadic")
    return Znode(IS_CV, var)


def _emit_receive(info: ArgInfo, default_ast: Ast | None, op_array: OpArray) -> Op:
    if info.is_variadic:
        if default_ast is not None:
            compile_error("Variadic parameter cannot have a default value")
        op_array.fn_flags |= ZEND_ACC_VARIADIC
        return zend_emit_op(ZEND_RECV_VARIADIC)
    op_array.num_args += 1
    if default_ast is None:
        op_array.required_num_args = op_array.num_args
        return zend_emit_op(ZEND_RECV)
    compiling.file.substitute_constants = False
    default = zend_const_expr_to_zval(default_ast)
    compiling.file.substitute_constants = True
    return zend_emit_op(ZEND_RECV_INIT, None, constant_node(default))


def _check_default(info: ArgInfo, default: Zval | None) -> None:
    info.allow_null = default is not None and default.type == IS_NULL
    if default is not None and not info.allow_null and not Z_CONSTANT(default):
        types, rule = _DEFAULTS[info.type_hint]
        if default.type not in types:
            compile_error(f"Default value for parameters with {rule}")


def zend_compile_typename(ast: Ast, arg_info: ArgInfo) -> None:
    if ast.kind == ZEND_AST_TYPE:
        arg_info.type_hint = ast.attr
        return
    lcname = ast_name(ast).lower()
    if lcname not in _SCALAR_TYPES:
        name, imported = _class_type(ast), imported_class(ast)
        arg_info.type_hint = IS_OBJECT
        arg_info.class_name = zend_string_copy(imported) if imported else zend_string_init(name)
    elif ast.attr == ZEND_NAME_NOT_FQ:
        arg_info.type_hint = _SCALAR_TYPES[lcname]
    else:
        compile_error(f"Scalar type declaration '{cstr(lcname)}' must be unqualified")


def _class_type(ast: Ast) -> bytes:
    if not names_a_class(ast):
        checked_fetch_type(ast_name(ast))
        return ast_name(ast)
    name = zend_resolve_class_name_ast(ast)
    if zend_is_reserved_class_name(name):
        refuse_reserved_name(name, newer_php().note_for_type_name(ast_name(ast).lower()))
    return name
