"""Setting up a call of a C function in a stopped process, by the System V convention."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from zdbg.targets.native.process import events, x86
from zdbg.targets.native.process.errors import ProcessError
from zdbg.targets.native.process.memory import WORD_MASK
from zdbg.targets.native.process.tracee import Tracee

# Bytes are copied to the stack with a final NUL, and passed by address. What the function leaves
# in the copy of a bytearray is stored back into it.
Argument = int | float | bytes | bytearray

_DIRECTION_FLAG = 1 << 10
_VECTOR_ARGUMENTS = 8


class CallFailed(ProcessError):
    def __init__(self, event: events.Event) -> None:
        match event:
            case events.Signal():
                what = "was signaled"
            case events.Exiting() | events.Exited():
                what = "exited"
            case _:
                what = "stopped"
        super().__init__(f"The program being debugged {what} while in a function called from zdbg.")
        self.event = event


class Call:
    """Made in a borrowed tracee, which then enters the function when it is resumed."""

    def __init__(
        self, tracee: Tracee, function: int, arguments: Sequence[Argument], landing: int
    ) -> None:
        self._memory = tracee.memory
        self._outputs: list[tuple[int, bytearray]] = []
        registers = tracee.registers
        self._top = registers.rsp - x86.RED_ZONE
        doubles = [argument for argument in arguments if isinstance(argument, float)]
        words = [self._word(argument) for argument in arguments if not isinstance(argument, float)]
        for register, word in zip(x86.CALL_ARGUMENTS, words, strict=False):
            setattr(registers, register, word)
        if doubles:
            _load_doubles(tracee, doubles)
        rest = words[len(x86.CALL_ARGUMENTS) :]
        registers.rsp = self._push(struct.pack(f"<{len(rest)}Q", *rest)) - 8
        tracee.memory.set_word(registers.rsp, landing)
        registers.rip, registers.rax = function, len(doubles)
        registers.eflags &= ~_DIRECTION_FLAG
        tracee.store_registers()

    def collect(self) -> None:
        for address, output in self._outputs:
            output[:] = self._memory.read(address, len(output))

    def _word(self, argument: int | bytes | bytearray) -> int:
        if isinstance(argument, int):
            return argument & WORD_MASK
        address = self._push(bytes(argument) + b"\0")
        if isinstance(argument, bytearray):
            self._outputs.append((address, argument))
        return address

    def _push(self, data: bytes) -> int:
        self._top = (self._top - len(data)) & -16
        self._memory.write(self._top, data)
        return self._top


def _load_doubles(tracee: Tracee, doubles: list[float]) -> None:
    if len(doubles) > _VECTOR_ARGUMENTS:
        raise ProcessError(f"A call can take no more than {_VECTOR_ARGUMENTS} doubles.")
    state = bytearray(tracee.vector_registers())
    for index, double in enumerate(doubles):
        struct.pack_into("<d", state, x86.XSAVE_XMM0 + 16 * index, double)
    state[x86.XSAVE_IN_USE] |= x86.XSAVE_SSE
    tracee.store_vector_registers(bytes(state))


def call_leaf(tracee: Tracee, function: int, *arguments: Argument) -> int:
    """Calls a small function that is known to return, and to run no opline."""
    with tracee.borrowed() as registers, tracee.patched(registers.rip, x86.INT3):
        call = Call(tracee, function, arguments, landing=registers.rip)
        tracee.run_to_trap()
        call.collect()
        return registers.rax
