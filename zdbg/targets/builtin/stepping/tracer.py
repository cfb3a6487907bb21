"""Python's line tracing, which is on only while a step needs it."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from types import FrameType
from typing import Any

from zdbg.targets.builtin.gate import gate
from zdbg.targets.builtin.lines import line_of
from zdbg.targets.builtin.source import source_lines
from zdbg.targets.builtin.stepping.fusion import forbid_fusion
from zdbg.targets.builtin.stepping.goals import Goal

_STRING_OR_COMMENT = r'''(?s)""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#[^\n]*'''


class Tracer:
    def __init__(self, reached: Callable[[FrameType, bool], None]) -> None:
        """`reached` is told of each statement of a followed frame, and whether it is the goal."""
        self._reached = reached
        self.goal = Goal()
        #: The frames being followed, each with the first line of the statement that it is in.
        self._statements: dict[FrameType, int] = {}
        self._unwinding: FrameType | None = None

    def follow(self, frames: Iterable[FrameType] = ()) -> None:
        """These frames, and those calls that the goal wants."""
        forbid_fusion("tracing", True)
        for frame in frames:
            self._statements[frame] = _statement(frame)
            frame.f_trace = self._event
        sys.settrace(self._call)

    def stop(self) -> None:
        sys.settrace(None)
        for frame in self._statements:
            frame.f_trace = None
        self._statements.clear()
        self.goal = Goal()
        forbid_fusion("tracing", False)

    def _call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if gate.closed or not self.goal.enters(frame):
            return None
        self._statements[frame] = 0
        return self._event

    def _event(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "exception":
            self._unwinding = frame
        elif event == "return":
            self._statements.pop(frame, None)
            self.goal.leaves(frame, argument, self._unwinding is frame)
        elif (statement := _statement(frame)) != self._statements.get(frame, statement):
            self._statements[frame], self._unwinding = statement, None
            self._reached(frame, self.goal.is_met(frame))
        return frame.f_trace


def _statement(frame: FrameType) -> int:
    path = frame.f_code.co_filename
    return 0 if path.startswith("<") else _statement_starts(path)[line_of(frame)]


@cache
def _statement_starts(path: str) -> list[int]:
    """For each line of an engine file, the line on which its statement starts.

    Counting oplines is no part of what the engine does for a script, so those lines get no stop.
    """
    text = "\n".join(source_lines(path))
    code = re.sub(_STRING_OR_COMMENT, lambda found: "\n" * found[0].count("\n"), text)
    starts, depth = [0], 0
    for number, line in enumerate(code.split("\n"), 1):
        starts.append(starts[-1] if depth or "clock." in line else number)
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    return starts
