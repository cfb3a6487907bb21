"""The global tables of functions, classes and constants.

The engine makes a built-in when a script first uses it. Making one here would move the heap, so
until then its struct shows only what its name gives away.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from zdbg.targets.builtin.memory.blocks import UNKNOWN, Block, Lazy, Model, Record
from zdbg.targets.builtin.memory.space import Views
from zdbg.targets.builtin.models.arrays import StandInTable
from zdbg.targets.builtin.models.strings import name_string
from zdbg.targets.builtin.symbols.functions import find_function
from zdbg.vm import constants as c
from zdbg.vm.globals import EG, Registry

UNLOADED_NOTE = "zdbg fills in a built-in when the script first uses it"


class Unloaded:
    def __init__(self, kind: str, key: bytes) -> None:
        self.kind, self.key = kind, key

    @property
    def declared_name(self) -> str:
        from zdbg.vm.stdlib.builtin.index import builtin_index

        return builtin_index()[self.kind].get(self.key, ("", self.key.decode()))[1]

    def handler(self) -> Any:
        found = find_function(self.declared_name)
        return found.address if found else UNKNOWN


_MODELS = {
    "function": Model(
        "zend_internal_function",
        {
            "type": c.ZEND_INTERNAL_FUNCTION,
            "function_name": lambda builtin: name_string(builtin.key),
            "scope": None,
            "prototype": None,
            "handler": Unloaded.handler,
        },
    ),
    "class": Model(
        "zend_class_entry",
        {
            "type": c.ZEND_INTERNAL_CLASS,
            "name": lambda builtin: name_string(builtin.declared_name.encode()),
        },
    ),
    "constant": Model("zend_constant", {"name": lambda builtin: name_string(builtin.key)}),
}
#: Each table's destructor, and its size before it first grows.
_TABLES = {
    "function": ("zend_function_dtor", 1024),
    "class": ("destroy_zend_class", 64),
    "constant": ("free_zend_constant", 128),
}


def entry(registry: Registry[Any], key: bytes) -> Any:
    return registry.get(key) or Unloaded(registry.kind, key)


class GlobalTable(StandInTable):
    def __init__(self, registry: Registry[Any]) -> None:
        self.registry = registry
        self._state: object = None
        destructor, first_size = _TABLES[registry.kind]
        entries = lambda: {key: entry(registry, key) for key in registry.names()}  # noqa: E731
        super().__init__(registry.kind, 0, entries, destructor, c.HASH_FLAG_PERSISTENT, first_size)

    def refresh(self) -> None:
        if (state := list(self.registry.values())) != self._state:
            self._state = state
            super().refresh()


@cache
def _table(kind: str) -> GlobalTable:
    tables = EG.function_table, EG.class_table, EG.zend_constants
    return GlobalTable(next(table for table in tables if table.kind == kind))


def _table_block(registry: Registry[Any]) -> Block:
    """Only the pointer is wanted most of the time, so the table is laid out when it is read."""
    return Lazy(lambda: _table(registry.kind), 56).keyed(f"{registry.kind} table", 0)


VIEWS: Views = {
    Registry: _table_block,
    Unloaded: lambda builtin: Record(_MODELS[builtin.kind], builtin).keyed(
        f"{builtin.kind} {builtin.key.hex()}", 0
    ),
}
