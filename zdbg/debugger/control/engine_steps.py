"""next, step, until and finish through the engine's own code."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.cview.formatting.values import print_value
from zdbg.cview.stop import CFrame
from zdbg.cview.value import Value
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.cause import Cause, after_step
from zdbg.debugger.control.inferior import Motion
from zdbg.targets.process import LineStep, Site


class EngineStep(Motion):
    """To the next statement of a frame, or of its caller if it returns first."""

    def __init__(self, frame: CFrame, step: LineStep, again: str = "") -> None:
        self.frame, self.step, self.again = frame, step, again

    def start(self) -> None:
        self.inferior.process.code.run_to_line(self.frame, self.step)

    def reach(self, site: Site, hits: list[Breakpoint]) -> None:
        if hits:
            self.meet(hits, site)
            return
        code = self.inferior.process.code
        innermost = next(frames := code.frames(site))
        skips, place = self.inferior.context.state.skips.values(), code.place(innermost)
        if any(it.matches(place.function, place.path) for it in skips) and self.frame in frames:
            code.run_to_return(innermost)
        else:
            cause = after_step(self.again, innermost == self.frame)
            if self.step == "next" and innermost != self.frame and self._began_in_handler():
                cause.notes.append(
                    f"that left {self.frame.name}, which has more lines in C; "
                    "`reverse-step` goes back into it, and `reverse-next` to before it"
                )
            self.inferior.halt(site, cause)

    def _began_in_handler(self) -> bool:
        return self.frame.symbol is not None and self.frame.symbol.kind == "handler"

    def returned(self, site: Site, result: Callable[[], Value | None]) -> None:
        """From a function that is skipped."""
        self.start()


class EngineFinish(Motion):
    """To the return of a frame. With a goal, it stops there if that comes first."""

    def __init__(self, frame: CFrame, goal: Breakpoint | None, anywhere: bool) -> None:
        self.frame, self.goal, self._anywhere = frame, goal, anywhere

    def start(self) -> None:
        self.inferior.process.code.run_to_return(self.frame)

    def accepts_goal(self, site: Site | None) -> bool:
        if self._anywhere or site is None:
            return True
        innermost = next(self.inferior.process.code.frames(site))
        return innermost == self.frame or innermost.name != self.frame.name

    def returned(self, site: Site, result: Callable[[], Value | None]) -> None:
        def text() -> str | None:
            value = result()
            return (
                None if value is None else print_value(value, self.inferior.context.value_history)
            )

        cause = Cause()
        cause.returning = True
        cause.result = None if self.goal else text
        self.inferior.halt(site, cause)
