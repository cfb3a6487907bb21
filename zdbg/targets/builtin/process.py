"""The built-in engine running a script, in a process that it shares with the debugger."""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

from zdbg.errors import DebuggerError, describe_fault
from zdbg.system.signals import signals
from zdbg.targets.builtin.gate import gate
from zdbg.targets.builtin.oplines import BuiltinOplines
from zdbg.targets.builtin.recording.forks import Forks
from zdbg.targets.builtin.recording.history import BuiltinHistory
from zdbg.targets.builtin.recording.streams import Streams
from zdbg.targets.builtin.recording.timeline import Recording, Transfer
from zdbg.targets.builtin.stepping.code import BuiltinCode
from zdbg.targets.builtin.stepping.moments import is_debuggers
from zdbg.targets.target import Client, Exit, User
from zdbg.vm import constants
from zdbg.vm.clock import clock
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.runtime.reporting.error_display import FATAL_ERRORS
from zdbg.vm.runtime.request.time_limit import time_limit
from zdbg.vm.sapi.cli import main
from zdbg.vm.structures.function import OpArray
from zdbg.vm.values.object import ZendObject

_SIGTRAP = "SIGTRAP, Trace/breakpoint trap"
_SIGINT = "SIGINT, Interrupt"


class BuiltinProcess:
    def __init__(self, user: User, client: Client, forks: Forks, recording: Recording) -> None:
        self._user, self._client, self._recording = user, client, recording
        self._streams = Streams(user, recording, self._interrupt_inside)
        self.oplines = BuiltinOplines()
        self.code = BuiltinCode()
        self.events = self
        self.history = BuiltinHistory(user, client, forks, recording, self._streams)
        self._hears_exceptions = False
        self._stalled_at = -1

    @property
    def pid(self) -> int:
        return os.getpid()

    @property
    def now(self) -> int:
        return clock.now

    def run(self, argv: list[bytes], first: Transfer) -> NoReturn:
        try:
            self._listen()
            self.history.take_over(first, -1)
            self._streams.open()
            self._end(Exit(gate.call(main, len(argv), argv, closed=False)))
        except BaseException as fault:
            note = "a change made from the debugger may have left the engine inconsistent"
            hint = note if self.history.was_ever_changed else None
            self._end(Exit(fault=DebuggerError(f"zdbg: {describe_fault(fault)}", hint)))
        finally:
            os.kill(os.getpid(), signal.SIGKILL)  # its checkpoint reports that
            os._exit(1)

    def _end(self, how: Exit) -> None:
        signals.raising = False
        self._client.ended(how)

    def _listen(self) -> None:
        self._listener = self.code.listener = self._client.attach(self)
        hooks.write, hooks.read = self.history.write, self._streams.read
        hooks.read_terminal = self._streams.read_terminal
        hooks.source_read, hooks.compiled = self._source_read, self._compiled
        hooks.thrown, hooks.error, hooks.note = self._thrown, self._error, self._note
        hooks.unseen, hooks.pause = gate.call, self._pause
        outside.grown = self.history.log_has_grown
        signals.on_interrupt = lambda: gate.set_alarm(0, self._interrupt_between)

    # Events

    def catch(self, exceptions: bool, errors: bool, fatal_errors: bool) -> None:
        self._hears_exceptions = exceptions or fatal_errors

    @contextmanager
    def showing(self, frame: Any, opline: Any) -> Iterator[None]:
        following, frame.opline = frame.opline, opline
        yield
        frame.opline = following

    def _source_read(self, filename: bytes, source: bytes) -> None:
        self._listener.source_read(os.fsdecode(filename), source)

    def _compiled(self, op_array: OpArray) -> None:
        if unit := self.oplines.compiled(op_array):
            gate.call(self._listener.loaded, unit)

    def _thrown(self, exception: ZendObject) -> None:
        if self._hears_exceptions:
            gate.deliver(self._listener.thrown, exception)

    def _error(self, level: int, message: str) -> None:
        text = message.encode("latin-1", "replace")
        gate.deliver(self._listener.error, _LEVEL_NAMES[level], text, bool(level & FATAL_ERRORS))

    def _note(self, text: str) -> None:
        if gate.closed or clock.now >= self._recording.end:
            is_lack = re.search("PHP 7.0 engine|does not provide", text)
            self._user.note(f"{text}; `target php` uses your own PHP" if is_lack else text)

    def _pause(self) -> None:
        if not gate.closed and clock.now >= self._recording.end:
            self.oplines.set_alarm(clock.now, lambda _: self._listener.signalled(_SIGTRAP, None))

    # Ctrl+C

    def _interrupt_between(self, _: object) -> None:
        if signals.interrupted:
            signals.interrupted = False
            self._listener.signalled(_SIGINT, None)

    def _interrupt_inside(self, frame: FrameType | None = None) -> None:
        """Stops in the middle of an opline that is waiting, or is taking long."""
        signals.interrupted = False
        gate.deliver(self._listener.signalled, _SIGINT, frame or sys._getframe())

    def pulse(self, frame: FrameType | None) -> None:
        in_engine = not gate.closed and _in_engine(frame)
        time_limit.account(in_engine)
        if gate.closed or not self._user.show_progress(clock.now):
            return
        self.history.pulse()
        if signals.interrupted and self._stalled_at == clock.now and in_engine:
            self._interrupt_inside(frame)
        self._stalled_at = clock.now if signals.interrupted else -1


_LEVEL_NAMES = {bit: name for name, bit in vars(constants).items() if name.startswith("E_")}


def _in_engine(frame: FrameType | None) -> bool:
    """Whether a signal has come in the engine's own code, with none of the debugger's under way."""
    while frame is not None and frame.f_code.co_name != "execute_ex":
        if is_debuggers(frame) or "importlib" in frame.f_globals.get("__name__", ""):
            return False
        frame = frame.f_back
    return frame is not None
