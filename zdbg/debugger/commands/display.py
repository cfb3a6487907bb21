"""Expressions that are printed at every stop."""

from __future__ import annotations

import re
from functools import partial

from zdbg.cview.examine import Format
from zdbg.cview.expressions.effects import check_only_reads
from zdbg.cview.expressions.parsing import check_names
from zdbg.cview.stop import REGISTERS
from zdbg.debugger.checks import may_define
from zdbg.debugger.commands.registry import command
from zdbg.debugger.displays import Display
from zdbg.debugger.printing import show_display, show_displays
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError


def _chosen(session: Session, argument: str) -> list[Display]:
    """The displays with these numbers or in these ranges, or all of them."""
    entries = session.state.displays.entries
    if not argument:
        return list(entries.values())
    chosen = []
    for word in argument.split():
        if not (found := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)):
            raise DebuggerError("Arguments must be display numbers.")
        first, last = int(found[1]), int(found[2] or found[1])
        within = [display for number, display in entries.items() if first <= number <= last]
        if not within:
            session.console.out(f"No display number {first}.\n")
        chosen += within
    return chosen


@command("display", usage="display[/FMT] [EXPR]", complete="expression")
def display_command(session: Session, argument: str) -> None:
    """Print an expression at every stop. Without one, print them all now.

    An expression that uses an engine function's variables is shown only in that function.
    """
    displays = session.state.displays
    if not argument:
        show_displays(session)
        return
    display, scope = Display(displays.last_number + 1, Format(argument)), session.scope
    scope.expects_constant = partial(may_define, session)
    used = check_names(
        display.format.expression, scope, scope.frame.symbol if scope.frame else None
    )
    check_only_reads(display.format.expression, scope, "A display", scope.history.variables)
    if scope.frame and used.difference(REGISTERS):
        display.function = scope.frame.name
    displays.last_number = display.number
    displays.entries[display.number] = display
    if session.console.from_tty:
        show_display(session, display)


@command("undisplay", "delete display", usage="undisplay [NUMBER...]")
def undisplay_command(session: Session, argument: str) -> None:
    """Stop printing some expressions at every stop, or all of them."""
    if argument or session.console.confirm("Delete all auto-display expressions?"):
        for display in _chosen(session, argument):
            session.state.displays.entries.pop(display.number, None)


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
    if not session.state.displays.entries:
        session.console.out("There are no auto-display expressions now.\n")
        return
    session.console.out("Auto-display expressions now in effect:\nNum Enb Expression\n")
    for display in _chosen(session, ""):
        remark = (
            ""
            if display.is_in_scope(session.scope)
            else " (cannot be evaluated in the current context)"
        )
        text = f"{display.letters}{display.format.expression}{remark}"
        session.console.out(f"{display.number}:   {'y' if display.enabled else 'n'}  {text}\n")
