"""Looking for keys and values."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.vm.constants import IS_ARRAY, IS_INDIRECT, IS_LONG, IS_NULL, IS_STRING
from zdbg.vm.runtime.operations.comparison import loose_equals, zend_is_identical
from zdbg.vm.runtime.operations.conversions import hash_of
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.arrays.elements import (
    copy_cells,
    entries,
    key_cell,
    key_cells,
    packed_array,
)
from zdbg.vm.stdlib.builtin import ArrayOrObject, Refusal, alias, builtin
from zdbg.vm.stdlib.random import php_rand
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.hash import (
    symtable_key,
    zend_hash_index_find,
    zend_hash_key_find,
)
from zdbg.vm.values.string import EMPTY_STRING
from zdbg.vm.values.zval import ZVAL_DEREF, Zval


@hot
def _keys_of_value(ht: ZendArray, needle: Zval, strict: bool) -> Iterator[Key]:
    """The keys of the elements that equal `needle`."""
    equals = zend_is_identical if strict else loose_equals
    kind = needle.type
    # Two numeric strings may be loosely equal though their bytes differ.
    by_bytes = kind == IS_STRING and (
        strict or needle.value.val >= b":" or parse_number(needle.value.val, 0) is None
    )
    wanted = needle.value.val if by_bytes else needle.value
    plain_type = kind if by_bytes or kind == IS_LONG else -1
    for position, cell in enumerate(ht.data):
        if cell.type == plain_type:
            if (cell.value.val if by_bytes else cell.value) != wanted:
                continue
        else:
            cell = ZVAL_DEREF(cell.value if cell.type == IS_INDIRECT else cell)
            if not cell.type or not equals(needle, cell):
                continue
        yield ht.key_at(position)


@builtin
def zif_in_array(needle: Zval, haystack: ZendArray, strict: bool = False) -> bool:
    """Whether some element equals `needle`."""
    return next(_keys_of_value(haystack, needle, strict), None) is not None


@builtin
def zif_array_search(needle: Zval, haystack: ZendArray, strict: bool = False) -> Zval | bool:
    """The key of the first element that equals `needle`."""
    key = next(_keys_of_value(haystack, needle, strict), None)
    return False if key is None else key_cell(key)


@builtin
def zif_array_keys(
    array: ZendArray, search_value: Zval | None = None, strict: bool = False
) -> ZendArray:
    """All keys, or those of the elements that equal `search_value`."""
    if search_value is not None:
        return packed_array(key_cells(_keys_of_value(array, search_value, strict)))
    return packed_array(key_cells(entries(array)[0]), array.count)


@builtin
@hot
def zif_array_key_exists(key: Zval, search: ArrayOrObject) -> bool:
    """Whether the key is there, even if its value is null."""
    ht = search.value if search.type == IS_ARRAY else hash_of(search)
    if key.type == IS_STRING:
        name = key.value if key.value.val >= b":" else symtable_key(key.value)
        return zend_hash_key_find(ht, name) is not None
    if key.type == IS_LONG:
        return zend_hash_index_find(ht, key.value) is not None
    if key.type == IS_NULL:
        return zend_hash_key_find(ht, EMPTY_STRING) is not None
    raise Refusal("The first argument should be either a string or an integer")


zif_key_exists = alias(zif_array_key_exists)


@builtin
def zif_array_rand(array: ZendArray, num_req: int | None = None) -> ZendArray | Zval | None:
    """A random key, or a list of several in their order."""
    if num_req is not None and not 0 < num_req <= array.count:
        raise Refusal(
            "Second argument has to be between 1 and the number of elements in the array", None
        )
    wanted = num_req or 1
    keys = entries(array)[0]
    chosen: list[Zval] = []
    for passed, key in enumerate(keys):
        if php_rand() / 2**31 < (wanted - len(chosen)) / (len(keys) - passed):
            chosen.append(key_cell(key))
            if len(chosen) == wanted:
                break
    if wanted > 1:
        return packed_array(copy_cells(chosen))
    return chosen[0] if chosen else None
