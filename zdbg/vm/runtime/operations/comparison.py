"""Loose comparison (==, <, <=>) and identity (===)."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.annotations import Out, zend_long
from zdbg.vm.constants import (
    _IS_BOOL,
    E_ERROR,
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_INDIRECT,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_TRUE,
    SUCCESS,
)
from zdbg.vm.macro import build, macro
from zdbg.vm.runtime.core.errors import zend_error_noreturn
from zdbg.vm.runtime.operations.conversions import zend_is_true, zval_get_number
from zdbg.vm.runtime.operations.numeric import is_numeric_string_ex
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.array import HashTable
from zdbg.vm.values.hash import zend_hash_find, zend_hash_index_find
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import ZVAL_BOOL, ZVAL_DEREF, ZVAL_LONG, Zval, new_zval, zval_ptr_dtor

#: How often a comparison may come back to an array that it is inside.
_MAX_NESTING = 3


@hot
def compare_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Stores -1, 0 or 1: whether the first value is smaller, equal or greater."""
    order = _order(op1, op2)
    ZVAL_LONG(result, order)
    return SUCCESS


@hot
def zend_compare(op1: Zval, op2: Zval) -> int:
    """What compare_function would store."""
    if build.exact:
        result = new_zval()
        compare_function(result, op1, op2)
        return result.value
    return _order(op1, op2)


@macro
def _order(op1: Zval, op2: Zval) -> int:
    """Orders two values. Where their types differ, they meet as booleans or as numbers."""
    type1, type2 = op1.type, op2.type
    if type1 == type2:
        if type1 == IS_LONG or type1 == IS_DOUBLE:
            return 1 if op1.value > op2.value else 0 if op1.value == op2.value else -1
        if type1 == IS_STRING:
            return 0 if op1.value is op2.value else zendi_smart_strcmp(op1.value, op2.value)
        if type1 == IS_ARRAY:
            return zend_compare_symbol_tables(op1.value, op2.value)
    if type1 == IS_REFERENCE or type2 == IS_REFERENCE:
        return _order(ZVAL_DEREF(op1), ZVAL_DEREF(op2))
    if type1 == IS_OBJECT or type2 == IS_OBJECT:
        return _compare_with_object(op1, op2)
    if type1 == IS_NULL and type2 == IS_STRING:
        return -1 if op2.value.val else 0
    if type1 == IS_STRING and type2 == IS_NULL:
        return 1 if op1.value.val else 0
    if type1 <= IS_TRUE or type2 <= IS_TRUE:
        return zend_is_true(op1) - zend_is_true(op2)
    left, right = zval_get_number(op1), zval_get_number(op2)
    if left is None or right is None:  # an array is greater than any number
        return 1 if left is None else -1
    return compare_numbers(left, right)


def compare_numbers(left: float, right: float) -> int:
    """An integer that meets a double is rounded to one. NAN on either side gives -1."""
    if type(left) is not type(right):
        left, right = float(left), float(right)
    return 1 if left > right else 0 if left == right else -1


def _compare_with_object(op1: Zval, op2: Zval) -> int:
    """An object is cast to the type of the other value, and is greater if it cannot be."""
    if op1.type == op2.type:
        if op1.value is op2.value:
            return 0
        compare = op1.value.handlers.compare_objects
        return compare(op1, op2) if compare is op2.value.handlers.compare_objects else 1
    obj, other = (op1, op2) if op1.type == IS_OBJECT else (op2, op1)
    wanted = _IS_BOOL if IS_FALSE <= other.type <= IS_TRUE else other.type
    cast = new_zval()
    if wanted <= IS_NULL or not obj.value.handlers.cast_object(obj, cast, wanted):
        return 1 if obj is op1 else -1
    order = zend_compare(cast, op2) if obj is op1 else zend_compare(op1, cast)
    zval_ptr_dtor(cast)
    return order


@hot
def zendi_smart_strcmp(s1: ZendString, s2: ZendString) -> int:
    """Two numeric strings are compared as numbers, and any others byte by byte."""
    val1, val2 = s1.val, s2.val
    if not b":" <= val1 < b"\x80" and (order := _compare_numeric_strings(val1, val2)) is not None:
        return order
    return 1 if val1 > val2 else 0 if val1 == val2 else -1


@macro
def _compare_numeric_strings(val1: bytes, val2: bytes) -> int | None:
    left, overflow1 = _read_number(val1)
    if left is None:
        return None
    right, overflow2 = _read_number(val2)
    if right is None:
        return None
    if left == right and ((overflow1 and overflow1 == overflow2) or left - right != 0):
        return None  # too large for doubles to tell them apart
    if type(left) is not type(right) and (overflow1 or overflow2):
        return overflow1 - overflow2
    return compare_numbers(left, right)


