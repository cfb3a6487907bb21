"""What line tracing is looking for."""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType

from zdbg.targets.builtin.c.frames import c_frames, is_visible
from zdbg.targets.builtin.lines import line_of
from zdbg.targets.builtin.stepping.moments import is_debuggers, is_handler, is_marked, may_bear
from zdbg.targets.timeline import Moment
from zdbg.vm.clock import clock
from zdbg.vm.sapi.cli import main

#: The depth of a frame whose caller is too deep to be traced.
_UNTRACED = 1 << 40


class Goal:
    """This one is never met, which leaves the breakpoints in the frames that are followed."""

    def enters(self, frame: FrameType) -> bool:
        """Whether a call that begins is to be followed."""
        return False

    def is_met(self, frame: FrameType) -> bool:
        """A followed frame is about to run a statement."""
        return False

    def leaves(self, frame: FrameType, result: object, unwinding: bool) -> None:
        pass


class NextHandler(Goal):
    def enters(self, frame: FrameType) -> bool:
        return is_handler(frame)

    is_met = enters


class NextLine(Goal):
    """The next statement of a frame, or of its caller if it returns first."""

    def __init__(self, frame: FrameType, follow: Callable[[FrameType], None]) -> None:
        self.frame, self._follow = frame, follow

    def is_met(self, frame: FrameType) -> bool:
        return frame is self.frame

    def leaves(self, frame: FrameType, result: object, unwinding: bool) -> None:
        if frame is self.frame and (callers := c_frames(frame, show_macro=True)[1:]):
            self.frame = callers[0].python_frame
            self._follow(self.frame)
            clock.due = 0  # if that is fused code, it returns to the loop


class LineInside(NextLine):
    """As the next line, or the first line of a call."""

    _entered: FrameType | None = None

    def enters(self, frame: FrameType) -> bool:
        if is_engine_call(frame):
            self._entered = frame
        return frame is self._entered

    def is_met(self, frame: FrameType) -> bool:
        return frame is self.frame or frame is self._entered


class LaterLine(NextLine):
    """As the next line, but not after a jump backwards."""

    def __init__(self, frame: FrameType, follow: Callable[[FrameType], None]) -> None:
        super().__init__(frame, follow)
        self._first, self._line = frame, line_of(frame)

    def is_met(self, frame: FrameType) -> bool:
        return frame is self.frame and (frame is not self._first or line_of(frame) > self._line)


class Return(Goal):
    def __init__(self, frame: FrameType, returned: Callable[[FrameType, object], None]) -> None:
        self._frame, self._returned = frame, returned

    def leaves(self, frame: FrameType, result: object, unwinding: bool) -> None:
        if frame is self._frame and not unwinding:
            self._returned(frame, result)


class Mark(Goal):
    """A moment in the middle of an opline, in a replay."""

    def __init__(self, moment: Moment) -> None:
        self.moment, self._turns_left = moment, moment.turn

    def enters(self, frame: FrameType) -> bool:
        return may_bear(frame, self.moment.mark)

    def is_met(self, frame: FrameType, event: str = "line") -> bool:
        if clock.now != self.moment.tick or not is_marked(frame, event, self.moment.mark):
            return False
        self._turns_left -= 1
        return self._turns_left < 0


class EachLine(Goal):
    """The statements of frames no deeper than `depth`. At the mark, if any, `done` is called."""

    def __init__(
        self, frames: list[FrameType], depth: int, until: Mark | None, done: Callable[[], None]
    ) -> None:
        self._depths = {frame: depth for depth, frame in enumerate(reversed(frames), 1)}
        self._deepest, self._until, self._done = depth, until, done

    def enters(self, frame: FrameType) -> bool:
        until = self._until if self._until and clock.now >= self._until.moment.tick else None
        if not is_engine_call(frame):
            return until is not None and until.enters(frame)
        caller = frame.f_back
        while caller is not None and caller not in self._depths and not is_visible(caller):
            caller = caller.f_back
        depth = self._depths.get(caller, _UNTRACED) + 1 if caller else 1
        if depth > self._deepest and until is None:
            return False
        self._depths[frame] = depth
        return True

    def is_met(self, frame: FrameType) -> bool:
        if self._until and self._until.is_met(frame):
            self._done()
        return self._depths.get(frame, _UNTRACED) <= self._deepest

    def leaves(self, frame: FrameType, result: object, unwinding: bool) -> None:
        if self._until and self._until.is_met(frame, "return"):
            self._done()
        self._depths.pop(frame, None)


def is_engine_call(frame: FrameType) -> bool:
    """Whether the engine calls this for the script's sake, rather than to load a part of itself."""
    if not is_visible(frame):
        return False
    caller = frame.f_back
    while caller is not None and not is_visible(caller):
        if caller.f_code.co_name == "<module>":
            return False
        if is_debuggers(caller):
            return frame.f_code is main.__code__
        caller = caller.f_back
    return True
