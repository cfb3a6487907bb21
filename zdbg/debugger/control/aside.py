"""Runs engine code for the user while the script is stopped."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from zdbg.errors import DebuggerError
from zdbg.vm.clock import clock
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.upcalls import Bailout

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior

T = TypeVar("T")

#: A time at which no alarm is due, however many oplines the call runs.
_LONG_AGO = -(1 << 60)


def call_aside(inferior: Inferior, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    """The oplines that it runs are not part of the script's run."""
    now, frame, scope, stack = clock.now, EG.current_execute_data, EG.scope, EG.vm_stack
    top, write, status, compiler = stack.top, hooks.write, EG.exit_status, dict(vars(CG))
    if write == inferior.recorder.write and not inferior.recorder.changed:
        hooks.write = lambda _, data: inferior.session.out(os.fsdecode(data))
    clock.now = _LONG_AGO
    try:
        return function(*arguments)
    except Bailout:
        EG.exit_status = status
        vars(CG).update(compiler)
        raise DebuggerError(
            "The program being debugged tried to end while in a function called from zdbg.",
            "it is still stopped here; going back an opline undoes what the call did",
        ) from None
    finally:
        clock.now, clock.due, hooks.write = now, 0, write
        EG.current_execute_data, EG.scope, EG.vm_stack, stack.top = frame, scope, stack, top
