"""The comparisons that the SORT_ flags and a script's callbacks stand for."""

from __future__ import annotations

from collections.abc import Callable
from types import MethodType
from typing import Any, TypeAlias

from zdbg.vm.constants import IS_DOUBLE, IS_LONG, IS_NULL, IS_STRING
from zdbg.vm.macro import build
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.operations.comparison import zend_compare
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_double
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.stdlib.arrays.elements import call_with_copies, take_long, takes_references
from zdbg.vm.stdlib.arrays.hybrid_sort import zend_sort
from zdbg.vm.stdlib.builtin import IntConstant
from zdbg.vm.stdlib.strings.natural import strnatcmp_ex
from zdbg.vm.values.zval import Zval

SORT_ASC: IntConstant = 4
SORT_DESC: IntConstant = 3
SORT_REGULAR: IntConstant = 0
SORT_NUMERIC: IntConstant = 1
SORT_STRING: IntConstant = 2
SORT_LOCALE_STRING: IntConstant = 5
SORT_NATURAL: IntConstant = 6
SORT_FLAG_CASE: IntConstant = 8
_CASELESS = SORT_STRING | SORT_FLAG_CASE

Compare: TypeAlias = Callable[[Zval, Zval], int]


def php_array_data_compare(a: Zval, b: Zval) -> int:
    return zend_compare(a, b)


def php_array_reverse_data_compare(a: Zval, b: Zval) -> int:
    """Negated, not swapped: of two arrays with different keys, each is the greater."""
    return -php_array_data_compare(a, b)


def compare_as_strings(a: Zval, b: Zval) -> int:
    first, second = zval_get_bytes(a), zval_get_bytes(b)
    return (first > second) - (first < second)


def _compare_without_case(a: Zval, b: Zval) -> int:
    """Unless both are strings, PHP 7.0 takes the first one's length for both."""
    first, second = zval_get_bytes(a).lower(), zval_get_bytes(b).lower()
    if a.type != IS_STRING or b.type != IS_STRING:
        second = second[: len(first)]
    return (first > second) - (first < second)


def _c_string(z: Zval) -> bytes:
    """The locale is always "C", so collating only stops at a NUL."""
    return zval_get_bytes(z).partition(b"\0")[0]


#: For the flags that compare two values by converting each on its own.
_SORT_KEYS: dict[int, Callable[[Zval], Any]] = {
    SORT_NUMERIC: zval_get_double,
    SORT_NUMERIC | SORT_FLAG_CASE: zval_get_double,
    SORT_STRING: zval_get_bytes,
    _CASELESS: lambda z: zval_get_bytes(z).lower(),
    SORT_LOCALE_STRING: _c_string,
    SORT_LOCALE_STRING | SORT_FLAG_CASE: _c_string,
}


def _is_natural(flags: int) -> bool:
    return flags & ~SORT_FLAG_CASE == SORT_NATURAL


def comparison(flags: int, reverse: bool = False) -> Compare:
    """Unknown flags mean SORT_REGULAR."""
    if flags not in _SORT_KEYS and not _is_natural(flags):
        if reverse:
            return php_array_reverse_data_compare
        return php_array_data_compare if build.exact else zend_compare
    if flags == _CASELESS:
        return (lambda a, b: _compare_without_case(b, a)) if reverse else _compare_without_case
    sort_key = _SORT_KEYS.get(flags)

    def compare(a: Zval, b: Zval) -> int:
        if reverse:
            a, b = b, a
        if sort_key is None:
            return strnatcmp_ex(zval_get_bytes(a), zval_get_bytes(b), flags != SORT_NATURAL)
        first, second = sort_key(a), sort_key(b)
        return 1 if first > second else 0 if first == second else -1  # NAN is less than all

    return compare


def plain_sort_keys(cells: list[Zval], flags: int) -> list[Any] | None:
    """Python values that compare as the cells do, if there are such and making them is silent."""
    types = {cell.type for cell in cells}
    if _is_natural(flags) or max(types, default=IS_NULL) > IS_STRING:
        return None
    if flags == _CASELESS and types != {IS_STRING}:
        return None
    if flags in _SORT_KEYS:
        keys = list(map(_SORT_KEYS[flags], cells))
    elif types == {IS_STRING}:
        keys = [cell.value.val for cell in cells]
        if any(key < b":" and parse_number(key, 0) is not None for key in keys):
            return None
    elif types in ({IS_LONG}, {IS_DOUBLE}):
        keys = [cell.value for cell in cells]
    else:
        return None
    return None if IS_DOUBLE in types and any(key != key for key in keys) else keys


def order_by(cells: list[Zval], compare: Compare) -> list[int]:
    """The numbers of the cells, in sorted order."""
    numbers = {cell: number for number, cell in enumerate(cells)}
    items = cells.copy()
    zend_sort(items, 0, len(items), compare)
    return [numbers[cell] for cell in items]


def order_by_flags(
    cells: list[Zval], flags: int, reverse: bool, keeps_keys: bool, by_key: bool = False
) -> list[int]:
    """As `order_by`. Python sorts wherever the order of equal elements cannot be seen."""
    keys = plain_sort_keys(cells, flags)
    if keys is None:
        return order_by(cells, comparison(flags, reverse))
    if build.exact and not by_key and flags == SORT_REGULAR:
        order_by(cells, comparison(flags, reverse))  # PHP's comparisons, which change nothing here
    order = list(range(len(cells)))
    ties_alike = not keeps_keys and flags == SORT_REGULAR and cells[0].type != IS_DOUBLE
    if ties_alike or len(set(keys)) == len(keys):
        order.sort(key=keys.__getitem__, reverse=reverse)
    elif reverse:
        zend_sort(order, 0, len(order), lambda a, b: keys[a] < keys[b])
    else:
        zend_sort(order, 0, len(order), lambda a, b: keys[a] > keys[b])
    return order


def user_comparison(callback: Callback) -> Compare:
    return MethodType(php_array_user_compare, (callback, takes_references(callback)))


def php_array_user_compare(comparison: tuple[Callback, bool], a: Zval, b: Zval) -> int:
    """Calls the script's comparison. Its result counts as an integer, so 0.5 means equal."""
    callback, by_reference = comparison
    result = call_with_copies(callback, (a, b), by_reference)
    return result.value if result and result.type == IS_LONG else take_long(result)
