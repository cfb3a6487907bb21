"""Changes that the engine could not survive, because of where it has been stopped."""

from __future__ import annotations

from zdbg.errors import DebuggerError
from zdbg.targets.native.evaluation.rehearsal import Rehearsal
from zdbg.targets.native.focus import Focus

_WAY_OUT = "`ni` gets to the next opline"
#: Here PHP is ready for a handler of the script's to run, and to change anything.
_READY_FOR_CODE = "zend_error", "zend_throw", "zend_observer_error"


def check_stop(focus: Focus) -> None:
    """Ctrl+C can stop a long built-in at any instruction, even half way through an allocation."""
    process = focus.process
    if process.is_interrupted and not process.tracee.in_system_call():
        raise DebuggerError("The engine is too busy here for that code to change it.", _WAY_OUT)


def check_values(focus: Focus, rehearsal: Rehearsal) -> None:
    """A handler trusts its operands, and a fetch for writing leaves a pointer into a value."""
    engine, frame = focus.engine, focus.engine.current_frame()
    if not frame or not frame.runs_php or not rehearsal.writes.heap.is_in_use:
        return
    fetched = (z.indirect for z in engine.temporaries(frame).values())
    is_disturbed = any(z and rehearsal.frees(z.address) for z in fetched)
    if not focus.process.opline and not (_entered(focus) or "").startswith(_READY_FOR_CODE):
        operands = (engine.operand(frame, frame.opline, name) for name in ("op1", "op2"))
        is_disturbed |= any(z and rehearsal.replaces(z.address) for z in operands)
    if is_disturbed and not focus.process.signal:
        raise DebuggerError("That code would change a value that the engine is using.", _WAY_OUT)


def _entered(focus: Focus) -> str | None:
    """The function at whose entry the process is."""
    position = focus.c.symbols.at(focus.process.registers.rip)
    return position.name if position and not position.offset else None
