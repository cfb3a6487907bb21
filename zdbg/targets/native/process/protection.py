"""Pages that zdbg has made read-only, so that the first write to one is a fault."""

from __future__ import annotations

import errno
import mmap
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise

from zdbg.targets.native.process import syscalls
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.memory import PAGE
from zdbg.targets.native.process.stubs import Stubs
from zdbg.targets.native.process.tracee import Tracee, signed

#: Each run of protected pages splits a mapping, and a process may have about 65,000 of those.
_MOST_RUNS = 16_000
_RUN = struct.Struct("<QQ")
_ANY_RESULT = 1 << 62
_FORKS = syscalls.numbers("clone clone3 fork vfork execve execveat")
_BRK = syscalls.NUMBERS["brk"]
_LARGEST_HEAP = 1 << 40


class Protection:
    def __init__(self, tracee: Tracee, stubs: Stubs) -> None:
        self.pages: set[int] = set()
        self._tracee, self._stubs = tracee, stubs
        self._runs = 0
        #: Pages that are known to be ordinary, writable memory.
        self._known: set[int] = set()

    def add(self, pages: Collection[int]) -> None:
        """Those that cannot be protected are left out."""
        if unknown := [page for page in pages if page not in self._known]:
            for below, mapping in pairwise(self._tracee.memory.mappings()):
                # The kernel writes to a stack for a signal. A fiber's has a guard page below it.
                is_guarded = below.end == mapping.start and below.permissions == "---p"
                if mapping.permissions == "rw-p" and not is_guarded and mapping.path != "[stack]":
                    inside = range(mapping.start // PAGE, mapping.end // PAGE)
                    self._known.update(filter(inside.__contains__, unknown))
        added = []
        for page in sorted(self._known.intersection(pages)):
            if (runs := self._runs + 1 - self._neighbours(page)) <= _MOST_RUNS:
                self._runs = runs
                self.pages.add(page)
                added.append(page)
        if not self._protect(added, mmap.PROT_READ):
            self.remove(added)

    def remove(self, pages: Collection[int]) -> None:
        self._protect(pages, mmap.PROT_READ | mmap.PROT_WRITE)
        for page in pages:
            self.pages.remove(page)
            self._runs -= 1 - self._neighbours(page)

    def _neighbours(self, page: int) -> int:
        return (page - 1 in self.pages) + (page + 1 in self.pages)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """For a fork, in which mappings that are split now could never be joined again."""
        self._protect(self.pages, mmap.PROT_READ | mmap.PROT_WRITE)
        try:
            yield
        finally:
            self._protect(self.pages, mmap.PROT_READ)

    def _protect(self, pages: Collection[int], rights: int) -> bool:
        runs: list[list[int]] = []
        for page in sorted(pages):
            if runs and sum(runs[-1]) == page * PAGE:
                runs[-1][1] += PAGE
            else:
                runs.append([page * PAGE, PAGE])
        tracee, room, failed = self._tracee, self._stubs.runs, 0
        while batch := runs[: len(room) // _RUN.size]:
            del runs[: len(batch)]
            tracee.memory.write(room.start, b"".join(_RUN.pack(*run) for run in batch))
            with tracee.borrowed() as registers:
                registers.rip, registers.rdx = self._stubs.protector, rights
                registers.rbx, registers.rbp, registers.r12 = room.start, len(batch), 0
                tracee.store_registers()
                tracee.run_to_trap()
                failed |= registers.r12
        return not failed

    def in_the_way(self) -> list[int]:
        """Of the system call that the process is entering. The kernel would fail it, or cut it
        short, at a protected page; and a child would inherit the protection."""
        tracee = self._tracee
        number, arguments = tracee.registers.orig_rax, tracee.system_call_arguments()
        if signed(tracee.registers.rax) != -errno.ENOSYS:  # it is leaving the call
            return []
        if number not in syscalls.CALLS or number in _FORKS:
            return list(self.pages)
        if number in syscalls.SHAPE_MEMORY:
            self._known.clear()
            spans = [(arguments[0], _LARGEST_HEAP if number == _BRK else arguments[1])]
        else:
            outputs = syscalls.CALLS[number].outputs
            try:
                spans = [s for f in outputs for s in f(arguments, _ANY_RESULT, tracee.memory)]
            except (syscalls.Unreplayable, Unreadable):
                return list(self.pages)
        found: set[int] = set()
        for address, size in spans:
            wanted = range(address // PAGE, (address + size + PAGE - 1) // PAGE if address else 0)
            fewer, more = sorted((wanted, self.pages), key=len)
            found.update(filter(more.__contains__, fewer))
        return list(found)
