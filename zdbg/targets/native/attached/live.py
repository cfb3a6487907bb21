"""A running PHP. All that takes time is found out before it is stopped."""

from __future__ import annotations

import ctypes
import errno
import os
import time
from collections.abc import Iterator
from contextlib import suppress

from zdbg.errors import DebuggerError
from zdbg.targets.native.attached import procfs
from zdbg.targets.native.attached.files import DELETED, MappedFiles
from zdbg.targets.native.attached.inferior import Stopped
from zdbg.targets.native.attached.tracer import Tracer
from zdbg.targets.native.process import ptrace, x86
from zdbg.targets.native.process.errors import Killed
from zdbg.targets.native.process.memory import WORD_MASK, Mapping, Memory
from zdbg.targets.native.process.probe import identify
from zdbg.targets.native.process.symbols import Symbols

_GETFPREGS = 14
_POLL_SECONDS, _PATIENCE_SECONDS = 0.0002, 0.5


class Live(Stopped):
    tracer: Tracer | None = None

    def __init__(self, pid: int) -> None:
        self.pid, self.title, self.root = pid, f"process {pid}", f"/proc/{pid}/root"
        self.registers = x86.Registers()
        procfs.check_traceable(pid)
        try:
            self._memory = Memory(pid, os.O_RDONLY)
            self._program = os.readlink(f"/proc/{pid}/exe")
            self.since = procfs.start_time(pid)
        except OSError:
            raise procfs.refusal(pid) from None
        self.files = MappedFiles(self._mappings, self.read, self._candidates)
        program = next((it for it in self._mappings() if it.path == self._program), None)
        if not (path := program and self.files.find(program)):
            raise DebuggerError(f"Cannot read the program of process {pid}.")
        self.name = self._program.removesuffix(DELETED)
        self.php = identify(path, f"The program of process {pid}, {self.name},")
        self.symbols = Symbols(path, self.files.readable)
        self.heading = ""

    def _mappings(self) -> list[Mapping]:
        with suppress(OSError):
            return self._memory.mappings()
        return []

    def _candidates(self, mapping: Mapping) -> Iterator[str]:
        if mapping.path == self._program:
            yield f"/proc/{self.pid}/exe"
        yield self.root + mapping.path
        yield f"/proc/{self.pid}/map_files/{mapping.start:x}-{mapping.end:x}"  # root's alone

    def read(self, address: int, size: int) -> bytes:
        return self._memory.read(address, size)

    def seize(self) -> Tracer:
        try:
            self.tracer = Tracer(self.pid)
        except OSError:
            raise procfs.refusal(self.pid) from None
        return self.tracer

    def halt(self) -> None:
        """One that hangs in the kernel stops as soon as it comes out, so it is as good as still."""
        assert self.tracer
        self.tracer.interrupt()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self.tracer.wait(os.WNOHANG):
            if time.monotonic() > deadline and procfs.status(self.pid).get("State", "D")[0] == "D":
                break
            time.sleep(_POLL_SECONDS)

    def fetch_registers(self) -> None:
        assert self.tracer
        self.registers = registers = x86.Registers()
        with suppress(OSError, ValueError):
            if self.tracer.stop:
                self.tracer.request(ptrace.GETREGS, ctypes.addressof(registers))
            else:
                words = procfs.read(self.pid, "syscall").split()
                registers.rsp, registers.rip = (int(word, 16) for word in words[-2:])

    def vector_registers(self) -> bytes:
        assert self.tracer
        area = ctypes.create_string_buffer(x86.FXSAVE_SIZE)
        with suppress(Killed):
            self.tracer.request(_GETFPREGS, ctypes.addressof(area))
        return area.raw

    def notes(self) -> list[str]:
        assert self.tracer
        stop, registers = self.tracer.stop, self.registers
        if stop is None:
            return ["it hangs in a system call that cannot be interrupted"]
        if stop.is_job_control:
            return ["a signal had stopped it, and it stays so until it is sent SIGCONT"]
        if registers.orig_rax != x86.NO_SYSTEM_CALL and registers.rax == -errno.EINTR & WORD_MASK:
            return ["Linux does not restart the system call that it was in, which gives EINTR"]
        return []

    def close(self) -> None:
        if self.tracer:
            self.tracer.let_go()
        self._memory.close()
