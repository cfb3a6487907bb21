"""Functions that walk any Traversable."""

from __future__ import annotations

from typing import Annotated

from zdbg.vm.constants import (
    E_NOTICE,
    E_WARNING,
    IS_ARRAY,
    IS_NULL,
    IS_OBJECT,
    IS_RESOURCE,
    IS_STRING,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.objects.accessors import take_truth
from zdbg.vm.runtime.objects.iterators import iterate
from zdbg.vm.runtime.operations.conversions import zval_get_long
from zdbg.vm.stdlib.arrays.elements import copy_cells
from zdbg.vm.stdlib.builtin import Nullable, builtin
from zdbg.vm.values.array import Key, ZendArray, release_elements, zend_new_array
from zdbg.vm.values.hash import symtable_key, zend_hash_key_update, zend_hash_next_index_insert
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import EMPTY_STRING
from zdbg.vm.values.zval import Zval, new_zval, zval_ptr_dtor

_HINTS = {"iterator": "Traversable"}


@builtin(failure=False, hints=_HINTS)
def zif_iterator_to_array(
    iterator: Annotated[ZendObject, "Traversable"], use_keys: bool = True
) -> ZendArray:
    """The elements, under their keys or as a list."""
    ht = zend_new_array()
    for walker in iterate(new_zval(IS_OBJECT, iterator)):
        value = walker.current()
        if value is None or EG.exception:
            break
        if use_keys:
            key = new_zval(IS_NULL)
            walker.key(key)
            if not EG.exception and (name := _array_key(key)) is not None:
                zend_hash_key_update(ht, name, to_zval(value))
            zval_ptr_dtor(key)
        else:
            zend_hash_next_index_insert(ht, to_zval(value))
    return ht


def _array_key(key: Zval) -> Key | None:
    if key.type == IS_STRING:
        return symtable_key(key.value)
    if key.type == IS_NULL:
        return EMPTY_STRING
    if key.type in (IS_ARRAY, IS_OBJECT):
        zend_error(E_WARNING, "Illegal offset type")
        return None
    number = zval_get_long(key)
    if key.type == IS_RESOURCE:
        zend_error(E_NOTICE, f"Resource ID#{number} used as offset, casting to integer ({number})")
    return number


@builtin(failure=False, hints=_HINTS)
def zif_iterator_count(iterator: Annotated[ZendObject, "Traversable"]) -> int:
    """Walks to the end, and says how far that was."""
    return sum(1 for _ in iterate(new_zval(IS_OBJECT, iterator)))


@builtin(hints=_HINTS | {"args": "?array"})
def zif_iterator_apply(
    iterator: Annotated[ZendObject, "Traversable"],
    function: Callback,
    args: Nullable[ZendArray] = None,
) -> int:
    """Calls a function at each element, for as long as it gives true. It gets only `args`."""
    calls = 0
    arguments = copy_cells(args.values() if args else [])
    for _ in iterate(new_zval(IS_OBJECT, iterator)):
        calls += 1
        if not take_truth(function.call(arguments)):
            break
    release_elements(arguments, None)
    return calls
