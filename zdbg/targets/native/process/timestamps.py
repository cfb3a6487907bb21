"""`rdtsc` reads a clock with no system call, and OpenSSL mixes it into its random numbers.

The kernel can make the instruction fault, so that zdbg supplies the value. Threads and children
inherit that, even through exec, and must be released from it.
"""

from __future__ import annotations

from collections.abc import Callable

from zdbg.targets.native.process import x86
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.tracee import Tracee

_PR_SET_TSC, _ENABLE, _SIGSEGV = 26, 1, 2


def intercept(tracee: Tracee) -> None:
    tracee.system_call("prctl", _PR_SET_TSC, _SIGSEGV)


def release(tracee: Tracee) -> None:
    tracee.system_call("prctl", _PR_SET_TSC, _ENABLE)


def emulate(tracee: Tracee, clock: Callable[[], int]) -> bool:
    """Runs the instruction that has faulted, if it is one that reads the counter."""
    registers = tracee.registers
    try:
        code = tracee.memory.read(registers.rip, len(x86.RDTSCP))
    except Unreadable:
        return False
    if code == x86.RDTSCP:
        registers.rcx = 0
    elif code.startswith(x86.RDTSC):
        code = x86.RDTSC
    else:
        return False
    registers.rdx, registers.rax = divmod(clock(), 1 << 32)
    registers.rip += len(code)
    tracee.store_registers()
    return True
