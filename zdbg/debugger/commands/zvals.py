"""What the commands that look at PHP's values share."""

from __future__ import annotations

from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.expressions.evaluator import PhpValue
from zdbg.php.links import Link
from zdbg.php.values import Pointer, Zval
from zdbg.targets.timeline import BEFORE


def zval_named(session: Session, text: str) -> Zval:
    """By an expression for a zval, a counted value or a pointer to either."""
    value = session.evaluate(text)
    if isinstance(value, PhpValue):
        if type(value.found) is Link:
            return value.found.zval
        if not value.is_zval:
            raise DebuggerError(f"{printable_text(text)} is {value.text()}, which lies in no zval.")
    if value.type.kind == "void":
        raise DebuggerError(f"There is no {printable_text(text)} in this frame.")
    if value.type.kind == "pointer" and value.type.target.has_members:
        value = value.dereference()
        value.data  # noqa: B018  (reading it says so if it has been freed)
    if value.is_zval:
        return session.target.structs.zval_of(value)
    address = value.integer() if value.type.is_scalar else value.address
    if counted := session.target.structs.counted_at(address or 0):
        return Pointer(counted)
    raise DebuggerError(f"{printable_text(text)} is not a zval or a counted value.")


def in_opline(session: Session) -> bool:
    """Whether the current opline has begun, and so may have used up its operands."""
    assert session.inferior is not None
    return session.inferior.moment.phase > BEFORE
