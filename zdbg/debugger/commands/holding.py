"""Who holds a value, and what is alive."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.insight.ownership import holders_text, holdings_by_value
from zdbg.debugger.insight.paths import zval_named
from zdbg.debugger.insight.survey import Survey
from zdbg.debugger.sources import printable_text
from zdbg.debugger.stack import variables_of
from zdbg.debugger.timeline import BEFORE
from zdbg.errors import DebuggerError
from zdbg.php.text import php_text
from zdbg.php.values import Zval, plain, pointee
from zdbg.vm.constants import IS_DOUBLE, IS_INDIRECT, IS_NULL
from zdbg.vm.values.counted import Refcounted

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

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
    holdings = holdings_by_value(_in_opline(session))
    for value in values:
        session.out(holders_text(value, holdings.get(value, [])))


@command("info heap", usage="info heap [all]", complete="all", needs=NOT_RUNNING)
def info_heap(session: Session, argument: str) -> None:
    """List the strings, arrays, objects and references that are alive, and the garbage.

    A value that leads back to itself is marked "cycle". Garbage is what no variable leads to any
    more: its refcounts never reach zero, so only the cycle collector can free it. "root buffer"
    marks where the collector will start looking. With `all`, literal arrays and PHP's own variables
    are listed too. Interned strings never are, since they are not counted.
    """
    if argument not in ("", "all"):
        raise DebuggerError('"all" or nothing expected.')
    session.out(Survey(_in_opline(session)).text(everything=bool(argument)))


def _in_opline(session: Session) -> bool:
    assert session.inferior is not None
    return session.inferior.moment.phase > BEFORE


def _values_of_frame(session: Session) -> list[Refcounted]:
    if session.php_frame is None:
        raise DebuggerError("No PHP code is running.", "name a value: `holders EXPR`")
    values = list({it: None for _, z in variables_of(session.php_frame) for it in _counted(z)})
    if not values:
        session.out("No variable holds a string, an array, an object or a reference.\n")
    if len(values) > _MOST_VARIABLES:
        session.out(f"The first {_MOST_VARIABLES} of {len(values)} values:\n")
    return values[:_MOST_VARIABLES]


def _values_named(session: Session, text: str) -> list[Refcounted]:
    z = zval_named(session, text)
    if values := _counted(z):
        return values
    raise DebuggerError(
        f"{printable_text(text)} is {php_text(z, 40)}, which has no holders.",
        "null, booleans, integers and doubles lie in the zval itself: they are copied, not shared"
        if IS_NULL <= z.type <= IS_DOUBLE
        else None,
    )


def _counted(z: Zval) -> list[Refcounted]:
    """What a zval points to, and what is inside that if it is a reference."""
    z = z.value if z.type == IS_INDIRECT and z.value else z
    return list(dict.fromkeys(filter(None, (pointee(z), pointee(plain(z))))))
