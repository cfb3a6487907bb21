"""The header that strings, arrays, objects, resources and references share."""

from __future__ import annotations

from zdbg.vm.constants import GC_COLOR, GC_GREY, GC_WHITE

#: While the collector marks: the colours of the values that have no `gc_info` to keep one in.
colours: dict[Refcounted, int] = {}


class Refcounted:
    """A count of zero means that the value has been freed, unless the collector has marked it."""

    refcount: int
    address: int
    __slots__ = tuple(__annotations__)

    #: The type of a zval that points to it.
    gc_type = 0

    @property
    def is_counted(self) -> bool:
        """Whether Zend would keep the count too."""
        return True

    @property
    def in_root_buffer(self) -> bool:
        return max(getattr(self, "gc_info", 0), 0) & ~GC_COLOR > 0

    @property
    def colour(self) -> int:
        return max(getattr(self, "gc_info", 0), colours.get(self, 0)) & GC_COLOR

    @property
    def is_freed(self) -> bool:
        return not self.refcount and self.colour not in (GC_GREY, GC_WHITE)

    def destroy(self) -> None:
        """Frees the value, whose count has just reached zero."""
        raise NotImplementedError


class Collectable(Refcounted):
    """An array or an object: what can be part of a cycle."""

    #: Its place in the root buffer and its colour; zero outside the buffer.
    gc_info: int
    __slots__ = tuple(__annotations__)
