"""Runs the user's code in the script itself, once a rehearsal has shown that it must."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from zdbg.errors import DebuggerError
from zdbg.system.signals import signals
from zdbg.targets.evaluation import FILE_NAME
from zdbg.targets.native.control.process import NativeProcess
from zdbg.targets.native.control.streams import Streams
from zdbg.targets.native.evaluation.guest import Abandoned, Guest, Place
from zdbg.targets.native.evaluation.rollback import Rollback
from zdbg.targets.native.evaluation.transcript import Transcript, attending
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process import events, x86
from zdbg.targets.native.process.present import Present

T = TypeVar("T")

#: How long code has to unwind by itself after Ctrl+C, before it is abandoned.
_GRACE_SECONDS = 0.5


class Performance:
    def __init__(
        self, control: NativeProcess, focus: Focus, place: Place, output: Transcript
    ) -> None:
        self._control, self._focus, self._output = control, focus, output
        assert isinstance(focus.process, Present)
        self._process = focus.process
        self._guest = Guest(self._process, focus.c.facts, place, output.write)
        self._give_up_at: float | None = None
        self._wants_input = False

    def run(self, function: Callable[[Guest], T]) -> T:
        guest, process = self._guest, self._process
        hook_returns = (hook + x86.HOOK_INT3 + 1 for hook in process.program.stubs.hooks)
        guest.hooks = dict.fromkeys(hook_returns, self._on_compiled)
        process.repeat_blocked_call()
        self._output.begin_again()
        with self._control.streaming() as streams:
            guest.goes_on = lambda event: self._takes_input(streams)
            try:
                with attending(self._unwind, lambda: self._pulse(streams)), guest.visiting():
                    return self._run_or_roll_back(function)
            finally:
                process.interrupt_wanted = False
                self._output.show()
                self._focus.forget_memory()

    def _run_or_roll_back(self, function: Callable[[Guest], T]) -> T:
        rollback = Rollback(self._process)
        try:
            return function(self._guest)
        except Abandoned as error:
            if self._process.ending:
                raise
            rollback.restore()
            note = "the script's values are as they were, but what the code did outside stays done"
            raise DebuggerError(error.message, note) from None
        except DebuggerError as error:
            note = "the script is still stopped here, and keeps what the code had done"
            raise DebuggerError(error.message, note) from None
        finally:
            signals.on_interrupt = lambda: None
            rollback.discard()

    def _on_compiled(self, _: events.Breakpoint) -> None:
        """A file that the code includes may have breakpoints waiting for it."""
        self._focus.forget_memory()
        if op_array := self._process.tracee.registers.rax:
            if self._focus.engine.op_array_at(op_array).filename.val != FILE_NAME:
                self._control.load(op_array)

    def _unwind(self) -> None:
        """From PHP 8 on, the engine can be asked to leave the code at its next jump or call."""
        guest = self._guest
        if self._give_up_at is None:
            self._give_up_at = time.monotonic()
            if leave := guest.export("zend_throw_unwind_exit"):
                self._give_up_at += _GRACE_SECONDS
                patches, executor = guest.patches, guest.memory.executor
                patches.write(guest.export("zend_interrupt_function"), leave.to_bytes(8, "little"))
                patches.write(executor.place("vm_interrupt"), b"\1")

    def _pulse(self, streams: Streams) -> None:
        self._output.show()
        streams.pulse()
        if self._give_up_at is None:
            self._wants_input = streams.wants_input(self._process.pid)
        if self._wants_input or self._give_up_at and time.monotonic() > self._give_up_at:
            self._process.interrupt()

    def _takes_input(self, streams: Streams) -> bool:
        if not self._wants_input or signals.interrupted:
            return False
        self._wants_input = False
        try:
            streams.ask_for_input()
        except KeyboardInterrupt:
            signals.interrupted = True
        return not signals.interrupted
