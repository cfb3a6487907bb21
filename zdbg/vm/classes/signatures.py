"""Whether one method's signature may stand in for another's, and how PHP prints them."""

from __future__ import annotations

from zdbg.vm.constants import (
    _IS_BOOL,
    IS_ARRAY,
    IS_CONSTANT,
    IS_CONSTANT_AST,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_STRING,
    IS_TRUE,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_CTOR,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_ACC_VARIADIC,
    ZEND_USER_FUNCTION,
)
from zdbg.vm.opcodes import ZEND_RECV_INIT
from zdbg.vm.runtime.execution.class_lookup import zend_lookup_class
from zdbg.vm.runtime.operations.conversions import zend_get_type_by_const, zval_get_bytes
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import ArgInfo, Function, OpArray
from zdbg.vm.values.string import ZendString, cstr

#: Zend describes no parameters for these classes' plain getters, so any signature will do.
_UNDESCRIBED = (
    b"Iterator",
    b"IteratorAggregate",
    b"Serializable",
    b"Throwable",
    b"Exception",
    b"Error",
)
_TYPE_NAMES = {IS_LONG: "int", _IS_BOOL: "bool"}
_DEFAULT_NAMES = {
    IS_NULL: "NULL",
    IS_FALSE: "false",
    IS_TRUE: "true",
    IS_ARRAY: "Array",
    IS_CONSTANT_AST: "<expression>",
}


def scope_of(method: Function) -> ClassEntry:
    assert method.scope is not None
    return method.scope


def zend_do_perform_implementation_check(fe: Function, proto: Function) -> bool:
    """Whether `fe` accepts every call that `proto` accepts."""
    if _binds_nothing(fe, proto):
        return True
    if proto.required_num_args < fe.required_num_args or proto.num_args > fe.num_args:
        return False
    if proto.fn_flags & ~fe.fn_flags & (ZEND_ACC_RETURN_REFERENCE | ZEND_ACC_VARIADIC):
        return False
    expected = list(proto.arg_info)
    if proto.fn_flags & ZEND_ACC_VARIADIC:  # added parameters must match the variadic one
        expected += expected[-1:] * (len(fe.arg_info) - len(expected))
    for fe_arg, proto_arg in zip(fe.arg_info, expected, strict=False):
        if not _same_type(fe, fe_arg, proto, proto_arg):
            return False
        if fe_arg.pass_by_reference != proto_arg.pass_by_reference:
            return False
    return keeps_return_type(fe, proto)


def _binds_nothing(fe: Function, proto: Function) -> bool:
    scope = scope_of(proto)
    if proto.type != ZEND_USER_FUNCTION and not proto.arg_info and scope.name.val in _UNDESCRIBED:
        return True
    if fe.fn_flags & ZEND_ACC_CTOR and not proto.fn_flags & ZEND_ACC_ABSTRACT:
        return True
    return bool(proto.fn_flags & ZEND_ACC_PRIVATE)


def keeps_return_type(fe: Function, proto: Function) -> bool:
    """A return type may be added, but not changed or dropped."""
    if proto.return_info is None:
        return True
    return fe.return_info is not None and _same_type(fe, fe.return_info, proto, proto.return_info)


def _same_type(fe: Function, fe_arg: ArgInfo, proto: Function, proto_arg: ArgInfo) -> bool:
    if fe_arg.class_name is None or proto_arg.class_name is None:
        return fe_arg.class_name is proto_arg.class_name and fe_arg.type_hint == proto_arg.type_hint
    fe_name = _resolve_relative(fe_arg.class_name, fe.scope, proto.scope)
    proto_name = _resolve_relative(proto_arg.class_name, proto.scope, scope_of(proto).parent)
    if fe_name.val.lower() == proto_name.val.lower():
        return True
    if fe.type != ZEND_USER_FUNCTION:
        return False
    fe_ce, proto_ce = zend_lookup_class(fe_name), zend_lookup_class(proto_name)
    return fe_ce is not None and fe_ce is proto_ce  # one name is an alias


def _resolve_relative(
    name: ZendString, scope: ClassEntry | None, parent: ClassEntry | None
) -> ZendString:
    ce = {b"self": scope, b"parent": parent}.get(name.val.lower())
    return name if ce is None else ce.name


def zend_get_function_declaration(func: Function) -> str:
    """A method's signature, as error messages show it."""
    parameters = ", ".join(_parameter(func, number) for number in range(len(func.arg_info)))
    reference = "& " if func.fn_flags & ZEND_ACC_RETURN_REFERENCE else ""
    returns = f": {_type_name(func, func.return_info)}" if func.return_info else ""
    return f"{reference}{scope_of(func).name}::{func.function_name}({parameters}){returns}"


def _type_name(func: Function, arg: ArgInfo) -> str:
    if arg.class_name is not None:
        return str(_resolve_relative(arg.class_name, func.scope, scope_of(func).parent))
    if not arg.type_hint:
        return ""
    return _TYPE_NAMES.get(arg.type_hint) or zend_get_type_by_const(arg.type_hint)


def _parameter(func: Function, number: int) -> str:
    arg = func.arg_info[number]
    marks = ("&" if arg.pass_by_reference else "") + ("..." if arg.is_variadic else "")
    text = f"{_type_name(func, arg)} {marks}${arg.name or f'param{number}'}".lstrip()
    if number >= func.required_num_args and not arg.is_variadic:
        return f"{text} = {_default(func, number)}"
    return f"{text} = NULL" if arg.type_hint and arg.allow_null else text


def _default(func: Function, number: int) -> str:
    if not isinstance(func, OpArray):
        return "NULL"
    receivers = (op for op in func.opcodes if op.opcode == ZEND_RECV_INIT)
    value = next(op.op2_literal for op in receivers if op.op1 == number + 1)
    if value.type == IS_CONSTANT:
        return str(value.value)
    if value.type == IS_STRING:
        text = value.value.val
        return f"'{cstr(text[:10])}{'...' if len(text) > 10 else ''}'"
    return _DEFAULT_NAMES.get(value.type) or cstr(zval_get_bytes(value))
