"""From an array to variables and back: extract and compact."""

from __future__ import annotations

import re

from zdbg.vm.constants import E_WARNING, IS_ARRAY, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.stdlib.builtin import IntConstant, PreferArrayRef, Refusal, builtin
from zdbg.vm.values.array import Key, ZendArray, array_init
from zdbg.vm.values.hash import zend_hash_key_find, zend_hash_update
from zdbg.vm.values.native import array_set, assign, to_zval
from zdbg.vm.values.separation import SEPARATE_ARRAY
from zdbg.vm.values.string import (
    ZendString,
    zend_string_copy,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import ZVAL_DEREF, ZVAL_MAKE_REF, Zval, zval_ptr_dtor

EXTR_OVERWRITE: IntConstant = 0
EXTR_SKIP: IntConstant = 1
EXTR_PREFIX_SAME: IntConstant = 2
EXTR_PREFIX_ALL: IntConstant = 3
EXTR_PREFIX_INVALID: IntConstant = 4
EXTR_PREFIX_IF_EXISTS: IntConstant = 5
EXTR_IF_EXISTS: IntConstant = 6
EXTR_REFS: IntConstant = 256

_is_variable_name = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*").fullmatch


def caller_symbol_table() -> ZendArray:
    frame = EG.current_execute_data
    while frame is not None and not frame.runs_php:
        frame = frame.prev_execute_data
    return EG.symbol_table if frame is None else zend_rebuild_symbol_table(frame)


@builtin
def zif_extract(
    array: PreferArrayRef, extract_type: int = EXTR_OVERWRITE, prefix: Zval | None = None
) -> int:
    """Makes a variable of each element, and gives their number."""
    by_reference, mode = extract_type & EXTR_REFS, extract_type & 0xFF
    if by_reference:
        SEPARATE_ARRAY(array)
    if mode > EXTR_IF_EXISTS:
        raise Refusal("Invalid extract type", None)
    if EXTR_PREFIX_SAME <= mode <= EXTR_PREFIX_IF_EXISTS and prefix is None:
        raise Refusal("specified extract type requires the prefix parameter", None)
    start = zval_get_bytes(prefix) if prefix else b""
    if start and not _is_variable_name(start):
        raise Refusal("prefix is not a valid identifier", None)
    table, count = caller_symbol_table(), 0
    source = to_zval(array)  # the array's own variable may be overwritten
    for key, cell in list(source.value.items()):
        if name := _variable_name(table, key, mode, start):
            if _is_variable_name(name.val):
                _set_variable(table, name, cell, bool(by_reference))
                count += 1
            zend_string_release(name)
    zval_ptr_dtor(source)
    return count


def _variable_name(table: ZendArray, key: Key, mode: int, prefix: bytes) -> ZendString | None:
    """The name, owned, that an element gets; None if it is skipped."""
    if isinstance(key, int):
        prefixed = mode in (EXTR_PREFIX_ALL, EXTR_PREFIX_INVALID)
        return zend_string_init(b"%b_%d" % (prefix, key)) if prefixed else None
    exists = zend_hash_key_find(table, key) is not None
    if mode in (EXTR_PREFIX_SAME, EXTR_PREFIX_ALL) and not key.val:
        return None
    if (
        mode == EXTR_PREFIX_ALL
        or (mode == EXTR_PREFIX_INVALID and not _is_variable_name(key.val))
        or (mode in (EXTR_PREFIX_SAME, EXTR_PREFIX_IF_EXISTS) and exists)
    ):
        return zend_string_init(b"%b_%b" % (prefix, key.val))
    if exists:
        protected = key.val == b"GLOBALS" or (key.val == b"this" and EG.scope is not None)
        skipped = mode == EXTR_SKIP or (protected and mode != EXTR_PREFIX_INVALID)
    else:
        skipped = mode in (EXTR_IF_EXISTS, EXTR_PREFIX_IF_EXISTS)
    return None if skipped else zend_string_copy(key)


def _set_variable(table: ZendArray, name: ZendString, cell: Zval, by_reference: bool) -> None:
    if by_reference:
        ZVAL_MAKE_REF(cell)
        zend_hash_update(table, name, to_zval(cell))
    elif variable := zend_hash_key_find(table, name):
        assign(ZVAL_DEREF(variable), ZVAL_DEREF(cell))
    else:
        array_set(table, name, ZVAL_DEREF(cell))


@builtin
def zif_compact(name: Zval, *names: Zval) -> ZendArray:
    """An array of the named variables. Names may come in arrays, and unknown ones are skipped."""
    table = caller_symbol_table()
    ht = array_init(name.value.count if name.type == IS_ARRAY and not names else len(names) + 1)
    for entry in (name, *names):
        php_compact_var(table, ht, entry)
    return ht


def php_compact_var(table: ZendArray, result: ZendArray, entry: Zval) -> None:
    """Adds the variable that `entry` names, or all that an array names."""
    if entry.type == IS_STRING:
        if variable := zend_hash_key_find(table, entry.value):
            array_set(result, entry.value, ZVAL_DEREF(variable))
    elif entry.type == IS_ARRAY:
        names = entry.value
        if names.apply_count > 1:
            php_error_docref(E_WARNING, "recursion detected")
            return
        names.apply_count += 1
        for name in names.values():
            php_compact_var(table, result, ZVAL_DEREF(name))
        names.apply_count -= 1
