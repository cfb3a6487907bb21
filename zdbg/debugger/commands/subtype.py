"""`subtype`: how `instanceof` decides."""

from __future__ import annotations

import os
import re

from zdbg.debugger.commands.registry import command
from zdbg.debugger.commands.zvals import zval_named
from zdbg.debugger.scripts import split_arguments
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.names import class_name
from zdbg.php.subtypes import side_by_side
from zdbg.php.values import IS_OBJECT, Class, plain, pointee
from zdbg.system.command_line import COMMAND_LINE_CODE, CommandLine


def _class_names(session: Session, _: str) -> list[str]:
    return [class_name(ce) for ce in session.target.engine.classes() if b"\0" not in ce.name.val]


@command("subtype", usage="subtype A B", complete=_class_names)
def subtype_command(session: Session, argument: str) -> None:
    """Show how `A instanceof B` is decided, comparison by comparison.

    A and B are names of classes or interfaces, or objects such as `$pet`. Zend's walk over
    interfaces and parents is on the left. On the right is what Java's HotSpot does: each class has
    a table of its supertypes by depth, so one comparison decides. No class is autoloaded.
    """
    words = split_arguments(argument)
    if len(words) != 2:
        raise DebuggerError("Two classes or objects are required.", "`subtype $pet Animal`")

    def compare(*_: object) -> str:
        return side_by_side(session.target.engine, *(_class_named(session, word) for word in words))

    path = session.program.path
    if session.inferior:
        text = session.target.look_ahead(compare)
    elif path and session.program.routines(path):
        text = session.program.with_unit(path, compare)
    else:
        nothing = CommandLine(code=";").with_defaults(session.options.settings)
        text = session.target.with_compiled(nothing, COMMAND_LINE_CODE, compare)
    session.console.out(text)


def _class_named(session: Session, word: str) -> Class:
    shown = printable_text(word)
    if re.fullmatch(r"[\w\\]+", word) and not word[0].isdigit():
        if ce := session.target.engine.find_class(os.fsencode(word)):
            return ce
        if session.stack is None or word not in session.stack.engine_frame.names():
            raise DebuggerError(
                f'No class or interface "{shown}" has been declared.',
                "one that implements or extends an interface, or uses a trait, is declared only "
                "when the script comes to it",
            )
    obj = pointee(plain(zval_named(session, word)))
    if obj is None or obj.gc_type != IS_OBJECT:
        raise DebuggerError(f"{shown} is not an object.")
    return obj.ce
