"""One traced Linux task, whatever it runs: its registers, and system calls made in its name."""

from __future__ import annotations

import ctypes
import os
import signal
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import addressof

from zdbg.targets.native.process import ptrace, syscalls, x86
from zdbg.targets.native.process.errors import Killed, ProcessError
from zdbg.targets.native.process.memory import WORD_MASK, Memory

GADGET = x86.SYSCALL + x86.INT3

_FAULTS = signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP
# A fault that is blocked would make the kernel forget the script's handler for it.
_ALL_BUT_FAULTS = WORD_MASK - sum(1 << number - 1 for number in _FAULTS)
_CLONE_PARENT = 0x8000
_LARGEST_XSAVE_AREA = 16384


def signed(word: int) -> int:
    return word - (1 << 64) if word >> 63 else word


class Tracee:
    def __init__(self, pid: int, gadget: int = 0) -> None:
        self.pid = pid
        self.gadget = gadget  # where the task has a copy of GADGET, if anywhere
        self.memory = Memory(pid)
        self.registers = x86.Registers()
        self.status: int | None = None  # how it has ended
        self.timestamps_fault = False
        self._registers_at = addressof(self.registers)
        self._newest_child = 0

    def fetch_registers(self) -> x86.Registers:
        ptrace.request(ptrace.GETREGS, self.pid, 0, self._registers_at)
        return self.registers

    def store_registers(self, registers: x86.Registers | None = None) -> None:
        if registers is not None:
            ctypes.memmove(self._registers_at, addressof(registers), ctypes.sizeof(registers))
        ptrace.request(ptrace.SETREGS, self.pid, 0, self._registers_at)

    def vector_registers(self) -> bytes:
        area = ctypes.create_string_buffer(_LARGEST_XSAVE_AREA)
        span = (ctypes.c_size_t * 2)(addressof(area), len(area))
        ptrace.request(ptrace.GETREGSET, self.pid, x86.XSAVE_NOTE, addressof(span))
        return area.raw[: span[1]]

    def store_vector_registers(self, state: bytes) -> None:
        area = ctypes.create_string_buffer(state, len(state))
        span = (ctypes.c_size_t * 2)(addressof(area), len(area))
        ptrace.request(ptrace.SETREGSET, self.pid, x86.XSAVE_NOTE, addressof(span))

    def signal_information(self) -> bytes:
        information = ctypes.create_string_buffer(128)
        ptrace.request(ptrace.GETSIGINFO, self.pid, 0, addressof(information))
        return information.raw

    def sender(self) -> int:
        """The pid that has sent the signal which is being delivered."""
        return struct.unpack_from("<16xi", self.signal_information())[0]

    def has_died(self) -> bool:
        """For a task that stands still, and so has nothing else to report."""
        return self.status is not None or ptrace.wait(self.pid, os.WNOHANG) >= 0

    def fault_address(self, number: int) -> int | None:
        """Where the signal that is being delivered struck, if it is a fault and was not sent."""
        code, address = struct.unpack_from("<8xi4xQ", self.signal_information())
        return address if code > 0 and number in _FAULTS else None

    def in_system_call(self) -> bool:
        """Whether it was stopped out of a call, which the kernel will make again."""
        registers = self.registers
        return signed(registers.orig_rax) >= 0 and signed(registers.rax) in syscalls.RESTART

    def rewind_system_call(self) -> None:
        """Puts it back before the call that it is in."""
        registers = self.registers
        registers.rip -= len(x86.SYSCALL)
        registers.rax, registers.orig_rax = registers.orig_rax, x86.NO_SYSTEM_CALL
        self.store_registers()

    def system_call_arguments(self) -> tuple[int, ...]:
        r = self.registers
        return r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9

    def catches(self, number: int) -> bool:
        return bool(self._signal_set(b"SigCgt") >> number - 1 & 1)

    def has_faulted(self) -> bool:
        """Whether a fault or a trap is yet to be reported."""
        faults = self._signal_set(b"SigPnd") & ~_ALL_BUT_FAULTS
        return bool(faults and faults & ~ptrace.blocked_signals(self.pid))

    def _signal_set(self, name: bytes) -> int:
        with open(f"/proc/{self.pid}/status", "rb") as file:
            return int(file.read().partition(b"\n%s:" % name)[2].split()[0], 16)

    @contextmanager
    def borrowed(self) -> Iterator[x86.Registers]:
        """Lends the task out to run other code, which must end in a trap. Signals wait."""
        saved = self.fetch_registers().copy()
        information = ctypes.create_string_buffer(self.signal_information())
        mask = ptrace.blocked_signals(self.pid)
        ptrace.block_signals(self.pid, _ALL_BUT_FAULTS)
        self.registers.orig_rax = x86.NO_SYSTEM_CALL
        try:
            yield self.registers
        finally:
            if self.status is None:
                self.store_registers(saved)
                ptrace.block_signals(self.pid, mask)
                ptrace.request(ptrace.SETSIGINFO, self.pid, 0, addressof(information))

    def system_call(self, name: str, *arguments: int) -> int:
        """Has the task make a system call. A failure is a negative error number."""
        with self.borrowed() as registers, self._gadget_at(registers.rip) as gadget:
            registers.rip, registers.rax = gadget, syscalls.NUMBERS[name]
            for register, value in zip(x86.SYSTEM_CALL_ARGUMENTS, arguments, strict=False):
                setattr(registers, register, value)
            self.store_registers()
            self.run_to_trap()
            return signed(registers.rax)

    @contextmanager
    def _gadget_at(self, address: int) -> Iterator[int]:
        if self.gadget:
            yield self.gadget
        else:
            with self.patched(address, GADGET):
                yield address

    @contextmanager
    def patched(self, address: int, code: bytes) -> Iterator[None]:
        original = self.memory.read(address, len(code))
        self.memory.write(address, code)
        yield
        self.memory.write(address, original)

    def run_to_trap(self, request: int = ptrace.CONT) -> None:
        """Runs a few instructions that are known to end in a trap."""
        stopped = False
        while True:
            ptrace.request(request, self.pid)
            status = ptrace.wait(self.pid)
            if status == ptrace.TRAPPED:
                break
            event, number = status >> 16, status >> 8 & 0xFF
            if event == ptrace.EVENT_FORK:
                self._newest_child = ptrace.word(ptrace.GETEVENTMSG, self.pid)
            elif ptrace.has_ended(status):
                self.ended(status)
                raise Killed
            elif number == signal.SIGSTOP:
                stopped = True
            elif event == ptrace.EVENT_EXIT:
                self.kill()
                raise Killed
            elif not event:
                raise ProcessError(f"The process got signal {number} in zdbg's own code.")
        if stopped:
            os.kill(self.pid, signal.SIGSTOP)
        self.fetch_registers()

    def finish_exec(self) -> None:
        """Goes from the event, which is inside the system call, to the first instruction."""
        ptrace.request(ptrace.SINGLESTEP, self.pid)
        ptrace.wait(self.pid)
        self.fetch_registers()

    def fork(self) -> Tracee:
        """A stopped copy that no signal reaches. It is zdbg's child, unseen by the script."""
        result = self.system_call("clone", _CLONE_PARENT | signal.SIGCHLD, 0, 0, 0, 0)
        if result < 0:
            raise ProcessError(f"Cannot copy the process: {os.strerror(-result)}.")
        # `result` counts in the task's own namespace, which may not be zdbg's.
        ptrace.wait(self._newest_child)
        copy = Tracee(self._newest_child, self.gadget)
        copy.timestamps_fault = self.timestamps_fault
        copy.store_registers(self.registers)
        return copy

    def close_descriptors(self) -> None:
        if self.system_call("close_range", 0, 0xFFFFFFFF, 0) < 0:  # before Linux 5.9
            for descriptor in os.listdir(f"/proc/{self.pid}/fd"):
                self.system_call("close", int(descriptor))

    def ended(self, status: int) -> None:
        self.status = status
        self.memory.close()

    def kill(self) -> None:
        """Ends the task and waits for it. The kernel reports its traced threads first."""
        if self.status is None and (reaped := ptrace.claim_ending(self.pid)) is not None:
            self.ended(reaped)
        if self.status is not None:
            return
        os.kill(self.pid, signal.SIGKILL)
        alive = set(map(int, os.listdir(f"/proc/{self.pid}/task")))
        while self.pid in alive:
            for pid in alive:
                with suppress(ProcessLookupError):
                    ptrace.request(ptrace.CONT, pid)
            pid, status = ptrace.wait_any(alive)
            if ptrace.has_ended(status):
                alive.remove(pid)
        self.ended(status)
