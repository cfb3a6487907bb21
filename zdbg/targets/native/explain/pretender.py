"""A sandbox that lets a handler believe that it has acted on the outside."""

from __future__ import annotations

import os
from collections.abc import Iterator

from zdbg.php.explain.tracing import MOST_OUTPUT, Trace
from zdbg.targets.native.evaluation.descriptors import descriptor_state
from zdbg.targets.native.evaluation.reader import Reader
from zdbg.targets.native.process import syscalls
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.recording import TIMESTAMP, Entry, signature
from zdbg.targets.native.process.replay import Replay
from zdbg.targets.native.process.syscalls import Arguments

_WRITES = syscalls.numbers("write pwrite64 sendto")
_OPENS = syscalls.numbers("open openat")
#: These are said to have succeeded.
_ACTS = syscalls.numbers(
    "nanosleep clock_nanosleep close flock fsync fdatasync ftruncate unlink mkdir rmdir rename "
    "link symlink chmod chown utime utimensat chdir kill"
)
_PRETENDED = "it acts on the world outside, or waits; that was only pretended"
_INSIDE = syscalls.SHAPE_MEMORY | syscalls.numbers(
    "prctl futex rt_sigaction rt_sigprocmask sigaltstack setitimer"
)
_READS = syscalls.numbers("read pread64 lseek fstat newfstatat")
_READ = syscalls.NUMBERS["read"]


class Pretender(Reader):
    def __init__(self, original: Process, trace: Trace) -> None:
        super().__init__(original, None, self._keep)
        self._trace = trace
        #: In the past, the outside answers what it answered then, as long as it is asked the same.
        self._log = _entries_ahead(original) if isinstance(original, Replay) else iter(())
        #: Who has the script's files as they are once the log has ended.
        self._owner = (
            original.recording.present.pid if isinstance(original, Replay) else original.pid
        )

    def _keep(self, data: bytes, descriptor: int) -> None:
        output = self._trace.output.setdefault(descriptor, bytearray())
        output += data[: MOST_OUTPUT + 1 - len(output)]

    def _answer(self, number: int, arguments: Arguments) -> int:
        is_printing = number in _WRITES and arguments[0] in (1, 2)
        if number in _INSIDE:
            return super()._answer(number, arguments)
        if (recalled := self._recall(number, arguments)) is not None and not is_printing:
            return recalled
        if is_printing:
            return super()._answer(number, arguments)
        if number in _READS and arguments[0] > 2 and arguments[0] not in self._own:
            self._reopen(arguments[0])
        if number == _READ and not arguments[0]:
            self._caution("it reads standard input; none was taken, so it saw the end")
            return 0
        if number in _WRITES or number in _ACTS and arguments[0] not in self._own:
            self._caution(_PRETENDED)
            return arguments[2] if number in _WRITES else 0
        self.refused.clear()
        answer = super()._answer(number, arguments)
        if self.refused and number in _OPENS:
            self._caution(_PRETENDED)
            return self._open(self._placed(b"/dev/null"), os.O_RDONLY) or answer
        if self.refused:
            self._caution(f"it calls {self.refused[0]}, which failed here; the real call may not")
        else:
            self._caution("it asks the world outside, which may answer differently next time")
        return answer

    def _recall(self, number: int, arguments: Arguments) -> int | None:
        memory, entry = self.tracee.memory, next(self._log, None)
        asked = number, signature(number, arguments, self.tracee.registers.rsp, memory)
        if entry is None:
            return None
        if (entry.number, entry.signature) != asked:
            self._log, self._owner = iter(()), 0
            return None
        for address, data in entry.stores:
            memory.write(address, data)
        return entry.result

    def _reopen(self, descriptor: int) -> None:
        """A file of the script's can be read without moving its place in it."""
        path = f"/proc/{self._owner}/fd/{descriptor}"
        if os.path.isfile(path) and (state := descriptor_state(self._owner, descriptor)):
            if (own := self._open(self._placed(path.encode()), os.O_RDONLY) or -1) >= 0:
                self.tracee.system_call("lseek", own, state.position, os.SEEK_SET)
                self._own.add(self.tracee.system_call("dup2", own, descriptor))

    def _caution(self, text: str) -> None:
        if text not in self._trace.cautions:
            self._trace.cautions.append(text)


def _entries_ahead(replay: Replay) -> Iterator[Entry]:
    recording = replay.recording
    entries = (recording[index] for index in range(replay.position, recording.end))
    return (it for it in entries if it.number not in _INSIDE and it.number != TIMESTAMP)
