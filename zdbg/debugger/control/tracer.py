"""Python's line tracing, which is on only while a motion needs it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import FrameType
from typing import TYPE_CHECKING, Any

from zdbg.debugger.sources import statement_starts

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior


class Tracer:
    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        #: The frames being followed, each with the first line of the statement that it is in.
        self._statements: dict[FrameType, int] = {}
        self._unwinding: FrameType | None = None

    def start(self, frames: Iterable[FrameType] = ()) -> None:
        """Follows these frames, and those calls that the motion wants."""
        self._inferior.allow_fusion(False)
        for frame in frames:
            self._statements[frame] = _statement(frame)
            frame.f_trace = self._event
        sys.settrace(self._call)

    def stop(self) -> None:
        sys.settrace(None)
        for frame in self._statements:
            frame.f_trace = None
        self._statements.clear()

    def _call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if self._inferior.busy or not self._inferior.motion.enters(frame):
            return None
        self._statements[frame] = 0
        return self._event

    def _event(self, frame: FrameType, event: str, argument: object) -> Any:
        inferior = self._inferior
        if event == "exception":
            self._unwinding = frame
        elif event == "return":
            self._statements.pop(frame, None)
            inferior.motion.leave(frame, argument, self._unwinding is frame)
        elif (statement := _statement(frame)) != self._statements.get(frame, statement):
            self._statements[frame], self._unwinding = statement, None
            inferior.motion.reach(frame, inferior.planting.at_traced_line(frame))
        return frame.f_trace


def _statement(frame: FrameType) -> int:
    path = frame.f_code.co_filename
    return 0 if path.startswith("<") else statement_starts(path)[frame.f_lineno or 0]
