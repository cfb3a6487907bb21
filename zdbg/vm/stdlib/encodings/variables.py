"""parse_str: a query string as PHP variables."""

from __future__ import annotations

import re

from zdbg.vm.constants import IS_ARRAY
from zdbg.vm.globals import EG
from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.stdlib.arrays.variables import caller_symbol_table
from zdbg.vm.stdlib.builtin.declarations import Ref, builtin
from zdbg.vm.stdlib.encodings.query import zif_urldecode
from zdbg.vm.stdlib.strings.common import byte_class, until_nul
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.hash import symtable_key, zend_hash_key_del, zend_symtable_find
from zdbg.vm.values.native import Native, array_append, array_set, assign
from zdbg.vm.values.string import zend_string_init, zend_string_release
from zdbg.vm.values.zval import Zval

_MAX_NESTING = 64
_INDEXES = re.compile(rb"(?:\[[^]]*\])*").match


@builtin
def zif_parse_str(encoded_string: bytes, result: Ref | None = None) -> None:
    """Without `result`, it sets the variables of its caller."""
    if result is None:
        table = caller_symbol_table()
    else:
        assign(result, table := array_init())
    separators = ini_get("arg_separator.input") or b"&"
    for pair in byte_class(separators, b"[^%b]+").findall(until_nul(encoded_string)):
        name, _, value = pair.partition(b"=")
        if path := _path(until_nul(zif_urldecode(name))):
            php_register_variable(table, path, zif_urldecode(value))


def _path(name: bytes) -> list[bytes]:
    """`a.b[c][]` gives a_b, c and an empty key, which means the next index."""
    variable, bracket, rest = name.lstrip(b" ").partition(b"[")
    if not variable:
        return []
    variable = variable.replace(b" ", b"_").replace(b".", b"_")
    indexes = _INDEXES(bracket + rest)
    if not indexes or not indexes[0]:
        return [variable + b"_" * len(bracket) + rest]
    keys = indexes[0][1:-1].split(b"][")
    return [variable, *[b"" if len(key) == 1 and key.isspace() else key for key in keys]]


def php_register_variable(table: ZendArray, path: list[bytes], value: bytes) -> None:
    """Makes the arrays on the way. A path that is too long removes the variable instead."""
    if table is EG.symbol_table and path[0] == b"GLOBALS":
        return
    if len(path) > _MAX_NESTING + 1:
        name = zend_string_init(path[0])
        zend_hash_key_del(table, symtable_key(name))
        zend_string_release(name)
        return
    for key in path[:-1]:
        cell = _find(table, key) if key else None
        if cell is not None and cell.type == IS_ARRAY:
            table = cell.value  # PHP 7.0 does not separate it, so every holder sees the change
        elif _put(table, key, inner := array_init()):
            table = inner
        else:
            return
    _put(table, path[-1], value)


def _find(table: ZendArray, key: bytes) -> Zval | None:
    name = zend_string_init(key)
    cell = zend_symtable_find(table, name)
    zend_string_release(name)
    return cell


def _put(table: ZendArray, key: bytes, value: Native) -> bool:
    return bool(array_set(table, key, value)) if key else array_append(table, value)
