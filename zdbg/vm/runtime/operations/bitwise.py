"""Shifts, and the bitwise and boolean operators. The result may be the first operand."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import IS_DOUBLE, IS_LONG, IS_STRING, SUCCESS
from zdbg.vm.runtime.operations.conversions import convert_to_null, zend_is_true, zval_get_long
from zdbg.vm.runtime.operations.numeric import wrap_long
from zdbg.vm.runtime.operations.operands import (
    arithmetic_error,
    long_operands,
    unsupported_operands,
)
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.zval import ZVAL_BOOL, ZVAL_DEREF, ZVAL_LONG, ZVAL_STRING, Zval

_INVERTED = bytes(range(255, -1, -1))


@hot
def shift_left_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Shifts an integer left. Bits that leave it are lost."""
    value, distance = long_operands(result, op1, op2)
    if distance < 0:
        return arithmetic_error(result, "ArithmeticError", "Bit shift by negative number")
    ZVAL_LONG(result, wrap_long(value << distance) if distance < 64 else 0)
    return SUCCESS


@hot
def shift_right_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Shifts an integer right, keeping its sign."""
    value, distance = long_operands(result, op1, op2)
    if distance < 0:
        return arithmetic_error(result, "ArithmeticError", "Bit shift by negative number")
    ZVAL_LONG(result, value >> distance)
    return SUCCESS


def bitwise_or_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """`|` on two integers, or byte by byte on two strings, as far as the longer goes."""
    if op1.type == IS_LONG and op2.type == IS_LONG:
        ZVAL_LONG(result, op1.value | op2.value)
        return SUCCESS
    return _combine(result, op1, op2, int.__or__, max)


def bitwise_and_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """`&` on two integers, or byte by byte on two strings, as far as the shorter goes."""
    if op1.type == IS_LONG and op2.type == IS_LONG:
        ZVAL_LONG(result, op1.value & op2.value)
        return SUCCESS
    return _combine(result, op1, op2, int.__and__, min)


def bitwise_xor_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """`^` on two integers, or byte by byte on two strings, as far as the shorter goes."""
    if op1.type == IS_LONG and op2.type == IS_LONG:
        ZVAL_LONG(result, op1.value ^ op2.value)
        return SUCCESS
    return _combine(result, op1, op2, int.__xor__, min)


@hot
def _combine(
    result: Zval,
    op1: Zval,
    op2: Zval,
    operation: Callable[[int, int], int],
    pick_length: Callable[[int, int], int],
) -> int:
    if op1.type >= IS_STRING and ZVAL_DEREF(op1).type == ZVAL_DEREF(op2).type == IS_STRING:
        left, right = ZVAL_DEREF(op1).value.val, ZVAL_DEREF(op2).value.val
        length = pick_length(len(left), len(right))
        bits = operation(*(int.from_bytes(val[:length], "little") for val in (left, right)))
        if result is op1:
            convert_to_null(result)
        ZVAL_STRING(result, bits.to_bytes(length, "little"))
    else:
        left, right = long_operands(result, op1, op2)
        ZVAL_LONG(result, operation(left, right))
    return SUCCESS


def bitwise_not_function(result: Zval, op1: Zval) -> int:
    """Flips the bits of a number, or of each byte of a string."""
    op1 = ZVAL_DEREF(op1)
    if op1.type == IS_LONG or op1.type == IS_DOUBLE:
        ZVAL_LONG(result, ~zval_get_long(op1))
    elif op1.type == IS_STRING:
        ZVAL_STRING(result, op1.value.val.translate(_INVERTED))
    else:
        return unsupported_operands(result, op1)
    return SUCCESS


def boolean_xor_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """True if exactly one operand is."""
    ZVAL_BOOL(result, zend_is_true(op1) != zend_is_true(op2))
    return SUCCESS


def boolean_not_function(result: Zval, op1: Zval) -> int:
    """True if the operand is not."""
    ZVAL_BOOL(result, not zend_is_true(op1))
    return SUCCESS
