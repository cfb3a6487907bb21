"""PHP's values as any target offers them, to be read only.

The built-in engine's own objects fit these protocols, and a native target gives views of memory.
Two views of one thing are equal and hash alike, but need not be the same object: compare with
`==`, never `is`. No view has a `__len__`, so all are true.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeAlias

# The types that have the same number in every version.
(
    IS_UNDEF,
    IS_NULL,
    IS_FALSE,
    IS_TRUE,
    IS_LONG,
    IS_DOUBLE,
    IS_STRING,
    IS_ARRAY,
    IS_OBJECT,
    IS_RESOURCE,
    IS_REFERENCE,
) = range(11)

_KINDS = {
    IS_STRING: "string",
    IS_ARRAY: "array",
    IS_OBJECT: "object",
    IS_RESOURCE: "resource",
    IS_REFERENCE: "reference",
}

Key: TypeAlias = "int | String"


class View(Protocol):
    def __hash__(self) -> int: ...


class Zval(View, Protocol):
    @property
    def type(self) -> int: ...

    @property
    def type_name(self) -> str:
        """Such as IS_LONG. The types after IS_REFERENCE are told apart by this alone."""

    @property
    def value(self) -> Any:
        """A number or a counted value. A pointer that cannot be followed is its own number."""

    @property
    def indirect(self) -> Zval | None:
        """The zval that it points to, if it is IS_INDIRECT."""


class Counted(View, Protocol):
    @property
    def address(self) -> int: ...

    @property
    def gc_type(self) -> int:
        """The type of a zval that points to it."""

    @property
    def refcount(self) -> int:
        """Zero once it is freed."""

    @property
    def is_counted(self) -> bool:
        """False where the count means nothing: an interned string, an immutable array."""

    @property
    def in_root_buffer(self) -> bool: ...

    @property
    def is_freed(self) -> bool:
        """A count of zero says so, except while the collector tries a deletion."""


class String(Counted, Protocol):
    @property
    def val(self) -> bytes:
        """All of it, so only for names."""

    @property
    def length(self) -> int: ...

    def read(self, start: int, stop: int) -> bytes:
        """As a slice of `val`. Neither number is negative."""


class Array(Counted, Protocol):
    @property
    def count(self) -> int: ...

    @property
    def used(self) -> int:
        """nNumUsed."""

    @property
    def size(self) -> int:
        """nTableSize."""

    @property
    def form(self) -> str:
        """One of "packed", "hashed" and "no buckets"."""

    def buckets(self) -> Iterator[tuple[Key, Zval]]:
        """Lazily, as they lie: a hole is IS_UNDEF, and IS_INDIRECT is not followed."""

    def items(self) -> Iterator[tuple[Key, Zval]]:
        """The elements in order, through IS_INDIRECT."""

    def find(self, key: int | bytes) -> Zval | None:
        """The zval in that key's bucket."""


class Reference(Counted, Protocol):
    @property
    def val(self) -> Zval: ...


class Resource(Counted, Protocol):
    @property
    def handle(self) -> int: ...

    @property
    def type_name(self) -> str: ...


class Property(Protocol):
    @property
    def name(self) -> String:
        """Mangled, if it is private or protected."""

    @property
    def type_name(self) -> str:
        """Empty if it is declared without a type."""


class Class(View, Protocol):
    @property
    def name(self) -> String: ...

    @property
    def kind(self) -> str:
        """One of "class", "interface", "trait" and "enum"."""

    @property
    def parent(self) -> Class | None: ...

    @property
    def interfaces(self) -> Sequence[Class]:
        """Inherited ones too."""

    @property
    def slot_properties(self) -> Sequence[Property | None]:
        """The declaration of each slot of an object's `properties_table`."""


class Object(Counted, Protocol):
    @property
    def handle(self) -> int: ...

    @property
    def laziness(self) -> str:
        """Empty, "lazy ghost" until that is initialised, or "lazy proxy"."""

    @property
    def instance(self) -> Object | None:
        """Whose properties an initialised lazy proxy has."""

    @property
    def is_being_freed(self) -> bool:
        """Whether it has begun to let go of what it holds."""

    @property
    def ce(self) -> Class: ...

    @property
    def properties_table(self) -> Sequence[Zval]:
        """The declared properties, by slot."""

    @property
    def properties(self) -> Array | None:
        """If it has been built: the dynamic properties, and IS_INDIRECT for the declared."""


class Pointer:
    """Stands for a zval where the engine has only a pointer, as it has to `$this`."""

    indirect = None

    def __init__(self, value: Counted) -> None:
        self.type, self.value = value.gc_type, value

    @property
    def type_name(self) -> str:
        return f"IS_{kind_of(self.value).upper()}"


def kind_of(value: Counted) -> str:
    return _KINDS.get(value.gc_type, "constant_ast")


def is_sound(z: Zval) -> bool:
    """Whether a zval points to the kind of counted value that its type says, freed or not."""
    return z.type > IS_DOUBLE and getattr(z.value, "gc_type", None) == z.type


def pointee(z: Zval) -> Any:
    """The live string, array, object, resource or reference that a zval points to, or None."""
    if IS_DOUBLE < z.type <= IS_REFERENCE:
        value = z.value
        if getattr(value, "gc_type", None) == z.type and value.refcount:
            return value
    return None


def plain(z: Zval) -> Zval:
    """The zval that holds the value, behind IS_INDIRECT and a reference."""
    z = z.indirect or z
    return z.value.val if z.type == IS_REFERENCE and is_sound(z) else z


def is_a(ce: Class | None, name: bytes) -> bool:
    """`instanceof`, by a name in any case."""
    wanted = name.lower().lstrip(b"\\")
    while ce is not None:
        if any(found.name.val.lower() == wanted for found in (ce, *ce.interfaces)):
            return True
        ce = ce.parent
    return False