@macro
def _read_number(val: bytes) -> tuple[float | None, int]:
    """The number, and 1 or -1 if it is written as an integer but is beyond them."""
    lval: Out[zend_long] = Out()
    dval: Out[float] = Out()
    overflow: Out[int] = Out()
    overflow.value = 0
    kind = is_numeric_string_ex(val, len(val), lval, dval, 0, overflow)
    return (lval.value if kind == IS_LONG else dval.value if kind else None), overflow.value


def zend_compare_symbol_tables(ht1: HashTable, ht2: HashTable) -> int:
    """The array with more elements is greater; else the first values that differ decide."""
    return 0 if ht1 is ht2 else zend_hash_compare(ht1, ht2, _compare_by_key)


def zend_hash_compare(
    ht1: HashTable, ht2: HashTable, compar: Callable[[HashTable, HashTable], int]
) -> int:
    """Compares two arrays, and gives up on those that contain themselves."""
    if ht1.apply_count >= _MAX_NESTING or ht2.apply_count >= _MAX_NESTING:
        zend_error_noreturn(E_ERROR, "Nesting level too deep - recursive dependency?")
    if ht1.count != ht2.count:
        return 1 if ht1.count > ht2.count else -1
    ht1.apply_count += 1
    ht2.apply_count += 1
    order = compar(ht1, ht2)
    ht1.apply_count -= 1
    ht2.apply_count -= 1
    return order


def _compare_by_key(ht1: HashTable, ht2: HashTable) -> int:
    for position, left in enumerate(ht1.data):
        if not left.type:
            continue
        key = ht1.key_at(position)
        right = zend_hash_index_find(ht2, key) if isinstance(key, int) else zend_hash_find(ht2, key)
        if right is None:
            return 1
        left = left.value if left.type == IS_INDIRECT else left
        other: Zval = right.value if right.type == IS_INDIRECT else right
        if left.type and other.type:
            if order := zend_compare(left, other):
                return order
        elif left.type or other.type:  # a declared property that one of them has unset
            return 1 if left.type else -1
    return 0


def _compare_in_order(ht1: HashTable, ht2: HashTable) -> int:
    for (key1, left), (key2, right) in zip(ht1.items(), ht2.items(), strict=False):
        if isinstance(key1, int) or isinstance(key2, int):
            same_key = key1 == key2
        else:
            same_key = key1.val == key2.val
        if not same_key or not zend_is_identical(ZVAL_DEREF(left), ZVAL_DEREF(right)):
            return 1
    return 0


def zend_is_identical(op1: Zval, op2: Zval) -> bool:
    """Whether two values, neither of them a reference, have the same type and content."""
    kind = op1.type
    if kind != op2.type:
        return False
    if kind == IS_STRING:
        return op1.value.val == op2.value.val
    if kind <= IS_DOUBLE:
        return kind <= IS_TRUE or op1.value == op2.value
    if op1.value is op2.value:
        return True
    return kind == IS_ARRAY and not zend_hash_compare(op1.value, op2.value, _compare_in_order)


def loose_equals(op1: Zval, op2: Zval) -> bool:
    """PHP's `==`."""
    return zend_compare(op1, op2) == 0


def is_identical_function(result: Zval, op1: Zval, op2: Zval) -> int:
    ZVAL_BOOL(result, zend_is_identical(op1, op2))
    return SUCCESS


def is_not_identical_function(result: Zval, op1: Zval, op2: Zval) -> int:
    ZVAL_BOOL(result, not zend_is_identical(op1, op2))
    return SUCCESS


def is_equal_function(result: Zval, op1: Zval, op2: Zval) -> int:
    ZVAL_BOOL(result, zend_compare(op1, op2) == 0)
    return SUCCESS


def is_not_equal_function(result: Zval, op1: Zval, op2: Zval) -> int:
    ZVAL_BOOL(result, zend_compare(op1, op2) != 0)
    return SUCCESS


def is_smaller_function(result: Zval, op1: Zval, op2: Zval) -> int:
    ZVAL_BOOL(result, zend_compare(op1, op2) < 0)
    return SUCCESS


def is_smaller_or_equal_function(result: Zval, op1: Zval, op2: Zval) -> int:
    ZVAL_BOOL(result, zend_compare(op1, op2) <= 0)
    return SUCCESS
