"""What weak mode makes of a value that is passed for a scalar type. None is a refusal."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.annotations import zend_uchar
from zdbg.vm.constants import (
    _IS_BOOL,
    IS_DOUBLE,
    IS_LONG,
    IS_OBJECT,
    IS_STRING,
    ZEND_LONG_MAX,
    ZEND_LONG_MIN,
)
from zdbg.vm.runtime.operations.conversions import convert_to_string, zend_is_true, zval_get_number
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.values.native import assign
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval, new_zval

_LONG_RANGE = 2.0**63


def zend_parse_arg_bool_weak(arg: Zval) -> bool | None:
    return zend_is_true(arg) if arg.type <= IS_STRING else None


def zend_parse_arg_long_weak(arg: Zval, clamp: bool = False) -> int | None:
    """A double beyond the integers is refused, unless it is to be clamped."""
    number = _weak_number(arg)
    if number is None or isinstance(number, int):
        return number
    if -_LONG_RANGE <= number < _LONG_RANGE:
        return int(number)
    if clamp and number == number:
        return ZEND_LONG_MAX if number > 0 else ZEND_LONG_MIN
    return None


def zend_parse_arg_double_weak(arg: Zval) -> float | None:
    number = _weak_number(arg)
    return None if number is None else float(number)


def _weak_number(arg: Zval) -> int | float | None:
    if arg.type == IS_STRING:
        return parse_number(arg.value.val, -1)
    return zval_get_number(arg) if arg.type < IS_STRING else None


def zend_parse_arg_str_weak(arg: Zval) -> ZendString | None:
    """Converts the argument in place, so that it holds the string."""
    if arg.type <= IS_STRING:
        convert_to_string(arg)
        return arg.value
    string = new_zval()
    if arg.type != IS_OBJECT or not arg.value.handlers.cast_object(arg, string, IS_STRING):
        return None
    assign(arg, string.value)
    return arg.value


_WEAK_SCALARS: dict[int, Callable[[Zval], bool | int | float | None]] = {
    _IS_BOOL: zend_parse_arg_bool_weak,
    IS_LONG: zend_parse_arg_long_weak,
    IS_DOUBLE: zend_parse_arg_double_weak,
}


def zend_verify_weak_scalar_type_hint(type_hint: zend_uchar, arg: Zval) -> bool:
    """Converts an argument to a scalar type, if weak mode allows it."""
    if type_hint == IS_STRING:
        return zend_parse_arg_str_weak(arg) is not None
    value = _WEAK_SCALARS[type_hint](arg) if type_hint in _WEAK_SCALARS else None
    if value is not None:
        assign(arg, value)
    return value is not None
