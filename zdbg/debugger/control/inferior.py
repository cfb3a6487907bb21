"""The engine in a process that runs a script: it stops, serves commands there, and goes on."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING

from zdbg.debugger.breakpoints import Breakpoint, BreakpointTable
from zdbg.debugger.control.catching import Catching
from zdbg.debugger.control.marks import Turns, mark_of
from zdbg.debugger.control.motions import SIGINT_HEADING, Arrival, Cause, Motion, moment_of_line
from zdbg.debugger.control.planting import Planting, last_look
from zdbg.debugger.control.recorder import Recorder
from zdbg.debugger.control.report import report_stop
from zdbg.debugger.control.streams import Streams
from zdbg.debugger.control.tracer import Tracer
from zdbg.debugger.control.traps import Traps
from zdbg.debugger.control.watching import Watching
from zdbg.debugger.events import Progress
from zdbg.debugger.faults import describe_fault
from zdbg.debugger.processes.signals import signals
from zdbg.debugger.stack import Stack
from zdbg.debugger.state import Order, Parcel
from zdbg.debugger.timeline import INSIDE, Moment, Timeline
from zdbg.errors import DebuggerError
from zdbg.vm.clock import clock
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.runtime.request.time_limit import time_limit
from zdbg.vm.sapi.cli import main
from zdbg.vm.specialiser.probes import allow_fusion
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray

if TYPE_CHECKING:
    from zdbg.debugger.session import Session


class Inferior:
    def __init__(self, session: Session) -> None:
        self.session = session
        #: True while the debugger itself is at work, and so nothing may stop the engine.
        self.busy = True
        self.motion = Motion()
        #: Where the script is stopped, and the breakpoints that stopped it.
        self.moment = Moment(0)
        self.hits: list[Breakpoint] = []
        self.traps = Traps()
        self.tracer = Tracer(self)
        self.planting = Planting(self)
        self.watching = Watching(self)
        self.catching = Catching(self)
        self.recorder = Recorder(self)
        self.streams = Streams(self)
        self._alarm: Callable[[ExecuteData], None] | None = None
        self._stalled_at = -1
        self._fusing = True
        self._turns = Turns()

    def run(self, errand: tuple[Parcel, Motion]) -> None:
        """Never returns."""
        session = self.session
        try:
            self._listen()
            self.take_up(errand, -1)
            self.streams.open()
            argv = session.state.timeline.argv
            status = main(len(argv), argv)
            self._end(status, None)
        except BaseException as fault:
            self._end(None, fault)
        finally:
            os.kill(os.getpid(), signal.SIGKILL)  # its checkpoint reports that

    def _listen(self) -> None:
        session = self.session
        session.inferior = self
        session.program.starting()
        hooks.write, hooks.read = self.recorder.write, self.streams.read
        hooks.read_terminal, outside.grown = self.streams.read_terminal, self.recorder.log_has_grown
        hooks.source_read, hooks.compiled = session.program.source_read, self._compiled
        hooks.thrown, hooks.error = self.catching.thrown, self.catching.error
        hooks.note = self._note
        signals.on_interrupt = lambda: clock.at(0, self._interrupted)

    def _note(self, text: str) -> None:
        if self.busy or clock.now >= self.session.state.timeline.end:
            self.session.note(text)

    def _compiled(self, op_array: OpArray) -> None:
        busy, self.busy = self.busy, True
        if unit := self.session.program.compiled(op_array):
            self.planting.plant_unit(unit)
        self.motion.compiled(op_array)
        self.busy = busy

    # Going on

    def take_up(self, errand: tuple[Parcel, Motion], now: int) -> None:
        """Carries on a session in a fresh fork of a checkpoint."""
        parcel, motion = errand
        self.disarm()
        self.watching.forget()
        self.session.adopt(parcel)
        self.session.console.muted = motion.scouting
        self.recorder.join(now)
        outside.muted |= motion.scouting
        signals.set_pulse(True)
        self.begin(motion)

    def begin(self, motion: Motion) -> None:
        self.busy = True
        self._cancel_motion()
        self.motion, motion.inferior = motion, self
        self.plant()
        motion.start()
        self.busy = False
        if signals.interrupted:
            clock.at(0, self._interrupted)

    def plant(self) -> None:
        """Arms the breakpoints, if the motion heeds them."""
        motion, state = self.motion, self.session.state
        table = state.breakpoints if motion.heeds_breakpoints else BreakpointTable()
        self.watching.plant(table.enabled("watchpoint"))
        hidden = filter(None, [motion.goal, last_look() if self.watching.armed else None])
        self.planting.plant([*table.enabled("breakpoint", "dprintf"), *hidden])
        stops_on_error = state.settings.stop_on_error and motion.heeds_breakpoints
        self.catching.plant(table.enabled("catchpoint"), stops_on_error and not motion.scouting)
        self.allow_fusion(True)
        if frames := list(self.planting.unprobed_frames(sys._getframe())):
            self.tracer.start(frames)

    def allow_fusion(self, allowed: bool) -> None:
        """A watchpoint needs each opline to end by itself."""
        allowed = allowed and not self.watching.armed
        if allowed != self._fusing:
            self._fusing = allowed
            allow_fusion(allowed)

    def at(self, position: int, alarm: Callable[[ExecuteData | None], None]) -> None:
        """The motion's one alarm, for when so many oplines have run. Before any is -1."""

        def ring(execute_data: ExecuteData) -> None:
            if not self.busy:
                alarm(execute_data)

        if self._alarm:
            clock.cancel(self._alarm)
        if position < 0:
            alarm(None)
        else:
            self._alarm = ring
            clock.at(position, ring)

    def arrive(self, cause: Cause) -> None:
        """Stops at the opline that is about to run."""
        if isinstance(self.motion, Arrival):
            self.motion.meet(cause.hits, None)
        else:
            self._cancel_motion()
            self.motion = Arrival(cause)
            self.motion.inferior = self
            self.motion.start()

    def _cancel_motion(self) -> None:
        self.tracer.stop()
        self.traps.replace("motion", {})
        if self._alarm:
            clock.cancel(self._alarm)

    def disarm(self) -> None:
        self.busy = True
        self._cancel_motion()
        self.motion = Motion()
        for alarm in (self._interrupted, self.recorder.checkpoint):
            clock.cancel(alarm)

    # Stopping

    def halt(self, frame: FrameType, cause: Cause) -> None:
        """Serves commands until one of them moves the script on in this process."""
        session = self.session
        self.disarm()
        self.recorder.pause()
        self.moment = self._turns.number(moment_at(frame, cause), cause.turn)
        self.hits = cause.hits
        levels = (*(hit.level for hit in cause.hits), cause.level, session.state.level)
        session.state.level = next(filter(None, levels))
        session.stack = Stack(session, frame, returning=cause.returning)
        session.interpreter.attempt(lambda: report_stop(session, cause))
        while (order := session.serve()).kind != "resume":
            self.move_to(order)
        assert order.motion is not None
        if session.unsaved:
            self._back_up()
        if self.recorder.changed:
            self.watching.refresh()
        self.recorder.resume()
        session.stack = None
        self.begin(order.motion)

    def _interrupted(self, _: ExecuteData) -> None:
        if signals.interrupted and not self.busy:
            signals.interrupted = False
            self.session.state.blocks.clear()
            self.motion.interrupt()

    def halt_interrupted(self, frame: FrameType) -> None:
        """Stops in the middle of an opline that is waiting, or is taking long."""
        signals.interrupted = False
        self.session.state.blocks.clear()
        cause = Cause(SIGINT_HEADING)
        cause.phase = INSIDE
        self.motion.interrupt() if self.motion.scouting else self.halt(frame, cause)

    def pulse(self, frame: FrameType | None) -> None:
        time_limit.account(not self.busy and _in_engine(frame))
        if self.busy or self.session.console.busy:
            return
        self.session.console.post(Progress(clock.now))
        self.recorder.pulse()
        if signals.interrupted and self._stalled_at == clock.now and frame and _in_engine(frame):
            self.halt_interrupted(frame)
        self._stalled_at = clock.now if signals.interrupted else -1

    # Leaving

    def _back_up(self) -> None:
        """The keeper falls back on this if the process dies."""
        self.session.forks.tell_keeper("backup", self.session.pack(Timeline()))
        self.session.unsaved = False

    def move_to(self, order: Order | None) -> None:
        """Passes the session on, and ends this process. Returns if the checkpoint has gone."""
        self.busy = True
        signals.set_pulse(False)
        if order is None or order.checkpoint is None:
            parcel = self.session.pack(self.session.state.timeline)
            self.session.forks.return_to_keeper(parcel, order)
        elif not self.session.hand_over(order):
            signals.set_pulse(True)
            return
        os._exit(0)

    def _end(self, status: int | None, fault: BaseException | None) -> None:
        motion, session = self.motion, self.session
        signals.raising = False
        motion.end()
        self.disarm()
        self.recorder.pause()
        session.stack, session.state.ended = None, True
        self.watching.drop_local()
        inferior = f"[Inferior 1 (process {session.state.pid})"
        if fault is not None:
            session.state.blocks.clear()
            lead = "" if session.console.at_line_start else "\n"
            session.fail(DebuggerError(f"{lead}zdbg: {describe_fault(fault)}", self._fault_note()))
            session.out(f"{inferior} killed]\n")
        else:
            session.out(
                f"{inferior} exited {f'with code 0{status:o}' if status else 'normally'}]\n"
            )
            session.value_history.set_integer("_exitcode", status or 0)
        self.move_to(None)

    def _fault_note(self) -> str | None:
        changes = (found.change is not None for found in self.session.state.timeline.checkpoints)
        if self.recorder.changed or any(changes):
            return "a change made from the debugger may have left the engine inconsistent"
        return None


def moment_at(frame: FrameType, cause: Cause) -> Moment:
    if cause.phase is not None:
        return Moment(clock.now, cause.phase)
    if cause.returning:
        return Moment(clock.now, INSIDE, mark_of(frame, "return"))
    return moment_of_line(frame)


def _in_engine(frame: FrameType | None) -> bool:
    """Whether a signal has come in the engine's own code, with none of the debugger's under way."""
    while frame is not None and frame.f_code.co_name != "execute_ex":
        module = frame.f_globals.get("__name__", "")
        if module.startswith(
            (
                "zdbg.debugger",
                "zdbg.targets",
                "zdbg.php",
                "zdbg.cview",
                "importlib",
                "_frozen_importlib",
            )
        ):
            return False
        frame = frame.f_back
    return frame is not None
