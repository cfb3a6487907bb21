"""Motions that replay the past: to stop at a moment, or to search the way there."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.engine_steps import is_engine_call
from zdbg.debugger.control.marks import Turns, is_marked, may_bear
from zdbg.debugger.control.motions import Cause, Motion, moment_of_line
from zdbg.debugger.php_code import line_starts
from zdbg.debugger.processes.forks import outcome_of
from zdbg.debugger.processes.signals import signals
from zdbg.debugger.timeline import AFTER, BEFORE, INSIDE, Checkpoint, Moment
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.c.frames import c_frames, is_visible
from zdbg.vm.clock import clock
from zdbg.vm.specialiser.routing import router
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray

#: Checkpoints are left at these distances before a destination, since the next will be near it.
_APPROACH = (200_000, 10_000, 300)
#: But only where they save more than a fork takes.
_WORTH_SECONDS = 0.015
#: The depth of a frame whose caller is too deep to be traced.
_UNTRACED = 1 << 40


class Replay(Motion):
    """Runs at full speed until so many oplines have run, heeding nothing."""

    heeds_breakpoints = False

    def approach(self, position: int, then: Callable[[ExecuteData | None], None]) -> None:
        wanted = {max(position - distance, 0) for distance in _APPROACH}
        stages = sorted(stage for stage in wanted if clock.now <= stage <= position)

        def next_stage(running: ExecuteData | None = None) -> None:
            if running is not None and self.inferior.recorder.pacing.seconds > _WORTH_SECONDS:
                self.inferior.recorder.checkpoint()
                if self.inferior.motion is not self:  # the checkpoint has been woken
                    return
            self.inferior.at(*((stages.pop(0), next_stage) if stages else (position, then)))

        next_stage()

    def report(self, finding: object) -> None:
        """Ends a fork that is scouting."""
        self.inferior.busy = True
        self.inferior.session.forks.report(finding)
        os._exit(0)


class Goto(Replay):
    def __init__(self, moment: Moment, cause: Cause) -> None:
        self.moment, self.cause = moment, cause
        self._turns_left = moment.turn

    def start(self) -> None:
        self.approach(self.moment.tick - 1, self._begin_opline)

    def carried(self) -> Motion:
        return Goto(self.moment, self.cause)

    def _begin_opline(self, _: ExecuteData | None) -> None:
        if self.moment.phase == BEFORE:
            self.inferior.arrive(self.cause)
        else:
            self.inferior.tracer.start(_engine_frames())
            self.inferior.at(self.moment.tick, lambda _: self.inferior.arrive(self.cause))

    def enters(self, frame: FrameType) -> bool:
        return may_bear(frame, self.moment.mark)

    def reach(self, frame: FrameType, hits: list[Breakpoint]) -> None:
        mark = self.moment.mark
        if mark and clock.now == self.moment.tick and is_marked(frame, "line", mark):
            self._turns_left -= 1
            if self._turns_left < 0:
                self.cause.turn = self.moment.turn
                self.inferior.halt(frame, self.cause)


class Glance(Replay):
    """Calls a function just before an opline, and reports what it gives."""

    scouting = True

    def __init__(self, tick: int, function: Callable[[ExecuteData], object]) -> None:
        self.tick, self.function = tick, function

    def start(self) -> None:
        self.inferior.at(self.tick - 1, self._look)

    def _look(self, running: ExecuteData | None) -> None:
        assert running is not None
        self.inferior.disarm()
        clock.now += 1
        self.report(outcome_of(lambda: signals.call(True, self.function, running)))

    def interrupt(self) -> None:
        self.report(KeyboardInterrupt())

    def end(self) -> None:
        self.report(DebuggerError("The replay ended before that opline."))


def _engine_frames() -> list[FrameType]:
    return [frame.python_frame for frame in c_frames(sys._getframe())]


class PhpLines(NamedTuple):
    """The starts of lines, or certain oplines: in one frame, or in any."""

    frame: tuple[int, int] | None = None
    oplines: range | None = None


class EngineLines(NamedTuple):
    """The statements of frames no deeper than this."""

    depth: int


class Hit(NamedTuple):
    moment: Moment
    #: What a watchpoint or a catchpoint has to say.
    heading: str
    numbers: list[int]


class Finding(NamedTuple):
    """The last breakpoint hit and the last wanted place, in the oplines after `after`."""

    after: int
    hit: Hit | None
    place: Moment | None
    checkpoints: list[Checkpoint]
    interrupted: bool = False


class Scout(Replay):
    """Searches from after so many oplines up to a moment, which is not itself included."""

    scouting = True

    def __init__(self, after: int, until: Moment, wanted: PhpLines | EngineLines | None) -> None:
        self.after, self.until, self.wanted = after, until, wanted
        self._hit: Hit | None = None
        self._place: Moment | None = None
        self._line: tuple[ExecuteData, int] | None = None
        self._depths: dict[FrameType, int] = {}
        self._turns_left = until.turn
        self._hit_turns, self._line_turns = Turns(), Turns()
        by_line = isinstance(wanted, EngineLines) or until.phase == INSIDE
        self._seeks_mark = by_line and until.mark is not None

    def start(self) -> None:
        self.approach(self.after, self._begin)

    def _begin(self, _: ExecuteData | None) -> None:
        inferior, until = self.inferior, self.until
        busy, inferior.busy = inferior.busy, True
        self.heeds_breakpoints = True
        inferior.plant()
        for op_array in router.op_arrays:
            self.compiled(op_array)
        if isinstance(self.wanted, EngineLines):
            self._trace()
        inferior.busy = busy
        if self._seeks_mark:
            inferior.at(max(until.tick - 1, self.after), self._begin_last_opline)
        else:
            inferior.at(until.tick - (until.phase <= BEFORE), self._finish)

    def _begin_last_opline(self, _: ExecuteData | None) -> None:
        self._trace()
        self.inferior.at(self.until.tick, self._finish)

    def _trace(self) -> None:
        frames = _engine_frames()
        self._depths = {frame: depth for depth, frame in enumerate(reversed(frames), 1)}
        self.inferior.tracer.start(frames)

    def _finish(self, running: ExecuteData | None) -> None:
        self.inferior.watching.check(running)
        self.end()

    def interrupt(self) -> None:
        self.report(Finding(self.after, None, None, self._checkpoints(), interrupted=True))

    def end(self) -> None:
        finding = Finding(self.after, self._hit, self._place, self._checkpoints())
        if unseen := self.inferior.watching.unseen:  # those oplines must be searched again
            hit = self._hit if self._hit and self._hit.moment.tick > unseen[1] else None
            place = self._place if self._place and self._place.tick > unseen[1] else None
            finding = finding._replace(after=unseen[1], hit=hit, place=place)
        self.report(finding)

    def _checkpoints(self) -> list[Checkpoint]:
        return self.inferior.session.state.timeline.checkpoints

    # Breakpoints

    def meet(self, hits: list[Breakpoint], frame: FrameType | None) -> None:
        moment = (
            Moment(clock.now) if frame is None else self._hit_turns.number(moment_of_line(frame))
        )
        if moment.phase != BEFORE or moment[:2] < self.until[:2]:
            self._record(moment, "", hits)

    def notice(self, cause: Cause) -> None:
        """Going backwards, the stop is before the opline that made the change or the error."""
        if cause.hits and clock.now and (cause.phase == AFTER or clock.now < self.until.tick):
            self._record(Moment(clock.now), cause.heading, cause.hits)

    def _record(self, moment: Moment, heading: str, hits: list[Breakpoint]) -> None:
        numbers = [hit.number for hit in hits]
        if self._hit and self._hit.moment[:2] == moment[:2] == (moment.tick, BEFORE):
            heading, numbers = self._hit.heading + heading, self._hit.numbers + numbers
        elif self._hit and self._hit.moment[:2] > moment[:2]:
            return
        self._hit = Hit(moment, heading, numbers)

    # Lines of PHP

    def compiled(self, op_array: OpArray) -> None:
        wanted = self.wanted
        if not (self.heeds_breakpoints and isinstance(wanted, PhpLines)):
            return
        if wanted.frame is None or wanted.frame[1] == op_array.opcodes_address:
            chosen = [op for op in op_array.opcodes if op.index in (wanted.oplines or ())]
            oplines = chosen or line_starts(op_array)
            self.inferior.traps.add("motion", dict.fromkeys(oplines, self._at_opline))

    def _at_opline(self, running: ExecuteData) -> None:
        assert isinstance(self.wanted, PhpLines)
        frame, line = self.wanted.frame, (running, running.opline.lineno)
        if (frame is None or frame[0] == running.address) and (clock.now, BEFORE) < self.until[:2]:
            if line != self._line or self.wanted.oplines:
                self._place = Moment(clock.now)
            self._line = line

    # Lines of the engine

    def enters(self, frame: FrameType) -> bool:
        if not is_engine_call(frame):
            return clock.now == self.until.tick and may_bear(frame, self.until.mark)
        caller = frame.f_back
        while caller is not None and caller not in self._depths and not is_visible(caller):
            caller = caller.f_back
        depth = self._depths.get(caller, _UNTRACED) + 1 if caller else 1
        if depth > self._depth_wanted() and not (self._seeks_mark and clock.now >= self.until.tick):
            return False
        self._depths[frame] = depth
        return True

    def _depth_wanted(self) -> int:
        return self.wanted.depth if isinstance(self.wanted, EngineLines) else 0

    def reach(self, frame: FrameType, hits: list[Breakpoint]) -> None:
        self._end_at_mark(frame, "line")
        if self._depths.get(frame, _UNTRACED) <= self._depth_wanted():
            self._place = self._line_turns.number(moment_of_line(frame))
        super().reach(frame, hits)

    def leave(self, frame: FrameType, result: object, unwinding: bool) -> None:
        self._end_at_mark(frame, "return")
        self._depths.pop(frame, None)

    def _end_at_mark(self, frame: FrameType, event: str) -> None:
        mark = self.until.mark
        if mark and clock.now == self.until.tick and is_marked(frame, event, mark):
            self._turns_left -= 1
            if self._turns_left < 0:
                self.end()
