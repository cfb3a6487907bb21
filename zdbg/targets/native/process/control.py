"""Running a process until something happens, and telling what it was.

The process counts down from a limit, so the count of oplines is the limit less what is left. The
methods under "For each kind of process" are where the present, a replay and a sandbox differ.
"""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Collection

from zdbg.targets.native.process import affinity, events, ptrace, timestamps, x86
from zdbg.targets.native.process.barrier import Barrier
from zdbg.targets.native.process.breakpoints import Breakpoints
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.events import Event
from zdbg.targets.native.process.program import Program
from zdbg.targets.native.process.stubs import DATA, NEVER
from zdbg.targets.native.process.tracee import Tracee, signed
from zdbg.targets.native.process.traps import Traps

# How long an interrupted opline may take to finish, so that the stop finds the heap whole.
_PATIENCE = 0.05


class Control:
    _request = ptrace.SYSEMU

    def __init__(self, tracee: Tracee, program: Program, count: int) -> None:
        self.tracee = tracee
        self.program = program
        self.traps = Traps(tracee.memory, program.stubs, program.layout)
        self.breakpoints = Breakpoints(tracee.memory)
        self.barrier = Barrier(tracee, program.stubs, self.traps)
        # A loop that resumes over and over, as for a condition, is faster inside `with affinity`.
        self.affinity = affinity.Affinity(tracee.pid)

        self.stop_at: int | None = None  # stop before an opline once this many have begun
        self.signal = 0  # what `resume` will deliver
        self.interrupt_wanted = False  # holds until an event says "interrupted"
        self.opline: events.Opline | None = None  # the stop, if it is before an opline
        self.is_interrupted = False  # whether the stop may be at any instruction at all
        self.ending: events.Exiting | events.Exited | None = None

        self._stubs = program.stubs
        self._count = count
        self._limit = NEVER
        self._counting = False  # whether the process has the count, and not `_count`
        self._in_flight = False
        self._calling = False
        self._stops_in_call: Collection[int] = ()
        self._hit: int | None = None  # a breakpoint that has been reported, to step over
        self._stepping: int | None = None
        self._patient_until: float | None = None

    @property
    def count(self) -> int:
        """How many oplines have begun. A signal handler may ask while the process runs."""
        if self._counting:
            try:
                return self._limit - max(signed(self.tracee.memory.word(self._stubs.counter)), 0)
            except Unreadable:
                pass
        return self._count

    def interrupt(self) -> None:
        """Makes `resume` return soon: before the next opline, unless this one blocks or is long.

        It is safe in a signal handler.
        """
        if not self.interrupt_wanted and self.tracee.status is None:
            self.interrupt_wanted = True
            ptrace.interrupt(self.tracee.pid)

    def resume(self) -> Event:
        """Runs until the next event. Python's signal handlers run while it waits."""
        with self.affinity:
            while self.tracee.status is None:
                try:
                    if event := self._advance():
                        self._patient_until = None
                        if not self._calling:
                            self.is_interrupted = isinstance(event, events.Interrupted)
                        return event
                except ProcessLookupError:
                    self._kill()  # someone else has begun to
                except Unreadable:
                    if not self._was_killed():
                        raise
                    self._kill()
        self._counting, self.opline = False, None
        self.ending = events.Exited(*ptrace.ending(self.tracee.status))
        return self.ending

    def _was_killed(self) -> bool:
        try:
            self.tracee.fetch_registers()
        except ProcessLookupError:
            return True
        return False

    def _advance(self) -> Event | None:
        if not self._in_flight:
            if not self._counting and (event := self._leave()):
                return event
            self._go()
        status = self._wait() if self._patient_until is None else self._wait_patiently()
        if status >> 16 == ptrace.EVENT_STOP and self.tracee.has_faulted():
            # An interrupt has overtaken a trap that has already happened.
            ptrace.request(self._request, self.tracee.pid)
            return None
        self._in_flight = False
        if self._stepping is not None and self._end_step(status):
            event = None
        elif status == ptrace.AT_SYSTEM_CALL:
            event = self._on_guarded_call() if self.barrier.is_on else self._on_system_call()
        elif status == ptrace.TRAPPED:
            event = self._on_trap()
        else:
            event = self._on_status(status)
        if self.affinity.note_stop() and status == ptrace.AT_SYSTEM_CALL:
            self._pause()  # for a new limit
        return event

    def _leave(self) -> Event | None:
        """Arms the traps and the counter."""
        count = self._count + (self.opline is not None)
        limit = NEVER if self._calling else self._due(count)
        if self.barrier.is_on and not (self._calling or self.ending):
            limit = min(limit, self.barrier.arm(self.opline, count, self._is_alone()))
        self.traps.arm()
        if self.stop_at is not None and count <= self.stop_at < limit:
            limit = self.stop_at
        if self._patient_until is not None:
            limit = count
        elif self.affinity.tied:
            limit = min(limit, count + affinity.OPLINES_BETWEEN_CHECKS)
        self.tracee.memory.set_word(self._stubs.counter, limit - count)
        self._count, self._limit, self.opline = count, limit, None
        self._counting = True
        return None

    def _go(self) -> None:
        pid, request = self.tracee.pid, self._request
        # Any other stop uses up a request to interrupt.
        if self.interrupt_wanted and not self._patient_until:
            ptrace.interrupt(pid)
        if self._hit is not None:
            address, self._hit = self._hit, None
            if address in self.breakpoints.covered and address == self.tracee.registers.rip:
                self.breakpoints.lift(address)
                self._stepping = address
                if self.tracee.memory.read(address, 2) != x86.SYSCALL:
                    request = ptrace.SINGLESTEP
        ptrace.request(request, pid, 0, self.signal)
        self._in_flight, self.signal = True, 0

    def _end_step(self, status: int) -> bool:
        """Puts back the breakpoint that was stepped over. True if that is all that happened."""
        assert self._stepping is not None
        address, self._stepping = self._stepping, None
        self.breakpoints.restore(address)
        if status != ptrace.TRAPPED and not ptrace.has_ended(status):
            self._hit = address
            self.tracee.fetch_registers()
        return status == ptrace.TRAPPED

    def _wait_patiently(self) -> int:
        while time.monotonic() < (self._patient_until or 0):
            if (status := self._wait(os.WNOHANG)) >= 0:
                return status
            time.sleep(0.0001)
        self._patient_until = 0
        ptrace.interrupt(self.tracee.pid)
        return self._wait()

    def _on_status(self, status: int) -> Event | None:
        if ptrace.has_ended(status):
            self.tracee.ended(status)
            return None
        event, number = status >> 16, status >> 8 & 0xFF
        if event == ptrace.EVENT_STOP:
            return self._on_interrupt()
        if event == ptrace.EVENT_EXIT:
            self._pause()
            final = ptrace.word(ptrace.GETEVENTMSG, self.tracee.pid)
            self.ending = events.Exiting(*ptrace.ending(final))
            return self.ending
        if number == signal.SIGSEGV and (address := self.tracee.fault_address(number)) is not None:
            if self.tracee.fetch_registers().rip in self._stubs.detours:
                return self._on_opline()  # a condition or the barrier has followed a bad pointer
            if self.barrier.on_fault(address, self.count):
                self._stop_soon()
                return None
            if timestamps.emulate(self.tracee, self._timestamp):
                return None
        return self._on_signal(number)

    def _on_guarded_call(self) -> Event | None:
        event = None if self.barrier.on_system_call(self.count) else self._on_system_call()
        if self.barrier.wants_stop:
            self._stop_soon()
        return event

    def _stop_soon(self) -> None:
        """Before the next opline."""
        if self._counting and not self._calling:
            self._limit = self.count
            self.tracee.memory.set_word(self._stubs.counter, 0)

    def _on_trap(self) -> Event | None:
        registers, stubs = self.tracee.fetch_registers(), self._stubs
        address = registers.rip - 1
        if address in self.breakpoints.covered:
            registers.rip = self._hit = address
            self.tracee.store_registers()
            is_heeded = not self._calling or address in self._stops_in_call
            return self._on_breakpoint(address) if is_heeded else None
        if address in stubs.slots or address in stubs.detours:
            return self._on_opline()
        if address - x86.HOOK_INT3 in stubs.hooks:
            self._pause()
            return events.Compiled(registers.rax) if registers.rax else None
        if address == stubs.landing:
            return self._returned()
        return self._on_signal(signal.SIGTRAP)

    def _on_opline(self) -> Event | None:
        """The opline has been counted, but has not begun. The stop is put at its real handler."""
        registers, stubs = self.tracee.registers, self._stubs
        left, spill, compilations = DATA.unpack(self.tracee.memory.read(stubs.counter, DATA.size))
        frame, opline = registers.r14, registers.r15
        slot = stubs.slot_of(registers.rip)
        if slot is None:
            slot = self.traps.slot_at(opline)
            self._restore_scratch(spill)
        registers.rip = stubs.handlers[slot]
        self.tracee.store_registers()
        self._count, self._counting = self._limit - left - 1, False

        interrupted = self.interrupt_wanted
        if interrupted:
            self.interrupt_wanted = False
        reached = self._count == self.stop_at
        trapped = not self._calling and self.traps.fires(opline, frame, compilations)
        by_handler = not self._calling and slot in self.traps.handlers
        watching = not self._calling and bool(self.barrier.footprints)
        reasons = reached, trapped, by_handler, interrupted, watching
        self.opline = events.Opline(frame, opline, slot, *reasons)
        event = self.opline if True in reasons else None
        return event if self._calling else self._before_opline(event)

    def _on_breakpoint(self, address: int) -> Event | None:
        registers = self.tracee.registers
        if self.breakpoints.take_return(address, registers.rsp):
            self._hit = None  # a breakpoint at the same place is reported next
            return self._returned()
        if address not in self.breakpoints:
            return None
        self._pause()
        return events.Breakpoint(address, tuple(getattr(registers, r) for r in x86.CALL_ARGUMENTS))

    def _returned(self) -> events.Returned:
        self._pause()
        double = memoryview(self.tracee.vector_registers())[x86.XSAVE_XMM0 :][:8].cast("d")[0]
        return events.Returned(self.tracee.registers.rax, double)

    def _on_interrupt(self) -> Event | None:
        if not self.interrupt_wanted:
            return None
        self._pause()
        blocked = self.tracee.in_system_call()
        if not blocked and self._patient_until != 0:
            self._patient_until = self._patient_until or time.monotonic() + _PATIENCE
            return None
        self.interrupt_wanted = False
        return events.Interrupted(blocked)

    def _pause(self) -> None:
        """Takes the count from the process. One that is part way through a stub is put back to
        the stub's start, because the code of traps may be replaced before it goes on."""
        if not self._counting:
            return
        registers, stubs = self.tracee.fetch_registers(), self._stubs
        left, spill, _ = DATA.unpack(self.tracee.memory.read(stubs.counter, DATA.size))
        at = registers.rip
        in_stub = at in stubs.slots and at % x86.STUB_SIZE
        if in_stub or at in stubs.far_jumps or at in stubs.detours:
            self._restore_scratch(spill)
            registers.rip = stubs.address(self.traps.slot_at(registers.r15))
            self.tracee.store_registers()
            left += 1
        self._count, self._counting = self._limit - left, False

    def _restore_scratch(self, spill: int) -> None:
        """The registers that zdbg's code has borrowed on the way from a stub to its handler."""
        registers, stubs = self.tracee.registers, self._stubs
        if registers.rip in stubs.comparison[x86.COMPARISON_SAVED :]:
            registers.rax, registers.rcx = spill, self.tracee.memory.word(stubs.saved_rcx)
        elif registers.rip in stubs.searches and registers.rip not in self.traps.entries:
            registers.rax = spill

    # For each kind of process

    def _is_alone(self) -> bool:
        """Whether it has no other thread, which could run into a protected page."""
        return True

    def _wait(self, flags: int = 0) -> int:
        return ptrace.wait(self.tracee.pid, flags)

    def _kill(self) -> None:
        self.tracee.kill()

    def _due(self, count: int) -> int:
        """The count, from `count` on, at which `_before_opline` must be asked at the latest."""
        return NEVER

    def _before_opline(self, event: events.Opline | None) -> Event | None:
        return event

    def _on_system_call(self) -> Event | None:
        raise NotImplementedError

    def _on_signal(self, number: int) -> Event | None:
        self._pause()
        self.signal = number
        return events.Signal(number, self.tracee.fault_address(number))

    def _timestamp(self) -> int:
        return time.monotonic_ns()
