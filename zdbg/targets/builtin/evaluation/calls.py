"""Runs engine code for the user while the script is stopped, and clears up if it is cut short."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from zdbg.errors import DebuggerError
from zdbg.system.forks import in_throwaway_fork
from zdbg.system.signals import signals
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.evaluation import TRIED_TO_END
from zdbg.targets.target import User
from zdbg.vm.clock import clock
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.runtime.reporting.error_display import FATAL_ERRORS
from zdbg.vm.runtime.request.output import OG
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.heap import heap

if TYPE_CHECKING:
    from zdbg.targets.builtin.recording.recorder import Recorder

T = TypeVar("T")

#: A time at which no alarm is due, however many oplines the call runs.
_LONG_AGO = -(1 << 60)


class Aborted(DebuggerError):
    """The code called `exit`, or met a fatal error."""


class Calls:
    def __init__(self, user: User) -> None:
        self.user = user
        #: In a process that runs a script.
        self.recorder: Recorder | None = None
        #: Takes the watchpoints' barrier away, once there is one.
        self.unwatch: Callable[[], None] = lambda: None

    def before_write(self) -> None:
        """To be called before any change to the engine."""
        if self.recorder is None:
            raise DebuggerError("You can't do that without a process to debug.")
        self.recorder.begin_future()

    def look_ahead(self, function: Callable[[], T], meanwhile: Callable[[], object] = object) -> T:
        """What a function gives in a fork that is then thrown away, and changes nothing outside."""

        def muted() -> T:
            self.user.muted = outside.muted = BuiltinEngine.is_copy = True
            outside.log = None  # in the past, it holds the answers to the script's own questions
            hooks.write = lambda descriptor, data: None
            hooks.note = lambda text: None
            sys.settrace(None)
            return sys.call_tracing(function, ())  # a stop may be inside a trace function

        return in_throwaway_fork(muted, meanwhile)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """The oplines that it runs are not part of the script's run."""
        now, frame, scope, stack = clock.now, EG.current_execute_data, EG.scope, EG.vm_stack
        top, write, error, on_interrupt = stack.top, hooks.write, hooks.error, signals.on_interrupt
        ending = EG.exit_status, EG.error_reporting, heap.limit, OG.running, dict(vars(CG))
        if self.recorder and write == self.recorder.write and not self.recorder.is_changed:
            hooks.write = lambda _, data: self.user.out(os.fsdecode(data))
        clock.now, hooks.error, signals.on_interrupt = _LONG_AGO, _end_if_fatal, _quit_soon
        was_for_debugger, OG.for_debugger = OG.for_debugger, True
        try:
            return signals.call(False, function, *arguments)
        except (Bailout, KeyboardInterrupt) as cause:
            from zdbg.targets.builtin.evaluation.unwinding import abandon_calls

            with suppress(KeyboardInterrupt):
                signals.call(False, abandon_calls, frame, isinstance(cause, KeyboardInterrupt))
            EG.exit_status, EG.error_reporting, heap.limit, OG.running, compiler = ending
            vars(CG).update(compiler)
            if isinstance(cause, KeyboardInterrupt):
                raise
            raise Aborted(
                TRIED_TO_END,
                "it is still stopped here; going back an opline undoes what the call did to it",
            ) from None
        finally:
            signals.on_interrupt, OG.for_debugger = on_interrupt, was_for_debugger
            clock.cancel(_quit)
            clock.now, clock.due, hooks.write, hooks.error = now, 0, write, error
            EG.current_execute_data, EG.scope, EG.vm_stack, stack.top = frame, scope, stack, top


def _end_if_fatal(level: int, _: str) -> None:
    """Leaves before PHP marks every object as destructed."""
    if level & FATAL_ERRORS:
        raise Bailout


def _quit_soon() -> None:
    """Ctrl+C acts between two oplines, where the engine is sound, or else at the next pulse."""
    clock.at(_LONG_AGO, _quit)
    signals.raising = True


def _quit(_: ExecuteData) -> None:
    signals.check()
