"""Copying arrays and strings: a shared one is duplicated just before it is written."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import IS_ARRAY, IS_DOUBLE, IS_INDIRECT, IS_REFERENCE, IS_STRING
from zdbg.vm.macro import inline, macro
from zdbg.vm.values.array import (
    UNCOUNTED,
    HashTable,
    Key,
    ZendArray,
    allocate_array,
    make_empty,
)
from zdbg.vm.values.buckets import allocate_buckets
from zdbg.vm.values.hash import (
    HASH_ADD,
    zend_hash_add_or_update_i,
    zend_hash_index_add,
    zend_hash_key_update,
)
from zdbg.vm.values.string import ZSTR_IS_INTERNED, zend_string_init
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_COPY_VALUE, Zval, zval_add_ref


def zend_array_dup(source: HashTable) -> HashTable:
    """A new array with the same elements. The values themselves are shared, not copied."""
    target = allocate_array()
    make_empty(target, 0)
    target.size = source.size
    if not source.data:
        return target
    target.next_free = source.next_free
    if source.keys is None:
        for cell in source.data:
            target.data.append(_share(source, cell))
        target.count = source.count
        if source.position and source.element_from(source.position) < len(source.data):
            target.position = source.position
    else:
        _share_buckets(source, source.keys, target)
    allocate_buckets(target)
    return target


@macro
def _share(source: ZendArray, cell: Zval) -> Zval:
    """Nobody else shares a reference with one holder, so the copy gets its plain value."""
    if cell.type == IS_REFERENCE and cell.value.refcount == 1:
        if cell.value.val.type != IS_ARRAY or cell.value.val.value is not source:
            cell = cell.value.val
    copy = Zval()
    ZVAL_COPY(copy, cell)
    return copy


@macro
def _share_buckets(source: ZendArray, source_keys: list[Key], target: ZendArray) -> None:
    """The copy of a hashed array has no holes."""
    keys: list[Any] = []
    index: dict[int | bytes, Zval] = {}
    for key, cell in zip(source_keys, source.data):  # noqa: B905
        if cell.type == IS_INDIRECT:
            cell = cell.value
        if cell.type:
            copy = _share(source, cell)
            if isinstance(key, int):
                index[key] = copy
            else:
                key.refcount += 1
                copy.u2 = len(keys)
                index[key.val] = copy
            keys.append(key)
    target.keys, target.index, target.count = keys, index, len(keys)
    target.data = list(index.values())
    if source.position:
        target.position = _position_in_copy(source, keys)


def _position_in_copy(source: ZendArray, keys: list[Key]) -> int:
    """PHP keeps the internal pointer only if it lies behind a hole."""
    position = source.element_from(source.position)
    key = source.key_at(position) if position < len(source.data) else None
    moved_to = keys.index(key) if key in keys else position
    return moved_to if moved_to < position else 0


@macro
def SEPARATE_ARRAY(z: Zval) -> None:
    shared = z.value
    if shared.refcount > 1:
        shared.refcount -= 1
        z.value = zend_array_dup(shared)


@macro
def SEPARATE_STRING(z: Zval) -> None:
    """Afterwards the string has one holder, and is not interned."""
    shared = z.value
    if shared.refcount > 1:
        shared.refcount -= 1
        z.value = zend_string_init(shared.val)


@macro
def SEPARATE_ZVAL_NOREF(z: Zval) -> None:
    """Separates an array, or a string that is not interned."""
    if z.type > IS_DOUBLE:
        if z.type == IS_ARRAY or (z.type == IS_STRING and not ZSTR_IS_INTERNED(z.value)):
            if z.value.refcount > 1:
                z.value.refcount -= 1
                zval_copy_ctor_func(z)


@macro
def zval_copy_ctor(z: Zval) -> None:
    """Makes a value just moved into `z` its own: arrays and strings are duplicated."""
    if z.type > IS_DOUBLE:
        if (z.type == IS_ARRAY and z.value.gc_info != UNCOUNTED) or (
            z.type == IS_STRING and not ZSTR_IS_INTERNED(z.value)
        ):
            zval_copy_ctor_func(z)
        else:
            z.value.refcount += 1


@inline
def zval_copy_ctor_func(z: Zval) -> None:
    """Points a zval at a duplicate of its array or string."""
    if z.type == IS_ARRAY:
        z.value = zend_array_dup(z.value)
    else:
        z.value = zend_string_init(z.value.val)


@macro
def ZVAL_DUP(z: Zval, source: Zval) -> None:
    ZVAL_COPY_VALUE(z, source)
    zval_copy_ctor(z)


def zend_hash_copy(target: HashTable, source: HashTable) -> None:
    """Shares each element of `source` with `target`, in the place of any with the same key."""
    for key, value in source.items():
        zval_add_ref(zend_hash_key_update(target, key, value))


def zend_hash_merge(target: HashTable, source: HashTable) -> None:
    """Shares those elements of `source` whose keys `target` lacks."""
    for key, value in source.items():
        if isinstance(key, int):
            added = zend_hash_index_add(target, key, value)
        else:
            added = zend_hash_add_or_update_i(target, key, value, HASH_ADD)
        if added is not None:
            zval_add_ref(added)
    target.position = 0
