"""A process's bytes at one look, and the same with a footprint's changes undone."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from zdbg.errors import MemoryFault
from zdbg.targets.native.process.footprint import as_bits, pieces
from zdbg.targets.native.process.memory import PAGE
from zdbg.targets.native.process.process import Process


class Image:
    """A source for views, which then read a whole page at a time."""

    opline = None

    def __init__(self, process: Process) -> None:
        self.process, self.symbols, self.handlers = process, process.symbols, process.handlers
        self._pages: dict[int, bytes] = {}

    def page(self, number: int) -> bytes:
        """Empty if it cannot be read."""
        if number not in self._pages:
            try:
                self._pages[number] = self.process.tracee.memory.read(number * PAGE, PAGE)
            except MemoryFault:
                self._pages[number] = b""
        return self._pages[number]

    def read(self, address: int, size: int) -> bytes:
        if not (page := self.page(address // PAGE)):
            raise MemoryFault(address)
        return page

    def bytes_at(self, address: int, size: int) -> bytes:
        """As many as can be read."""
        return b"".join(
            self.page(it)[start:end] for it, start, end in pieces(address, address + size)
        )


#: Gives the memory of the process that is in focus, if there is one.
Images: TypeAlias = Callable[[], Image | None]


class EarlierImage(Image):
    """What was not kept, such as a class, cannot have changed and is read as it is."""

    def __init__(self, now: Image, kept: Callable[[int], tuple[int, bytes]]) -> None:
        """`kept` gives a page's mask, and the copy in which those bits hold."""
        super().__init__(now.process)
        self._now, self._kept = now, kept

    def page(self, number: int) -> bytes:
        (mask, copy), page = self._kept(number), self._now.page(number)
        if not mask or copy == page:
            return page
        bits = as_bits(page)
        return (bits ^ (bits ^ as_bits(copy)) & mask).to_bytes(PAGE, "little")
