"""PHP's values as any target offers them, to be read only.

The built-in engine's own objects fit these protocols, and a native target gives views of memory.
Two views of one thing are equal, but need not be the same object: compare with `==`, never `is`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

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


class Zval(Protocol):
    @property
    def type(self) -> int: ...

    @property
    def value(self) -> Any:
        """What the type says: a number, a counted value, or for IS_INDIRECT another zval."""


class Counted(Protocol):
    @property
    def address(self) -> int: ...

    @property
    def refcount(self) -> int: ...


class String(Counted, Protocol):
    @property
    def val(self) -> bytes: ...


class Array(Counted, Protocol):
    @property
    def count(self) -> int: ...

    def items(self) -> Iterator[tuple[int | String, Zval]]:
        """The elements in order, through IS_INDIRECT."""


class Class(Protocol):
    @property
    def name(self) -> String: ...

    @property
    def parent(self) -> Class | None: ...

    @property
    def interfaces(self) -> Sequence[Class]: ...


class Object(Counted, Protocol):
    @property
    def handle(self) -> int: ...

    @property
    def ce(self) -> Class: ...

    @property
    def properties_table(self) -> Sequence[Zval]:
        """The declared properties, by slot."""
