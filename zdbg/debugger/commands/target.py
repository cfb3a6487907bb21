"""Choosing the engine."""

from __future__ import annotations

from zdbg.debugger.arguments import file_argument
from zdbg.debugger.commands.registry import command
from zdbg.debugger.engines import switch_target, try_engine
from zdbg.debugger.handoff import Order
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError


@command("target php", usage="target php [PHP]", complete="file")
def target_php(session: Session, argument: str) -> None:
    """Debug on a real PHP: a path, a name on the PATH, or else `php`.

    It needs x86-64 Linux and PHP 7.4 or 8.0 to 8.5. Breakpoints and the value history remain.
    """
    _switch(session, file_argument(argument) if argument else "php", f"target php {argument}")


@command("target builtin")
def target_builtin(session: Session, argument: str) -> None:
    """Debug on zdbg's own engine, which is PHP 7.0 and has source lines to step through."""
    if argument:
        raise DebuggerError("Junk at end of arguments.")
    _switch(session, None, "target builtin")


@command("info target", "info files")
def info_target(session: Session, argument: str) -> None:
    """Say which engine is in use."""
    session.console.out(f"The engine is {printable_text(session.target.description)}\n")


def _switch(session: Session, php: str | None, line: str) -> None:
    if session.inferior is None:
        switch_target(session, php)
        session.console.chat(f"The engine is {printable_text(session.target.description)}\n")
        return
    try_engine(session, php)
    if not session.console.confirm("A program is being debugged already.  Kill it?"):
        raise DebuggerError("Program not killed.")
    session.order = Order("kill")
    session.queue(line)
