"""Calling a function for each element: mapping, filtering, reducing and walking."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from zdbg.vm.constants import E_WARNING, IS_ARRAY, IS_DOUBLE, IS_NULL, IS_REFERENCE
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.objects.accessors import take_truth
from zdbg.vm.runtime.operations.conversions import hash_of, zend_is_true
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.arrays.elements import (
    add_new,
    call_with_copies,
    cells_of_type,
    copy_cells,
    entries,
    key_cell,
    keyed_array,
    packed_array,
    takes_references,
    unwrap_lone_references,
)
from zdbg.vm.stdlib.arrays.pointer import advance_pointer, settle_pointer
from zdbg.vm.stdlib.builtin import (
    ArrayOrObjectRef,
    FastCallback,
    IntConstant,
    Nullable,
    Refusal,
    builtin,
)
from zdbg.vm.values.array import ZendArray, array_init, release_elements
from zdbg.vm.values.native import Native, assign
from zdbg.vm.values.separation import SEPARATE_ARRAY, SEPARATE_ZVAL_NOREF, ZVAL_DUP
from zdbg.vm.values.zval import (
    Z_TRY_ADDREF,
    ZVAL_DEREF,
    ZVAL_UNREF,
    Zval,
    new_zval,
    zval_add_ref,
    zval_ptr_dtor,
)

ARRAY_FILTER_USE_BOTH: IntConstant = 1
ARRAY_FILTER_USE_KEY: IntConstant = 2


@builtin
def zif_array_map(callback: Nullable[FastCallback], array: Zval, *others: Zval) -> Native:
    """The results of a callback. Several arrays are read side by side, and lose their keys."""
    for number, arg in enumerate((array, *others), 2):
        if arg.type != IS_ARRAY:
            raise Refusal(f"Argument #{number} should be an array", None)
    if not others:
        if callback is None:
            return array
        keys, cells = entries(array.value)
        results = _call_for_each(callback, zip(cells))
        return None if results is None else keyed_array(keys, results, array.value.count)
    columns = [arg.value.values() for arg in (array, *others)]
    rows = itertools.zip_longest(*columns, fillvalue=new_zval(IS_NULL))
    if callback is None:
        return packed_array(cells_of_type(IS_ARRAY, [packed_array(copy_cells(r)) for r in rows]))
    results = _call_for_each(callback, rows)
    return None if results is None else packed_array(results)


def _call_for_each(callback: Callback, rows: Iterable[Sequence[Zval]]) -> list[Zval] | None:
    results: list[Zval] = []
    by_reference = takes_references(callback)
    for row in rows:
        result = call_with_copies(callback, row, by_reference)
        if result is None:
            release_elements(results, None)
            return None
        results.append(result)
    return results


@builtin
@hot
def zif_array_filter(
    array: ZendArray, callback: Callback | None = None, use_type: int = 0
) -> ZendArray:
    """The elements that are true, or that the callback accepts. They keep their keys."""
    ht = array_init()
    by_reference = callback is not None and takes_references(callback)
    for key, cell in array.items():
        if callback is None:
            accepted = zend_is_true(cell)
        else:
            args = [cell]
            if use_type == ARRAY_FILTER_USE_KEY:
                args = [key_cell(key)]
            elif use_type == ARRAY_FILTER_USE_BOTH:
                args = [cell, key_cell(key)]
            accepted = take_truth(call_with_copies(callback, args, by_reference))
        if accepted:
            element = new_zval(cell.type, cell.value)
            zval_add_ref(element)
            add_new(ht, key, element)
    return ht


@builtin
def zif_array_reduce(
    array: ZendArray, callback: Callback, initial: Zval | None = None, *, return_value: Zval
) -> None:
    """Folds the elements into one value, from the first to the last."""
    if initial is not None:
        ZVAL_DUP(return_value, initial)
    by_reference = takes_references(callback)
    for cell in array.values():
        result = call_with_copies(callback, (return_value, cell), by_reference)
        if return_value.type > IS_DOUBLE or result is None:
            assign(return_value, None)
        if result is None:
            return
        return_value.type, return_value.value = result.type, result.value
    if return_value.type == IS_REFERENCE:
        ZVAL_UNREF(return_value)


@builtin
def zif_array_walk(
    array: ArrayOrObjectRef, callback: FastCallback, extra: Zval | None = None
) -> bool:
    """Calls back with each value and key. A value that is taken by reference may be changed."""
    if extra is not None:
        SEPARATE_ZVAL_NOREF(extra)
    php_array_walk(hash_of(array), callback, extra, False)
    return True


@builtin
def zif_array_walk_recursive(
    array: ArrayOrObjectRef, callback: Callback, extra: Zval | None = None
) -> bool:
    """As array_walk, but it goes into inner arrays instead of passing them."""
    if extra is not None:
        SEPARATE_ZVAL_NOREF(extra)
    php_array_walk(hash_of(array), callback, extra, True)
    return True


def php_array_walk(ht: ZendArray, callback: Callback, extra: Zval | None, recursive: bool) -> None:
    """Walks with the internal pointer, so it sees what the callback adds and removes."""
    extras = copy_cells([extra] if extra else [])
    ht.position = 0
    while ht.refcount and not EG.exception and (cell := settle_pointer(ht)):
        if recursive and (inner := ZVAL_DEREF(cell)).type == IS_ARRAY:
            SEPARATE_ARRAY(inner)
            nested = inner.value
            if nested.apply_count > 1:
                php_error_docref(E_WARNING, "recursion detected")
                break
            nested.apply_count += 1
            php_array_walk(nested, callback, extra, True)
            nested.apply_count -= 1
        else:
            _visit(ht, cell, callback, extras)
        advance_pointer(ht)
    release_elements(extras, None)


@hot
def _visit(ht: ZendArray, cell: Zval, callback: Callback, extras: list[Zval]) -> None:
    was_reference = cell.type == IS_REFERENCE
    value, key = new_zval(cell.type, cell.value), key_cell(ht.key_at(ht.position))
    Z_TRY_ADDREF(value)
    Z_TRY_ADDREF(key)
    result = callback.call([value, key, *extras], False)
    # The callback may have removed the element, or the whole array.
    if value.type == IS_REFERENCE and not was_reference and cell.type and ht.refcount:
        unwrap_lone_references((value,))
        cell.type, value.type = value.type, cell.type
        cell.value, value.value = value.value, cell.value
    zval_ptr_dtor(value)
    if result is not None:
        zval_ptr_dtor(result)
    zval_ptr_dtor(key)
