"""Arranging the workbench. The front end carries these out."""

from __future__ import annotations

from collections.abc import Iterable

from zdbg.debugger.commands.registry import command
from zdbg.debugger.events import Request
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError

_LAYOUTS = "split|php|source|oplines|values|heap|console|next|prev"
_PANES = (
    "source|oplines|handler|variables|value|heap|stack|breakpoints|displays|output|console"
    "|next|prev"
)
#: The front end knows these by gdb's names.
_GDB_NAMES = {"source": "src", "oplines": "asm", "console": "cmd"}
_THEMES = "dark|light"


def _choice(noun: str, word: str, choices: Iterable[str]) -> str:
    names = list(choices)
    matches = [word] if word in names else [name for name in names if name.startswith(word)]
    if word and len(matches) == 1:
        return matches[0]
    problem = f'{"Ambiguous" if matches else "Unrecognized"} {noun} name "{word}".'
    problem = problem if word else f"Argument required (a {noun} name)."
    raise DebuggerError(f"{problem}  Choose from: {', '.join(matches or names)}.")


def _gdb_name(noun: str, word: str, choices: str, regs: str) -> str:
    """gdb's names work too, and come first when abbreviated: `layout p` is `layout prev`."""
    gdbs = [it for it in (*_GDB_NAMES.values(), "regs", "prev") if it.startswith(word)]
    if len(gdbs) == 1 and word != "s":
        return regs if gdbs == ["regs"] else gdbs[0]
    name = _choice(noun, word, choices.split("|"))
    return _GDB_NAMES.get(name, name)


@command("layout", usage="layout NAME | next | prev", complete=_LAYOUTS)
def layout_command(session: Session, argument: str) -> None:
    """Choose which panes the workbench shows.

    split    as many as there is room for
    php      the source, the variables and the calls, with nothing of the engine
    source   the source, and its variables as zvals
    oplines  the oplines and the handler
    values   the variables, and a picture of the selected one
    heap     the variables and the heap, with arrows
    console  a large console

    gdb's names work too: src, asm, regs and cmd.
    """
    session.console.post(Request("layout", _gdb_name("layout", argument, _LAYOUTS, "values")))


@command("focus", "fs", usage="focus PANE | next | prev", complete=_PANES)
def focus_command(session: Session, argument: str) -> None:
    """Bring a pane of the workbench into view, and give it the arrow keys.

    The panes are source, oplines, handler, variables, value, heap, stack, breakpoints, displays and
    output. What you type still goes to the console. `focus console` or Esc gives the keys back.
    gdb's names work too: src, asm, regs and cmd.
    """
    session.console.post(Request("focus", _gdb_name("window", argument, _PANES, "variables")))


@command("set theme", usage="set theme dark | light", complete=_THEMES)
def set_theme(session: Session, argument: str) -> None:
    """Choose the workbench's colours. In the init file, it holds for every session."""
    theme = _choice("theme", argument, _THEMES.split("|"))
    if session.options.terminal and not session.options.plain:
        session.console.post(Request("theme", theme))
