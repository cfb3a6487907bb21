"""next, step, until and finish through the engine's own source."""

from __future__ import annotations

from functools import partial
from types import FrameType

from zdbg.cview.formatting.values import print_value
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.motions import SAME_FRAME, Cause, Motion
from zdbg.targets.builtin.c.frames import EngineFrame, c_frames, is_visible, return_value
from zdbg.vm.clock import clock

#: A call that runs more oplines than this is not one that the user wants to see into.
_LONG_CALL = 1000


class EngineStep(Motion):
    """To the next statement of a frame, or of its caller if it returns first."""

    def __init__(self, frame: FrameType, again: str = "") -> None:
        self.frame = self.first_frame = frame
        self.again = again

    def start(self) -> None:
        self.inferior.tracer.start([self.frame])
        self.inferior.at(clock.now + _LONG_CALL, lambda _: self.inferior.allow_fusion(True))

    def ends_at(self, frame: FrameType) -> bool:
        return frame is self.frame

    def reach(self, frame: FrameType, hits: list[Breakpoint]) -> None:
        if hits or not self.ends_at(frame):
            super().reach(frame, hits)
            return
        cause = Cause()
        cause.again = self.again
        if frame is self.first_frame:
            cause.brief_in = SAME_FRAME
        self.inferior.halt(frame, cause)

    def leave(self, frame: FrameType, result: object, unwinding: bool) -> None:
        if frame is self.frame and (callers := c_frames(frame, show_macro=True)[1:]):
            self.frame = callers[0].python_frame
            self.inferior.tracer.start([self.frame])
            clock.due = 0  # if that is fused code, it returns to the loop


class EngineStepInto(EngineStep):
    def __init__(self, frame: FrameType, again: str = "") -> None:
        super().__init__(frame, again)
        self._entered: FrameType | None = None

    def enters(self, frame: FrameType) -> bool:
        if is_engine_call(frame):
            self._entered = frame
        return frame is self._entered

    def ends_at(self, frame: FrameType) -> bool:
        return frame is self.frame or frame is self._entered


class EngineUntil(EngineStep):
    """As next, but it does not stop at a jump backwards."""

    def __init__(self, frame: FrameType) -> None:
        super().__init__(frame)
        self._line = frame.f_lineno

    def ends_at(self, frame: FrameType) -> bool:
        return frame is self.frame and (
            frame is not self.first_frame or frame.f_lineno > self._line
        )


class EngineFinish(EngineStep):
    """To the return of a frame. With a goal, it stops there if that comes first."""

    def __init__(
        self, frame: EngineFrame, goal: Breakpoint | None = None, anywhere: bool = True
    ) -> None:
        super().__init__(frame.wrapper or frame.python_frame)
        self.finishing, self.goal, self._anywhere = frame, goal, anywhere

    def ends_at(self, frame: FrameType) -> bool:
        return False

    def accepts_goal(self, frame: FrameType | None) -> bool:
        own = self.finishing.python_frame
        return (
            self._anywhere
            or frame is None
            or frame is own
            or frame.f_code.co_name != own.f_code.co_name
        )

    def leave(self, frame: FrameType, result: object, unwinding: bool) -> None:
        if frame is not self.frame or unwinding:
            return
        cause = Cause()
        cause.returning = True
        if self.goal is None:
            cause.result = partial(self._result, result)
        self.inferior.halt(frame, cause)

    def _result(self, result: object) -> str | None:
        value = return_value(self.finishing.symbol, result)
        return None if value is None else print_value(value, self.inferior.session.value_history)


def is_engine_call(frame: FrameType) -> bool:
    """Whether the engine calls this for the script's sake, rather than to load a part of itself."""
    if not is_visible(frame):
        return False
    caller = frame.f_back
    while caller is not None and not is_visible(caller):
        code = caller.f_code
        if code.co_name == "<module>" or "/debugger/" in code.co_filename:
            return code.co_name == "run"  # the call of main
        caller = caller.f_back
    return True
