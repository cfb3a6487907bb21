"""Recognises a line of the engine when a replay comes to it."""

from __future__ import annotations

import itertools
from types import FrameType
from typing import Any

from zdbg.vm.values.heap import heap

_CALLERS_MARKED = 3


def mark_of(frame: FrameType, event: str = "line") -> tuple[Any, ...]:
    """The place, and enough of the state to tell the turns of a loop apart."""
    mark: list[Any] = [frame.f_code.co_name, frame.f_lineno, event, heap.top]
    for _ in range(_CALLERS_MARKED):
        mark.append([_summary(value) for value in frame.f_locals.values()])
        caller = frame.f_back
        # Whether the frame further out is a handler or fused code differs from replay to replay.
        if caller is None or _runs_oplines(frame) or _runs_oplines(caller):
            break
        frame = caller
        mark.append(next(itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)))
    return tuple(mark)


def is_marked(frame: FrameType, event: str, mark: tuple[Any, ...]) -> bool:
    return (frame.f_code.co_name, frame.f_lineno) == mark[:2] and mark_of(frame, event) == mark


def _runs_oplines(frame: FrameType) -> bool:
    code = frame.f_code
    return "_HANDLER" in code.co_name or code.co_name == "execute_ex" or "<" in code.co_filename[:1]


def _summary(value: object) -> object:
    if isinstance(value, int):
        return value
    return len(value) if isinstance(value, bytes) else getattr(value, "address", None)
