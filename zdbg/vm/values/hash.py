"""Finding, adding and deleting the elements of an array.

A function that stores `pData` moves its value in, and counts nothing but the key. The
`zend_symtable_` functions treat a key such as "12" as the integer, as PHP's arrays do.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from zdbg.vm.annotations import zend_ulong
from zdbg.vm.constants import IS_DOUBLE, IS_INDIRECT, IS_UNDEF, ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.macro import build, inline, macro
from zdbg.vm.values.array import HashTable, Key, ZendArray, release_elements
from zdbg.vm.values.buckets import (
    zend_hash_do_resize,
    zend_hash_packed_grow,
    zend_hash_packed_to_hash,
    zend_hash_real_init_ex,
)
from zdbg.vm.values.string import (
    ZendString,
    zend_string_hash,
    zend_string_hash_val,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import ZVAL_COPY_VALUE, Zval, new_zval, zval_ptr_dtor

#: What to do about a key that is there already: replace its value, give up, or not even look.
HASH_UPDATE, HASH_ADD, HASH_ADD_NEW = 1, 2, 10
#: The key is the next free one.
HASH_ADD_NEXT = 16

_DECIMAL = re.compile(rb"0|-?[1-9][0-9]{0,18}").fullmatch


def numeric_key(val: bytes) -> int | None:
    """The integer that a string key stands for, if it is written as PHP would write it."""
    if val < b":" and (val >= b"0" or b"-0" <= val < b"-:"):
        return zend_handle_numeric_str_ex(val)
    return None


def zend_handle_numeric_str_ex(val: bytes) -> int | None:
    """Looks closer at a key that starts like a number."""
    if _DECIMAL(val) and ZEND_LONG_MIN <= (h := int(val)) <= ZEND_LONG_MAX:
        return h
    return None


def symtable_key(key: ZendString) -> Key:
    h = numeric_key(key.val)
    return key if h is None else h


# Finding. A cell may be IS_INDIRECT in a symbol table or a property table.


@inline
def zend_hash_index_find(ht: HashTable, h: zend_ulong) -> Zval | None:
    return _find_index(ht, h)


@macro
def _find_index(ht: ZendArray, h: int) -> Zval | None:
    if ht.index is not None:
        return ht.index.get(h)
    if not 0 <= h < len(ht.data):
        return None
    cell = ht.data[h]
    return None if cell.type == IS_UNDEF else cell


@inline
def zend_hash_find(ht: HashTable, key: ZendString) -> Zval | None:
    return zend_hash_find_bucket(ht, key)


@inline
def zend_hash_exists(ht: HashTable, key: ZendString) -> bool:
    return zend_hash_find_bucket(ht, key) is not None


@inline
def zend_hash_find_bucket(ht: HashTable, key: ZendString) -> Zval | None:
    """Where Zend follows the chain of the key's hash slot."""
    zend_string_hash_val(key)
    return find_bytes(ht, key.val)


@inline
def zend_hash_str_find(ht: HashTable, val: bytes) -> Zval | None:
    """Finds a key that is no zend_string, and so has to be hashed each time."""
    if build.exact:
        zend_string_hash(val)
    return find_bytes(ht, val)


@macro
def find_bytes(ht: ZendArray, val: bytes) -> Zval | None:
    return None if ht.index is None else ht.index.get(val)


def zend_hash_key_find(ht: HashTable, key: Key) -> Zval | None:
    """The element with either kind of key, through IS_INDIRECT."""
    if isinstance(key, int):
        return zend_hash_index_find(ht, key)
    cell = zend_hash_find(ht, key)
    if cell is not None and cell.type == IS_INDIRECT:
        return cell.value if cell.value.type else None
    return cell


def zend_symtable_find(ht: HashTable, key: ZendString) -> Zval | None:
    return zend_hash_key_find(ht, symtable_key(key))


# Adding


def zend_hash_index_add_new(ht: HashTable, h: zend_ulong, pData: Zval) -> Zval:
    """Adds an integer key that is not there yet."""
    return zend_hash_index_add_or_update_i(ht, h, pData, HASH_ADD_NEW)


def zend_hash_index_add(ht: HashTable, h: zend_ulong, pData: Zval) -> Zval | None:
    """Adds an integer key, unless it is there."""
    return zend_hash_index_add_or_update_i(ht, h, pData, HASH_ADD)


