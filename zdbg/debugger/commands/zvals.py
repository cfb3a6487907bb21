"""What the commands that look at PHP's values share."""

from __future__ import annotations

from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.paths import follow_path
from zdbg.php.values import Pointer, Zval
from zdbg.targets.timeline import BEFORE


def zval_named(session: Session, text: str) -> Zval:
    """By a PHP path, or by a C expression for a zval, a counted value or a pointer to either."""
    if (z := follow_path(session.target.engine, session.php_frame, text)) is not None:
        return z
    value = session.evaluate(text)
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
