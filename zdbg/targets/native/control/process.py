"""Runs a real PHP, the present one or a replay, and tells the debugger of its events."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, NoReturn

from zdbg.errors import DebuggerError
from zdbg.system.signals import signal_name, signals
from zdbg.targets.native.control.breakpoints import SharedBreakpoints
from zdbg.targets.native.control.catching import NativeEvents
from zdbg.targets.native.control.code import NativeCode, Site
from zdbg.targets.native.control.history import NativeHistory
from zdbg.targets.native.control.oplines import NativeOplines
from zdbg.targets.native.control.sources import Sources
from zdbg.targets.native.control.streams import Streams
from zdbg.targets.native.control.timeline import NativeTimeline
from zdbg.targets.native.control.units import Units
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import events
from zdbg.targets.native.process.present import Present
from zdbg.targets.native.watchpoints.watchers import NativeWatchers
from zdbg.targets.target import Client, Exit, User

#: These stop the script. Any other signal reaches it as it would without zdbg.
CRASHES = {signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGABRT}
#: The front end sends these to the whole process group, for Ctrl+C and Ctrl+Z.
FROM_FRONT_END = {signal.SIGINT, signal.SIGSTOP, signal.SIGCONT}


class Run(NamedTuple):
    """What all the processes of one run share."""

    user: User
    client: Client
    focus: Focus
    watchers: NativeWatchers
    present: Present
    streams: Streams
    timeline: NativeTimeline
    sources: Sources
    units: Units


class NativeProcess:
    """It runs the process that is in focus. A replay that reaches the present hands over to it."""

    def __init__(self, run: Run, searching: bool) -> None:
        self._run, self._focus, self._searching = run, run.focus, searching
        self._breakpoints = SharedBreakpoints(run.focus)
        self.oplines = NativeOplines(run.focus, run.units)
        self.code = NativeCode(run.focus, self._breakpoints)
        self.events = NativeEvents(run.focus, self._breakpoints)
        self.history = NativeHistory(run.focus, run.timeline, run.streams, self.oplines, self.code)
        self.history.on_pause = self._on_pause
        self._is_running = self._wants_input = False
        self._drained: list[int] = []

    @property
    def now(self) -> int:
        return self.code.now

    @property
    def pid(self) -> int:
        return self._focus.process.pid

    def run(self, handoff: object) -> NoReturn:
        """It ends by an exception, when the debugger leaves it or reports a finding."""
        listener = self._run.client.attach(self)
        self._listener = self.code.listener = self.events.listener = listener
        self._focus.process.traps.report_compiles = True
        self._run.client.take_over(handoff)
        while True:
            with (process := self._focus.process).affinity:
                while self._focus.process is process:
                    self._handle(self._resume())

    def _resume(self) -> events.Event:
        process, run = self._focus.process, self._run
        next_opline = process.count + (process.opline is not None)
        due = next_opline if self.code.wants_handler else self.oplines.next_due()
        process.stop_at = None if due is None else max(due, next_opline)
        self.code.starting, self._is_running = None, True
        run.streams.flowing = is_present = process is run.present
        if signals.interrupted:
            process.interrupt()
        try:
            return process.resume()
        finally:
            self._is_running = run.streams.flowing = False
            self._focus.moved()
            if is_present and process.written != self._drained:
                self._drain()

    def _drain(self) -> None:
        self._run.streams.drain()
        self._run.streams.note_children(self._run.present)
        self._drained = list(self._run.present.written)

    @contextmanager
    def streaming(self) -> Iterator[Streams]:
        """Passes on what the present writes meanwhile, in a call for the user."""
        self._run.streams.flowing = True
        try:
            yield self._run.streams
        finally:
            self._run.streams.flowing = False
            self._drain()

    def _handle(self, event: events.Event) -> None:
        match event:
            case events.Opline():
                self._before_opline(event)
            case events.Breakpoint():
                self._breakpoints.hit(event)
            case events.Compiled():
                self.load(event.op_array)
            case events.Returned():
                self.code.returned(event)
            case events.Signal():
                self._on_signal(event.number)
            case events.Interrupted():
                self._on_interrupt(Site())
            case events.CaughtUp():
                self._catch_up(event.stop)
            case events.Diverged():
                self._diverge(event.reason)
            case _ if self._focus.process is not self._run.present:
                self._diverge("the process that replayed it was killed")
            case _:
                self._end()

    def load(self, op_array: int) -> None:
        """Tells of code that has just been compiled."""
        process, run = self._focus.process, self._run
        unit = run.units.compiled(op_array)
        if process is run.present and (source := run.sources.read(unit.own, process.count)):
            self._listener.source_read(unit.path, source)
        self._listener.loaded(unit)

    def _before_opline(self, event: events.Opline) -> None:
        frame = partial(self._focus.engine.frame_at, event.execute_data)
        if event.watching:
            self._run.watchers.written(frame())
        if event.interrupted:
            self._on_interrupt(None)
        self.oplines.ring(self._focus.process.count, frame)
        self.code.starting = event
        if trap := self.oplines.trap_at(event.opline):
            trap(frame())
        self.code.at_handler(event)

    def _on_pause(self) -> None:
        if self._focus.process is self._run.present:
            self._drain()
        for path, source in self._run.sources.edited(self._focus.process.count):
            self._listener.source_read(path, source)

    # Signals and input

    def interrupt(self) -> None:
        """For a signal handler."""
        if self._is_running:
            self._focus.process.interrupt()

    def pulse(self) -> None:
        run = self._run
        if self._is_running and run.user.show_progress(self._focus.process.count):
            if self._focus.process is run.present:
                run.streams.pulse()
                if run.streams.wants_input(run.present.pid):
                    self._wants_input = True
                    self.interrupt()

    def _on_interrupt(self, site: Site | None) -> None:
        if self._wants_input and not signals.interrupted:
            self._drain()
            try:
                self._run.streams.ask_for_input()
                signals.pulse_soon()
            except KeyboardInterrupt:
                signals.interrupted = True
        self._wants_input = False
        if signals.interrupted:
            signals.interrupted = False
            self._drain()
            self._listener.signalled(signal_name(signal.SIGINT), site)

    def _on_signal(self, number: int) -> None:
        process = self._focus.process
        if number in FROM_FRONT_END and process.tracee.sender() == os.getppid():
            process.signal = 0
        elif number in CRASHES:
            self._listener.signalled(signal_name(number), Site())

    # The ends of a replay and of the run

    def _catch_up(self, stop: events.Event | None) -> None:
        replay, present = self._focus.process, self._run.present
        if self._searching:
            if stop:
                self._handle(stop)
            self._run.client.ended(Exit())
        present.copy_stops_from(replay)
        self._focus.turn_to(present)
        replay.kill()
        if present.ending:
            self._end()
        elif stop:
            self._handle(stop)
        elif present.signal in CRASHES:
            self._on_signal(present.signal)

    def _diverge(self, reason: str) -> None:
        """The script itself is unharmed, so the session goes on from the present."""
        run = self._run
        run.timeline.update()
        if self._searching:
            raise DebuggerError(f"Cannot go on in the past: {reason}.")
        run.user.note(f"cannot go on in the past: {reason}; going on from the present")
        self._focus.process.kill()
        self._focus.turn_to(run.present)
        if run.present.ending:
            self._end()
        run.client.move_to(run.timeline.origin)

    def _end(self) -> None:
        present = self._run.present
        while not isinstance(present.ending, events.Exited):
            present.resume()
        self._focus.moved()
        self._drain()
        code, killer = present.ending
        self._run.client.ended(Exit(code or 0, signal_name(killer) if killer else ""))
