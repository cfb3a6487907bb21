"""The built-in engine's values in bulk, with the sizes that PHP 7.0 gives them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any

from zdbg.php.names import class_name
from zdbg.php.scanner import NO_VALUE, Look, block_size
from zdbg.php.values import kind_of
from zdbg.targets.builtin.php.holders import is_plain
from zdbg.vm.constants import (
    IS_ARRAY,
    IS_CONSTANT_AST,
    IS_DOUBLE,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
)
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.values.object import objects_store
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.string import INTERNED_COUNT, ZendString
from zdbg.vm.values.zval import Zval

_COUNTED_BELOW = INTERNED_COUNT >> 1
#: A string's header and its NUL; a zend_array; a reference, a resource or an expression.
_STRING, _ARRAY, _OTHER = 25, 56, 24
#: Each generator has a VM stack of its own.
_GENERATOR_STACK = 4096


class BuiltinScanner:
    """A value is its own handle."""

    def __init__(self) -> None:
        self._class_name = cache(class_name)

    def look(self, value: Any) -> Look:
        if type(value) is ZendString and (refcount := value.refcount):
            return "string", block_size(len(value.val) + _STRING), refcount, ()
        if not (refcount := value.refcount) and value.is_freed:
            return NO_VALUE
        if (kind := value.gc_type) == IS_ARRAY:
            held, size = _counted(value.data), _ARRAY
            if (keys := value.keys) is not None:
                size += block_size(value.size * 36)
                if held is not None:
                    held += [
                        key
                        for key, cell in zip(keys, value.data)  # noqa: B905
                        if type(key) is not int and key.refcount < _COUNTED_BELOW and cell.type
                    ]
            elif value.data_address:
                size += block_size(value.size * 32 + 8)
            return "array", size, refcount, held
        if kind == IS_OBJECT:
            size = block_size(value.struct_size + 16 * len(value.properties_table))
            held = None
            if is_plain(value) and not value.is_being_freed:
                held = _counted(value.properties_table)
                if held is not None and value.properties is not None:
                    held.append(value.properties)
            elif isinstance(value, Generator) and value.execute_data is not None:
                size += _GENERATOR_STACK
            return self._class_name(value.ce), size, refcount, held
        if kind == IS_STRING:
            return "string", block_size(value.length + _STRING), refcount, ()
        held = _counted([value.val]) if kind == IS_REFERENCE else None
        return kind_of(value), _OTHER, refcount, held

    def handle(self, value: Any) -> Any:
        return value

    def value(self, handle: Any) -> Any:
        return handle

    def strays(self) -> Iterator[Any]:
        values = chain(filter(None, objects_store.object_buckets), GC_G.roots.values())
        return (value for value in values if value.refcount)

    def object_table(self) -> int:
        return 0

    def request_time(self) -> float:
        return 0

    def memory_usage(self) -> None:
        """This engine's count has no size classes."""


def _counted(cells: Iterable[Zval]) -> list[Any] | None:
    try:
        return [
            cell.value
            for cell in cells
            if IS_DOUBLE < cell.type <= IS_CONSTANT_AST and cell.value.refcount < _COUNTED_BELOW
        ]
    except AttributeError:  # `set var` has given a number the type of a pointer
        return None
