"""Expressions that are printed at every stop."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from zdbg.cview.examine import Format, examine
from zdbg.cview.expressions.effects import check_only_reads
from zdbg.cview.expressions.parsing import check_names
from zdbg.cview.formatting.values import format_value
from zdbg.cview.scope import Scope
from zdbg.cview.stop import REGISTERS
from zdbg.cview.value import Value
from zdbg.debugger.commands.printing import show_notes
from zdbg.debugger.commands.registry import command
from zdbg.errors import DebuggerError

if TYPE_CHECKING:
    from zdbg.debugger.session import Session


class Display:
    def __init__(self, number: int, argument: str) -> None:
        self.number = number
        self.format = Format(argument)
        self.enabled = True
        #: The engine function whose variables it uses. It is shown only there.
        self.function: str | None = None

    @property
    def examines(self) -> bool:
        return bool(self.format.size) or self.format.letter in ("s", "i")

    @property
    def letters(self) -> str:
        format = self.format
        if self.examines:
            return f"/{format.count}{format.size or 'b'}{format.letter or 'x'} "
        return f"/{format.letter} " if format.letter else ""

    def is_in_scope(self, scope: Scope) -> bool:
        return self.function in (None, scope.frame and scope.frame.name)

    def show(self, session: Session) -> None:
        format = self.format
        if self.examines:
            count = "" if format.count == 1 else format.count
            size = "" if format.letter in ("s", "i") else format.size
            session.out(f"{self.number}: x/{count}{format.letter or 'x'}{size} {format.expression}")
            session.out("  " if format.count == 1 and format.letter != "i" else "\n")
        else:
            session.out(f"{self.number}: {self.letters}{format.expression} = ")
        try:
            self._show_value(session, session.evaluate(format.expression))
        except DebuggerError as error:
            session.out(f"<error: {error.message}>\n")

    def _show_value(self, session: Session, value: Value) -> None:
        if self.examines:
            session.out("".join(examine(self.format, value, session.value_history)))
        else:
            session.out(format_value(value, session.value_history, self.format.letter) + "\n")
            show_notes(session, value)


class Displays:
    def __init__(self) -> None:
        self.entries: dict[int, Display] = {}
        self.last_number = 0

    def show(self, session: Session) -> None:
        for display in self.entries.values():
            if display.enabled and display.is_in_scope(session.scope):
                display.show(session)


def _chosen(session: Session, argument: str) -> list[Display]:
    """The displays with these numbers or in these ranges, or all of them."""
    entries: dict[int, Display] = session.displays.entries
    if not argument:
        return list(entries.values())
    chosen = []
    for word in argument.split():
        if not (found := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)):
            raise DebuggerError("Arguments must be display numbers.")
        first, last = int(found[1]), int(found[2] or found[1])
        within = [display for number, display in entries.items() if first <= number <= last]
        if not within:
            session.out(f"No display number {first}.\n")
        chosen += within
    return chosen


@command("display", usage="display[/FMT] [EXPR]", complete="expression")
def display_command(session: Session, argument: str) -> None:
    """Print an expression at every stop. Without one, print them all now.

    An expression that uses an engine function's variables is shown only in that function.
    """
    displays: Displays = session.displays
    if not argument:
        displays.show(session)
        return
    display, scope = Display(displays.last_number + 1, argument), session.scope
    used = check_names(
        display.format.expression, scope, scope.frame.symbol if scope.frame else None
    )
    check_only_reads(
        display.format.expression,
        session.c_target.facts,
        "A display",
        session.value_history.variables,
    )
    if scope.frame and used.difference(REGISTERS):
        display.function = scope.frame.name
    displays.last_number = display.number
    displays.entries[display.number] = display
    if session.from_tty:
        display.show(session)


@command("undisplay", "delete display", usage="undisplay [NUMBER...]")
def undisplay_command(session: Session, argument: str) -> None:
    """Stop printing some expressions at every stop, or all of them."""
    if argument or session.confirm("Delete all auto-display expressions?"):
        for display in _chosen(session, argument):
            session.displays.entries.pop(display.number, None)


@command("enable display", usage="enable display [NUMBER...]")
def enable_display(session: Session, argument: str) -> None:
    """Print some expressions at every stop again."""
    for display in _chosen(session, argument):
        display.enabled = True


@command("disable display", usage="disable display [NUMBER...]")
def disable_display(session: Session, argument: str) -> None:
    """Keep some expressions, but do not print them for now."""
    for display in _chosen(session, argument):
        display.enabled = False


@command("info display")
def info_display(session: Session, argument: str) -> None:
    """List the expressions that are printed at every stop."""
    if not session.displays.entries:
        session.out("There are no auto-display expressions now.\n")
        return
    session.out("Auto-display expressions now in effect:\nNum Enb Expression\n")
    for display in _chosen(session, ""):
        remark = (
            ""
            if display.is_in_scope(session.scope)
            else " (cannot be evaluated in the current context)"
        )
        text = f"{display.letters}{display.format.expression}{remark}"
        session.out(f"{display.number}:   {'y' if display.enabled else 'n'}  {text}\n")
