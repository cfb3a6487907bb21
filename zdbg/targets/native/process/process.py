"""What can be done with any stopped php: the present one, a replay or a sandbox."""

from __future__ import annotations

import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from zdbg.targets.native.process import elf, events, x86
from zdbg.targets.native.process.backtrace import Frame, unwind
from zdbg.targets.native.process.calls import Argument, Call, CallFailed, call_leaf
from zdbg.targets.native.process.control import Control
from zdbg.targets.native.process.errors import ProcessError
from zdbg.targets.native.process.program import Program
from zdbg.targets.native.process.stubs import NEVER
from zdbg.targets.native.process.tracee import Tracee


class Process(Control):
    def __init__(self, tracee: Tracee, program: Program, count: int, output: Sequence[int]) -> None:
        super().__init__(tracee, program, count)
        self.pid = tracee.pid
        self.symbols = program.symbols
        self.handlers = program.stubs.handlers  # the real address for each slot
        self.slot_of = program.stubs.slot_of
        self.written = list(output)  # by descriptor: the bytes that have gone to 1 and 2 so far
        self._read = tracee.memory.read

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def kill(self) -> None:
        self._kill()
        self.resume()

    def read(self, address: int, size: int) -> bytes:
        """Memory as the engine would hold it without zdbg. `tracee.memory` has it as it is."""
        if (address | size) & 7:
            before = address & 7
            data = self._stubs.hide(self._read_words(address, size))[before : before + size]
        else:
            data = self._stubs.hide(self._read(address, size))
        return self.breakpoints.hide(address, data)

    def _read_words(self, address: int, size: int) -> bytes:
        try:
            return self._read(address & -8, ((address & 7) + size + 7) & -8)
        except ProcessError:
            self._read(address, size)  # fails too, and names the address that was asked for
            raise

    def write(self, address: int, data: bytes) -> None:
        """Either all of it is stored, so that `read` gives it back, or none."""
        held = self._read_words(address, len(data))
        self._before_change("its memory was changed")
        wanted, before = bytearray(self._stubs.hide(held)), address & 7
        wanted[before : before + len(data)] = data
        self.tracee.memory.write(address & -8, self._stubs.unhide(bytes(wanted), held))
        self.barrier.is_bypassed = True
        self.breakpoints.written(address, data)
        self.traps.written(address, address + len(data))

    @property
    def registers(self) -> x86.Registers:
        """A copy. Before an opline, `rip` is at its real handler."""
        return self.tracee.registers.copy()

    def vector_registers(self) -> bytes:
        return self.tracee.vector_registers()

    def doubles(self) -> Sequence[float]:
        """The low halves of xmm0 to xmm7, which pass floating-point arguments."""
        return struct.unpack_from("<" + "d8x" * 8, self.tracee.vector_registers(), x86.XSAVE_XMM0)

    def set_registers(self, registers: x86.Registers) -> None:
        self._before_change("its registers were changed")
        self.tracee.store_registers(registers)

    def slot_at(self, opline: int) -> int:
        return self.traps.slot_at(opline)

    def backtrace(self) -> Iterator[Frame]:
        """The C frames, innermost first, as far as the unwind tables go."""
        return unwind(self.tracee.registers, self.tracee.memory, self.symbols, self._stubs)

    def catch_return(self) -> None:
        """At a function's entry: makes its return a `Returned` event."""
        stack = self.tracee.registers.rsp
        self.breakpoints.add_return(self.tracee.memory.word(stack), stack + 8)

    def copy_stops_from(self, other: Process) -> None:
        """Takes over the traps, breakpoints and footprints of another process of the same run."""
        self.traps.copy_from(other.traps)
        if self.ending is None:
            self.breakpoints.copy_from(other.breakpoints)
            self.barrier.follow(other.barrier.footprints)

    def function(self, name: str) -> int:
        """The address to call or break at. For the likes of `memcpy`, the symbol is only a routine
        that chooses one for the processor."""
        symbol = self.symbols.find(name)
        if symbol is None or symbol.kind == elf.VARIABLE:
            raise ProcessError(f'Function "{name}" not defined.')
        if symbol.kind != elf.CHOSEN_AT_RUN_TIME:
            return symbol.address
        copy = self.fork()
        try:
            return call_leaf(copy, symbol.address)
        finally:
            copy.kill()

    def call(
        self,
        function: int,
        *arguments: Argument,
        stack: int = 0,
        stops: Collection[int] = (),
        goes_on: Callable[[events.Event], bool] = lambda event: False,
    ) -> events.Returned:
        """Calls a C function, on another stack if given. What it runs is not counted.

        It stops at no breakpoint but `stops`. Any event but the return is shown to `goes_on`, and
        unless that says so, raises CallFailed and abandons the call where it is.
        """
        self._require_running()
        self._before_change("a function was called in it")
        vectors = self.tracee.vector_registers()
        with self._set_aside(stops), self.traps.suspended(), self.tracee.borrowed() as registers:
            registers.rsp = stack or registers.rsp
            call = Call(self.tracee, function, arguments, self._stubs.landing)
            try:
                while not isinstance(event := self.resume(), events.Returned):
                    if not goes_on(event):
                        raise CallFailed(event)
            finally:
                if self.ending is None:
                    self.tracee.store_vector_registers(vectors)
        call.collect()
        return event

    @contextmanager
    def _set_aside(self, stops: Collection[int]) -> Iterator[None]:
        stop = self._count, self.opline, self.stop_at, self.signal, self._hit
        self.opline, self.stop_at, self.signal, self._hit = None, None, 0, None
        self._calling = self.barrier.is_bypassed = True
        self.traps.divert(False)
        self._stops_in_call = stops
        added = [address for address in stops if address not in self.breakpoints]
        try:
            for address in added:
                self.breakpoints.add(address)
            yield
        finally:
            self._calling = False
            for address in added:
                self.breakpoints.remove(address)
            self._count, opline, self.stop_at, self.signal, self._hit = stop
            self.opline = None if self.ending else opline

    def fork(self) -> Tracee:
        """A copy with no traps and no descriptors. From before an opline, it is before the stub."""
        self._require_running()
        self.affinity.untie()
        with self.barrier.protection.lifted():
            copy = self.tracee.fork()
        self.disarm(copy)
        if self.opline:
            copy.registers.rip = self._stubs.address(self.opline.slot)
            copy.store_registers()
        elif copy.in_system_call():
            copy.rewind_system_call()
        copy.close_descriptors()
        return copy

    def disarm(self, copy: Tracee) -> None:
        self.breakpoints.disarm(copy.memory)
        self.traps.disarm(copy.memory)
        copy.memory.set_word(self._stubs.counter, NEVER)

    def _require_running(self) -> None:
        if self.ending or self.tracee.status is not None or not self.tracee.gadget:
            raise ProcessError("The program is not being run.")

    def _before_change(self, reason: str) -> None:
        pass
