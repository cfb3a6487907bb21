"""Recognises a line of the engine when a replay comes to it."""

from __future__ import annotations

from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from zdbg.debugger.timeline import Moment
from zdbg.vm.values.heap import heap

_CALLERS_MARKED = 3


def mark_of(frame: FrameType, event: str = "line") -> tuple[Any, ...]:
    """The place, and enough of the state to tell the turns of a loop apart."""
    mark: list[Any] = [frame.f_code.co_name, frame.f_lineno, event, heap.top]
    if frame.f_code.co_name == "execute_ex":  # its other locals depend on what has been fused
        return *mark, frame.f_locals["ex"].address
    for _ in range(_CALLERS_MARKED):
        mark.append(frozenset((name, _summary(value)) for name, value in frame.f_locals.items()))
        caller = frame.f_back
        # Whether the frame further out is a handler or fused code differs from replay to replay.
        if caller is None or _runs_oplines(frame) or _runs_oplines(caller):
            break
        frame = caller
        mark += frame.f_lineno, _calls_left(frame.f_code, frame.f_lasti, frame.f_lineno)
    return tuple(mark)


class Turns:
    """Numbers the moments of one opline that have the same mark."""

    def __init__(self) -> None:
        self._tick = -1
        self._seen: dict[object, int] = {}

    def number(self, moment: Moment, turn: int | None = None) -> Moment:
        """The next turn, unless it is known."""
        if moment.tick != self._tick:
            self._tick, self._seen = moment.tick, {}
        turn = self._seen.get(moment.mark, 0) if turn is None else turn
        self._seen[moment.mark] = turn + 1
        return moment._replace(turn=turn)


def may_bear(frame: FrameType, mark: tuple[Any, ...] | None) -> bool:
    return mark is not None and frame.f_code.co_name == mark[0]


def is_marked(frame: FrameType, event: str, mark: tuple[Any, ...]) -> bool:
    return (frame.f_code.co_name, frame.f_lineno) == mark[:2] and mark_of(frame, event) == mark


@lru_cache(maxsize=4096)
def _calls_left(code: CodeType, offset: int, line: int) -> int:
    """Tells the calls of one line apart. Columns cannot, since code with probes has none."""
    from opcode import opmap

    spans = ((start, end) for start, end, own in code.co_lines() if own == line)
    later = (code.co_code[max(start, offset + 2) : end : 2] for start, end in spans)
    return sum(opcodes.count(opmap["CALL"]) for opcodes in later)


def _runs_oplines(frame: FrameType) -> bool:
    code = frame.f_code
    return "_HANDLER" in code.co_name or code.co_name == "execute_ex" or "<" in code.co_filename[:1]


def _summary(value: object) -> object:
    if isinstance(value, int):
        return value
    if isinstance(value, bytes):
        return len(value)
    return getattr(value, "address", None) or getattr(value, "lineno", None)
