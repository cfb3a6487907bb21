"""Looking at types."""

from __future__ import annotations

import re

from zdbg.cview.datatypes.layout import Layout
from zdbg.cview.expressions.evaluator import type_of
from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError


def _split_flags(argument: str) -> tuple[str, str]:
    found = re.match(r"/(\S*)\s*", argument)
    if found is None:
        return "", argument or "$"
    for flag in found[1]:
        if flag not in "roxdmMtT":
            raise DebuggerError(f"unrecognized flag '{flag}'")
    return found[1], argument[found.end() :] or "$"


@command("ptype", usage="ptype[/o] TYPE|EXPR", complete="expression", repeats=True)
def ptype_command(session: Session, argument: str) -> None:
    """Print the definition of a type, or of an expression's type, through all typedefs.

    /o adds each member's offset and size, and /ox gives them in hex.
    """
    flags, text = _split_flags(argument)
    type, _ = type_of(text, session.scope)
    session.console.out(
        Layout(offsets="o" in flags, hexadecimal="x" in flags).describe(type) + "\n"
    )


@command("whatis", usage="whatis TYPE|EXPR", complete="expression", repeats=True)
def whatis_command(session: Session, argument: str) -> None:
    """Print the name of an expression's type, or what a typedef stands for."""
    type, is_name = type_of(_split_flags(argument)[1], session.scope)
    session.console.out(f"type = {type.inner if is_name and type.form == 'typedef' else type}\n")