@inline
def zend_hash_index_add_or_update_i(ht: HashTable, h: zend_ulong, pData: Zval, flag: int) -> Any:
    """Stores under an integer key. The array stays packed if it can."""
    if flag & HASH_ADD_NEW != HASH_ADD_NEW:
        found = _find_index(ht, h)
        if found is not None:
            if flag & HASH_ADD:
                return None
            _overwrite(found, pData)
            return found
    if ht.keys is None:
        _prepare_packed(ht, h)
    cell = new_zval(pData.type, pData.value)
    if ht.keys is None:
        while len(ht.data) < h:
            ht.data.append(new_zval())
        ht.data.append(cell)
        ht.count += 1
    else:
        _append_bucket(ht, h, h, cell)
    if h >= ht.next_free:
        ht.next_free = h + 1 if h < ZEND_LONG_MAX else h
    return cell


@macro
def _prepare_packed(ht: ZendArray, h: int) -> None:
    if not ht.data_address:
        zend_hash_real_init_ex(ht, 0 <= h < ht.size)
    elif h < len(ht.data):
        zend_hash_packed_to_hash(ht)  # filling a hole would break the order of insertion
    elif h >= ht.size:
        if h >> 1 < ht.size and ht.size >> 1 < ht.count:
            zend_hash_packed_grow(ht)
        else:
            zend_hash_packed_to_hash(ht)


def zend_hash_add_new(ht: HashTable, key: ZendString, pData: Zval) -> Zval:
    """Adds a string key that is not there yet."""
    return zend_hash_add_or_update_i(ht, key, pData, HASH_ADD_NEW)


def zend_hash_add(ht: HashTable, key: ZendString, pData: Zval) -> Zval | None:
    """Adds a string key, unless it is there."""
    return zend_hash_add_or_update_i(ht, key, pData, HASH_ADD)


@inline
def zend_hash_add_or_update_i(ht: HashTable, key: ZendString, pData: Zval, flag: int) -> Any:
    """Stores under a string key, through IS_INDIRECT. The array is no longer packed afterwards."""
    if flag != HASH_ADD_NEW and ht.index is not None:
        found = zend_hash_find_bucket(ht, key)
        if found is not None:
            target: Any = found.value if found.type == IS_INDIRECT else found
            if flag == HASH_ADD and target.type:
                return None
            _overwrite(target, pData)
            return target
    return _add_string_key(ht, key, pData)


def zend_hash_append(ht: HashTable, key: ZendString, zv: Zval) -> Zval:
    """Adds to a table that the engine builds, and whose keys are known to differ."""
    return _add_string_key(ht, key, zv)


@macro
def _add_string_key(ht: ZendArray, key: ZendString, pData: Zval) -> Zval:
    if ht.keys is None:
        if ht.data_address:
            zend_hash_packed_to_hash(ht)
        else:
            zend_hash_real_init_ex(ht, False)
    key.refcount += 1
    if build.exact and not key.hashed:
        zend_string_hash_val(key)
    key.hashed = True
    cell = new_zval(pData.type, pData.value)
    _append_bucket(ht, key, key.val, cell)
    return cell


@macro
def _append_bucket(ht: ZendArray, key: Key, plain_key: int | bytes, cell: Zval) -> None:
    if len(ht.data) >= ht.size:
        zend_hash_do_resize(ht)
    assert ht.keys is not None and ht.index is not None
    cell.u2 = len(ht.data)
    ht.data.append(cell)
    ht.keys.append(key)
    ht.index[plain_key] = cell
    ht.count += 1


@inline
def zend_hash_next_index_insert(ht: HashTable, pData: Zval) -> Zval | None:
    """Appends. That fails only when the largest integer is a key already."""
    h = ht.next_free
    if build.exact:
        return zend_hash_index_add_or_update_i(ht, h, pData, HASH_ADD | HASH_ADD_NEXT)
    if ht.keys is None and ht.data_address and len(ht.data) == h < ht.size:
        cell = new_zval(pData.type, pData.value)
        ht.data.append(cell)
        ht.count += 1
        ht.next_free = h + 1
        return cell
    if ht.index is not None and h in ht.index:
        return None
    return zend_hash_index_add_new(ht, h, pData)


def zend_hash_next_index_insert_new(ht: HashTable, pData: Zval) -> Zval:
    """Appends to an array that is being built."""
    return zend_hash_index_add_or_update_i(ht, ht.next_free, pData, HASH_ADD_NEW | HASH_ADD_NEXT)


def zend_hash_index_update(ht: HashTable, h: zend_ulong, pData: Zval) -> Zval:
    return zend_hash_index_add_or_update_i(ht, h, pData, HASH_UPDATE)


def zend_hash_update(ht: HashTable, key: ZendString, pData: Zval) -> Zval:
    """Adds or replaces, through IS_INDIRECT."""
    return zend_hash_add_or_update_i(ht, key, pData, HASH_UPDATE)


def zend_hash_str_update(ht: HashTable, val: bytes, pData: Zval) -> Zval:
    """As zend_hash_update, with a key that is no zend_string yet."""
    key = zend_string_init(val)
    cell = zend_hash_add_or_update_i(ht, key, pData, HASH_UPDATE)
    zend_string_release(key)
    return cell


