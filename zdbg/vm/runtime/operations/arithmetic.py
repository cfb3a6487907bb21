"""+, -, *, /, % and ** on values of any type. The result may be the first operand."""

from __future__ import annotations

import math

from zdbg.vm.constants import E_WARNING, SUCCESS, ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.operations.conversions import convert_to_null
from zdbg.vm.runtime.operations.operands import (
    arithmetic_error,
    long_operands,
    unsupported_operands,
    zendi_convert_scalar_to_number,
)
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.native import store
from zdbg.vm.values.separation import zend_hash_merge, zval_copy_ctor_func
from zdbg.vm.values.zval import ZVAL_ARR, ZVAL_DEREF, ZVAL_DOUBLE, ZVAL_LONG, Zval

INF = float("inf")
NAN = float("nan")


@hot
def add_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Makes numbers of both operands and adds them. Two arrays are united instead."""
    left = zendi_convert_scalar_to_number(op1, result)
    right = zendi_convert_scalar_to_number(op2, result)
    if left is None and right is None:
        return _add_arrays(result, ZVAL_DEREF(op1), ZVAL_DEREF(op2))
    if left is None or right is None:
        return unsupported_operands(result, op1)
    total = left + right
    if type(total) is int and ZEND_LONG_MIN <= total <= ZEND_LONG_MAX:
        ZVAL_LONG(result, total)
    else:
        ZVAL_DOUBLE(result, float(left) + float(right))
    return SUCCESS


def _add_arrays(result: Zval, op1: Zval, op2: Zval) -> int:
    """The first array, and the elements of the second whose keys it lacks."""
    if result is not op1:
        ZVAL_ARR(result, op1.value)
        zval_copy_ctor_func(result)
    if result.value is not op2.value:
        zend_hash_merge(result.value, op2.value)
    return SUCCESS


@hot
def sub_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Makes numbers of both operands and subtracts. An integer that overflows is a double."""
    left = zendi_convert_scalar_to_number(op1, result)
    right = zendi_convert_scalar_to_number(op2, result)
    if left is None or right is None:
        return unsupported_operands(result, op1)
    difference = left - right
    if type(difference) is int and ZEND_LONG_MIN <= difference <= ZEND_LONG_MAX:
        ZVAL_LONG(result, difference)
    else:
        ZVAL_DOUBLE(result, float(left) - float(right))
    return SUCCESS


@hot
def mul_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Makes numbers of both operands and multiplies. An integer that overflows is a double."""
    left = zendi_convert_scalar_to_number(op1, result)
    right = zendi_convert_scalar_to_number(op2, result)
    if left is None or right is None:
        return unsupported_operands(result, op1)
    product = left * right
    if type(product) is int and ZEND_LONG_MIN <= product <= ZEND_LONG_MAX:
        ZVAL_LONG(result, product)
    else:
        ZVAL_DOUBLE(result, float(left) * float(right))
    return SUCCESS


@hot
def div_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Divides. The quotient of two integers is an integer only if nothing remains."""
    left = zendi_convert_scalar_to_number(op1, result)
    right = zendi_convert_scalar_to_number(op2, result)
    if left is None or right is None:
        return unsupported_operands(result, op1)
    if right == 0:
        zend_error(E_WARNING, "Division by zero")
        ZVAL_DOUBLE(result, left * math.copysign(INF, right))
    elif type(left) is type(right) is int and left % right == 0 and left // right <= ZEND_LONG_MAX:
        ZVAL_LONG(result, int(left // right))
    else:
        ZVAL_DOUBLE(result, float(left) / right)
    return SUCCESS


@hot
def mod_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """The remainder of two integers, with the sign of the first."""
    left, right = long_operands(result, op1, op2)
    if right == 0:
        return arithmetic_error(result, "DivisionByZeroError", "Modulo by zero")
    remainder = abs(left) % abs(right)
    ZVAL_LONG(result, -remainder if left < 0 else remainder)
    return SUCCESS


def pow_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Raises to a power. An array as the base gives 0, and as the exponent 1."""
    base = zendi_convert_scalar_to_number(op1, result)
    if base is None:
        if result is op1:
            convert_to_null(result)
        ZVAL_LONG(result, 0)
        return SUCCESS
    exponent = zendi_convert_scalar_to_number(op2, result)
    if exponent is None:
        ZVAL_LONG(result, 1)
    elif type(base) is int and type(exponent) is int and exponent >= 0:
        store(result, _integer_power(base, exponent))
    else:
        ZVAL_DOUBLE(result, double_power(base, exponent))
    return SUCCESS


def _integer_power(base: int, exponent: int) -> int | float:
    """By repeated squaring. Where that overflows decides how the double is rounded."""
    power = 1
    while exponent:
        if exponent & 1:
            exponent -= 1
            if not ZEND_LONG_MIN <= power * base <= ZEND_LONG_MAX:
                return float(power) * base * double_power(base, exponent)
            power *= base
        else:
            exponent >>= 1
            if base * base > ZEND_LONG_MAX:
                return power * double_power(float(base) * base, exponent)
            base *= base
    return power


def double_power(base: float, exponent: float) -> float:
    """C's `pow`, which gives INF or NAN where Python's raises."""
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return NAN
        return math.copysign(INF, base) if float(exponent) % 2 == 1 else INF
