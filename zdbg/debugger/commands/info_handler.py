"""How an opline finds its handler."""

from __future__ import annotations

from zdbg.cview.facts.handlers import parse_handler
from zdbg.debugger.commands.registry import command
from zdbg.debugger.locations import Locator
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError


@command("info handler", usage="info handler [HANDLER | OPCODE]", complete="location")
def info_handler(session: Session, argument: str) -> None:
    """Work out a handler's index in zend_opcode_handlers, and show its opcode's grid.

    With no argument it is the handler of the current opline.
    """
    opline, handler = None, None
    if argument:
        opcode, handler = _named(session, argument)
    elif frame := session.php_frame:
        opline = frame.opline
        opcode, handler = opline.name, session.target.engine.handler_name(opline)
    else:
        raise DebuggerError(
            "No opline is running.", "name a handler or an opcode: `info handler ZEND_ADD`"
        )
    session.console.out(session.target.source.explain_choice(opcode, handler, opline))


def _named(session: Session, text: str) -> tuple[str, str | None]:
    """An opcode, and the handler if the text names one."""
    opcodes = session.target.c.facts.opcodes
    name = text.upper() if text.upper().startswith("ZEND_") else f"ZEND_{text.upper()}"
    name = next((known for known, number in opcodes.items() if str(number) == text), name)
    if name in opcodes:
        return name, None
    name = next((place.function for place in Locator(session).find(name).places), name)
    if (handler := parse_handler(name)) is None:
        raise DebuggerError(f'"{text}" is not a handler or an opcode.')
    return handler.opcode, name
