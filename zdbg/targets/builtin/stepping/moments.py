"""Recognises a line of the engine when a replay comes to it."""

from __future__ import annotations

from functools import cache, lru_cache
from types import CodeType, FrameType
from typing import Any

from zdbg.targets.builtin.lines import line_of
from zdbg.targets.timeline import BEFORE, DISPATCH, INSIDE, Moment
from zdbg.vm.clock import clock
from zdbg.vm.globals import EG
from zdbg.vm.macro import is_macro
from zdbg.vm.runtime.execution import executor
from zdbg.vm.specialiser.hot import hot_functions
from zdbg.vm.specialiser.probes import code_lines
from zdbg.vm.values.heap import heap

_CALLERS_MARKED = 3
_DEBUGGER = ("zdbg.debugger", "zdbg.targets", "zdbg.php", "zdbg.cview", "zdbg.system")


def mark_of(frame: FrameType, event: str = "line") -> tuple[Any, ...]:
    """The place, and enough of the state to tell the turns of a loop apart."""
    mark: list[Any] = [frame.f_code.co_name, line_of(frame), event, heap.top]
    if frame.f_code.co_name == "execute_ex":  # its other locals depend on what has been fused
        return *mark, frame.f_locals["ex"].address
    for _ in range(_CALLERS_MARKED):
        held = frame.f_locals.items()
        mark.append(frozenset((name, _summary(it)) for name, it in held if "__" not in name))
        caller = frame.f_back
        # What has been inlined in the frames further out differs from replay to replay.
        if caller is None or _runs_oplines(frame) or _runs_oplines(caller) or _varies(caller):
            break
        frame = caller
        mark += line_of(frame), _calls_left(frame.f_code, frame.f_lasti, line_of(frame))
    return tuple(mark)


def moment_of_line(frame: FrameType) -> Moment:
    """The moment at which a frame of the engine is about to run its line."""
    running: Any = EG.current_execute_data
    phase, code = INSIDE, frame.f_code
    if is_handler(frame) and line_of(frame) == code_lines(running.opline.handler)[0]:
        phase = BEFORE
    elif code.co_name == "execute_ex" and line_of(frame) in dispatching_lines():
        phase = DISPATCH
    return Moment(clock.now, phase, mark_of(frame))


@cache
def dispatching_lines() -> frozenset[int]:
    """The lines of the loop that use its variable for the handler: to fetch it, and to call it."""
    import ast

    with open(executor.__file__, "rb") as file:
        names = (node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Name))
    return frozenset(name.lineno for name in names if name.id == "handler")


def is_handler(frame: FrameType) -> bool:
    """Whether this frame is the handler of the running opline."""
    running = EG.current_execute_data
    return (
        running is not None
        and running.runs_php
        and frame.f_code.co_name == running.opline.handler.__name__
    )


def is_debuggers(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").startswith(_DEBUGGER)


def may_bear(frame: FrameType, mark: Any) -> bool:
    return mark is not None and frame.f_code.co_name == mark[0]


def is_marked(frame: FrameType, event: str, mark: Any) -> bool:
    return may_bear(frame, mark) and line_of(frame) == mark[1] and mark_of(frame, event) == mark


@lru_cache(maxsize=4096)
def _calls_left(code: CodeType, offset: int, line: int) -> int:
    """Tells the calls of one line apart. Columns cannot, since code with probes has none."""
    from opcode import opmap

    spans = ((start, end) for start, end, own in code.co_lines() if own == line)
    later = (code.co_code[max(start, offset + 2) : end : 2] for start, end in spans)
    return sum(opcodes.count(opmap["CALL"]) for opcodes in later)


def _runs_oplines(frame: FrameType) -> bool:
    code = frame.f_code
    is_specialised = "_HANDLER" in code.co_name or "_SPEC_" in code.co_name
    return is_specialised or code.co_name == "execute_ex" or "<" in code.co_filename[:1]


def _varies(frame: FrameType) -> bool:
    code = frame.f_code
    is_hot = (code.co_filename, code.co_name) in hot_functions
    return is_hot or is_macro(frame)


def _summary(value: object) -> object:
    if isinstance(value, int):
        return value
    if isinstance(value, bytes):
        return len(value)
    return getattr(value, "address", None) or getattr(value, "lineno", None)
