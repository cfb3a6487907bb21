"""`info heap`: what is alive, and the garbage."""

from __future__ import annotations

from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.commands.zvals import in_opline
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.php.heap import Heap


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
    session.console.out(
        Heap(session.target.engine, in_opline(session)).text(everything=bool(argument))
    )
