"""The Stack pane, and the engine function's variables."""

from __future__ import annotations

from zdbg.cview.formatting.values import variable_text
from zdbg.cview.stop import REGISTERS
from zdbg.debugger.session import Session
from zdbg.debugger.stack import Frames, Stack
from zdbg.debugger.views.data import Frame
from zdbg.php.names import function_name
from zdbg.php.structs import Member
from zdbg.php.text import php_text
from zdbg.php.values import Zval

_MOST_FRAMES, _MOST_ARGUMENTS, _SHORT_TEXT = 24, 6, 24


def frames(stack: Stack, is_plain: bool) -> tuple[list[Frame], dict[str, int]]:
    """Those around the selected one, and each level's depth.

    Unwinding a real engine's stack is slow, so the PHP level gets only one frame of it.
    """
    in_engine = stack.current is stack.engine and not is_plain
    levels = (stack.php, stack.engine) if in_engine else (stack.php,)
    shown = [
        _frame(stack, level, number)
        for level in levels
        for number in range(len(level.frames))[max(level.selected - _MOST_FRAMES // 2, 0) :][
            :_MOST_FRAMES
        ]
    ]
    if not (in_engine or is_plain or stack.engine.is_empty):
        shown.append(_frame(stack, stack.engine, stack.engine.selected))
    return shown, {level.level: len(level.frames) for level in levels}


def _frame(stack: Stack, level: Frames, number: int) -> Frame:
    place, arguments = level.place(number), ""
    if level is stack.php:
        pairs = stack.php.arguments(number, _SHORT_TEXT)[:_MOST_ARGUMENTS]
        arguments = ", ".join(f"{name}={text}" if name else text for name, text in pairs)
    name = place.function if place else function_name(level.frames[number].func)
    where = place.position.rpartition("/")[2].removeprefix(" at ") if place else "built in"
    return Frame(level.level, number, name, arguments, where, number == level.selected)


def engine_locals(session: Session, stack: Stack, names: dict[Zval, str]) -> list[Member]:
    """Those that have been assigned. A pointer to a zval is told by the zval's name and value."""
    frame, members = stack.engine_frame, []
    zvals = session.target.structs.zval_locals(frame)
    for name in frame.names():
        if (z := zvals.get(name)) is not None:
            members.append(Member(name, php_text(z, _SHORT_TEXT), names.get(z, "zval")))
        elif name not in REGISTERS:
            text = variable_text(frame.variable(name), session.value_history)
            if not text.startswith("<"):
                members.append(Member(name, text[: 2 * _SHORT_TEXT]))
    return members
