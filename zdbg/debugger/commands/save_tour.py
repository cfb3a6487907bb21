"""The commands typed so far: listing them, and making a tour of them."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from zdbg.debugger.arguments import count_argument, file_argument, save_file
from zdbg.debugger.commands.registry import command, split_command
from zdbg.debugger.lessons import Lesson, Remark, Step, lesson_text
from zdbg.debugger.scripts import Statement
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.debugger.typed import KEPT, Entry
from zdbg.errors import DebuggerError

_LISTED = 10
_LEFT_OUT = ("save tour", "show commands", "help", "tour", "quit")


@command("show commands", usage="show commands [N]")
def show_commands(session: Session, argument: str) -> None:
    """Show the last ten commands that you typed, or the ten around number N."""
    entries = [entry for entry in session.state.typed.entries if entry.is_typed]
    if argument:
        first = count_argument(session, argument) - _LISTED // 2
        entries = [entry for entry in entries if entry.number >= first][:_LISTED] or entries
    for entry in entries[-_LISTED:]:
        session.console.out(f"{entry.number:5}  {printable_text(entry.statement.line)}\n")


@command("save tour", usage="save tour FILE", complete="file")
def save_tour(session: Session, argument: str) -> None:
    """Write the commands typed for this script as a lesson, for `tour FILE` to play.

    A comment that you typed starts a step, as its commentary. Without comments, each command is a
    step. Commands that failed are left out. It asks before it replaces a file.
    """
    if not argument:
        raise DebuggerError("Argument required (file name in which to save)")
    path, script = file_argument(argument), session.state.php.script
    if script is None:
        raise DebuggerError("A tour needs a script, and none is loaded.", "`file SCRIPT` loads one")
    if os.path.realpath(path) == os.path.realpath(script):
        raise DebuggerError(f"{printable_text(path)} is the script.", "a tour is named NAME.gdb")
    entries = _for_this_script(session)
    if not any(isinstance(item, Statement) for item in map(_item, entries)):
        raise DebuggerError("Nothing to save.")
    steps = _steps(entries)
    if words := entries[0].php.arguments:
        steps[0].insert(0, Statement(f"set args {shlex.join(words)}"))
    title = f"A tour of {printable_text(os.path.basename(script))}"
    lesson = Lesson(
        title, os.path.abspath(script), "php" if entries[0].is_real else "builtin", steps
    )
    shown = printable_text(path)
    if os.path.lexists(path) and not session.console.confirm(f"Replace {shown}?", False):
        raise DebuggerError(f"{shown} exists, and is left as it is.")
    save_file(path, os.fsencode(lesson_text(path, lesson)))
    session.console.chat(f"Saved to file '{shown}'.\n")


def _name(entry: Entry) -> str:
    with suppress(DebuggerError):
        return split_command(entry.statement.line)[0]
    return ""


def _for_this_script(session: Session) -> list[Entry]:
    """Those since it was loaded, which are worth playing again."""
    state = session.state
    entries = [*state.typed.entries, Entry(0, Statement(""), state.php, False)]
    kept: list[Entry] = []
    for entry, after in pairwise(entries):
        name = _name(entry)
        if entry.php.script not in (None, after.php.script) or _starts_tour(entry):
            kept = []
        if entry.php.script != after.php.script and name in ("run", "start"):
            line = f"{name} {shlex.join(after.php.arguments)}".rstrip()
            kept.append(entry._replace(statement=Statement(line)))
        elif entry.has_failed or name in (*_LEFT_OUT, "file"):
            continue
        elif kept or not name.startswith("target "):
            kept.append(entry)
    if len(entries) > KEPT and kept and kept[0] is entries[0]:
        raise DebuggerError(f"Only the last {KEPT} commands are kept, so the start is missing.")
    return kept


def _starts_tour(entry: Entry) -> bool:
    words = entry.statement.line.split()
    return _name(entry) == "tour" and not entry.has_failed and words[1:] not in _NO_START


_NO_START: tuple[list[str], ...] = ([], ["next"], ["stop"])


def _item(entry: Entry) -> Remark | Statement:
    line = entry.statement.line
    return Remark(line[1:].strip()) if line.startswith("#") else entry.statement


def _steps(entries: list[Entry]) -> list[Step]:
    items = [*map(_item, entries)]
    if not any(isinstance(item, Remark) for item in items):
        return [[item] for item in items]
    return list(_commented_steps(items))


def _commented_steps(items: Step) -> Iterator[Step]:
    step: Step = []
    for item in items:
        if isinstance(item, Remark) and step and isinstance(step[-1], Statement):
            yield step
            step = []
        step.append(item)
    yield step
