"""Copying the elements of one array into another."""

from __future__ import annotations

from zdbg.vm.values.array import HashTable
from zdbg.vm.values.hash import (
    HASH_ADD,
    zend_hash_add_or_update_i,
    zend_hash_index_add,
    zend_hash_key_update,
)
from zdbg.vm.values.zval import zval_add_ref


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
