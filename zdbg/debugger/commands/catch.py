"""Stopping at exceptions, errors and copies of arrays."""

from __future__ import annotations

import re

from zdbg.debugger.arguments import split_condition
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.commands.breakpoints import add_breakpoint, set_condition
from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError

_SUBJECTS = {"throw": r"[\w\\]+", "copy": "[0-9]{1,10}", "error": ""}


def _catch(event: str, temporary: bool, session: Session, argument: str) -> None:
    subject, condition = split_condition(argument)
    if subject and not re.fullmatch(_SUBJECTS[event], subject):
        raise DebuggerError("Junk at end of arguments.")
    breakpoint = Breakpoint("catchpoint", event)
    breakpoint.subject = subject
    set_condition(session, breakpoint, condition)
    add_breakpoint(session, breakpoint, temporary)


@command("catch throw", usage="catch throw [CLASS] [if CONDITION]")
def catch_throw(session: Session, argument: str) -> None:
    """Stop when an exception is thrown: any, or an instance of a class."""
    _catch("throw", False, session, argument)


@command("tcatch throw", usage="tcatch throw [CLASS] [if CONDITION]")
def tcatch_throw(session: Session, argument: str) -> None:
    """Stop the next time that an exception is thrown."""
    _catch("throw", True, session, argument)


@command("catch error", usage="catch error [if CONDITION]")
def catch_error(session: Session, argument: str) -> None:
    """Stop at each notice, warning and error, also one that `@` or error_reporting hides."""
    _catch("error", False, session, argument)


@command("tcatch error", usage="tcatch error [if CONDITION]")
def tcatch_error(session: Session, argument: str) -> None:
    """Stop at the next notice, warning or error."""
    _catch("error", True, session, argument)


@command("catch copy", usage="catch copy [N] [if CONDITION]")
def catch_copy(session: Session, argument: str) -> None:
    """Stop when an array of at least N elements is about to be copied, and say who else holds it.

    That happens when it is written to while it is shared. `info copies` lists the copies so far.
    """
    _catch("copy", False, session, argument)


@command("tcatch copy", usage="tcatch copy [N] [if CONDITION]")
def tcatch_copy(session: Session, argument: str) -> None:
    """Stop the next time that an array of at least N elements is about to be copied."""
    _catch("copy", True, session, argument)
