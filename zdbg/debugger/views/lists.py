"""The call stack, the engine function's variables, the breakpoints and the displays."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from zdbg.cview.examine import examine
from zdbg.cview.formatting.notes import notes_for
from zdbg.cview.formatting.values import format_value, variable_text
from zdbg.cview.stop import REGISTERS
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.stack import Frames, Stack
from zdbg.debugger.views.changes import Changes
from zdbg.debugger.views.data import Frame, Shown, Spot, Stop
from zdbg.errors import DebuggerError
from zdbg.php.names import function_name
from zdbg.php.structs import Member
from zdbg.php.text import php_text
from zdbg.php.values import Zval

if TYPE_CHECKING:
    from zdbg.debugger.displays import Display
    from zdbg.debugger.session import Session

_MOST_FRAMES, _MOST_ARGUMENTS, _SHORT_TEXT, _LONG_TEXT = 24, 6, 24, 600
_MAY_WRITE = re.compile(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)|[\w)]\s*\(")


def frames(stack: Stack) -> list[Frame]:
    """At both levels, those around the selected one."""
    return [
        _frame(stack, level, number)
        for level in (stack.php, stack.engine)
        for number in range(len(level.frames))[max(level.selected - _MOST_FRAMES // 2, 0) :][
            :_MOST_FRAMES
        ]
    ]


def _frame(stack: Stack, level: Frames, number: int) -> Frame:
    place, arguments = level.place(number), ""
    if level is stack.php:
        pairs = stack.php.arguments(number, _SHORT_TEXT)[:_MOST_ARGUMENTS]
        arguments = ", ".join(f"{name}={text}" if name else text for name, text in pairs)
    name = place.function if place else function_name(level.frames[number].func)
    where = f"{place.file.rpartition('/')[2]}:{place.line}" if place else "built in"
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


def stop(found: Breakpoint) -> Stop:
    spots = [Spot(place.path, place.line, place.address, place.function) for place in found.places]
    what = found.what
    if found.php and found.places and not found.php.function:
        what = f"{found.places[0].file}:{found.places[0].line}"
    kind = "temporary" if found.disposition == "del" else found.kind
    return Stop(found.number, kind, what, found.enabled, found.condition, found.hits, spots)


def displays(session: Session, changes: Changes) -> list[Shown]:
    shown = [_shown(session, display) for display in session.state.displays.entries.values()]
    return [
        entry._replace(changed=changes.differs(("display", entry.number), entry.text))
        for entry in shown
    ]


def _shown(session: Session, display: Display) -> Shown:
    entry = partial(Shown, display.number, display.letters + display.format.expression)
    if not display.enabled:
        return entry("disabled", "off")
    if session.stack is None:
        return entry("not running", "off")
    if not display.is_in_scope(session.scope):
        return entry(f"only in {display.function}", "off")
    evaluate = partial(_evaluate, session, display)
    try:
        may_write = _MAY_WRITE.search(display.format.expression)
        text, note = session.target.look_ahead(evaluate) if may_write else evaluate()
    except DebuggerError as error:
        return entry(error.message, "error")
    return entry(text[:_LONG_TEXT], "value", note[:_LONG_TEXT])


def _evaluate(session: Session, display: Display) -> tuple[str, str]:
    value, text = session.evaluate(display.format.expression), ""
    if not display.examines:
        text = format_value(value, session.value_history, display.format.letter)
        note = next(iter(notes_for(value)), "")
        if note and value.type.size == 16 and "u1" in value.type.members:
            return note, ""  # a whole zval, union by union, would fill the pane
        return " ".join(text.split()) if "\n" in text else text, note
    for piece in examine(display.format, value, session.value_history):
        if len(text := text + piece) > _LONG_TEXT:
            break
    return " ".join(text.split()), ""
