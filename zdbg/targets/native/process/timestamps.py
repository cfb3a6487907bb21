"""`rdtsc` reads a clock with no system call, and OpenSSL mixes it into its random numbers.

The kernel can make the instruction fault, so that zdbg supplies the value. In a virtual machine
that doubles the cost of every stop, so it is put off until a breakpoint shows that the instruction
is about to run. Threads and children inherit it, even through exec, and must be released from it.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from zdbg.cache import cached, fingerprint
from zdbg.targets.native.process import x86
from zdbg.targets.native.process.elf import cache_name
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.memory import Memory
from zdbg.targets.native.process.tracee import Tracee

_PR_SET_TSC, _ENABLE, _SIGSEGV = 26, 1, 2


def readers(memory: Memory) -> list[int]:
    """The addresses of the instruction in the code that is loaded."""
    code = [m for m in memory.mappings() if "x" in m.permissions and os.path.isfile(m.path)]

    def search() -> list[list[int]]:
        texts = (memory.read(mapping.start, mapping.end - mapping.start) for mapping in code)
        return [[match.start() for match in x86.READS_TIMESTAMP.finditer(t)] for t in texts]

    paths = [mapping.path for mapping in code]
    offsets = cached(cache_name("rdtsc", "+".join(paths)), fingerprint([*paths, __file__]), search)
    return [m.start + offset for m, found in zip(code, offsets, strict=True) for offset in found]


def intercept(tracee: Tracee) -> None:
    if not tracee.timestamps_fault:
        tracee.system_call("prctl", _PR_SET_TSC, _SIGSEGV)
        tracee.timestamps_fault = True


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
