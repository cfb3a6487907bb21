"""The header that strings, arrays, objects, resources and references share."""

from __future__ import annotations


class Refcounted:
    """A count of zero means that the value has been freed."""

    refcount: int
    address: int
    __slots__ = tuple(__annotations__)

    def destroy(self) -> None:
        """Frees the value, whose count has just reached zero."""
        raise NotImplementedError


class Collectable(Refcounted):
    """An array or an object: what can be part of a cycle."""

    #: Its place in the root buffer and its colour; zero outside the buffer.
    gc_info: int
    __slots__ = tuple(__annotations__)
