"""Stops after memory is touched, by the processor's four debug registers.

They do not see what a system call stores, and a copy of the process does not inherit them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from zdbg.targets.native.process import ptrace, x86
from zdbg.targets.native.process.errors import ProcessError

REGISTERS = 4
_STATUS, _CONTROL = 6, 7


class Watchpoints:
    def __init__(self, pid: int) -> None:
        self.watched: dict[int, tuple[int, bool]] = {}  # address: size, and whether reads count
        self._pid = pid
        self._owners: list[int] = []  # the watched address that each register serves

    def add(self, address: int, size: int, reads: bool = False) -> None:
        """Any write stops, even of the same value. A register covers an aligned word at most."""
        self._set({**self.watched, address: (size, reads)})

    def remove(self, address: int) -> None:
        with suppress(ProcessLookupError):
            self._set({start: rest for start, rest in self.watched.items() if start != address})

    def copy_from(self, other: Watchpoints) -> None:
        if self.watched != other.watched:
            self._set(dict(other.watched))

    def hits(self) -> tuple[int, ...]:
        """The watched addresses that made the trap which is being reported."""
        status = ptrace.peek_user(self._pid, _offset(_STATUS))
        hits = [owner for index, owner in enumerate(self._owners) if status >> index & 1]
        if hits:
            self._store(_STATUS, 0)
        return tuple(dict.fromkeys(hits))

    def _set(self, watched: dict[int, tuple[int, bool]]) -> None:
        pieces = []
        for address, (size, reads) in watched.items():
            for piece in _pieces(address, size):
                pieces.append((address, *piece, reads))
                if len(pieces) > REGISTERS:
                    raise ProcessError("The processor can watch no more than four words at once.")
        previous, self.watched = self.watched, watched
        self._owners = [piece[0] for piece in pieces]
        self._store(_CONTROL, 0)
        try:
            control = 0
            for index, (_, start, size, reads) in enumerate(pieces):
                # The kernel checks an address against the length that its register had before.
                self._store(_CONTROL, control | x86.debug_control(index, 1, reads))
                self._store(index, start)
                control |= x86.debug_control(index, size, reads)
            self._store(_CONTROL, control)
        except OSError as error:
            self.watched = {}
            self._set(previous)
            raise ProcessError(f"Could not insert the watchpoint: {error.strerror}.") from None

    def _store(self, register: int, value: int) -> None:
        ptrace.request(ptrace.POKEUSER, self._pid, _offset(register), value)


def _offset(register: int) -> int:
    return x86.USER_DEBUG_REGISTERS + 8 * register


def _pieces(address: int, size: int) -> Iterator[tuple[int, int]]:
    end = address + size
    while address < end:
        size = next(n for n in (8, 4, 2, 1) if address % n == 0 and address + n <= end)
        yield address, size
        address += size
