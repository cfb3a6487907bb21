"""The internal pointer of an array, or of an object's properties."""

from __future__ import annotations

from zdbg.vm.constants import E_WARNING, IS_ARRAY, IS_INDIRECT, IS_OBJECT, IS_REFERENCE, IS_UNDEF
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.operations.conversions import hash_of
from zdbg.vm.stdlib.arrays.elements import copy_cells, fill_hashed, key_cell, release_keys
from zdbg.vm.stdlib.builtin import ArrayOrObject, ArrayOrObjectRef, Ref, alias, builtin
from zdbg.vm.values.array import HashTable, Key, ZendArray, array_init
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.string import zend_string_init
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_DEREF, Zval, new_zval


def element_at(ht: ZendArray, position: int) -> Zval | None:
    """The cell of a bucket through IS_INDIRECT, or None past the end."""
    if position >= len(ht.data):
        return None
    cell = ht.data[position]
    return cell.value if cell.type == IS_INDIRECT else cell


def advance_pointer(ht: ZendArray) -> None:
    position, data = ht.position, ht.data
    if position + 1 < len(data) == ht.count:
        ht.position = position + 1
    else:
        ht.position = ht.element_from(ht.element_from(position) + 1)


def zend_hash_move_forward_ex(ht: HashTable) -> bool:
    """Moves the internal pointer on, unless it has left the array."""
    is_inside = ht.element_from(ht.position) < len(ht.data)
    advance_pointer(ht)
    return is_inside


def settle_pointer(ht: ZendArray) -> Zval | None:
    """The current element, after moving past variables that are unset."""
    if ht.position < len(ht.data) and IS_UNDEF < (cell := ht.data[ht.position]).type < IS_INDIRECT:
        return cell
    ht.position = ht.element_from(ht.position)
    while (element := element_at(ht, ht.position)) is not None and not element.type:
        advance_pointer(ht)
    return element


def _current(ht: ZendArray) -> Zval | bool | None:
    if ht.position < len(ht.data) and IS_UNDEF < ht.data[ht.position].type < IS_REFERENCE:
        return ht.data[ht.position]
    ht.position = ht.element_from(ht.position)
    cell = element_at(ht, ht.position)
    if cell is None:
        return False
    return ZVAL_DEREF(cell) if cell.type else None


@builtin
def zif_current(array: ArrayOrObject) -> Zval | bool | None:
    """The element under the internal pointer."""
    return _current(hash_of(array))


zif_pos = alias(zif_current)


@builtin
def zif_key(array: ArrayOrObject) -> Zval | None:
    """The key under the internal pointer."""
    ht = hash_of(array)
    position = ht.element_from(ht.position)
    return key_cell(ht.key_at(position)) if position < len(ht.data) else None


@builtin
def zif_reset(array: ArrayOrObjectRef) -> Zval | bool | None:
    """Moves the internal pointer to the first element."""
    ht = hash_of(array)
    ht.position = 0
    return _current(ht)


@builtin
def zif_end(array: ArrayOrObjectRef) -> Zval | bool | None:
    """Moves the internal pointer to the last element."""
    ht = hash_of(array)
    ht.position = _element_before(ht, len(ht.data))
    return _current(ht)


@builtin
def zif_next(array: ArrayOrObjectRef) -> Zval | bool | None:
    """Moves the internal pointer forwards."""
    ht = hash_of(array)
    zend_hash_move_forward_ex(ht)
    return _current(ht)


@builtin
def zif_prev(array: ArrayOrObjectRef) -> Zval | bool | None:
    """Moves the internal pointer backwards. Once it has left the array, it stays outside."""
    ht = hash_of(array)
    if ht.element_from(ht.position) < len(ht.data):
        ht.position = _element_before(ht, ht.position)
    return _current(ht)


def _element_before(ht: ZendArray, position: int) -> int:
    while position:
        position -= 1
        if ht.data[position].type:
            return position
    return len(ht.data)


@builtin
def zif_each(array: Ref) -> ZendArray | bool | None:
    """The current key and value, each under two keys. Moves the internal pointer forwards."""
    if array.type not in (IS_ARRAY, IS_OBJECT):
        zend_error(E_WARNING, "Variable passed to each() is not an array or object")
        return None
    ht = hash_of(array)
    cell = settle_pointer(ht)
    if cell is None:
        return False
    value = new_zval()
    if cell.type == IS_REFERENCE:
        ZVAL_DUP(value, cell.value.val)
    else:
        ZVAL_COPY(value, cell)
    key = key_cell(ht.key_at(ht.position))
    keys: list[Key] = [1, zend_string_init(b"value"), 0, zend_string_init(b"key")]
    pair = array_init()
    fill_hashed(pair, keys, [value, *copy_cells((value, key, key))])
    release_keys(keys)
    advance_pointer(ht)
    return pair
