"""Python's values as PHP's, for built-ins and for the engine's own arrays.

`bytes` becomes a new string. A ZendString, ZendArray, ZendObject or Resource is handed over with
the caller's count. A Zval is only borrowed: its value gains a holder.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from zdbg.vm import constants as c
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.buckets import zend_hash_refill
from zdbg.vm.values.hash import (
    zend_hash_index_update,
    zend_hash_next_index_insert,
    zend_hash_update,
    zend_symtable_str_update,
)
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import ZendString, new_string
from zdbg.vm.values.zval import ZVAL_COPY, Zval, zval_add_ref, zval_ptr_dtor

Native: TypeAlias = (
    "bool | int | float | bytes | ZendString | ZendArray | ZendObject | Resource | Zval | None"
)


class _Types(dict[type, int]):
    def __missing__(self, kind: type) -> int:
        return self.setdefault(kind, self[kind.__mro__[1]])


_TYPES = _Types(
    {
        int: c.IS_LONG,
        float: c.IS_DOUBLE,
        ZendString: c.IS_STRING,
        ZendArray: c.IS_ARRAY,
        ZendObject: c.IS_OBJECT,
        Resource: c.IS_RESOURCE,
    }
)


def store(z: Zval, value: Native) -> None:
    """Writes `value` to `z`, without releasing what `z` held."""
    held: Any = value
    kind = type(value)
    if kind is bytes:
        z.value = new_string(held)
        z.type = c.IS_STRING
    elif kind is bool:
        z.type = c.IS_TRUE if value else c.IS_FALSE
    elif value is None:
        z.type = c.IS_NULL
    elif isinstance(value, Zval):
        ZVAL_COPY(z, value)
    else:
        z.value = value
        z.type = _TYPES[kind]


def to_zval(value: Native) -> Zval:
    """A new cell that holds `value`."""
    z = Zval()
    z.value = 0
    store(z, value)
    return z


def to_element(value: Native) -> Zval:
    """As `to_zval`, but a reference that has one holder is dropped, as array functions do."""
    if not isinstance(value, Zval):
        return to_zval(value)
    z = Zval()
    z.value = value.value
    z.type = value.type
    zval_add_ref(z)
    return z


def assign(z: Zval, value: Native) -> None:
    """Replaces the value of `z`, as a built-in does with an argument passed by reference."""
    old = Zval()
    old.type, old.value = z.type, z.value
    store(z, value)
    zval_ptr_dtor(old)


def array_append(ht: ZendArray, value: Native) -> bool:
    element = to_element(value)
    if zend_hash_next_index_insert(ht, element) is None:
        zval_ptr_dtor(element)
        return False
    return True


def array_set(ht: ZendArray, key: int | bytes | ZendString, value: Native) -> Zval:
    """A `bytes` key such as b"12" becomes an integer. A ZendString is borrowed, and used as is."""
    element = to_element(value)
    if isinstance(key, int):
        return zend_hash_index_update(ht, key, element)
    if isinstance(key, ZendString):
        return zend_hash_update(ht, key, element)
    return zend_symtable_str_update(ht, key, element)


def new_list(values: Iterable[Native]) -> ZendArray:
    ht = array_init()
    if cells := [to_element(value) for value in values]:
        zend_hash_refill(ht, cells)
    return ht


def new_map(items: Mapping[bytes, Native]) -> ZendArray:
    ht = array_init()
    for key, value in items.items():
        array_set(ht, key, value)
    return ht
