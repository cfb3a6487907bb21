"""Shows values at the C level: their notes, and the displays."""

from __future__ import annotations

from zdbg.cview.examine import examine
from zdbg.cview.formatting.notes import notes_for
from zdbg.cview.formatting.values import format_value
from zdbg.cview.value import Value
from zdbg.debugger.displays import Display
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError


def show_notes(session: Session, value: Value) -> None:
    for note in notes_for(value) if session.settings.notes else ():
        session.console.note(note)


def php_result(value: Value) -> str | None:
    """PHP's text of the zval that a path has given."""
    from zdbg.php.expressions.evaluator import PhpValue

    return value.text() if isinstance(value, PhpValue) and value.is_zval else None


def show_displays(session: Session) -> None:
    for display in session.state.displays.entries.values():
        if display.enabled and display.is_in_scope(session.scope):
            show_display(session, display)


def show_display(session: Session, display: Display) -> None:
    format = display.format
    if display.examines:
        count = "" if format.count == 1 else format.count
        size = "" if format.letter in ("s", "i") else format.size
        session.console.out(
            f"{display.number}: x/{count}{format.letter or 'x'}{size} {format.expression}"
        )
        session.console.out("  " if format.count == 1 and format.letter != "i" else "\n")
    else:
        session.console.out(f"{display.number}: {display.letters}{format.expression} = ")
    try:
        _show_value(session, display, session.evaluate(format.expression))
    except DebuggerError as error:
        session.console.out(f"<error: {error.message}>\n")


def _show_value(session: Session, display: Display, value: Value) -> None:
    if display.examines:
        session.console.out("".join(examine(display.format, value, session.value_history)))
    elif not display.format.letter and (text := php_result(value)):
        session.console.out(f"{text}\n")
    else:
        session.console.out(
            format_value(value, session.value_history, display.format.letter) + "\n"
        )
        show_notes(session, value)
