"""Where PHP's values lie in memory, and what their C structs say. This differs between versions."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

from zdbg.php.links import Link
from zdbg.php.values import Array, Counted, Zval

if TYPE_CHECKING:  # the workbench imports Member, and needs none of the C level
    from zdbg.cview.stop import CFrame
    from zdbg.cview.value import Value


class Member(NamedTuple):
    """Of a struct, as a pane shows it."""

    name: str
    text: str
    note: str = ""


class Hashing(NamedTuple):
    """Of a hashed array's first buckets and slots. A slot is an index from arData, so negative."""

    #: By position: each bucket's slot and the next bucket of its chain, where they are known.
    slots: dict[int, int]
    next: dict[int, int]
    #: Each slot with the start of its chain. None if the table is too large to work that out.
    chains: list[tuple[int, list[int]]] | None


class Structs(Protocol):
    @property
    def packs_zvals(self) -> bool:
        """Whether a packed array holds bare zvals rather than buckets, as from PHP 8.2 on."""

    def address_of(self, link: Link) -> int:
        """Of a link's zval. That of `$this`, a Pointer, is the address of its frame's `This`."""

    def zval_bytes(self, link: Link) -> list[int | None]:
        """All sixteen, with None for one that the target does not know."""

    def type_flag_names(self, bits: int) -> str:
        """Of `u1.v.type_flags`."""

    def members(self, value: Counted) -> list[Member]:
        """The telling members of its struct, `gc.refcount` first."""

    def hashing(self, array: Array, count: int) -> Hashing: ...

    def zval_of(self, value: Value) -> Zval:
        """What a C value of the type `zval` holds."""

    def counted_at(self, address: int) -> Counted | None: ...

    def zval_locals(self, frame: CFrame) -> dict[str, Zval]:
        """The variables of a C frame that point to zvals."""
