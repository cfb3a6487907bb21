"""Asking for a value's type, and changing it."""

from __future__ import annotations

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
)
from zdbg.vm.runtime.operations.conversions import (
    convert_to_array,
    convert_to_boolean,
    convert_to_double,
    convert_to_long,
    convert_to_null,
    convert_to_object,
    convert_to_string,
    zend_is_true,
    zend_zval_type_name,
    zval_get_double,
    zval_get_long,
    zval_get_string,
)
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.stdlib.builtin import (
    Refusal,
    SharedRef,
    alias,
    builtin,
    only_counts,
)
from zdbg.vm.stdlib.strings.common import c_int, strtol_in_base, until_nul
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval

_CONVERSIONS = {
    b"integer": convert_to_long,
    b"int": convert_to_long,
    b"float": convert_to_double,
    b"double": convert_to_double,
    b"string": convert_to_string,
    b"array": convert_to_array,
    b"object": convert_to_object,
    b"bool": convert_to_boolean,
    b"boolean": convert_to_boolean,
    b"null": convert_to_null,
}


@builtin
def zif_gettype(var: Zval) -> bytes:
    if var.type == IS_RESOURCE and var.value.ptr is None:
        return b"unknown type"
    if var.type == IS_DOUBLE:
        return b"double"
    return b"NULL" if var.type == IS_NULL else zend_zval_type_name(var).encode()


@builtin
def zif_settype(var: SharedRef, type: bytes) -> bool:
    name = until_nul(type).lower()
    if name not in _CONVERSIONS:
        raise Refusal("Cannot convert to resource type" if name == b"resource" else "Invalid type")
    _CONVERSIONS[name](var)
    return True


@builtin(check_count=only_counts(1, 2))
def zif_intval(var: Zval, base: int = 10) -> int:
    if base == 10 or var.type != IS_STRING:
        return zval_get_long(var)
    return strtol_in_base(var.value.val, c_int(base))


@builtin
def zif_floatval(var: Zval) -> float:
    return zval_get_double(var)


@builtin
def zif_boolval(var: Zval) -> bool:
    return zend_is_true(var)


@builtin
def zif_strval(var: Zval) -> ZendString:
    return zval_get_string(var)


@builtin(failure=False)
def zif_is_null(var: Zval) -> bool:
    return var.type == IS_NULL


@builtin(failure=False)
def zif_is_bool(var: Zval) -> bool:
    return var.type == IS_FALSE or var.type == IS_TRUE


@builtin(failure=False)
def zif_is_int(var: Zval) -> bool:
    return var.type == IS_LONG


@builtin(failure=False)
def zif_is_float(var: Zval) -> bool:
    return var.type == IS_DOUBLE


@builtin(failure=False)
def zif_is_string(var: Zval) -> bool:
    return var.type == IS_STRING


@builtin(failure=False)
def zif_is_array(var: Zval) -> bool:
    return var.type == IS_ARRAY


@builtin(failure=False)
def zif_is_object(var: Zval) -> bool:
    """What unserialize makes for an unknown class does not count as an object."""
    return var.type == IS_OBJECT and var.value.ce.name.val != b"__PHP_Incomplete_Class"


@builtin(failure=False)
def zif_is_resource(var: Zval) -> bool:
    """A closed resource does not count as one."""
    return var.type == IS_RESOURCE and var.value.ptr is not None


@builtin
def zif_is_scalar(value: Zval) -> bool:
    return IS_FALSE <= value.type <= IS_STRING


@builtin
def zif_is_numeric(value: Zval) -> bool:
    if value.type == IS_STRING:
        return parse_number(value.value.val, 0) is not None
    return value.type == IS_LONG or value.type == IS_DOUBLE


@builtin
def zif_get_resource_type(res: Resource) -> bytes:
    return res.type_name.encode()


zif_doubleval = alias(zif_floatval)
zif_is_integer = alias(zif_is_int)
zif_is_long = alias(zif_is_int)
zif_is_double = alias(zif_is_float)
zif_is_real = alias(zif_is_float)