def zend_symtable_str_update(ht: HashTable, val: bytes, pData: Zval) -> Zval:
    h = numeric_key(val)
    return (
        zend_hash_str_update(ht, val, pData) if h is None else zend_hash_index_update(ht, h, pData)
    )


def zend_hash_key_update(ht: HashTable, key: Key, pData: Zval) -> Zval:
    if isinstance(key, int):
        return zend_hash_index_update(ht, key, pData)
    return zend_hash_update(ht, key, pData)


def zend_symtable_update(ht: HashTable, key: ZendString, pData: Zval) -> Zval:
    return zend_hash_key_update(ht, symtable_key(key), pData)


@macro
def _overwrite(cell: Zval, pData: Zval) -> None:
    if cell.type > IS_DOUBLE:
        old = new_zval(cell.type, cell.value)
        ZVAL_COPY_VALUE(cell, pData)
        zval_ptr_dtor(old)
    else:
        ZVAL_COPY_VALUE(cell, pData)


# Deleting


def zend_hash_index_del(ht: HashTable, h: zend_ulong) -> bool:
    cell = _find_index(ht, h)
    if cell is None:
        return False
    if ht.index is not None:
        del ht.index[h]
    _zend_hash_del_el_ex(ht, cell)
    return True


def zend_hash_del(ht: HashTable, key: ZendString) -> bool:
    """Deletes a bucket. If it is IS_INDIRECT, the variable behind it stays as it is."""
    zend_string_hash_val(key)
    cell = find_bytes(ht, key.val)
    if cell is None:
        return False
    _delete_string_key(ht, key, cell)
    return True


def _zend_hash_del_el(ht: ZendArray, key: Key, cell: Zval) -> None:
    """Deletes an element that has been found already."""
    if isinstance(key, ZendString):
        _delete_string_key(ht, key, cell)
    else:
        if ht.index is not None:
            del ht.index[key]
        _zend_hash_del_el_ex(ht, cell)


@macro
def _delete_string_key(ht: ZendArray, key: ZendString, cell: Zval) -> None:
    assert ht.index is not None and ht.keys is not None
    del ht.index[key.val]
    stored_key = ht.keys[cell.u2]
    assert isinstance(stored_key, ZendString)
    zend_string_release(stored_key)
    _zend_hash_del_el_ex(ht, cell)


def zend_hash_reverse_apply(ht: HashTable, is_doomed: Callable[[Zval], bool]) -> None:
    """Deletes some of the elements, the last first. A variable behind IS_INDIRECT is unset."""
    for key in reversed([key for key, _ in ht.items()]):
        cell = ht.find(key if isinstance(key, int) else key.val)
        if cell is not None and is_doomed(cell.indirect or cell):
            if cell.indirect:
                zend_hash_key_del(ht, key)
            if ht.find(key if isinstance(key, int) else key.val) is cell:
                _zend_hash_del_el(ht, key, cell)


def zend_hash_del_ind(ht: HashTable, key: ZendString) -> bool:
    """Deletes an element. If it is IS_INDIRECT, the variable is unset and its bucket stays."""
    key.hashed = True
    cell = find_bytes(ht, key.val)
    if cell is None or cell.type != IS_INDIRECT:
        return zend_hash_del(ht, key)
    variable = cell.value
    if variable.type == IS_UNDEF:
        return False
    ht.has_empty_indirect = True
    _unset(variable)
    return True


def zend_hash_key_del(ht: HashTable, key: Key) -> bool:
    return zend_hash_index_del(ht, key) if isinstance(key, int) else zend_hash_del_ind(ht, key)


def _zend_hash_del_el_ex(ht: ZendArray, cell: Zval) -> None:
    """Leaves a hole in the place of an element."""
    ht.count -= 1
    data = ht.data
    if cell is data[-1]:  # holes at the end are given back
        data.pop()
        while data and not data[-1].type:
            data.pop()
        used = len(data)
        if ht.keys is not None:
            del ht.keys[used:]
        ht.position = min(ht.position, used)
        for iterator in ht.iterators or ():
            iterator.position = min(iterator.position, used)
    _unset(cell)


@macro
def _unset(cell: Zval) -> None:
    """The cell is empty before a destructor can see it."""
    old = new_zval(cell.type, cell.value)
    cell.type = IS_UNDEF
    if old.type != IS_INDIRECT:
        zval_ptr_dtor(old)


def zend_hash_clean(ht: HashTable) -> None:
    """Deletes every element, and keeps the buckets."""
    data, keys = ht.data, ht.keys
    ht.data = []
    if keys is not None:
        ht.keys, ht.index = [], {}
    ht.count = ht.next_free = ht.position = 0
    release_elements(data, keys)
