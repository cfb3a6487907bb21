"""Motions that replay the past: to stop at a moment, or to look at one."""

from __future__ import annotations

from collections.abc import Callable

import zdbg.php.disassembly  # noqa: F401  (before a replay takes checkpoints, not after each)
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.cause import Cause
from zdbg.debugger.control.inferior import Motion
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.system.forks import outcome_of
from zdbg.system.signals import signals
from zdbg.targets.process import Site
from zdbg.targets.timeline import BEFORE, Moment

#: Checkpoints are left at these distances before a destination, since the next will be near it.
_APPROACH = (200_000, 10_000, 300)
#: But only where they save more than a fork takes.
_WORTH_SECONDS = 0.015


class Replay(Motion):
    """Runs at full speed until so many oplines have run, heeding nothing."""

    heeds_breakpoints = False

    def approach(self, position: int, then: Callable[[], None]) -> None:
        """A position of -1 lies before PHP has started."""
        inferior = self.inferior
        wanted = {max(position - distance, 0) for distance in _APPROACH}
        stages = sorted(stage for stage in wanted if inferior.process.now <= stage <= position)

        def at_stage(_: Frame) -> None:
            inferior.process.history.checkpoint(_WORTH_SECONDS)
            if inferior.motion is self:  # or else the checkpoint has been woken for another
                go_on()

        def go_on() -> None:
            if stages:
                inferior.at(stages.pop(0), at_stage)
            elif position < 0:
                then()
            else:
                inferior.at(position, lambda _: then())

        go_on()


class Goto(Replay):
    def __init__(self, moment: Moment, cause: Cause) -> None:
        self.moment, self.cause = moment, cause

    def start(self) -> None:
        self.approach(self.moment.tick - 1, self._begin_opline)

    def carried(self) -> Motion:
        return Goto(self.moment, self.cause)

    def _begin_opline(self) -> None:
        if self.moment.phase == BEFORE:
            self.inferior.arrive(self.cause)
        else:
            self.inferior.process.code.run_to_mark(self.moment)
            self.inferior.at(self.moment.tick, lambda _: self.inferior.arrive(self.cause))

    def reach(self, site: Site, hits: list[Breakpoint]) -> None:
        self.cause.turn = self.moment.turn
        self.inferior.halt(site, self.cause)


class LookBefore(Replay):
    """Calls a function just before an opline, and reports what it gives."""

    searching = True

    def __init__(self, tick: int, function: Callable[[Frame], object]) -> None:
        self.tick, self.function = tick, function

    def start(self) -> None:
        self.inferior.at(self.tick - 1, self._look)

    def _look(self, running: Frame) -> None:
        history = self.inferior.process.history
        self.inferior.stand_still()
        history.report(outcome_of(lambda: signals.call(True, self.function, running)))

    def interrupt(self, heading: str, site: Site | None) -> None:
        self.inferior.process.history.report(KeyboardInterrupt())

    def end(self) -> None:
        self.inferior.process.history.report(DebuggerError("The replay ended before that opline."))
