"""Reading millions of values quickly, with no view or link for each; and the size of a block."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

from zdbg.php.values import Counted

#: Zend's small blocks: eight sizes up to 64, and then four to each doubling.
BIN_SIZES = [*range(8, 65, 8), *(n << shift for shift in range(4, 10) for n in (5, 6, 7, 8))][:30]
_PAGE = 4096
_SMALL_BLOCKS = [BIN_SIZES[bisect_left(BIN_SIZES, size)] for size in range(BIN_SIZES[-1] + 1)]

#: Stands for a counted value, in whatever way is cheapest to hash.
Handle: TypeAlias = Any
#: A value's type or class, its own bytes, its refcount, and the counted values that it holds.
#: The type is empty for what is freed or is no value. If it holds None, its links must be asked.
Look: TypeAlias = tuple[str, int, int, Sequence[Handle] | None]
NO_VALUE: Look = "", 0, 0, ()


class Scanner(Protocol):
    """It lasts for one stop."""

    @property
    def look(self) -> Callable[[Handle], Look]:
        """An array gives its elements in order, and then its keys."""

    def handle(self, value: Any) -> Handle: ...

    def value(self, handle: Handle) -> Counted:
        """Of one that `look` has found to be a value."""

    def strays(self) -> Iterable[Handle]:
        """The objects and the root buffer, where what no root leads to can be found."""

    def object_table(self) -> int:
        """The bytes of the engine's table of handles."""

    def request_time(self) -> float:
        """Tells one request of a server from the next. 0 if PHP has had no need of it."""

    def memory_usage(self) -> int | None:
        """What memory_get_usage() gives, if that counts the same blocks."""


def block_size(size: int) -> int:
    """What Zend's allocator takes for so many bytes."""
    return _SMALL_BLOCKS[size] if size < len(_SMALL_BLOCKS) else -(-size // _PAGE) * _PAGE
