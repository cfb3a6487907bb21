"""The inferior's memory, and beside it the strings that expressions mention."""

from __future__ import annotations

import bisect
from collections.abc import Callable

from zdbg.errors import MemoryFault, WriteRefused
from zdbg.targets.native.c.inferior import Inferior
from zdbg.targets.native.process.memory import PAGE, WORD_MASK

#: The processor refuses these addresses, so no process has anything there.
_STRINGS = 0xC0DE << 48


class NativeMemory:
    def __init__(
        self, inferior: Callable[[], Inferior | None], before_write: Callable[[], None]
    ) -> None:
        self._inferior = inferior
        self._before_write = before_write
        self._strings = bytearray()
        self._placed: dict[bytes, int] = {}

    def read(self, address: int, size: int) -> tuple[bytes, int]:
        if 0 <= (start := address - _STRINGS) <= len(self._strings) - size:
            return bytes(self._strings[start : start + size]), 0
        return self._running(address).read(address & WORD_MASK, size), 0

    def read_c_string(self, address: int, limit: int) -> tuple[bytes, bool]:
        """A string may end just before memory does, so no read goes past its page."""
        text = bytearray(self.placed_string(address) or b"")
        end = text.find(0)
        while end < 0 and (start := len(text)) <= limit:
            try:
                text += self.read(address + start, PAGE - (address + start) % PAGE)[0]
            except MemoryFault:
                if not text:
                    raise
                break
            end = text.find(0, start)
        return (bytes(text[:end]), True) if 0 <= end <= limit else (bytes(text[:limit]), False)

    def write(self, address: int, data: bytes) -> list[str]:
        self.check_storable(data)
        self._running(address).read(address & WORD_MASK, len(data))
        self._before_write()  # it may put another process in the place of this one
        self._running(address).write(address & WORD_MASK, data)
        return []

    def check_storable(self, data: bytes) -> None:
        words = (int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data), 8))
        if any(map(self.placed_string, words)):
            raise WriteRefused("that string lies in zdbg, and PHP could not read it")

    def place_string(self, content: bytes) -> int:
        if content not in self._placed:
            self._placed[content] = _STRINGS + len(self._strings)
            self._strings += content + b"\0"
        return self._placed[content]

    def placed_string(self, address: int) -> bytes | None:
        """From an address in a string that was placed, to its end and with its NUL."""
        if not 0 <= address - _STRINGS < len(self._strings):
            return None
        content, start = list(self._placed.items())[
            bisect.bisect(list(self._placed.values()), address) - 1
        ]
        return (content + b"\0")[address - start :]

    def allocation(self, address: int) -> None:
        return None

    def _running(self, address: int) -> Inferior:
        if (inferior := self._inferior()) is None:
            raise MemoryFault(address, "the script is not running")
        return inferior
