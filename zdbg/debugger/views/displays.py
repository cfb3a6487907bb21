"""The Displays pane."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from zdbg.cview.examine import examine
from zdbg.cview.formatting.notes import notes_for
from zdbg.cview.formatting.values import format_value
from zdbg.debugger.displays import Display
from zdbg.debugger.session import Session
from zdbg.debugger.views.changes import Changes
from zdbg.debugger.views.data import Shown
from zdbg.errors import DebuggerError

_LONG_TEXT = 600
_MAY_WRITE = re.compile(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)|[\w)]\s*\(")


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
        text, note = _without_effect(session, evaluate) if may_write else evaluate()
    except DebuggerError as error:
        return entry(error.message, "error")
    return entry(text[:_LONG_TEXT], "value", note[:_LONG_TEXT])


def _without_effect(session: Session, evaluate: Callable[[], tuple[str, str]]) -> tuple[str, str]:
    """A display may count with a convenience variable, which only a stop should change."""
    history = session.value_history
    kept = history.variables
    history.variables = {name: value.copy() for name, value in kept.items()}
    try:
        return session.target.look_ahead(evaluate)
    finally:
        history.variables = kept


def _evaluate(session: Session, display: Display) -> tuple[str, str]:
    value, text = session.evaluate(display.format.expression), ""
    if not display.examines:
        text = format_value(value, session.value_history, display.format.letter)
        note = next(iter(notes_for(value)), "")
        if note and value.is_zval:
            return note, ""  # a whole zval, union by union, would fill the pane
        return " ".join(text.split()) if "\n" in text else text, note
    for piece in examine(display.format, value, session.value_history):
        if len(text := text + piece) > _LONG_TEXT:
            break
    return " ".join(text.split()), ""
