"""The history of a run: checkpoints, and a log of every answer that the outside has given since."""

from __future__ import annotations

import bisect
import mmap
import os
import zlib
from typing import NamedTuple

from zdbg.targets.native.process import syscalls
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.memory import Memory
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.syscalls import Arguments, Unreplayable
from zdbg.targets.native.process.tracee import Tracee

DEFAULT_LIMIT = 256 << 20
TIMESTAMP = -1  # in place of a system call's number

# The log is cut at checkpoints, so it asks for one each time that it has grown by such a part.
_PARTS = 4
_ENTRY_SIZE, _STORE_SIZE = 240, 170  # what Python's objects take, besides the bytes
_CHECKED_BYTES = 1 << 16
_MMAP = syscalls.NUMBERS["mmap"]


class Entry(NamedTuple):
    oplines: int  # the count
    number: int
    signature: int
    result: int
    stores: tuple[tuple[int, bytes], ...]
    stream: int  # 1 or 2 if the result is a number of bytes that went there, else 0


def signature(number: int, arguments: Arguments, stack_pointer: int, memory: Memory) -> int:
    """Differs, with luck, if a replay asks for anything else than the run did."""
    content = 0
    if number in syscalls.WRITE_BUFFER:
        try:
            content = zlib.crc32(memory.read(arguments[1], min(arguments[2], _CHECKED_BYTES)))
        except Unreadable:
            pass
    return hash((arguments, stack_pointer, content))


class Checkpoint:
    """A fork that never runs. Replays are forks of it."""

    def __init__(self, recording: Recording, process: Process, position: int) -> None:
        self.recording = recording
        self.count = process.count
        self.before_opline = process.opline is not None
        self.position = position  # in the log
        self.written = tuple(process.written)
        self.tracee = process.fork()

    @property
    def alive(self) -> bool:
        return self.tracee.status is None

    def drop(self) -> None:
        """Frees its memory. If it is the first, the history then starts at the next."""
        self.tracee.kill()
        if self in self.recording.checkpoints:
            self.recording.forget(self)


class Recording:
    def __init__(self, present: Process, limit: int) -> None:
        self.present = present
        self.limit = limit  # of `size`
        self.size = 0  # of the log, in bytes
        self.checkpoints: list[Checkpoint] = []  # in order of time
        self.reason: str | None = None  # why the history does not go back to the run's start
        self.broken: str | None = None  # why it will start anew at the present's next opline
        self.first = 0  # the position of the oldest entry
        self._entries: list[Entry] = []
        self._grown = 0  # since the last checkpoint

    @property
    def start(self) -> int | None:
        """The earliest count that can be gone back to, if any can."""
        return self.checkpoints[0].count if self.checkpoints else None

    @property
    def end(self) -> int:
        """The position of the present."""
        return self.first + len(self._entries)

    @property
    def is_on(self) -> bool:
        return bool(self.checkpoints) and not self.broken

    @property
    def wants_checkpoint(self) -> bool:
        return self._grown * _PARTS > self.limit

    def __getitem__(self, position: int) -> Entry:
        return self._entries[position - self.first]

    def checkpoint_before(self, count: int) -> Checkpoint | None:
        """The latest from which a replay can stop at this count."""
        index = bisect.bisect(self.checkpoints, count, key=lambda checkpoint: checkpoint.count)
        return self.checkpoints[index - 1] if index else None

    def add_checkpoint(self, process: Process, position: int) -> Checkpoint:
        checkpoint = Checkpoint(self, process, position)
        bisect.insort(self.checkpoints, checkpoint, key=lambda c: (c.count, c.position))
        if position == self.end:
            self._grown = 0
        return checkpoint

    def forget(self, checkpoint: Checkpoint) -> None:
        self.checkpoints.remove(checkpoint)
        # A gap in the positions tells a replay of the old log from one at the start of the new.
        first = self.checkpoints[0].position if self.checkpoints else self.end + 1
        self.size -= sum(map(_size, self._entries[: first - self.first]))
        del self._entries[: first - self.first]
        self.first = first

    def discard(self, reason: str | None) -> None:
        for checkpoint in self.checkpoints[::-1]:
            checkpoint.drop()
        self.reason, self.broken, self._grown = reason, None, 0

    def append(self, entry: Entry) -> None:
        self._entries.append(entry)
        size = _size(entry)
        self.size += size
        self._grown += size
        while self.size > self.limit:
            reason = f"the log has reached its limit of {self.limit / 2**20:g} MiB"
            if len(self.checkpoints) == 1:
                self.broken = reason
                break
            self.reason = reason
            self.checkpoints[0].drop()

    def stores(
        self, number: int, arguments: Arguments, result: int, tracee: Tracee
    ) -> tuple[tuple[int, bytes], ...]:
        """What a system call has just put in the process's memory."""
        if result < 0 and number != syscalls.SIGRETURN:
            return ()
        call = syscalls.CALLS.get(number)
        if call is None:
            raise Unreplayable(f"made system call {number}")
        try:
            if number == _MMAP and not arguments[3] & mmap.MAP_ANONYMOUS:
                size = os.stat(f"/proc/{tracee.pid}/fd/{arguments[4] & 0xFFFFFFFF}").st_size
                spans = [(result, min(arguments[1], size - arguments[5]))]
            else:
                spans = [s for f in call.outputs for s in f(arguments, result, tracee.memory)]
            stores = []
            for address, size in spans:
                if size > self.limit:
                    raise Unreplayable("read more at once than the log can hold")
                if address and size > 0:
                    stores.append((address, tracee.memory.read(address, size)))
        except (Unreadable, OSError):
            raise Unreplayable(f"called {call.name} in a way that cannot be recorded") from None
        return tuple(stores)


def _size(entry: Entry) -> int:
    size = _ENTRY_SIZE
    for _, data in entry.stores:
        size += _STORE_SIZE + len(data)
    return size
