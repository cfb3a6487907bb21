"""The memory of a stopped PHP, a page at a time, and the view of one struct in it."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ClassVar, Protocol, Self, TypeVar

from zdbg.errors import MemoryFault
from zdbg.targets.native.values.layout import Layout

T = TypeVar("T")
V = TypeVar("V", bound="View")

PAGE = 4096
WORD = struct.Struct("<Q")
#: After each page, so that a stray pointer to its last byte can be read as a word.
_MARGIN = bytes(8)
#: Stands for a page that cannot be read. Its pointers are null and its tables empty.
BLANK = bytes(PAGE) + _MARGIN
_MOST_PAGES = 1 << 16
#: A count beyond this in a struct of code or of a class shows that the struct is gone.
MOST_ITEMS = 1 << 24


class Symbol(Protocol):
    @property
    def address(self) -> int: ...


class Symbols(Protocol):
    def find(self, name: str) -> Symbol | None: ...


class Source(Protocol):
    """A traced process, an attached one or a core file."""

    @property
    def symbols(self) -> Symbols: ...

    @property
    def handlers(self) -> Sequence[int]:
        """The address in each slot of the handler table. Empty if that is not known."""

    @property
    def opline(self) -> Position | None:
        """The stop, if it is just before an opline."""

    def read(self, address: int, size: int) -> bytes:
        """All of it, or a MemoryFault."""


class Position(Protocol):
    """The VM's two registers. The copy in `execute_data->opline` is saved only now and then."""

    @property
    def execute_data(self) -> int: ...

    @property
    def opline(self) -> int: ...


class _Pages(dict[int, bytes]):
    source: Source | None = None

    def __missing__(self, number: int) -> bytes:
        if len(self) >= _MOST_PAGES:
            self.clear()
        page = BLANK
        if self.source is not None and 0 < number < 1 << 48:
            try:
                page = self.source.read(number * PAGE, PAGE) + _MARGIN
            except MemoryFault:
                pass
        self[number] = page
        return page


class Memory:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.pages = _Pages()
        #: What has been worked out: until the memory changes, and for as long as the program runs.
        self.for_stop: dict[Any, Any] = {}
        self.for_run: dict[Any, Any] = {}
        #: The position, or zeros where it is not known.
        self.frame = self.opline = 0
        self.has_begun = False
        #: A frame and an opline to show it at, though it has moved on.
        self.shown_at: tuple[int, int] | None = None
        self._symbols: Symbols | None = None

    def look_at(self, source: Source | None, within: Position | None) -> None:
        if source is not None and source.symbols is not self._symbols:
            self._symbols = source.symbols
            self.for_run.clear()
        self.pages.source = source
        position = within or (source.opline if source else None)
        self.frame, self.opline = (position.execute_data, position.opline) if position else (0, 0)
        self.has_begun = within is not None
        self.clear()

    def clear(self) -> None:
        self.pages.clear()
        self.for_stop.clear()

    def symbol(self, name: str) -> int:
        """0 if there is none."""
        if name not in self.for_run:
            found = self._symbols.find(name) if self._symbols else None
            self.for_run[name] = found.address if found else 0
        return self.for_run[name]

    @property
    def executor(self) -> Record:
        return Record(self, self.symbol("executor_globals"), "zend_executor_globals")

    def can_read(self, address: int) -> bool:
        return self.pages[address >> 12] is not BLANK

    def word(self, address: int) -> int:
        return WORD.unpack_from(self.pages[address >> 12], address & 4095)[0]

    def read(self, address: int, size: int) -> bytes:
        """As much of it as can be read."""
        pieces, end = [], address + size
        while address < end and (page := self.pages[address >> 12]) is not BLANK:
            start = address & 4095
            pieces.append(page[start : min(start + end - address, PAGE)])
            address += PAGE - start
        return b"".join(pieces)

    def words(self, address: int, count: int) -> list[int]:
        data = self.read(address, 8 * count) if count < MOST_ITEMS else b""
        return memoryview(data[: len(data) & -8]).cast("Q").tolist()

    def c_string(self, address: int) -> bytes:
        return self.read(address, 256).partition(b"\0")[0]

    def mapped(self, pointer: int) -> int:
        """ZEND_MAP_PTR_GET: what shared code cannot hold itself lies in a table of the request."""
        words = self.map_words(pointer)
        return self.word(words[-1]) if words else pointer

    def map_words(self, pointer: int) -> list[int]:
        """The addresses of the words that `mapped` reads."""
        version = self.layout.version
        if pointer & 1:
            compiler = Record(self, self.symbol("compiler_globals"), "zend_compiler_globals")
            base = compiler.place("map_ptr_base")
            return [base, self.word(base) + pointer - (version < (8, 0))]
        return [pointer] if version < (8, 2) else []


class View:
    """Equal to any other view of the same kind at the same address."""

    __slots__ = ("address", "memory")
    struct: ClassVar[str]

    def __init__(self, memory: Memory, address: int) -> None:
        self.memory = memory
        self.address = address

    @classmethod
    def at(cls, memory: Memory, address: int) -> Self | None:
        return cls(memory, address) if memory.can_read(address) else None

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and other.address == self.address

    def __hash__(self) -> int:
        return self.address >> 3

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.address:#x}>"

    def get(self, path: str) -> int:
        memory = self.memory
        offset, unpack = memory.layout[self.struct][path]
        address = self.address + offset
        return unpack(memory.pages[address >> 12], address & 4095)[0]

    def optional(self, name: str) -> int:
        """0 in a version that lacks the member."""
        return self.get(name) if self.has(name) else 0

    def has(self, name: str) -> bool:
        return self.memory.layout[self.struct].has(name)

    def place(self, path: str) -> int:
        """A member's address."""
        return self.address + self.memory.layout[self.struct][path][0]

    def follow(self, path: str, kind: type[V]) -> V | None:
        return kind.at(self.memory, self.get(path))

    def inner(self, path: str, kind: type[V]) -> V:
        return kind(self.memory, self.place(path))

    def flagged(self, path: str, flag: str) -> bool:
        return bool(self.get(path) & self.memory.layout.flag(flag))

    def records(self, pointer: str, count: int, struct: str) -> list[Record]:
        """The array of structs that a member points to."""
        start, size = self.get(pointer), self.memory.layout[struct].size
        return [Record(self.memory, at, struct) for at in span(self.memory, start, count, size)]


class Record(View):
    """A struct that needs no class of its own."""

    __slots__ = ("struct",)

    def __init__(self, memory: Memory, address: int, struct: str) -> None:
        self.memory, self.address = memory, address
        self.struct = struct  # type: ignore[misc]


def span(memory: Memory, start: int, count: int, size: int) -> range:
    """The addresses in a C array. Empty if it cannot be one."""
    end = start + count * size
    is_whole = 0 < count < MOST_ITEMS and memory.can_read(start) and memory.can_read(end - 1)
    return range(start, end if is_whole else start, size)


def per_stop(compute: Callable[[V], T]) -> Callable[[V], T]:
    """Keeps a view's answer until the memory changes."""

    @wraps(compute)
    def remembered(view: V) -> T:
        known, key = view.memory.for_stop, (compute, view.address)
        if key not in known:
            known[key] = compute(view)
        return known[key]

    return remembered


def per_run(compute: Callable[[Memory], T]) -> Callable[[Memory], T]:
    """Keeps an answer for as long as the program runs, once there is one."""

    @wraps(compute)
    def remembered(memory: Memory) -> T:
        if not memory.for_run.get(compute):
            memory.for_run[compute] = compute(memory)
        return memory.for_run[compute]

    return remembered
