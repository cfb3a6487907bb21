"""New arrays that hold the keys and values of others in another arrangement."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_R,
    E_WARNING,
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_STRING,
)
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.operations.conversions import convert_to_long, convert_to_string
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.arrays.elements import (
    cells_of_type,
    entries,
    key_cell,
    keyed_array,
    packed_array,
    renumber,
    set_by_value,
    share_cells,
)
from zdbg.vm.stdlib.builtin import IntConstant, Refusal, builtin
from zdbg.vm.values.array import Key, ZendArray, array_init
from zdbg.vm.values.hash import (
    symtable_key,
    zend_hash_key_find,
    zend_hash_key_update,
    zend_hash_next_index_insert,
)
from zdbg.vm.values.native import array_set, to_element, to_zval
from zdbg.vm.values.zval import (
    Z_TRY_ADDREF,
    ZVAL_DEREF,
    Zval,
    new_zval,
    zval_ptr_dtor,
    zval_ptr_dtor_nogc,
)

CASE_LOWER: IntConstant = 0
CASE_UPPER: IntConstant = 1


@builtin
def zif_array_values(array: ZendArray) -> ZendArray:
    """The values as a list."""
    return packed_array(share_cells(array.values()), array.count)


@builtin
def zif_array_reverse(array: ZendArray, preserve_keys: bool = False) -> ZendArray:
    """The elements from last to first. String keys are always kept."""
    if array.keys is None and not preserve_keys:
        return packed_array(share_cells(reversed(array.values())))
    keys, cells = entries(array)
    keys = keys[::-1] if preserve_keys else renumber(reversed(keys))
    return keyed_array(keys, share_cells(reversed(cells)), array.count)


@hot
def _as_key(cell: Zval, verb: str) -> Key | None:
    cell = ZVAL_DEREF(cell)
    if cell.type == IS_LONG:
        return cell.value
    if cell.type == IS_STRING:
        return symtable_key(cell.value)
    php_error_docref(E_WARNING, f"Can only {verb} STRING and INTEGER values!")
    return None


@builtin
@hot
def zif_array_flip(array: ZendArray) -> ZendArray:
    """Makes keys of the values, and values of the keys."""
    ht = array_init(array.count)
    for key, cell in array.items():
        if (new_key := _as_key(cell, "flip")) is not None:
            value = key_cell(key)
            Z_TRY_ADDREF(value)
            zend_hash_key_update(ht, new_key, value)
    return ht


@builtin
@hot
def zif_array_count_values(array: ZendArray) -> ZendArray:
    """How often each value occurs."""
    ht = array_init()
    for cell in array.values():
        if (key := _as_key(cell, "count")) is not None:
            if counter := zend_hash_key_find(ht, key):
                counter.value += 1
            else:
                zend_hash_key_update(ht, key, new_zval(IS_LONG, 1))
    return ht


@builtin
def zif_array_change_key_case(array: ZendArray, case: int = CASE_LOWER) -> ZendArray:
    """The same elements, with their string keys in lower or upper case."""
    ht = array_init(array.count)
    change = bytes.upper if case else bytes.lower
    for key, cell in array.items():
        unchanged = isinstance(key, int) or change(key.val) == key.val
        array_set(ht, key if unchanged or isinstance(key, int) else change(key.val), cell)
    return ht


@builtin
def zif_array_combine(keys: ZendArray, values: ZendArray) -> ZendArray:
    """An array with the keys from one list and the values from another."""
    if keys.count != values.count:
        raise Refusal("Both parameters should have an equal number of elements")
    ht = array_init(keys.count)
    for key, cell in zip(keys.values(), values.values(), strict=False):
        set_by_value(ht, key, to_element(cell))
    return ht


@builtin
def zif_array_chunk(array: ZendArray, size: int, preserve_keys: bool = False) -> ZendArray:
    """A list of runs of `size` elements. The last may be shorter."""
    if size < 1:
        raise Refusal("Size parameter expected to be greater than 0", None)
    keys, cells = entries(array)
    size = min(size, len(cells) or 1)
    chunks = []
    for start in range(0, len(cells), size):
        run = share_cells(cells[start : start + size])
        if preserve_keys:
            chunks.append(keyed_array(keys[start : start + size], run, size))
        else:
            chunks.append(packed_array(run, size))
    return packed_array(cells_of_type(IS_ARRAY, chunks))


@builtin
def zif_array_column(rows: ZendArray, column_key: Zval, index_key: Zval | None = None) -> ZendArray:
    """One field of each row, or with null the whole row, under the row's `index_key` field."""
    column = _field_name(column_key, "column")
    index = index_key and _field_name(index_key, "index")
    ht = array_init()
    for row in map(ZVAL_DEREF, rows.values()):
        value = _field(row, column) if column else to_zval(row)
        if value is None:
            continue
        key = index and _field(row, index)
        if key and key.type in (IS_LONG, IS_STRING, IS_OBJECT):
            set_by_value(ht, key, value)
        elif zend_hash_next_index_insert(ht, value) is None:
            zval_ptr_dtor(value)
        if key:
            zval_ptr_dtor_nogc(key)
    return ht


def _field_name(name: Zval, role: str) -> Zval | None:
    if name.type == IS_DOUBLE:
        convert_to_long(name)
    elif name.type == IS_OBJECT:
        convert_to_string(name)
    elif name.type not in (IS_LONG, IS_STRING, IS_NULL):
        raise Refusal(f"The {role} key should be either a string or an integer")
    return None if name.type == IS_NULL else name


def _field(row: Zval, name: Zval) -> Zval | None:
    """An element or a property, which the caller owns."""
    if row.type == IS_ARRAY:
        key = name.value if name.type == IS_LONG else symtable_key(name.value)
        cell = zend_hash_key_find(row.value, key)
        return cell and to_zval(ZVAL_DEREF(cell))
    if row.type != IS_OBJECT:
        return None
    handlers = row.value.handlers
    if not (handlers.has_property(row, name, 2, None) or handlers.has_property(row, name, 0, None)):
        return None
    temporary = new_zval()
    value = to_zval(ZVAL_DEREF(handlers.read_property(row, name, BP_VAR_R, None, temporary)))
    zval_ptr_dtor(temporary)
    return value
