"""Evaluating PHP."""

from __future__ import annotations

import os

from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError


@command("php", usage="php EXPRESSION", complete="expression")
def php_command(session: Session, argument: str) -> None:
    """Evaluate PHP in the selected frame, and print the result. Statements work too.

    Code that changes nothing leaves the run as it is, whatever it calls or prints. Code that
    changes a value, a setting or a file is a change to the run: in the past, it starts a new
    future, or on a real PHP is refused. Before `run` and after the end, nothing of it remains.
    """
    if not argument:
        raise DebuggerError("Argument required (PHP code to evaluate).")
    code = os.fsencode(argument)
    try:
        result = session.target.evaluate_php(session.state.php, code, session.php_frame)
    finally:
        session.console.end_line()
    if result is not None:
        session.console.out(f"{result}\n")
    if session.inferior is None and "$" in argument:
        session.console.note("the script is not running, so it has no variables")
