"""A sandbox that lets a handler believe that it has acted on the outside."""

from __future__ import annotations

import os

from zdbg.php.explain.tracing import MOST_OUTPUT, Trace
from zdbg.targets.native.evaluation.reader import Reader
from zdbg.targets.native.process import syscalls
from zdbg.targets.native.process.process import Process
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
_READ = syscalls.NUMBERS["read"]


class Pretender(Reader):
    def __init__(self, original: Process, trace: Trace) -> None:
        super().__init__(original, None, self._keep)
        self._trace = trace

    def _keep(self, data: bytes, descriptor: int) -> None:
        output = self._trace.output.setdefault(descriptor, bytearray())
        output += data[: MOST_OUTPUT + 1 - len(output)]

    def _answer(self, number: int, arguments: Arguments) -> int:
        is_printing = number in _WRITES and arguments[0] in (1, 2)
        if number in _INSIDE or is_printing:
            return super()._answer(number, arguments)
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

    def _caution(self, text: str) -> None:
        if text not in self._trace.cautions:
            self._trace.cautions.append(text)
