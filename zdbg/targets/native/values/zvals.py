"""Zvals, what all counted values share, and the two simplest: strings and references."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from zdbg.php.values import IS_DOUBLE, IS_LONG, IS_REFERENCE, IS_STRING
from zdbg.targets.native.values.memory import BLANK, WORD, Memory, View, span

T = TypeVar("T")

#: The type of a zval that lies in no memory.
UNREADABLE = 255
#: In every version that is supported.
IS_CONSTANT_AST = 11
_NUMBERS = {IS_LONG: struct.Struct("<q").unpack_from, IS_DOUBLE: struct.Struct("<d").unpack_from}
_HEADER = struct.Struct("<II").unpack_from
_KINDS: dict[int, type[Counted]] = {}


class Zval(View):
    __slots__ = ()
    struct = "zval"

    @property
    def type(self) -> int:
        memory = self.memory
        address = self.address + memory.layout.zval_type
        page = memory.pages[address >> 12]
        return page[address & 4095] if page is not BLANK else UNREADABLE

    @property
    def type_name(self) -> str:
        return type_name(self.memory, self.type)

    @property
    def value(self) -> Any:
        memory, address, type = self.memory, self.address, self.type
        value = decode(memory, type, memory.pages[address >> 12], address & 4095)
        if type == IS_CONSTANT_AST and isinstance(value, _KINDS[type]):
            value.is_shared = not self.get("u1.v.type_flags")  # type: ignore[attr-defined]
        return value

    @property
    def indirect(self) -> Zval | None:
        memory = self.memory
        is_indirect = self.type == memory.layout.is_indirect
        return Zval(memory, memory.word(self.address)) if is_indirect else None

    @property
    def pointer(self) -> int:
        return self.memory.word(self.address)


class CopiedZval:
    """One that is given as its bytes, and may lie nowhere."""

    def __init__(self, memory: Memory, data: bytes) -> None:
        self.type = data[memory.layout.zval_type]
        self.type_name = type_name(memory, self.type)
        self.value = decode(memory, self.type, data, 0)
        is_indirect = self.type == memory.layout.is_indirect
        self.indirect = Zval(memory, self.value) if is_indirect else None


def type_name(memory: Memory, type: int) -> str:
    return (
        "unreadable" if type == UNREADABLE else memory.layout.type_names.get(type, f"type {type}")
    )


def decode(memory: Memory, type: int, data: bytes, offset: int) -> Any:
    if type in _NUMBERS:
        return _NUMBERS[type](data, offset)[0]
    word = WORD.unpack_from(data, offset)[0]
    return (type in _KINDS and _KINDS[type].at(memory, word)) or word


class Row(Sequence[T], Generic[T]):
    """The views of a C array, each made when it is asked for."""

    def __init__(self, addresses: Sequence[int], view: Callable[[int], T]) -> None:
        self.addresses = addresses
        self._view = view

    def __len__(self) -> int:
        return len(self.addresses)

    def __iter__(self) -> Iterator[T]:
        return map(self._view, self.addresses)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        return list(self).index(value, start, len(self) if stop is None else stop)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Row[T]: ...
    def __getitem__(self, index: int | slice) -> T | Row[T]:
        if isinstance(index, slice):
            return Row(self.addresses[index], self._view)
        # Only a damaged struct leads outside, and what it finds there is unreadable.
        return self._view(self.addresses[index] if -len(self) <= index < len(self) else 0)


def zvals(memory: Memory, start: int, count: int) -> Row[Zval]:
    return Row(span(memory, start, count, memory.layout.zval_size), lambda at: Zval(memory, at))


class Counted(View):
    __slots__ = ()
    struct = "zend_refcounted"
    gc_type: ClassVar[int]

    def __init_subclass__(cls) -> None:
        _KINDS.setdefault(cls.gc_type, cls)

    @classmethod
    def at(cls, memory: Memory, address: int) -> Self | None:
        """None unless a value of this kind lies there, or may have until it was freed."""
        page = memory.pages[address >> 12]
        if page is BLANK or address & 7:
            return None
        count, info = _HEADER(page, address & 4095)
        fits = info & memory.layout.type_mask == cls.gc_type
        return cls(memory, address) if fits or not count or info == address >> 32 else None

    @property
    def refcount(self) -> int:
        """The allocator puts a pointer to its next free block where the count and the type were."""
        memory, address = self.memory, self.address
        count, info = _HEADER(memory.pages[address >> 12], address & 4095)
        is_live = info & memory.layout.type_mask == self.gc_type and info != address >> 32
        return count if is_live else 0

    @property
    def type_info(self) -> int:
        return self.memory.word(self.address) >> 32

    @property
    def is_counted(self) -> bool:
        return not (self.type_info & self.memory.layout.immutable and self.refcount)

    @property
    def is_freed(self) -> bool:
        return not self.refcount

    @property
    def in_root_buffer(self) -> bool:
        numbers = self.memory.layout.constants
        place = self.type_info >> numbers["GC_INFO_SHIFT"] & numbers["GC_ADDRESS"]
        return bool(place and self.refcount)


def counted_at(memory: Memory, address: int) -> Counted | None:
    """A live value of any kind."""
    kind = _KINDS.get(memory.word(address) >> 32 & memory.layout.type_mask)
    value = kind.at(memory, address) if kind else None
    return value if value and value.refcount else None


class String(Counted):
    __slots__ = ()
    struct = "zend_string"
    gc_type = IS_STRING

    @classmethod
    def at(cls, memory: Memory, address: int) -> Self | None:
        if (string := super().at(memory, address)) is None:
            return None
        layout = memory.layout
        end = address + layout.string_text + memory.word(address + layout.string_length)
        return string if memory.pages[end >> 12] is not BLANK or not string.refcount else None

    @property
    def length(self) -> int:
        return self.get("len")

    @property
    def val(self) -> bytes:
        start, length = self.place("val"), self.length
        return self.memory.read(start, length) if self.memory.can_read(start + length) else b""

    def read(self, start: int, stop: int) -> bytes:
        return self.memory.read(self.place("val") + start, min(stop, self.length) - start)


class Reference(Counted):
    __slots__ = ()
    struct = "zend_reference"
    gc_type = IS_REFERENCE

    @property
    def val(self) -> Zval:
        return self.inner("val", Zval)

    def type_sources(self) -> list[int]:
        """The declarations of the typed properties that share it."""
        source = self.get("sources.list")
        if not source & 1:
            return [source] if source else []
        shape = self.memory.layout["zend_property_info_list"]
        count = self.memory.word(source - 1 + shape.offset("num"))
        return self.memory.words(source - 1 + shape.offset("ptr"), count)
