"""The process that really runs the script. It owns the files and sockets, and is recorded."""

from __future__ import annotations

import errno
import signal
import time
from mmap import MAP_ANONYMOUS, PROT_EXEC

from zdbg.targets.native.process import children, events, ptrace, sharing, syscalls, timestamps, x86
from zdbg.targets.native.process.errors import ProcessError, Unreadable
from zdbg.targets.native.process.events import Event
from zdbg.targets.native.process.memory import PAGE, WORD_MASK
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.program import Program
from zdbg.targets.native.process.recording import TIMESTAMP, Checkpoint, Entry, Recording, signature
from zdbg.targets.native.process.streams import Streams
from zdbg.targets.native.process.stubs import NEVER
from zdbg.targets.native.process.syscalls import Arguments, Unreplayable
from zdbg.targets.native.process.tracee import Tracee, signed

# Those that gdb passes on without stopping, the two that suspend zdbg and php together, and the two
# that glibc keeps for its threads.
QUIET_SIGNALS = frozenset(
    {
        signal.Signals[f"SIG{name}"]
        for name in "ALRM URG CHLD WINCH IO VTALRM PROF STOP CONT".split()
    }
    | {32, 33}
)

_MMAP, _SHMAT = syscalls.NUMBERS["mmap"], syscalls.NUMBERS["shmat"]
_RESTART_SYSCALL = syscalls.NUMBERS["restart_syscall"]
_SEE_AFFINITY = syscalls.numbers(
    "clone clone3 fork vfork execve execveat sched_getaffinity sched_setaffinity"
)
_UNMAP = syscalls.numbers("munmap shmdt")

# A script that keeps breaking its history is given ever longer before it starts anew, so that the
# forks take about this share of its time.
_FORKING_SHARE = 0.05
_LONGEST_DELAY = 1 << 24  # oplines


