"""Adding and removing elements at the ends and in the middle, and taking slices."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from zdbg.vm.constants import (
    EXT_TYPE_UNUSED,
    HT_MIN_SIZE,
    IS_DOUBLE,
    IS_NULL,
    IS_REFERENCE,
    IS_STRING,
    IS_UNDEF,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.operations.conversions import convert_to_array, zval_get_long
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.arrays.elements import (
    copy_cells,
    entries,
    has_string_key,
    keyed_array,
    packed_array,
    renumber,
    share_cells,
)
from zdbg.vm.stdlib.arrays.pointer import element_at
from zdbg.vm.stdlib.builtin import ArrayRef, Refusal, builtin
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import HT_DATA_SIZE, GlobalSymbolTable, Key, ZendArray
from zdbg.vm.values.buckets import zend_hash_refill, zend_hash_rehash
from zdbg.vm.values.hash import zend_hash_key_del, zend_hash_next_index_insert
from zdbg.vm.values.heap import efree_size
from zdbg.vm.values.separation import SEPARATE_ZVAL_NOREF
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    ZVAL_UNREF,
    Zval,
    gc_check_possible_root,
)

NEXT_ELEMENT_OCCUPIED = "Cannot add element to the array as the next element is already occupied"


@builtin
@hot
def zif_array_push(stack: ArrayRef, value: Zval, *values: Zval) -> int:
    """Appends values, and gives the new count."""
    for cell in (value, *values):
        if zend_hash_next_index_insert(stack, cell) is None:
            raise Refusal(NEXT_ELEMENT_OCCUPIED)
        if cell.type > IS_DOUBLE:
            cell.value.refcount += 1
    return stack.count


@builtin
@hot
def zif_array_pop(stack: ArrayRef, *, return_value: Zval) -> None:
    """Removes the last element. If it had the highest index, that index is free again."""
    data = stack.data
    if stack.keys is None and not stack.iterators and 0 < len(data) == stack.count:
        _take_out(stack, data.pop(), return_value)
        stack.next_free -= stack.next_free == stack.count + 1
    else:
        _pop_last_element(stack, return_value)


@macro
def _take_out(stack: ZendArray, cell: Zval, return_value: Zval) -> None:
    """Moves the value out of a cell that has just left a list."""
    ZVAL_COPY_VALUE(return_value, cell)
    if cell.type == IS_REFERENCE:
        ZVAL_UNREF(return_value)
    stack.count -= 1
    stack.position = 0
    cell.type = IS_UNDEF
    if return_value.type > IS_STRING:  # PHP copies the value and then releases the element
        gc_check_possible_root(return_value)


def _pop_last_element(stack: ZendArray, return_value: Zval) -> None:
    for position in range(len(stack.data) - 1, -1, -1):
        if (cell := element_at(stack, position)) and cell.type:
            ZVAL_COPY(return_value, ZVAL_DEREF(cell))
            key = stack.key_at(position)
            # PHP compares the key as unsigned, so a negative one counts as the highest.
            if isinstance(key, int) and stack.next_free and not 0 <= key < stack.next_free - 1:
                stack.next_free -= 1
            zend_hash_key_del(stack, key)
            stack.position = 0
            return


@builtin
@hot
def zif_array_shift(stack: ArrayRef, *, return_value: Zval) -> None:
    """Removes the first element, and numbers the integer keys from zero again."""
    if stack.keys is None and not stack.iterators and 0 < len(stack.data) == stack.count:
        _take_out(stack, stack.data.pop(0), return_value)
        stack.next_free = stack.count
        return
    for key, cell in stack.items():
        ZVAL_COPY(return_value, ZVAL_DEREF(cell))
        zend_hash_key_del(stack, key)
        if stack.keys is None:
            _close_holes(stack)
        else:
            _renumber_hashed(stack)
        stack.position = 0
        return


def _close_holes(ht: ZendArray) -> None:
    if ht.iterators:
        move_iterators(ht, 0, 0)
    ht.data = ht.values()
    ht.next_free = ht.count


def _renumber_hashed(ht: ZendArray) -> None:
    assert ht.index is not None
    numbers = [key for key in ht.index if type(key) is int]
    if numbers != list(range(len(numbers))):
        zend_hash_rehash(ht)
        zend_hash_refill(ht, ht.data, renumber(ht.keys or ()))
    ht.next_free = len(numbers)


def move_iterators(ht: ZendArray, offset: int, shift: int) -> None:
    """Closes up the places of running loops, and moves those after `offset` elements by `shift`."""
    used = [position for position, cell in enumerate(ht.data) if cell.type]
    for iterator in ht.iterators or ():
        rank = bisect_left(used, iterator.position)
        iterator.position = rank if rank < offset else rank + shift
        # PHP moves a loop again if it lands on a bucket that has yet to be copied.
        while (landed := bisect_left(used, iterator.position)) > rank:
            if used[landed : landed + 1] != [iterator.position]:
                break
            rank, iterator.position = landed, landed + shift


def _insert(ht: ZendArray, offset: int, new_cells: list[Zval], size: int, drift: int = 0) -> None:
    """Puts cells in after `offset` elements. The array gets new buckets, and new integer keys."""
    if ht.iterators:
        move_iterators(ht, offset, len(new_cells) + drift)
    keys = [] if ht.keys is None else [k for k, c in zip(ht.keys, ht.data, strict=True) if c.type]
    cells = [cell for cell in ht.data if cell.type]
    cells[offset:offset] = new_cells
    efree_size(HT_DATA_SIZE(ht))
    ht.size = max(1 << (size - 1).bit_length(), HT_MIN_SIZE)
    ht.data, ht.keys, ht.index = [], None, None
    ht.data_address = ht.next_free = ht.position = 0
    if has_string_key(keys):
        keys[offset:offset] = range(len(new_cells))
        zend_hash_refill(ht, cells, renumber(keys))
        ht.next_free = sum(type(key) is int for key in keys)
    elif cells:
        zend_hash_refill(ht, cells)


@builtin
def zif_array_unshift(stack: ArrayRef, value: Zval, *values: Zval) -> int:
    """Puts values in front, and gives the new count."""
    _insert(stack, 0, copy_cells((value, *values)), stack.count + 1 + len(values))
    return stack.count


def _span(count: int, offset: int, length: int) -> slice:
    """A negative offset counts from the end, and so does a negative length."""
    start = min(offset, count) if offset >= 0 else max(count + offset, 0)
    return slice(start, max(start, min(start + length, count) if length >= 0 else count + length))


def _is_result_used(call: ExecuteData) -> bool:
    caller = call.prev_execute_data
    return not (caller and caller.runs_php and caller.opline.result_type & EXT_TYPE_UNUSED)


@builtin
def zif_array_splice(
    array: ArrayRef,
    offset: int,
    length: int | None = None,
    replacement: Zval | None = None,
    *,
    execute_data: ExecuteData,
) -> ZendArray:
    """Replaces a run of elements, and gives those that were removed."""
    new_cells = []
    if replacement is not None:
        SEPARATE_ZVAL_NOREF(replacement)
        convert_to_array(replacement)
        new_cells = copy_cells(replacement.value.values())
    keys, cells = entries(array)
    span = _span(len(cells), offset, len(cells) if length is None else length)
    removed = keyed_array(renumber(keys[span]), copy_cells(cells[span]), len(cells[span]))
    for key in keys[span]:
        zend_hash_key_del(array, key)
    size = (array.count if removed.count else 0) + len(new_cells)
    # If the result is used, PHP forgets that the removed elements are gone when it moves loops.
    _insert(array, span.start, new_cells, size, removed.count * _is_result_used(execute_data))
    return removed


@builtin
def zif_array_slice(
    array: ZendArray, offset: int, length: Zval | None = None, preserve_keys: bool = False
) -> ZendArray:
    """A run of elements. String keys are always kept."""
    to_end = length is None or length.type == IS_NULL
    span = _span(
        array.count, offset, array.count if not length or to_end else zval_get_long(length)
    )
    if array.keys is None and not preserve_keys:
        cells = (array.data if array.count == len(array.data) else array.values())[span]
        return packed_array(_take_lone_references(cells))
    keys: Sequence[Key]
    if array.count == len(array.data) and not isinstance(array, GlobalSymbolTable):
        keys, cells = array.keys or range(array.count), array.data
    else:
        keys, cells = entries(array)
    keys = list(keys[span]) if preserve_keys else renumber(keys[span])
    return keyed_array(keys, share_cells(cells[span]), len(keys))


def _take_lone_references(cells: list[Zval]) -> list[Zval]:
    """Copies, where a reference with one holder moves to the slice and leaves its value behind."""
    copies = copy_cells(cells)
    for cell in cells:
        if cell.type == IS_REFERENCE and cell.value.refcount == 2:
            ZVAL_UNREF(cell)
    return copies
