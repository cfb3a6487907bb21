"""`holders`: a refcount, one by one."""

from __future__ import annotations

from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.commands.zvals import in_opline, zval_named
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.holders import Holders
from zdbg.php.refcounts import holders_text
from zdbg.php.text import php_text
from zdbg.php.values import IS_DOUBLE, IS_NULL, Counted, Zval, plain, pointee
from zdbg.php.variables import arguments_and_locals

_MOST_VARIABLES = 40


@command("holders", usage="holders [EXPR]", complete="expression", needs=NOT_RUNNING)
def holders_command(session: Session, argument: str) -> None:
    """List everything that holds a string, array, object or reference: its refcount, one by one.

    EXPR is a PHP path, or a C expression for a zval or a pointer to a counted value. For a
    reference, the holders of the value inside it follow. With no EXPR, it goes through the
    variables of the selected frame.
      holders $box["inner"]->next
      holders Registry::$items
      holders z->value.str
    """
    values = _values_named(session, argument) if argument else _values_of_frame(session)
    holders = Holders(session.target.engine, in_opline(session))
    links = holders.by_value()
    for value in values:
        session.console.out(
            holders_text(session.target.engine, value, links.get(value, []), holders.opaque)
        )


def _values_of_frame(session: Session) -> list[Counted]:
    if session.php_frame is None:
        raise DebuggerError("No PHP code is running.", "name a value: `holders EXPR`")
    links = arguments_and_locals(session.target.engine, session.php_frame)
    values = list({it: None for link in links for it in _counted(link.zval)})
    if not values:
        session.console.out("No variable holds a string, an array, an object or a reference.\n")
    if len(values) > _MOST_VARIABLES:
        session.console.out(f"The first {_MOST_VARIABLES} of {len(values)} values:\n")
    return values[:_MOST_VARIABLES]


def _values_named(session: Session, text: str) -> list[Counted]:
    z = zval_named(session, text)
    if values := _counted(z):
        return values
    raise DebuggerError(
        f"{printable_text(text)} is {php_text(z, 40)}, which has no holders.",
        "null, booleans, integers and doubles lie in the zval itself: they are copied, not shared"
        if IS_NULL <= z.type <= IS_DOUBLE
        else None,
    )


def _counted(z: Zval) -> list[Counted]:
    """What a zval points to, and what is inside that if it is a reference."""
    z = z.indirect or z
    return list(dict.fromkeys(filter(None, (pointee(z), pointee(plain(z))))))
