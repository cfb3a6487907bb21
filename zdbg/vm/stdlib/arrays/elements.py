"""Reading and building whole arrays at once, in the shape that adding one by one would give."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_REFERENCE,
    IS_STRING,
    ZEND_LONG_MAX,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.execution.calls import Callback, zend_call_function
from zdbg.vm.runtime.operations.conversions import zval_get_long, zval_get_string
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import Refusal
from zdbg.vm.values.array import Key, ZendArray, array_init
from zdbg.vm.values.buckets import zend_hash_refill
from zdbg.vm.values.hash import (
    zend_hash_add_new,
    zend_hash_index_add_new,
    zend_hash_index_update,
    zend_symtable_update,
)
from zdbg.vm.values.heap import heap
from zdbg.vm.values.string import ZendString, zend_string_release
from zdbg.vm.values.zval import ZVAL_UNREF, Zval, new_zval, zval_ptr_dtor


def entries(ht: ZendArray) -> tuple[list[Key], list[Zval]]:
    """The keys and the cells of the elements, borrowed."""
    cells = ht.values()
    if len(cells) < len(ht.data):
        return [key for key, _ in ht.items()], cells
    return list(range(len(cells)) if ht.keys is None else ht.keys), cells


def key_cell(key: Key) -> Zval:
    """A key as a borrowed value."""
    cell = Zval()
    cell.type = IS_LONG if type(key) is int else IS_STRING
    cell.value = key
    return cell


def key_cells(keys: Iterable[Key]) -> list[Zval]:
    """New holders of keys, as values."""
    cells = []
    for key in keys:
        cell = Zval()
        cell.value = key
        if isinstance(key, int):
            cell.type = IS_LONG
        else:
            cell.type = IS_STRING
            key.refcount += 1
        cells.append(cell)
    return cells


def copy_cells(cells: Iterable[Zval], keep_lone_references: bool = True) -> list[Zval]:
    """New holders of the same values."""
    copies = []
    for cell in cells:
        if cell.type > IS_DOUBLE:
            if cell.type == IS_REFERENCE and not keep_lone_references and cell.value.refcount == 1:
                cell = cell.value.val
            if cell.type > IS_DOUBLE:
                cell.value.refcount += 1
        copy = Zval()
        copy.type = cell.type
        copy.value = cell.value
        copies.append(copy)
    return copies


def share_cells(cells: Iterable[Zval]) -> list[Zval]:
    """As `copy_cells`, but a reference that has one holder gives its plain value."""
    return copy_cells(cells, False)


def unwrap_lone_references(cells: Iterable[Zval]) -> None:
    """Some functions do this to the arrays that they only read."""
    for cell in cells:
        if cell.type == IS_REFERENCE and cell.value.refcount == 1:
            ZVAL_UNREF(cell)


def cells_of_type(type: int, values: Iterable[object]) -> list[Zval]:
    cells = []
    for value in values:
        cell = Zval()
        cell.type = type
        cell.value = value
        cells.append(cell)
    return cells


def require_buckets(count: int) -> None:
    """Runs into the memory limit before Python has made any cell."""
    heap.require((32 << (count - 1).bit_length()) + 8)


@hot
def packed_array(cells: list[Zval], size: int = 0) -> ZendArray:
    """A list that takes over `cells`."""
    ht = array_init(size)
    if cells:
        zend_hash_refill(ht, cells)
    return ht


@hot
def keyed_array(keys: Sequence[Key], cells: list[Zval], size: int = 0) -> ZendArray:
    """An array that takes over `cells`, under keys that are borrowed and all different."""
    if keys == list(range(len(cells))):
        return packed_array(cells, size)
    ht = array_init(size)
    if isinstance(keys[0], int) and 0 <= keys[0] < ht.size:
        for key, cell in zip(keys, cells, strict=True):
            add_new(ht, key, cell)
    else:
        fill_hashed(ht, list(keys), cells)
    return ht


def add_new(ht: ZendArray, key: Key, cell: Zval) -> None:
    if isinstance(key, int):
        zend_hash_index_add_new(ht, key, cell)
    else:
        zend_hash_add_new(ht, key, cell)


def fill_hashed(ht: ZendArray, keys: list[Key], cells: list[Zval]) -> None:
    """Fills an empty array as a hashed one."""
    largest = -1
    for key in keys:
        if isinstance(key, ZendString):
            key.refcount += 1
            key.hashed = True
        elif key > largest:
            largest = key
    zend_hash_refill(ht, cells, keys)
    ht.next_free = min(largest + 1, ZEND_LONG_MAX)


def renumber(keys: Iterable[Key]) -> list[Key]:
    """Integer keys count from zero again, and string keys stay."""
    numbers = itertools.count()
    return [next(numbers) if type(key) is int else key for key in keys]


def has_string_key(keys: Iterable[Key]) -> bool:
    return bool(set(map(type, keys)) - {int})


def release_keys(keys: Iterable[Key]) -> None:
    for key in keys:
        if isinstance(key, ZendString):
            zend_string_release(key)


@hot
def set_by_value(ht: ZendArray, key: Zval, value: Zval) -> None:
    """Moves `value` in under a key of any type, which counts as a string unless an integer."""
    if key.type == IS_LONG:
        zend_hash_index_update(ht, key.value, value)
    else:
        string = zval_get_string(key)
        zend_symtable_update(ht, string, value)
        zend_string_release(string)


def require_arrays(args: Sequence[Zval], first_number: int = 1) -> list[ZendArray]:
    for number, arg in enumerate(args, first_number):
        if arg.type != IS_ARRAY:
            raise Refusal(f"Argument #{number} is not an array", None)
    return [arg.value for arg in args]


def takes_references(callback: Callback) -> bool:
    return any(info.pass_by_reference for info in callback.function.arg_info)


@hot
def call_with_copies(callback: Callback, cells: Sequence[Zval], by_reference: bool) -> Zval | None:
    """Each argument has one more holder during the call, and is not changed by reference."""
    needs_copies = by_reference
    for cell in cells:
        if cell.type > IS_DOUBLE:
            needs_copies = True
    result = new_zval()
    if needs_copies:
        args = copy_cells(cells)
        zend_call_function(callback, args, result, False)
        for arg in args:
            zval_ptr_dtor(arg)
    else:
        zend_call_function(callback, cells, result, True)
    if EG.exception is None and result.type:
        return result
    zval_ptr_dtor(result)
    return None


def take_long(result: Zval | None) -> int:
    """Uses up the result of a call. A call that failed gives zero."""
    if result is None:
        return 0
    if result.type == IS_LONG:
        return result.value
    number = zval_get_long(result)
    zval_ptr_dtor(result)
    return number
