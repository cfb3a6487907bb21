"""The numbers by which serialized data refers back to earlier values.

A call from inside a method of Serializable goes on with the numbering of the call around it. One
from inside __sleep, __wakeup or an autoloader has a numbering of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from zdbg.vm.constants import IS_DOUBLE
from zdbg.vm.globals import CG
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.array import release_elements
from zdbg.vm.values.zval import Zval, new_zval


class Numbering:
    def __init__(self) -> None:
        #: Writing: how many values have a number, and those of objects and references by address.
        self.count = 0
        self.numbers: dict[int, int] = {}
        #: Reading: the cell of each value, or None if it belongs to a read that failed.
        self.cells: list[Zval | None] = []
        self._held: list[Zval] = []

    @hot
    def hold(self, z: Zval) -> None:
        """Keeps a value alive for as long as something may refer back to it."""
        if z.type > IS_DOUBLE:
            z.value.refcount += 1
            self._held.append(new_zval(z.type, z.value))

    def own(self, z: Zval) -> None:
        self._held.append(z)

    def release(self) -> None:
        release_elements(self._held, None)


_running: dict[str, Numbering] = {}


@contextmanager
def shared_numbering(direction: str) -> Iterator[Numbering]:
    if direction in _running:
        yield _running[direction]
        return
    numbering = _running[direction] = Numbering()
    try:
        yield numbering
    finally:
        _running.pop(direction, None)
        if not CG.unclean_shutdown:
            numbering.release()


@contextmanager
def separate_numbering() -> Iterator[None]:
    outer = _running.copy()
    _running.clear()
    try:
        yield
    finally:
        _running.update(outer)