class Present(Process):
    _request = ptrace.SYSCALL

    def __init__(self, family: children.Children, tracee: Tracee, program: Program, limit: int):
        super().__init__(tracee, program, 0, (0, 0, 0))
        self.quiet_signals = set(QUIET_SIGNALS)  # delivered with no event
        self.recording = Recording(self, limit)
        self.streams = Streams(tracee.pid)
        self._children = family
        family.breakpoints, family.disarm = self.breakpoints, self.disarm
        self._shared = {mapping.start for mapping in sharing.writable(tracee)}
        self._entered: tuple[int, Arguments, int] | None = None
        self._restarted = _RESTART_SYSCALL
        self._vforked = self._replaced = False
        self._calm_from, self._delay, self._renew_at = 0.0, 0, 0
        self.checkpoint()
        self.breakpoints.set_internal(timestamps.readers(tracee.memory))

    def checkpoint(self) -> Checkpoint | None:
        """Keeps this moment to replay from. None if it cannot be: `recording.reason` says why."""
        recording = self.recording
        if self.ending or self._replaced:
            return None
        if reason := recording.broken or self._obstacle():
            recording.discard(reason)
        if self._obstacle():
            return None
        try:
            return recording.add_checkpoint(self, recording.end)
        except ProcessError as error:
            if not recording.checkpoints or recording.wants_checkpoint:
                recording.discard(error.message)
            return None

    def kill(self) -> None:
        """Ends the run and its history."""
        super().kill()
        self.recording.discard(None)

    def repeat_blocked_call(self) -> None:
        """The kernel remembers how to go on with one sleep only, and a call may sleep too."""
        if self.tracee.in_system_call():
            registers = self.tracee.registers
            if registers.orig_rax == _RESTART_SYSCALL:
                registers.orig_rax = self._restarted
            if signed(registers.rax) == syscalls.RESTART.start:
                registers.rax = syscalls.RESTART_UNLESS_HANDLED & WORD_MASK
            self.tracee.store_registers()

    def _obstacle(self) -> str | None:
        if self._children.threads:
            return "the script ran a thread"
        return "the script used shared memory" if self._shared else None

    def _is_alone(self) -> bool:
        return not self._children.threads

    def _break(self, reason: str) -> None:
        if self.recording.is_on:
            self.recording.broken = reason

    def _before_change(self, reason: str) -> None:
        self._break(reason)

    def _due(self, count: int) -> int:
        recording = self.recording
        if recording.broken or recording.wants_checkpoint:
            return count
        if recording.checkpoints or self._obstacle():
            return NEVER
        return max(count, self._renew_at)

    def _before_opline(self, event: events.Opline | None) -> Event | None:
        recording = self.recording
        if recording.broken:
            recording.discard(recording.broken)
            hasty = time.monotonic() < self._calm_from
            self._delay = min(4 * self._delay + 100, _LONGEST_DELAY) if hasty else self._delay // 8
            self._renew_at = self._count + self._delay * hasty
        if self._due(self._count) == self._count:
            began = time.monotonic()
            if not self.checkpoint():
                self._renew_at = self._count + _LONGEST_DELAY
            self._calm_from = began + (time.monotonic() - began) / _FORKING_SHARE
        return event

    def _wait(self, flags: int = 0) -> int:
        return self._children.wait(flags)

    def _kill(self) -> None:
        self._children.kill_all()

    def _leave(self) -> Event | None:
        if self.signal and self.tracee.catches(self.signal):
            self._break(f"the script handled a signal ({signal.strsignal(self.signal)})")
        return None if self._replaced else super()._leave()

    def _on_status(self, status: int) -> Event | None:
        event = status >> 16
        if event in children.EVENTS:
            self._children.on_event(self.tracee, event)
            self._vforked |= event == ptrace.EVENT_VFORK
        elif event == ptrace.EVENT_EXEC:
            self._on_exec()
        elif event == ptrace.EVENT_STOP and status >> 8 & 0xFF != signal.SIGTRAP:
            if self.interrupt_wanted:
                self._patient_until = 0
                return self._on_interrupt()
            # Stopped by a signal, as for job control: it stays so until SIGCONT.
            ptrace.request(ptrace.LISTEN, self.pid)
            self._in_flight = True
        elif self._replaced and not event and not ptrace.has_ended(status):
            self.signal = status >> 8 & 0xFF
        else:
            return super()._on_status(status)
        return None

    def _on_exec(self) -> None:
        """`pcntl_exec` has put another program in php's place. It is only waited for."""
        ptrace.request(ptrace.SETOPTIONS, self.pid, 0, ptrace.EXITKILL)
        self._replaced, self._counting, self._request = True, False, ptrace.CONT
        self._children.threads.clear()
        self.tracee.memory.close()
        self.tracee.gadget = 0
        other = Tracee(self.pid)
        other.finish_exec()
        timestamps.release(other)
        other.memory.close()

    def _on_interrupt(self) -> Event | None:
        if self._replaced and self.interrupt_wanted:
            self.interrupt_wanted = False
            return events.Interrupted(False)
        if not self._replaced:
            self._pause()
        return super()._on_interrupt()

    def _on_trap(self) -> Event | None:
        return self._on_status(ptrace.TRAPPED) if self._replaced else super()._on_trap()

    def _on_signal(self, number: int) -> Event | None:
        event = super()._on_signal(number)
        return None if number in self.quiet_signals else event

    def _on_breakpoint(self, address: int) -> Event | None:
        if address in self.breakpoints.internal:
            self._intercept_timestamps()
        return super()._on_breakpoint(address)

    def _intercept_timestamps(self) -> None:
        self.breakpoints.set_internal(())
        timestamps.intercept(self.tracee)

    def _timestamp(self) -> int:
        now = super()._timestamp()
        if self.recording.is_on:
            self.recording.append(Entry(self.count, TIMESTAMP, 0, now, (), 0))
            self._pause()
        return now

    def _on_system_call(self) -> None:
        tracee = self.tracee
        if self._entered is None:
            registers = tracee.fetch_registers()
            number = (
                self._restarted if registers.orig_rax == _RESTART_SYSCALL else registers.orig_rax
            )
            self._entered = number, tracee.system_call_arguments(), registers.rsp
            self._count = self.count
            if number in _SEE_AFFINITY:
                self.affinity.untie()
            return
        (number, arguments, stack), self._entered = self._entered, None
        result = ptrace.peek_user(self.pid, x86.USER_RAX)
        if result < 0 and self._will_restart(number, result):
            return
        stream = 0
        if result >= 0:
            stream = self._follow(number, arguments, result)
        recording = self.recording
        if recording.is_on:
            try:
                stores = recording.stores(number, arguments, result, tracee)
                if self._vforked:
                    stores += self._left_by_child(stack)
                check = signature(number, arguments, stack, tracee.memory)
                recording.append(Entry(self._count, number, check, result, stores, stream))
            except Unreplayable as error:
                self._break(f"the script {error}")
        self._vforked = False
        if self._due(self._count) < self._limit:
            self._pause()

    def _will_restart(self, number: int, result: int) -> bool:
        if number == syscalls.SIGRETURN:
            return False
        if result == -errno.EINTR:
            # A tracee is woken by signals that it ignores, and by `interrupt`. A few calls fail
            # then. They must do so only for a signal that is handled, as they would without zdbg.
            result = syscalls.RESTART_UNLESS_HANDLED
            ptrace.request(ptrace.POKEUSER, self.pid, x86.USER_RAX, result)
            ptrace.interrupt(self.pid)
        if result not in syscalls.RESTART:
            return False
        self._restarted = number
        return True

    def _follow(self, number: int, arguments: Arguments, result: int) -> int:
        """Keeps track of what a call that has succeeded did. Gives the stream that it wrote to."""
        if number in syscalls.WRITE_TO:
            if stream := self.streams.of(arguments[syscalls.WRITE_TO[number]]):
                self.written[stream] += result
            return stream
        if number in syscalls.FREE_DESCRIPTORS:
            self.streams.descriptors_changed()
        elif number == _SHMAT or number == _MMAP and sharing.may_change(self.pid, arguments):
            self._shared.add(result)
        elif number == _MMAP and arguments[2] & PROT_EXEC and not arguments[3] & MAP_ANONYMOUS:
            self._intercept_timestamps()  # a library that has not been searched
        elif number in _UNMAP:
            self._shared.discard(arguments[0])
        if obstacle := self._obstacle():
            self._break(obstacle)
        return 0

    def _left_by_child(self, stack: int) -> tuple[tuple[int, bytes], ...]:
        """A child of posix_spawn runs in the parent's memory: it sets errno, and leaves the reason
        for a failure in the caller's frame."""
        memory = self.tracee.memory
        try:
            frame = memory.read(stack, PAGE)
        except Unreadable:
            raise Unreplayable("started a process in a way that cannot be recorded") from None
        return (stack, frame), (self.program.errno, memory.read(self.program.errno, 4))
