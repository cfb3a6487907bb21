"""Why the script stops, and so what is said about it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.targets.source import Level

#: For `Cause.brief_in`, from a motion that knows.
SAME_FRAME = "same"


class Cause:
    def __init__(
        self, heading: str = "", hits: Iterable[Breakpoint] = (), level: Level | None = None
    ) -> None:
        self.heading = heading
        self.hits = list(hits)
        self.level = level
        self.notes: list[str] = []
        #: The identity of the frame that the move began in, which needs no introduction.
        self.brief_in: Hashable = None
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


def at_opline() -> Cause:
    cause = Cause()
    cause.shows_opline = True
    return cause


def after_step(again: str, in_same_frame: bool) -> Cause:
    cause = Cause()
    cause.again = again
    cause.brief_in = SAME_FRAME if in_same_frame else None
    return cause


def signal_heading(signal: str) -> str:
    return f"\nProgram received signal {signal}.\n"
