"""Puts the present's memory back as it was, after code that could not be unwound."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator

from zdbg.targets.native.evaluation.descriptors import descriptor_state
from zdbg.targets.native.process.memory import Mapping
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.sharing import PRIVATE_IN_PLACE

_PIECE = 1 << 20


class Rollback:
    def __init__(self, process: Process) -> None:
        self._process, self._tracee = process, process.tracee
        self._positions = dict(self._descriptors())
        self._copy = process.fork()

    def discard(self) -> None:
        self._copy.kill()

    def restore(self) -> None:
        self._restore_mappings()
        own = range(self._process.program.stubs.start, self._process.program.stubs.end)
        for mapping in self._copy.memory.mappings():
            if mapping.permissions[1::2] == "wp" and mapping.start not in own:
                self._restore_content(mapping)
        for descriptor, position in dict(self._descriptors()).items():
            if descriptor not in self._positions:
                self._tracee.system_call("close", descriptor)
            elif (earlier := self._positions[descriptor]) not in (None, position):
                self._tracee.system_call("lseek", descriptor, earlier or 0, os.SEEK_SET)

    def _descriptors(self) -> Iterator[tuple[int, int | None]]:
        """Each with its position, if it is only read. What has been written stays."""
        pid = self._tracee.pid
        for descriptor in map(int, os.listdir(f"/proc/{pid}/fd")):
            if state := descriptor_state(pid, descriptor):
                yield descriptor, None if state.flags & os.O_ACCMODE else state.position

    def _restore_mappings(self) -> None:
        tracee = self._tracee
        tracee.system_call("brk", self._copy.system_call("brk", 0))
        old, new = self._copy.memory.mappings(), tracee.memory.mappings()
        for span in _outside([it for it in new if it.path != "[stack]"], old):
            tracee.system_call("munmap", span.start, len(span))
        for span in _outside(old, new):
            access = mmap.PROT_READ | mmap.PROT_WRITE
            tracee.system_call("mmap", span.start, len(span), access, PRIVATE_IN_PLACE, -1, 0)

    def _restore_content(self, mapping: Mapping) -> None:
        for at in range(mapping.start, mapping.end, _PIECE):
            old = self._copy.memory.read(at, min(_PIECE, mapping.end - at))
            if self._tracee.memory.read(at, len(old)) != old:
                self._tracee.memory.write(at, old)


def _outside(mappings: list[Mapping], others: list[Mapping]) -> Iterator[range]:
    """The parts of these that none of the others covers."""
    for mapping in mappings:
        start = mapping.start
        for other in others:
            if other.start < mapping.end and other.end > start:
                if other.start > start:
                    yield range(start, other.start)
                start = other.end
        if start < mapping.end:
            yield range(start, mapping.end)
