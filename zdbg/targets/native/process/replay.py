"""A fork of a checkpoint that runs the past again, with the outside's answers from the log."""

from __future__ import annotations

import mmap
import signal

from zdbg.targets.native.process import events, sharing, syscalls, timestamps, x86
from zdbg.targets.native.process.errors import Killed, ProcessError
from zdbg.targets.native.process.events import Event
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.recording import TIMESTAMP, Checkpoint, Entry, signature
from zdbg.targets.native.process.syscalls import Arguments

_MMAP, _MREMAP = syscalls.NUMBERS["mmap"], syscalls.NUMBERS["mremap"]
_RESTART_SYSCALL = syscalls.NUMBERS["restart_syscall"]
_MREMAP_TO = 3  # MREMAP_MAYMOVE | MREMAP_FIXED

# If the present is inside an opline, it is known there by its registers. In a hot loop of C that
# would take too long, and the rest of the opline is skipped.
_MOST_TRIES = 2000


class _Strayed(Exception):
    pass


class Replay(Process):
    """It has no traps at first. From a checkpoint before an opline, that opline is still to come:
    with `stop_at` at the checkpoint's count, or a trap there, it is the first event."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        if not checkpoint.alive:
            raise ProcessError("That checkpoint is no longer part of the history.")
        self.recording = checkpoint.recording
        self.position = checkpoint.position
        self._present = self.recording.present
        self._tries = 0
        try:
            tracee = checkpoint.tracee.fork()
        except Killed:  # as by the kernel, when memory is short
            checkpoint.drop()
            raise ProcessError("A checkpoint has been killed from outside; try again.") from None
        super().__init__(tracee, self._present.program, checkpoint.count, checkpoint.written)

    def checkpoint(self) -> Checkpoint | None:
        if self.ending or self.position < self.recording.first:
            return None
        return self.recording.add_checkpoint(self, self.position)

    def resume(self) -> Event:
        if self.position < self.recording.first and self.tracee.status is None:
            self.kill()
            return events.Diverged("the history no longer goes back so far")
        try:
            event = super().resume()
        except _Strayed as error:
            reason = f"a replay differed from the run ({error})"
            self.kill()
            self.recording.discard(reason)
            return events.Diverged(reason)
        inside = events.Breakpoint, events.Returned, events.Compiled
        return events.CaughtUp(event) if isinstance(event, inside) and self._is_there() else event

    def _before_change(self, reason: str) -> None:
        raise ProcessError("The past cannot be changed: the outside has moved on.")

    def _is_there(self) -> bool:
        present = self._present
        return (
            self.position == self.recording.end
            and self.count == present.count
            and self.tracee.registers.place() == present.tracee.registers.place()
        )

    def _due(self, count: int) -> int:
        end = self._present.count
        return end if self._present.opline or count == end else end - 1

    def _leave(self) -> Event | None:
        present, marker = self._present, None
        count = self._count + (self.opline is not None)
        if count > present.count:
            return events.CaughtUp()
        if count == present.count and not present.opline:
            could_stop = any(self.breakpoints) or self.breakpoints.has_returns
            could_stop |= self.traps.report_compiles
            if self.recording.broken or not could_stop or self._is_there():
                return events.CaughtUp()
            if not present.ending and not present.tracee.in_system_call():
                marker = present.tracee.registers.rip
        if marker not in self.breakpoints.internal:
            self.breakpoints.set_internal([marker] if marker and self._can_mark(marker) else [])
        if present.tracee.timestamps_fault:
            timestamps.intercept(self.tracee)
        return super()._leave()

    def _can_mark(self, address: int) -> bool:
        """The present may have jumped to nowhere, or be in a library that is yet to be loaded."""
        mappings = self.tracee.memory.mappings()
        return any(m.start <= address < m.end and "x" in m.permissions for m in mappings)

    def _before_opline(self, event: events.Opline | None) -> Event | None:
        present, recording = self._present, self.recording
        if self.position < recording.end:
            entry = recording[self.position]
            if entry.oplines <= self._count:
                raise _Strayed(f"it left out {syscalls.name_of(entry.number)}")
        if self._count < present.count:
            return event
        if not present.opline:
            return events.CaughtUp()
        assert self.opline
        if self.opline[:2] != present.opline[:2]:
            raise _Strayed("it came to another opline")
        return events.CaughtUp(event)

    def _on_breakpoint(self, address: int) -> Event | None:
        event = super()._on_breakpoint(address)
        if event is None and address in self.breakpoints.internal:
            self._tries += 1
            if self._tries > _MOST_TRIES or self._is_there():
                self._pause()
                return events.CaughtUp()
        return event

    def _on_signal(self, number: int) -> Event | None:
        if self.tracee.fault_address(number) is None:
            return None  # it was meant for the present, or for all of zdbg's processes
        self._pause()
        if not self._in_last_opline():
            raise _Strayed(str(signal.strsignal(number)))
        return events.CaughtUp()

    def _in_last_opline(self) -> bool:
        present = self._present
        return self.position == self.recording.end and self.count == present.count

    def _next(self, number: int) -> Entry:
        entry = self.recording[self.position] if self.position < self.recording.end else None
        # A checkpoint may be in the middle of a call, which it then takes up by another number.
        if (
            not entry
            or entry.oplines != self.count
            or number not in (entry.number, _RESTART_SYSCALL)
        ):
            raise _Strayed(f"it asked for {syscalls.name_of(number)}")
        self.position += 1
        return entry

    def _timestamp(self) -> int:
        return 0 if self._in_last_opline() else self._next(TIMESTAMP).result

    def _on_system_call(self) -> Event | None:
        tracee = self.tracee
        registers = tracee.fetch_registers()
        if self.position == self.recording.end and self._in_last_opline():
            tracee.rewind_system_call()
            self._pause()
            return events.CaughtUp()
        entry = self._next(registers.orig_rax)
        arguments = tracee.system_call_arguments()
        if signature(entry.number, arguments, registers.rsp, tracee.memory) != entry.signature:
            raise _Strayed(f"it called {syscalls.name_of(entry.number)} with other arguments")
        if entry.number in syscalls.SHAPE_MEMORY and entry.result >= 0:
            self._shape_memory(entry, arguments)
        for address, data in entry.stores:
            tracee.memory.write(address, data)
        if entry.stream:
            self.written[entry.stream] += entry.result
        registers.rax, registers.orig_rax = entry.result, x86.NO_SYSTEM_CALL
        tracee.store_registers()
        return None

    def _shape_memory(self, entry: Entry, arguments: Arguments) -> None:
        """These really run, at the addresses of the run. A mapped file's content is in the log."""
        if entry.number == _MMAP:
            flags = arguments[3] if arguments[3] & mmap.MAP_ANONYMOUS else sharing.PRIVATE_IN_PLACE
            arguments = entry.result, arguments[1], arguments[2], flags | sharing.MAP_FIXED, -1, 0
        elif entry.number == _MREMAP and entry.result != arguments[0]:
            arguments = *arguments[:3], _MREMAP_TO, entry.result
        name = syscalls.name_of(entry.number)
        if self.tracee.system_call(name, *arguments) != entry.result:
            raise _Strayed(f"{name} gave another result")
