"""`explain`: what an opline does, found by trying it."""

from __future__ import annotations

from functools import partial

from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.history.rewind import look_before
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.php.engine import innermost_php_frame
from zdbg.php.explain.report import Explanation, explain, identity_of
from zdbg.php.explain.tracing import HandlerTracer
from zdbg.targets.timeline import AFTER, BEFORE, DISPATCH, INSIDE


@command("explain", needs=NOT_RUNNING)
def explain_command(session: Session, argument: str) -> None:
    """Say what the current opline does with these operands, without running it.

    It shows which handler was chosen and why, the engine functions that it calls with their
    arguments and results, the zvals and refcounts that change, what is printed, and where the
    script goes on. The real handler runs in a copy of the process that is then thrown away, so
    nothing changes, in the script or outside it. A line of PHP is often several oplines: `stepi`
    goes to the next.
    """
    if argument:
        raise DebuggerError("explain takes no argument.", "it explains the current opline")
    if (tracer := session.target.handler_tracer) is None:
        raise DebuggerError("This target cannot explain an opline.", "`target builtin` can")
    inferior, frame = session.inferior, innermost_php_frame(session.target.engine)
    assert inferior is not None
    if inferior.moment.phase == BEFORE and frame is not None:
        explanation = explain(session.target.engine, tracer, frame)
    else:
        explanation = _explain_from_its_start(session, tracer)
    session.console.out(explanation.text)
    for caution in explanation.cautions:
        session.console.note(caution)


def _explain_from_its_start(session: Session, tracer: HandlerTracer) -> Explanation:
    assert session.inferior is not None and session.stack is not None
    handlers = (
        frame
        for frame in session.stack.engine.frames
        if frame.symbol and frame.symbol.kind == "handler"
    )
    handler, phase = next(handlers, None), session.inferior.moment.phase
    if phase != DISPATCH and handler is None and phase != AFTER:
        raise DebuggerError("No opline is running.", "`stepi` goes to the next one")
    explanation = look_before(session, partial(explain, session.target.engine, tracer))
    running = tracer.opline_of(handler) if handler and phase == INSIDE else None
    if running is not None and identity_of(session.target.engine, running) != explanation.opline:
        raise DebuggerError(
            "This opline has run others since it began.",
            "go back to its start with `reverse-nexti` or `reverse-finish`, or on with `stepi`",
        )
    if phase != DISPATCH:
        explanation.cautions.append("the opline has begun; this is all of it, from its start")
    if session.inferior.process.history.is_changed:
        explanation.cautions.append("it leaves out the change that you made during the opline")
    return explanation
