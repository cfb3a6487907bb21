"""Blocks: engine objects seen as runs of bytes. A block only says which fields lie where."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from struct import unpack
from typing import Any, TypeAlias

from zdbg.cview.datatypes.ctype import CType
from zdbg.targets.builtin.facts.table import named


class _Unknown:
    """What a field gives where zdbg does not model it."""


UNKNOWN: Any = _Unknown()
_ENDLESS = 1 << 48


class Field:
    """How a member follows from an engine object.

    `get` gives an int, a float or bytes; or the thing that a pointer points to, or None; or the
    thing that an embedded struct or array shows. `put` is given the member's bits, unsigned.
    """

    __slots__ = ("get", "put", "stored")

    def __init__(
        self,
        get: Callable[[Any], Any],
        put: Callable[[Any, int], None] | None = None,
        stored: bool = False,
    ) -> None:
        self.get = get
        self.put = put
        #: Whether it changes only when an attribute of that very object is written.
        self.stored = stored


def stored(name: str, put: Callable[[Any, int], None] | None = None) -> Field:
    return Field(attrgetter(name), put, stored=True)


def writable(name: str, convert: Callable[[int], Any] = int) -> Field:
    return stored(name, lambda thing, bits: setattr(thing, name, convert(bits)))


def constant(value: object) -> Field:
    return Field(lambda _: value, stored=True)


def as_double(bits: int) -> float:
    return unpack("<d", (bits & (1 << 64) - 1).to_bytes(8, "little"))[0]


ITSELF = Field(lambda thing: thing, stored=True)
ZERO = constant(0)

#: Where a member comes from. Text names an attribute, and a number or None is constant.
Source: TypeAlias = Field | Callable[[Any], Any] | str | int | None
#: A name or some content, and the address of what it belongs to.
BlockKey: TypeAlias = tuple[str | bytes, int]
#: The offset, the size, whether it is a struct or an array, its field, and what that is asked of.
Part: TypeAlias = tuple[int, int, bool, Field, Any]


class Block:
    address = 0
    size = 0
    #: The engine's object, if the block shows one.
    thing: Any = None
    #: For a block that the engine gives no address: what tells it from others, in every fork.
    key: BlockKey | None = None
    #: A C variable's name.
    symbol: str | None = None

    def parts(self, start: int, end: int) -> Iterable[Part]:
        """What overlaps these offsets. Bytes in no part are not modelled."""
        return ()

    def gone(self, offset: int) -> str | None:
        """Why the block can no longer be read there."""
        return None

    def shape(self) -> object:
        """Changes when other objects come to lie at the block's addresses."""
        return None

    def written(self, start: int) -> None:
        """Is called after the user has written at this offset."""

    def keyed(self, name: str, owner: int) -> Block:
        """Marks this as the block called `name` of whatever has the address `owner`."""
        self.key = name, owner
        return self


class Model:
    """Where each member of a struct comes from. Members that are left out are not modelled."""

    def __init__(
        self,
        type_name: str,
        fields: Mapping[str, Source],
        flexible: str | None = None,
    ) -> None:
        """A key is a member's path.

        The `flexible` member is an array that goes on past the end of the struct.
        """
        self.type_name = type_name
        self._sources = fields
        self._flexible = flexible
        self._spans: dict[tuple[int, int], list[tuple[int, int, bool, Field]]] = {}

    @cached_property
    def type(self) -> CType:
        return named(self.type_name)

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {path: _as_field(source) for path, source in self._sources.items()}

    @cached_property
    def _layout(self) -> list[tuple[int, int, bool, Field]]:
        layout = []
        for path, field in self.fields.items():
            offset, member = self.type.member_at(path)
            size = _ENDLESS if path == self._flexible else member.size
            layout.append((offset, size, not member.is_scalar, field))
        holes = _holes(self.type)[: -1 if self._flexible else None]
        return layout + [(offset, size, False, ZERO) for offset, size in holes if size]

    def span(self, start: int, end: int) -> list[tuple[int, int, bool, Field]]:
        key = min(start, self.type.size), min(end, self.type.size + 1)
        if key not in self._spans:
            self._spans[key] = [p for p in self._layout if p[0] < key[1] and key[0] < p[0] + p[1]]
        return self._spans[key]


def _as_field(source: Source) -> Field:
    if isinstance(source, Field):
        return source
    if isinstance(source, str):
        return stored(source)
    return Field(source) if callable(source) else constant(source)


def _holes(struct: CType) -> list[tuple[int, int]]:
    """The offset and size of the padding after each member, which may be none."""
    starts = [field.offset for field in struct.fields]
    ends = [field.offset + field.type.size for field in struct.fields]
    return [
        (end, max(start - end, 0))
        for end, start in zip(ends, [*starts[1:], struct.size], strict=True)
    ]


class Record(Block):
    """A struct."""

    def __init__(self, model: Model, thing: Any, size: int = 0) -> None:
        self.model = model
        self.thing = thing
        self.size = size or model.type.size

    def parts(self, start: int, end: int) -> Iterable[Part]:
        return [(*part, self.thing) for part in self.model.span(start, end)]


class Row(Block):
    """An array. `item` gives what a field would, for each index below `count()`."""

    def __init__(
        self, element: str, count: Callable[[], int], item: Callable[[int], Any], capacity: int = 0
    ) -> None:
        self._stride = named(element).size
        self._nested = not named(element).is_scalar
        self._count = count
        self._field = Field(item)
        self.size = self._stride * (capacity or count())

    def parts(self, start: int, end: int) -> Iterable[Part]:
        stride = self._stride
        indexes = range(max(start, 0) // stride, min(-(-end // stride), self._count()))
        return [(index * stride, stride, self._nested, self._field, index) for index in indexes]


def row_of(element: str, items: Sequence[Any], model: Model | None = None) -> Row:
    item = items.__getitem__ if model is None else lambda index: Record(model, items[index])
    return Row(element, items.__len__, item)


class Scalar(Block):
    """One number or pointer."""

    def __init__(self, field: Field, thing: Any, size: int) -> None:
        self.field, self.thing, self.size = field, thing, size

    def parts(self, start: int, end: int) -> Iterable[Part]:
        return [(0, self.size, False, self.field, self.thing)]


class Lazy(Block):
    """A variable, or a struct that is worked out only when it is read."""

    def __init__(self, content: Callable[[], Any], size: int, nested: bool = True) -> None:
        self._part = 0, size, nested, Field(lambda _: content()), None
        self.size = size

    def parts(self, start: int, end: int) -> Iterable[Part]:
        return [self._part]


class Bytes(Block):
    """Constant bytes."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.size = len(content)

    def parts(self, start: int, end: int) -> Iterable[Part]:
        piece = self.content[max(start, 0) : end]
        return [(max(start, 0), len(piece), False, ITSELF, piece)]


def c_string(content: bytes) -> Block:
    """A string with its NUL, at an address of its own."""
    block = Bytes(content + b"\0")
    block.key = content, 0
    return block


def opaque(name: str, owner: int) -> Block:
    """Something that exists, so that its address is not NULL, but is not modelled."""
    block = Block().keyed(name, owner)
    block.size = 16
    return block
