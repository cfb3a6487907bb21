"""How the script moves on from a stop, and what ends the move."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import TYPE_CHECKING, Any

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.marks import mark_of
from zdbg.debugger.sources import engine_lines
from zdbg.debugger.timeline import BEFORE, DISPATCH, INSIDE, Moment
from zdbg.vm.clock import clock
from zdbg.vm.globals import EG
from zdbg.vm.specialiser.probes import code_lines
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior

#: For `Cause.brief_in`, from a motion that knows.
SAME_FRAME = "same"
SIGINT_HEADING = "\nProgram received signal SIGINT, Interrupt.\n"


class Cause:
    """Why the script stops, and so what is said about it."""

    def __init__(
        self, heading: str = "", hits: Iterable[Breakpoint] = (), level: str | None = None
    ) -> None:
        self.heading = heading
        self.hits = list(hits)
        self.level = level
        self.notes: list[str] = []
        #: The identity of the frame that the move began in, which needs no introduction.
        self.brief_in: object = None
        #: Where in the opline the stop is, if not at a line of the engine.
        self.phase: int | None = None
        #: The frame of the stop is just returning, and is no longer shown.
        self.returning = False
        #: Gives the text of the value that `finish` returned.
        self.result: Callable[[], str | None] | None = None
        #: The turn of the stop's moment, if a replay has counted it.
        self.turn: int | None = None
        self.shows_opline = False
        #: A command that goes on with a count of steps.
        self.again = ""


class Motion:
    """Runs to a breakpoint. Until it has started, any motion is plain data."""

    #: In a fork that only searches the past, and reports to the process that asked.
    scouting = False
    heeds_breakpoints = True
    #: A breakpoint of the motion's own, which has no number.
    goal: Breakpoint | None = None
    inferior: Inferior

    def start(self) -> None:
        """Sets the alarm, the traps and the tracing that the motion needs."""

    def carried(self) -> Motion:
        """What goes on with the motion in another process, between two oplines."""
        return Motion() if type(self) is Motion else Arrival(Cause())

    def meet(self, hits: list[Breakpoint], frame: FrameType | None) -> None:
        """Breakpoints want a stop: at a line of the engine, or else before an opline."""
        if self.goal in hits and not self.accepts_goal(frame):
            hits = [hit for hit in hits if hit is not self.goal]
        if hits:
            cause = Cause(hits=hits)
            self.inferior.halt(frame, cause) if frame else self.inferior.arrive(cause)

    def accepts_goal(self, frame: FrameType | None) -> bool:
        return True

    def notice(self, cause: Cause) -> None:
        """A watchpoint, a catchpoint or an error wants a stop, here and now."""
        self.inferior.halt(sys._getframe(), cause)

    def interrupt(self) -> None:
        self.inferior.arrive(Cause(SIGINT_HEADING))

    def compiled(self, op_array: OpArray) -> None:
        pass

    def end(self) -> None:
        """The script is over."""

    # While tracing is on

    def enters(self, frame: FrameType) -> bool:
        return False

    def reach(self, frame: FrameType, hits: list[Breakpoint]) -> None:
        """A followed frame is about to run a statement, at which these breakpoints want a stop."""
        if hits:
            self.meet(hits, frame)

    def leave(self, frame: FrameType, result: object, unwinding: bool) -> None:
        pass


class Arrival(Motion):
    """Goes from between two oplines to the first line of the next one's handler.

    Every stop before an opline is made there, whatever its level. So the handler is there to be
    looked at and stepped through, and several reasons to stop make one stop.
    """

    def __init__(self, cause: Cause) -> None:
        self.cause = cause

    def start(self) -> None:
        self.inferior.tracer.start()

    def carried(self) -> Motion:
        self.cause.result = None
        return Arrival(self.cause)

    def meet(self, hits: list[Breakpoint], frame: FrameType | None) -> None:
        self.cause.hits += [hit for hit in hits if hit not in self.cause.hits]

    def interrupt(self) -> None:
        self.cause.heading = SIGINT_HEADING

    def enters(self, frame: FrameType) -> bool:
        return is_handler(frame)

    def reach(self, frame: FrameType, hits: list[Breakpoint]) -> None:
        if is_handler(frame):
            self.meet(hits, frame)
            self.inferior.halt(frame, self.cause)


class OplineSteps(Motion):
    """stepi: so many oplines on, in whichever frame."""

    def __init__(self, tick: int) -> None:
        self.tick = tick

    def start(self) -> None:
        if self.tick == clock.now:
            self._arrive(None)
        else:
            self.inferior.at(self.tick - 1, self._arrive)

    def carried(self) -> Motion:
        return OplineSteps(self.tick)

    def _arrive(self, _: ExecuteData | None) -> None:
        cause = Cause()
        cause.shows_opline = True
        self.inferior.arrive(cause)


def is_handler(frame: FrameType) -> bool:
    """Whether this frame is the handler of the running opline."""
    running = EG.current_execute_data
    return (
        running is not None
        and running.runs_php
        and frame.f_code.co_name == running.opline.handler.__name__
    )


def moment_of_line(frame: FrameType) -> Moment:
    """The moment at which a frame of the engine is about to run its line."""
    running: Any = EG.current_execute_data
    phase, code = INSIDE, frame.f_code
    if is_handler(frame) and frame.f_lineno == code_lines(running.opline.handler)[0]:
        phase = BEFORE
    elif code.co_name == "execute_ex":
        phase = (
            DISPATCH if "handler" in engine_lines(code.co_filename)[frame.f_lineno - 1] else phase
        )
    return Moment(clock.now, phase, mark_of(frame))
