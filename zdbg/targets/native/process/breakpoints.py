"""Stops at machine instructions: a function's entry, or where it returns to."""

from __future__ import annotations

import bisect
from collections.abc import Iterable, Iterator

from zdbg.targets.native.process import x86
from zdbg.targets.native.process.errors import ProcessError
from zdbg.targets.native.process.memory import Memory


class Breakpoints:
    def __init__(self, memory: Memory) -> None:
        self.covered: dict[int, bytes] = {}  # the byte under each int3
        self.internal: set[int] = set()  # those that the process keeps for its own ends
        self._sorted: list[int] = []
        self._memory = memory
        self._addresses: set[int] = set()
        self._returns: set[tuple[int, int]] = set()

    def __contains__(self, address: int) -> bool:
        return address in self._addresses

    def __iter__(self) -> Iterator[int]:
        return iter(list(self._addresses))

    def add(self, address: int) -> None:
        self._cover(address)
        self._addresses.add(address)

    def remove(self, address: int) -> None:
        self._addresses.discard(address)
        self._release(address)

    def add_return(self, address: int, stack_pointer: int) -> None:
        """Stops once, when the frame that has this stack pointer gets to the address."""
        self._cover(address)
        self._returns.add((address, stack_pointer))

    @property
    def has_returns(self) -> bool:
        return bool(self._returns)

    def take_return(self, address: int, stack_pointer: int) -> bool:
        if (address, stack_pointer) not in self._returns:
            return False
        self._returns.remove((address, stack_pointer))
        self._release(address)
        return True

    def forget_returns(self) -> None:
        """A function that ends in a fatal error never returns."""
        for address, stack_pointer in list(self._returns):
            self.take_return(address, stack_pointer)

    def set_internal(self, addresses: Iterable[int]) -> None:
        old, self.internal = self.internal, set(addresses)
        for address in old:
            self._release(address)
        for address in self.internal:
            self._cover(address)

    def copy_from(self, other: Breakpoints) -> None:
        self.forget_returns()
        for address in self._addresses - other._addresses:
            self.remove(address)
        for address in other._addresses:
            self.add(address)
        for address, stack_pointer in other._returns:
            self.add_return(address, stack_pointer)

    def _cover(self, address: int) -> None:
        if address not in self.covered:
            original = self._memory.read(address, 1)
            self._memory.write(address, x86.INT3)
            self.covered[address] = original
            bisect.insort(self._sorted, address)

    def _release(self, address: int) -> None:
        needed = address in self._addresses or address in self.internal
        if address in self.covered and not needed and all(address != a for a, _ in self._returns):
            _replace(self._memory, address, x86.INT3, self.covered.pop(address))
            self._sorted.remove(address)

    def lift(self, address: int) -> None:
        """Uncovers one instruction, to run it."""
        self._memory.write(address, self.covered[address])

    def restore(self, address: int) -> None:
        if address in self.covered:
            _replace(self._memory, address, self.covered[address], x86.INT3)

    def disarm(self, copy: Memory) -> None:
        for address, original in self.covered.items():
            _replace(copy, address, x86.INT3, original)

    def rearm(self) -> None:
        for address in self.covered:
            self.restore(address)

    def hide(self, address: int, data: bytes) -> bytes:
        index = bisect.bisect_left(self._sorted, address)
        while index < len(self._sorted) and (at := self._sorted[index] - address) < len(data):
            data = data[:at] + self.covered[address + at] + data[at + 1 :]
            index += 1
        return data

    def written(self, address: int, data: bytes) -> None:
        """Keeps the breakpoints in code that the user has changed."""
        for covered in self.covered:
            if 0 <= (at := covered - address) < len(data):
                self.covered[covered] = data[at : at + 1]
                self.restore(covered)


def _replace(memory: Memory, address: int, old: bytes, new: bytes) -> None:
    """The library may have been unloaded, or the process may have ended."""
    try:
        if memory.read(address, 1) == old:
            memory.write(address, new)
    except ProcessError:
        pass
