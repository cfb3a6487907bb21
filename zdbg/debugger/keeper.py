"""The first process of a session. It serves commands while no script runs, and outlives any run."""

from __future__ import annotations

import os
from typing import NoReturn

from zdbg.debugger.control.motions import Motion
from zdbg.debugger.events import OutputCut
from zdbg.debugger.options import Options
from zdbg.debugger.processes.console import Console
from zdbg.debugger.processes.forks import Forks
from zdbg.debugger.processes.signals import signals
from zdbg.debugger.program import check_script
from zdbg.debugger.session import Session
from zdbg.debugger.state import Order
from zdbg.debugger.timeline import Checkpoint, Timeline
from zdbg.errors import DebuggerError


def keep(options: Options, requests: int, events: int, lifeline: int) -> NoReturn:
    signals.install()
    session = Session(options, Console(requests, events), Forks(lifeline))
    session.interpreter.attempt(lambda: _check_script(session))
    order = None
    while True:
        order = order or session.serve()
        if order.kind == "run":
            order = _start_run(session)
        if order.checkpoint is not None:
            order = _stand_by(session) if session.hand_over(order) else None
        else:
            _forget_run(session)
            order = None


def _check_script(session: Session) -> None:
    state = session.state
    try:
        if state.loaded is not None:
            check_script(state.loaded)
    except DebuggerError:
        state.php, state.loaded = state.php._replace(script=None), None
        raise


def _forget_run(session: Session) -> None:
    session.forks.end_run()
    session.state.timeline = Timeline()
    session.c_target.memory.forget_process()


def _start_run(session: Session) -> Order:
    """The first checkpoint is the engine before it has done anything."""
    from zdbg.debugger.control.inferior import Inferior

    _forget_run(session)
    state = session.state
    state.timeline.argv = state.php.argv()
    state.timeline.redirections = {number: path for number, (path, _) in state.redirections.items()}
    session.console.post(OutputCut(0))
    session.console.flush()
    _set_environment(session.state.environment)
    try:
        pid, errand = session.forks.park()
    except OSError as error:
        session.fail(DebuggerError(f"Cannot start the script: {error.strerror}."))
        return Order("kill")
    if not pid:
        Inferior(session).run(errand)
    session.state.pid = pid
    session.state.timeline.checkpoints.append(first := Checkpoint(-1, pid, 0))
    return Order("rewind", Motion(), first)


def _set_environment(variables: dict[str, str]) -> None:
    if variables != os.environ:
        os.environ.clear()
        os.environ.update(variables)


def _stand_by(session: Session) -> Order | None:
    """Waits while a script has control. Gives what it asked for as it gave control back."""
    signals.set_pulse(False)
    backup = None
    while (message := session.forks.await_message())[0] == "backup":
        backup = message[1]
    signals.interrupted = False
    signals.set_pulse(True)
    if message[0] == "lost":
        if backup is not None:
            session.adopt(backup)
        session.state.blocks.clear()
        session.state.ended = True
        session.fail(DebuggerError(f"\nProgram {message[1]}.\nThe program no longer exists."))
        return Order("kill")
    _, parcel, next_order = message
    session.adopt(parcel)
    return next_order
