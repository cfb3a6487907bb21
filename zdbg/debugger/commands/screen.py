"""Arranging the workbench. The front end carries these out."""

from __future__ import annotations

from collections.abc import Iterable

from zdbg.debugger.commands.registry import command
from zdbg.debugger.events import Request
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError

_LAYOUTS = "split|src|asm|regs|heap|cmd|next|prev"
_PANES = "cmd|src|asm|handler|variables|value|heap|stack|breakpoints|displays|output|next|prev"
_THEMES = "dark|light"


def _choice(noun: str, word: str, choices: Iterable[str]) -> str:
    names = list(choices)
    matches = [word] if word in names else [name for name in names if name.startswith(word)]
    if word and len(matches) == 1:
        return matches[0]
    problem = f'{"Ambiguous" if matches else "Unrecognized"} {noun} name "{word}".'
    problem = problem if word else f"Argument required (a {noun} name)."
    raise DebuggerError(f"{problem}  Choose from: {', '.join(matches or names)}.")


@command("layout", usage="layout NAME | next | prev", complete=_LAYOUTS)
def layout_command(session: Session, argument: str) -> None:
    """Choose which panes the workbench shows.

    split  as many as there is room for
    src    the PHP source and its variables
    asm    the oplines and the handler
    regs   the variables, and a picture of the selected one
    heap   the variables and the heap, with arrows
      cmd    a large console, as for a tour
    """
    session.console.post(Request("layout", _choice("layout", argument, _LAYOUTS.split("|"))))


@command("focus", "fs", usage="focus PANE | next | prev", complete=_PANES)
def focus_command(session: Session, argument: str) -> None:
    """Bring a pane of the workbench into view, and give it the arrow keys.

    The panes are src, asm, handler, variables (or regs), value, heap, stack, breakpoints, displays
    and output. What you type still goes to the console. `focus cmd` or Esc gives the keys back.
    """
    word = "variables" if argument == "regs" else argument
    session.console.post(Request("focus", _choice("window", word, _PANES.split("|"))))


@command("set theme", usage="set theme dark | light", complete=_THEMES)
def set_theme(session: Session, argument: str) -> None:
    """Choose the workbench's colours. In the init file, it holds for every session."""
    theme = _choice("theme", argument, _THEMES.split("|"))
    if session.options.terminal and not session.options.plain:
        session.console.post(Request("theme", theme))
