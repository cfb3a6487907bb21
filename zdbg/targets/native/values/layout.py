"""One version's offsets and numbers, each resolved when it is first wanted."""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeAlias

from zdbg.cview.datatypes.ctype import CType
from zdbg.cview.facts.table import Facts

#: An offset, and what reads the number there.
Field: TypeAlias = tuple[int, Callable[[bytes, int], tuple[Any, ...]]]

_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Shape(dict[str, Field]):
    """A struct's members, by paths such as `u1.v.type`."""

    def __init__(self, type: CType) -> None:
        self._type = type
        self.size = type.size

    def __missing__(self, path: str) -> Field:
        offset, type = self._type.member_at(path)
        code = _CODES.get(type.size, "Q")
        is_signed = type.kind == "int" and type.signed
        self[path] = offset, struct.Struct("<" + (code.lower() if is_signed else code)).unpack_from
        return self[path]

    def offset(self, path: str) -> int:
        return self[path][0]

    def has(self, name: str) -> bool:
        return name in self._type.members


class Layout(dict[str, Shape]):
    """By the name of a type."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.version = tuple(map(int, facts.version.split(".")))
        self.constants = numbers = facts.constants
        self.opcode_names = facts.opcode_names

        # What the busiest views would otherwise look up each time.
        self.zval_size = self["zval"].size
        self.zval_type = self["zval"].offset("u1.v.type")
        self.string_length = self["zend_string"].offset("len")
        self.string_text = self["zend_string"].offset("val")
        self.opline_size = self["zend_op"].size
        self.first_slot = numbers["ZEND_CALL_FRAME_SLOT"] * self.zval_size
        self.is_indirect = numbers["IS_INDIRECT"]
        self.type_mask = numbers["GC_TYPE_MASK"]
        self.immutable = numbers["GC_IMMUTABLE"]
        self.internal_function = numbers["ZEND_INTERNAL_FUNCTION"]

    def __missing__(self, name: str) -> Shape:
        self[name] = Shape(self.facts.types.named(name))
        return self[name]

    def flag(self, name: str) -> int:
        """0 in a version that lacks it."""
        return self.constants.get(name, 0)

    def enumerator(self, name: str) -> int | None:
        enum = self.facts.types.enumerators.get(name)
        return enum.enumerators[name] if enum else None

    @cached_property
    def type_names(self) -> dict[int, str]:
        return {self.constants["_IS_ERROR"]: "_IS_ERROR", **self.facts.glossary.groups["type"]}


layout_of = cache(Layout)
