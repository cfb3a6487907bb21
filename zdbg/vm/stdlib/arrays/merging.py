"""Merging and replacing, flat and recursive."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import E_WARNING, IS_ARRAY, IS_NULL, IS_OBJECT, IS_REFERENCE
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.operations.conversions import convert_to_array
from zdbg.vm.stdlib.arrays.elements import (
    entries,
    keyed_array,
    packed_array,
    renumber,
    require_arrays,
    share_cells,
    unwrap_lone_references,
)
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.values.array import GlobalSymbolTable, HashTable, ZendArray
from zdbg.vm.values.hash import (
    zend_hash_key_find,
    zend_hash_next_index_insert_new,
    zend_hash_update,
)
from zdbg.vm.values.native import array_append, array_set, new_list, store, to_zval
from zdbg.vm.values.separation import SEPARATE_ARRAY, SEPARATE_ZVAL_NOREF, zend_array_dup
from zdbg.vm.values.zval import Z_TRY_ADDREF, ZVAL_DEREF, ZVAL_UNREF, Zval, zval_ptr_dtor_nogc


def _start_with(arrays: list[ZendArray], keep_numbers: bool) -> ZendArray:
    """A copy of the first array, with room for the largest."""
    keys, cells = entries(arrays[0])
    size = max(ht.count for ht in arrays)
    return keyed_array(keys if keep_numbers else renumber(keys), share_cells(cells), size)


@builtin
def zif_array_merge(array: Zval, *others: Zval) -> ZendArray:
    """Joins arrays. Integer keys are numbered anew, and the last of equal string keys wins."""
    return php_array_merge_or_replace_wrapper(require_arrays((array, *others)))


def php_array_merge_or_replace_wrapper(arrays: list[ZendArray]) -> ZendArray:
    cells, packed = arrays[0].values(), arrays[0].keys is None
    for source in arrays[1:]:
        unwrap_lone_references(source.data)
        cells += source.values()
        packed &= source.keys is None
    if packed:
        return packed_array(share_cells(cells))
    if arrays[0].keys is None:
        dest = _start_with(arrays, keep_numbers=False)
        for source in arrays[1:]:
            php_array_merge(dest, source)
        return dest
    keys = renumber([key for ht in arrays for key in entries(ht)[0]])
    names = [key if isinstance(key, int) else key.val for key in keys]
    last_cells = dict(zip(names, cells, strict=True))
    first_keys = dict(zip(reversed(names), reversed(keys), strict=True))
    size = max([ht.count for ht in arrays])
    return keyed_array([first_keys[n] for n in last_cells], share_cells(last_cells.values()), size)


def php_array_merge(dest: HashTable, src: HashTable) -> None:
    for key, cell in src.items():
        if isinstance(key, int):
            Z_TRY_ADDREF(zend_hash_next_index_insert_new(dest, cell))
        else:
            Z_TRY_ADDREF(cell)
            zend_hash_update(dest, key, cell)


@builtin
def zif_array_replace(array: Zval, *others: Zval) -> ZendArray:
    """The first array, with the elements of the others written over it."""
    arrays = require_arrays((array, *others))
    dest = _start_with(arrays, keep_numbers=True)
    for source in arrays[1:]:
        for key, cell in source.items():
            array_set(dest, key, cell)
    return dest


@builtin
def zif_array_merge_recursive(array: Zval, *others: Zval) -> ZendArray:
    """As array_merge, but the values of equal string keys are merged in turn."""
    arrays = require_arrays((array, *others))
    dest = _start_with(arrays, keep_numbers=False)
    for source in arrays[1:]:
        php_array_merge_recursive(dest, source)
    return dest


def php_array_merge_recursive(dest: ZendArray, src: ZendArray) -> bool:
    """Merges `src` into `dest`. False if it met an array that contains itself."""
    for key, cell in list(src.items()):
        if isinstance(key, int):
            array_append(dest, cell)
        elif (entry := zend_hash_key_find(dest, key)) is None:
            array_set(dest, key, cell)
        elif not _merge_entry(entry, cell):
            return False
    return True


def _merge_entry(entry: Zval, cell: Zval) -> bool:
    held = ZVAL_DEREF(entry)
    guarded = [held.value] if held.type == IS_ARRAY else []
    if _is_recursion(guarded, entry is cell and entry.type == IS_REFERENCE, entry):
        return False
    dest = _own_array(entry)
    source = to_zval(ZVAL_DEREF(cell))
    if source.type == IS_OBJECT:
        convert_to_array(source)
    merged = True
    if source.type == IS_ARRAY:
        merged = _descend(guarded, php_array_merge_recursive, dest, source.value)
    else:
        array_append(dest, source)
    zval_ptr_dtor_nogc(source)
    return merged


def _own_array(entry: Zval) -> ZendArray:
    """Turns an element into an array that nothing else shares."""
    if entry.type == IS_REFERENCE:
        ZVAL_UNREF(entry)
    if entry.type == IS_ARRAY:
        if isinstance(entry.value, GlobalSymbolTable):
            entry.value = zend_array_dup(entry.value)
        SEPARATE_ARRAY(entry)
        entry.value.next_free = min(entry.value.next_free, len(entry.value.data))
    elif entry.type == IS_NULL:
        store(entry, new_list([None]))
    else:
        SEPARATE_ZVAL_NOREF(entry)
        convert_to_array(entry)
        SEPARATE_ARRAY(entry)
    return entry.value


@builtin
def zif_array_replace_recursive(array: Zval, *others: Zval) -> ZendArray:
    """As array_replace, but where both values are arrays, one is written over the other."""
    arrays = require_arrays((array, *others))
    dest = _start_with(arrays, keep_numbers=True)
    for source in arrays[1:]:
        php_array_replace_recursive(dest, source)
    return dest


def php_array_replace_recursive(dest: ZendArray, src: ZendArray) -> bool:
    """Writes `src` over `dest`. False if it met an array that contains itself."""
    for key, cell in list(src.items()):
        entry = zend_hash_key_find(dest, key)
        source = ZVAL_DEREF(cell)
        if source.type != IS_ARRAY or not entry or (held := ZVAL_DEREF(entry)).type != IS_ARRAY:
            array_set(dest, key, cell)
            continue
        same_reference = entry.type == IS_REFERENCE and entry.value is cell.value
        if _is_recursion([held.value, source.value], same_reference, entry):
            return False
        SEPARATE_ARRAY(held)
        pair = [held.value, source.value]
        if not _descend(pair, php_array_replace_recursive, held.value, source.value):
            return False
    return True


def _is_recursion(arrays: list[ZendArray], same_reference: bool, entry: Zval) -> bool:
    """PHP takes an odd count on a reference that both sides hold for a sign of a cycle."""
    found = any(ht.apply_count > 1 for ht in arrays) or (
        same_reference and entry.value.refcount % 2 == 1
    )
    if found:
        php_error_docref(E_WARNING, "recursion detected")
    return found


def _descend(
    guarded: list[ZendArray],
    combine: Callable[[ZendArray, ZendArray], bool],
    dest: ZendArray,
    src: ZendArray,
) -> bool:
    for ht in guarded:
        ht.apply_count += 1
    done = combine(dest, src)
    for ht in guarded:
        ht.apply_count -= 1
    return done
