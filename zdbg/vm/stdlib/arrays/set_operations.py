"""Differences, intersections and duplicates.

PHP finds some by looking keys up, and others by sorting the arrays and going through them side by
side. Which it is shows in the calls of a callback, and in the holes of the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from zdbg.vm.constants import IS_ARRAY, IS_STRING
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.stdlib.arrays.elements import (
    entries,
    keyed_array,
    require_arrays,
    share_cells,
    take_long,
    takes_references,
    unwrap_lone_references,
)
from zdbg.vm.stdlib.arrays.ordering import (
    SORT_STRING,
    Compare,
    compare_as_strings,
    comparison,
    order_by,
    plain_sort_keys,
    user_comparison,
)
from zdbg.vm.stdlib.arrays.sorted_sets import SortedArrays, without_keys
from zdbg.vm.stdlib.builtin import ArrayZval, Refusal, builtin
from zdbg.vm.stdlib.builtin.parameters import parse_callback
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.hash import zend_hash_key_find
from zdbg.vm.values.native import array_set
from zdbg.vm.values.zval import Zval


def _split_arguments(args: Sequence[Zval], callbacks: int) -> tuple[Sequence[Zval], list[Callback]]:
    """At least two arrays, still unchecked, and the callbacks that follow them."""
    if len(args) < 2 + callbacks:
        message = f"at least {2 + callbacks} parameters are required, {len(args)} given"
        raise Refusal(message, None)
    count = len(args) - callbacks
    return args[:count], [parse_callback(args[i], i + 1) for i in range(count, len(args))]


def _are_scalars(cells: Iterable[Zval]) -> bool:
    """Whether they turn into strings without a notice or a call."""
    return all(cell.type <= IS_STRING for cell in cells)


# By looking up keys


def _by_lookup(args: Sequence[Zval], common: bool, compare: Compare | None) -> ZendArray:
    """The elements of the first array that are in all others, or that are in none."""
    first, *others = require_arrays(args)
    result = array_init()
    for key, cell in first.items():
        unwrap_lone_references((cell,))
        for other in others:
            match = zend_hash_key_find(other, key)
            if (match is not None and not (compare and compare(cell, match))) != common:
                break
        else:
            array_set(result, key, cell)
    return result


def _by_lookup_with_callback(args: Sequence[Zval], common: bool) -> ZendArray:
    arrays, [callback] = _split_arguments(args, 1)
    if takes_references(callback):
        return _by_lookup(arrays, common, user_comparison(callback))
    return _by_lookup(arrays, common, lambda a, b: take_long(callback.call((a, b))))


# By sorting


def _sorted_by_callback(
    args: Sequence[Zval], by_key: bool, values: Compare | None = None
) -> SortedArrays:
    arrays, [callback] = _split_arguments(args, 1)
    return SortedArrays(arrays, user_comparison(callback), by_key, values)


def _sorted_by_two_callbacks(args: Sequence[Zval]) -> SortedArrays:
    arrays, [values, keys] = _split_arguments(args, 2)
    return SortedArrays(arrays, user_comparison(keys), True, user_comparison(values))


# Differences


@builtin
def zif_array_diff(*args: Zval) -> ZendArray | Zval:
    """The elements of the first array whose values, as strings, are in no other."""
    first, *others = require_arrays(_split_arguments(args, 0)[0])
    excluded = {zval_get_bytes(cell) for other in others for cell in other.values()}
    if not excluded:
        return args[0]
    kept = {key: cell for key, cell in first.items() if zval_get_bytes(cell) not in excluded}
    return keyed_array(list(kept), share_cells(kept.values()), first.count)


@builtin
def zif_array_diff_key(*args: Zval) -> ZendArray:
    """The elements of the first array whose keys are in no other."""
    return _by_lookup(_split_arguments(args, 0)[0], False, None)


@builtin
def zif_array_diff_assoc(*args: Zval) -> ZendArray:
    """The elements of the first array that no other has under the same key."""
    return _by_lookup(_split_arguments(args, 0)[0], False, compare_as_strings)


@builtin
def zif_array_udiff_assoc(*args: Zval) -> ZendArray:
    """As array_diff_assoc, with a callback that compares values."""
    return _by_lookup_with_callback(args, False)


@builtin
def zif_array_udiff(*args: Zval) -> ZendArray:
    """As array_diff, with a callback that orders values."""
    return _sorted_by_callback(args, False).difference()


@builtin
def zif_array_diff_ukey(*args: Zval) -> ZendArray:
    """As array_diff_key, with a callback that orders keys."""
    return _sorted_by_callback(args, True).difference()


@builtin
def zif_array_diff_uassoc(*args: Zval) -> ZendArray:
    """As array_diff_assoc, with a callback that orders keys."""
    return _sorted_by_callback(args, True, compare_as_strings).difference()


@builtin
def zif_array_udiff_uassoc(*args: Zval) -> ZendArray:
    """As array_diff_assoc, with one callback for values and one for keys."""
    return _sorted_by_two_callbacks(args).difference()


# Intersections


@builtin
def zif_array_intersect(*args: Zval) -> ZendArray:
    """The elements of the first array whose values, as strings, are in all others."""
    _split_arguments(args, 0)
    if not all(arg.type == IS_ARRAY and _are_scalars(arg.value.values()) for arg in args):
        return SortedArrays(args, compare_as_strings, False).intersection()
    first, *others = require_arrays(args)
    common = set.intersection(*(set(map(zval_get_bytes, other.values())) for other in others))
    return without_keys(
        first, [k for k, cell in first.items() if zval_get_bytes(cell) not in common]
    )


@builtin
def zif_array_intersect_key(*args: Zval) -> ZendArray:
    """The elements of the first array whose keys are in all others."""
    return _by_lookup(_split_arguments(args, 0)[0], True, None)


@builtin
def zif_array_intersect_assoc(*args: Zval) -> ZendArray:
    """The elements of the first array that all others have under the same key."""
    return _by_lookup(_split_arguments(args, 0)[0], True, compare_as_strings)


@builtin
def zif_array_uintersect_assoc(*args: Zval) -> ZendArray:
    """As array_intersect_assoc, with a callback that compares values."""
    return _by_lookup_with_callback(args, True)


@builtin
def zif_array_uintersect(*args: Zval) -> ZendArray:
    """As array_intersect, with a callback that orders values."""
    return _sorted_by_callback(args, False).intersection()


@builtin
def zif_array_intersect_ukey(*args: Zval) -> ZendArray:
    """As array_intersect_key, with a callback that orders keys."""
    return _sorted_by_callback(args, True).intersection()


@builtin
def zif_array_intersect_uassoc(*args: Zval) -> ZendArray:
    """As array_intersect_assoc, with a callback that orders keys."""
    return _sorted_by_callback(args, True, compare_as_strings).intersection()


@builtin
def zif_array_uintersect_uassoc(*args: Zval) -> ZendArray:
    """As array_intersect_assoc, with one callback for values and one for keys."""
    return _sorted_by_two_callbacks(args).intersection()


# Duplicates


@builtin
def zif_array_unique(array: ArrayZval, sort_flags: int = SORT_STRING) -> ZendArray | Zval:
    """Keeps the first of each group of equal values."""
    if array.value.count <= 1:
        return array
    keys, cells = entries(array.value)
    if (plain := plain_sort_keys(cells, sort_flags)) is not None:
        first: dict[object, int] = {}
        repeats = [rank for rank, value in enumerate(plain) if first.setdefault(value, rank) < rank]
    else:
        repeats = _repeats_by_sorting(cells, comparison(sort_flags))
    return without_keys(array.value, [keys[rank] for rank in repeats])


def _repeats_by_sorting(cells: list[Zval], compare: Compare) -> list[int]:
    kept, *rest = order_by(cells, compare)
    repeats = []
    for rank in rest:
        if compare(cells[kept], cells[rank]):
            kept = rank
        else:
            repeats.append(max(kept, rank))
            kept = min(kept, rank)
    return repeats
