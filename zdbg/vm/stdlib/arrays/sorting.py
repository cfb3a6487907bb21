"""Sorting and shuffling an array in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias

from zdbg.vm.constants import IS_ARRAY, IS_INDIRECT, IS_LONG, IS_NULL
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.stdlib.arrays.elements import (
    copy_cells,
    entries,
    has_string_key,
    key_cell,
    release_keys,
    renumber,
)
from zdbg.vm.stdlib.arrays.hybrid_sort import zend_qsort
from zdbg.vm.stdlib.arrays.ordering import (
    SORT_ASC,
    SORT_DESC,
    SORT_FLAG_CASE,
    SORT_NATURAL,
    SORT_REGULAR,
    SORT_STRING,
    Compare,
    comparison,
    order_by,
    order_by_flags,
    user_comparison,
)
from zdbg.vm.stdlib.arrays.splicing import move_iterators
from zdbg.vm.stdlib.builtin import (
    ArrayRef,
    PreferRef,
    Refusal,
    SharedArrayRef,
    builtin,
)
from zdbg.vm.stdlib.random import php_rand_range
from zdbg.vm.values.array import GlobalSymbolTable, Key, ZendArray
from zdbg.vm.values.buckets import zend_hash_packed_to_hash, zend_hash_refill, zend_hash_rehash
from zdbg.vm.values.native import assign, to_zval
from zdbg.vm.values.separation import SEPARATE_ARRAY, zend_array_dup
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, new_zval

Order: TypeAlias = Callable[[list[Zval]], list[int]]


def _buckets(ht: ZendArray) -> tuple[list[Key], list[Zval]]:
    """Unlike `entries`, this keeps IS_INDIRECT cells, which must stay in their table."""
    if ht.keys is None:
        return entries(ht)
    used = [position for position, cell in enumerate(ht.data) if cell.type]
    return [ht.keys[position] for position in used], [ht.data[position] for position in used]


def _values(cells: list[Zval]) -> list[Zval]:
    return [
        cell if cell.type != IS_INDIRECT else cell.value if cell.value.type else new_zval(IS_NULL)
        for cell in cells
    ]


def _become_list(ht: ZendArray, keys: list[Key], cells: list[Zval]) -> None:
    if ht.keys is not None:
        release_keys(keys)
        if isinstance(ht, GlobalSymbolTable):
            cells = copy_cells(_values(cells))
    zend_hash_refill(ht, cells)


def zend_hash_sort(ht: ZendArray, order: Order, by_key: bool, renumber: bool) -> bool:
    """Rearranges the buckets. Keeping the keys makes the array hashed, and dropping them packed."""
    if ht.count > (not renumber):
        keys, cells = _buckets(ht)
        ranks = order(list(map(key_cell, keys)) if by_key else _values(cells))
        cells = [cells[rank] for rank in ranks]
        if renumber:
            _become_list(ht, keys, cells)
        elif ht.keys is None:
            zend_hash_packed_to_hash(ht)
            zend_hash_refill(ht, cells, [keys[rank] for rank in ranks])
        else:
            zend_hash_refill(ht, cells, [keys[rank] for rank in ranks])
            zend_hash_rehash(ht)
    return True


def sort_by_flags(
    ht: ZendArray, flags: int, reverse: bool = False, by_key: bool = False, renumber: bool = False
) -> bool:
    def order(cells: list[Zval]) -> list[int]:
        if by_key and flags == SORT_STRING | SORT_FLAG_CASE:  # keys keep their own lengths
            cells = [to_zval(zval_get_bytes(cell)) for cell in cells]
        return order_by_flags(cells, flags, reverse, not renumber, by_key)

    return zend_hash_sort(ht, order, by_key, renumber)


@builtin(failure=False)
def zif_sort(array: ArrayRef, sort_flags: int = SORT_REGULAR) -> bool:
    """Sorts the values, and numbers them from zero."""
    return sort_by_flags(array, sort_flags, renumber=True)


@builtin(failure=False)
def zif_rsort(array: ArrayRef, sort_flags: int = SORT_REGULAR) -> bool:
    """Sorts the values downwards, and numbers them from zero."""
    return sort_by_flags(array, sort_flags, reverse=True, renumber=True)


@builtin(failure=False)
def zif_asort(array: ArrayRef, sort_flags: int = SORT_REGULAR) -> bool:
    """Sorts by value, and keeps the keys."""
    return sort_by_flags(array, sort_flags)


@builtin(failure=False)
def zif_arsort(array: ArrayRef, sort_flags: int = SORT_REGULAR) -> bool:
    """Sorts downwards by value, and keeps the keys."""
    return sort_by_flags(array, sort_flags, reverse=True)


@builtin(failure=False)
def zif_ksort(array: ArrayRef, sort_flags: int = SORT_REGULAR) -> bool:
    """Sorts by key."""
    return sort_by_flags(array, sort_flags, by_key=True)


@builtin(failure=False)
def zif_krsort(array: ArrayRef, sort_flags: int = SORT_REGULAR) -> bool:
    """Sorts downwards by key."""
    return sort_by_flags(array, sort_flags, reverse=True, by_key=True)


@builtin
def zif_natsort(array: ArrayRef) -> bool:
    """Sorts so that "img2" comes before "img10", and keeps the keys."""
    return sort_by_flags(array, SORT_NATURAL)


@builtin
def zif_natcasesort(array: ArrayRef) -> bool:
    """As natsort, whatever the case of the letters."""
    return sort_by_flags(array, SORT_NATURAL | SORT_FLAG_CASE)


def php_usort(array: Zval, callback: Callback, by_key: bool, renumber: bool) -> bool:
    """Sorts a copy, so that the callback sees the array as it was, whatever it does to it."""
    if array.value.count:
        copy = zend_array_dup(array.value)
        order = partial(order_by, compare=user_comparison(callback))
        zend_hash_sort(copy, order, by_key, renumber)
        assign(array, copy)
    return True


@builtin
def zif_usort(array: SharedArrayRef, cmp_function: Callback) -> bool:
    """Sorts the values with a callback, and numbers them from zero."""
    return php_usort(array, cmp_function, by_key=False, renumber=True)


@builtin
def zif_uasort(array: SharedArrayRef, cmp_function: Callback) -> bool:
    """Sorts by value with a callback, and keeps the keys."""
    return php_usort(array, cmp_function, by_key=False, renumber=False)


@builtin
def zif_uksort(array: SharedArrayRef, cmp_function: Callback) -> bool:
    """Sorts by key with a callback."""
    return php_usort(array, cmp_function, by_key=True, renumber=False)


@builtin(failure=False)
def zif_shuffle(array: ArrayRef) -> bool:
    """Puts the values in random order, and numbers them from zero."""
    if array.count:
        keys, cells = _buckets(array)
        move_iterators(array, 0, 0)
        for last in range(len(cells) - 1, 0, -1):
            other = php_rand_range(0, last)
            cells[last], cells[other] = cells[other], cells[last]
            for iterator in array.iterators or ():
                if iterator.position == other:
                    iterator.position = last
        _become_list(array, keys, cells)
    return True


class _Column:
    """An array of array_multisort, with the flags that follow it."""

    def __init__(self, ht: ZendArray) -> None:
        self.ht = ht
        self.flags: dict[str, int] = {}

    def comparison(self) -> Compare:
        return comparison(
            self.flags.get("type", SORT_REGULAR), self.flags.get("order") == SORT_DESC
        )

    def rearrange(self, order: list[int]) -> None:
        keys, cells = _buckets(self.ht)
        new_keys = renumber([keys[rank] for rank in order]) if has_string_key(keys) else None
        zend_hash_refill(self.ht, [cells[rank] for rank in order], new_keys)
        self.ht.next_free = len(order)


def _columns(args: Iterable[Zval]) -> list[_Column]:
    columns: list[_Column] = []
    for number, arg in enumerate(map(ZVAL_DEREF, args), 1):
        if arg.type == IS_ARRAY:
            SEPARATE_ARRAY(arg)
            columns.append(_Column(arg.value))
            continue
        if arg.type != IS_LONG:
            raise Refusal(f"Argument #{number} is expected to be an array or a sort flag")
        flag = arg.value & ~SORT_FLAG_CASE
        if not SORT_REGULAR <= flag <= SORT_NATURAL:
            raise Refusal(f"Argument #{number} is an unknown sort flag")
        kind = "order" if flag in (SORT_ASC, SORT_DESC) else "type"
        if not columns or kind in columns[-1].flags:
            raise Refusal(
                f"Argument #{number} is expected to be an array or sorting flag "
                "that has not already been specified"
            )
        columns[-1].flags[kind] = arg.value
    return columns


@builtin
def zif_array_multisort(array: PreferRef, *rest: PreferRef) -> bool:
    """Sorts arrays as the columns of one table: by the first, then by the second, and so on."""
    columns = _columns((array, *rest))
    if len({column.ht.count for column in columns}) > 1:
        raise Refusal("Array sizes are inconsistent")
    criteria = [(column.comparison(), _values(_buckets(column.ht)[1])) for column in columns]

    def compare_rows(a: int, b: int) -> int:
        for compare, cells in criteria:
            if result := compare(cells[a], cells[b]):
                return result
        return 0

    if order := list(range(columns[0].ht.count)):
        zend_qsort(order, 0, len(order), compare_rows)
        for column in {column.ht.address: column for column in columns}.values():
            column.rearrange(order)
    return True
