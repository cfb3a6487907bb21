"""A throwaway fork that cannot touch the outside, to try a call or an opline in."""

from __future__ import annotations

import errno
import signal

from zdbg.targets.native.process import events, sharing, syscalls, x86
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.events import Event
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.syscalls import Arguments

OUTPUT_LIMIT = 16 << 20  # for each stream; the rest is dropped

# It has no descriptors, so `mmap` can reach no file.
_HARMLESS = syscalls.SHAPE_MEMORY | syscalls.numbers(
    "clock_gettime clock_getres gettimeofday time times getrandom getrusage getrlimit sysinfo "
    "uname getcwd getuid geteuid getgid getegid getgroups getpid gettid sched_yield "
    "sched_getaffinity"
)
_PRETENDED = syscalls.numbers("rt_sigaction rt_sigprocmask sigaltstack setitimer close prctl")
_WRITE, _WRITEV, _FUTEX, _TGKILL = map(syscalls.NUMBERS.get, "write writev futex tgkill".split())
_FUTEX_WAKE = 1


class Sandbox(Process):
    """It has no traps at first. If the original is before an opline, that opline is still to come,
    so `stop_at = count + 1` runs it."""

    def __init__(self, original: Process) -> None:
        super().__init__(original.fork(), original.program, original.count, original.written)
        self.output = {1: bytearray(), 2: bytearray()}
        self.refused: list[str] = []  # the system calls that failed with EPERM, each named once
        try:
            for mapping in sharing.writable(self.tracee):
                sharing.make_private(self.tracee, mapping)
        except BaseException:
            self.kill()
            raise

    def _on_signal(self, number: int) -> Event | None:
        is_fault = self.tracee.fault_address(number) is not None
        return super()._on_signal(number) if is_fault else None

    def _on_system_call(self) -> Event | None:
        registers = self.tracee.fetch_registers()
        number, arguments = registers.orig_rax, self.tracee.system_call_arguments()
        if number in syscalls.EXIT:
            self._pause()
            self.ending = events.Exiting(arguments[0] & 0xFF, None)
            return self.ending
        registers.rax, registers.orig_rax = self._answer(number, arguments), x86.NO_SYSTEM_CALL
        self.tracee.store_registers()
        if number == _TGKILL and arguments[2] == signal.SIGABRT:
            self._pause()
            return events.Signal(signal.SIGABRT)
        return None

    def _leave(self) -> Event | None:
        if self.ending:
            self._kill()
            self.tracee.status = (self.ending.code or 0) << 8
            return self.resume()
        return super()._leave()

    def _answer(self, number: int, arguments: Arguments) -> int:
        name = syscalls.name_of(number)
        if number in _HARMLESS:
            return self.tracee.system_call(name, *arguments)
        if number in _PRETENDED or number == _FUTEX and arguments[1] & 0x7F == _FUTEX_WAKE:
            return 0
        if number in (_WRITE, _WRITEV) and arguments[0] in self.output:
            try:
                return self._capture(number, arguments)
            except Unreadable:
                return -errno.EFAULT
        if name not in self.refused:
            self.refused.append(name)
        return -errno.EPERM

    def _capture(self, number: int, arguments: Arguments) -> int:
        memory, output = self.tracee.memory, self.output[arguments[0]]
        spans = [(arguments[1], arguments[2])]
        if number == _WRITEV:
            spans = list(syscalls.scattered(arguments[1], arguments[2], 1 << 63, memory))
        for address, size in spans:
            output += memory.read(address, min(size, OUTPUT_LIMIT - len(output)))
        return sum(size for _, size in spans)
