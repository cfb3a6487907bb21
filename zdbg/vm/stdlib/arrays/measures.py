"""One value from a whole array: its count, its extremes, its sum and its product."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import NoReturn

from zdbg.vm.constants import (
    E_WARNING,
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    ZEND_LONG_MAX,
    ZEND_LONG_MIN,
)
from zdbg.vm.runtime.core.errors import php_error_docref, zend_throw_error
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.operations.comparison import zend_compare
from zdbg.vm.runtime.operations.conversions import convert_scalar_to_number, zval_get_double
from zdbg.vm.stdlib.arrays.elements import take_long
from zdbg.vm.stdlib.builtin import IntConstant, Refusal, alias, builtin
from zdbg.vm.values.array import ZendArray, zend_array_count
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

COUNT_NORMAL: IntConstant = 0
COUNT_RECURSIVE: IntConstant = 1


@builtin
def zif_count(var: Zval, mode: int = COUNT_NORMAL) -> int | None:
    """The number of elements. Null has none, and any other scalar has one."""
    if var.type == IS_ARRAY:
        if mode == COUNT_RECURSIVE:
            return _count_nested(var.value)
        return var.value.count if var.value.keys is None else zend_array_count(var.value)
    if var.type == IS_OBJECT:
        return _count_object(var)
    return int(var.type != IS_NULL)


zif_sizeof = alias(zif_count)


def _count_object(var: Zval) -> int | None:
    count_elements = var.value.handlers.count_elements
    if count_elements and (count := count_elements(var)) is not None:
        return count
    if not instance_of(var.value.ce, "Countable"):
        return 1
    result = call_method(var.value, b"count")
    return None if result is None else take_long(result)


def _count_nested(ht: ZendArray) -> int:
    count = zend_array_count(ht)
    for cell in ht.values():
        if (cell := ZVAL_DEREF(cell)).type == IS_ARRAY:
            count += php_count_recursive(cell.value)
    return count


def php_count_recursive(ht: ZendArray) -> int:
    """Counts an inner array with all that it contains."""
    if ht.apply_count > 1:
        php_error_docref(E_WARNING, "recursion detected")
        return 0
    ht.apply_count += 1
    count = _count_nested(ht)
    ht.apply_count -= 1
    return count


@builtin
def zif_min(value: Zval, *values: Zval) -> Zval:
    """The smallest argument, or the smallest element of one array. The first wins a tie."""
    if not values:
        return _extreme(value, 1)
    for other in values:
        if other.type == IS_LONG == value.type:
            if other.value < value.value:
                value = other
        elif zend_compare(other, value) < 0:
            value = other
    return value


@builtin
def zif_max(value: Zval, *values: Zval) -> Zval:
    """The largest argument, or the largest element of one array. The first wins a tie."""
    if not values:
        return _extreme(value, -1)
    for other in values:
        if other.type == IS_LONG == value.type:
            if other.value > value.value:
                value = other
        elif zend_compare(other, value) > 0:
            value = other
    return value


def _extreme(array: Zval, losing_sign: int) -> Zval:
    if array.type != IS_ARRAY:
        raise Refusal("When only one parameter is given, it must be an array", None)
    cells = array.value.values()
    if not cells:
        raise Refusal("Array must contain at least one element")
    if {cell.type for cell in cells} == {IS_LONG}:
        choose = min if losing_sign > 0 else max
        return choose(cells, key=operator.attrgetter("value"))
    best = cells[0]
    for cell in cells:
        if zend_compare(best, cell) * losing_sign > 0:
            best = cell
    return ZVAL_DEREF(best)


@builtin
def zif_array_sum(array: ZendArray) -> int | float:
    """Adds up the elements, as `+` would."""
    total: int | float = 0
    for number in _numbers(array, _refuse_operand):
        exact = total + number
        total = exact if ZEND_LONG_MIN <= exact <= ZEND_LONG_MAX else float(total) + number
    return total


@builtin
def zif_array_product(array: ZendArray) -> int | float:
    """Multiplies the elements, as `*` would."""
    total: int | float = 1
    for number in _numbers(array, zval_get_double):
        exact = total * number
        total = exact if ZEND_LONG_MIN <= exact <= ZEND_LONG_MAX else float(total) * number
    return total


def _numbers(ht: ZendArray, of_array: Callable[[Zval], float]) -> list[int | float]:
    """Arrays and objects are left out, unless a reference hides them."""
    return [
        cell.value if IS_LONG <= cell.type <= IS_DOUBLE else _number(ZVAL_DEREF(cell), of_array)
        for cell in ht.values()
        if not IS_ARRAY <= cell.type <= IS_OBJECT
    ]


def _number(cell: Zval, of_array: Callable[[Zval], float]) -> int | float:
    if cell.type == IS_ARRAY:
        return of_array(cell)
    number = to_zval(cell)
    convert_scalar_to_number(number)
    return number.value


def _refuse_operand(_: Zval) -> NoReturn:
    zend_throw_error("Unsupported operand types")
    raise Refusal("")
