"""Changes to a stopped PHP, and calls in it."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.cview.stop import READ_ONLY
from zdbg.cview.target import Function
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.system.command_line import CommandLine
from zdbg.targets.native.control.runs import NativeRuns
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.calls import Argument
from zdbg.targets.native.process.events import Returned
from zdbg.targets.native.process.sandbox import Sandbox
from zdbg.targets.target import User


class Calls:
    def __init__(self, user: User, focus: Focus, runs: NativeRuns) -> None:
        self._user, self._focus, self._runs = user, focus, runs

    def before_write(self) -> None:
        if self._runs.process is None:
            raise DebuggerError("You can't do that without a process to debug.")
        if (present := self._runs.present) is not self._focus.process:
            raise DebuggerError(
                "The past cannot be changed: the outside has moved on.",
                "`record goto end` returns to the present",
            )
        if present.recording.is_on:
            self._user.note("no replay can repeat a change, so the history will start anew here")
        self._focus.forget_memory()

    def call(self, function: Function, arguments: Sequence[Argument]) -> Returned:
        if function.name in READ_ONLY:
            with Sandbox(self._focus.process) as sandbox:
                return sandbox.call(function.address, *arguments)
        self.before_write()
        try:
            return self._focus.process.call(function.address, *arguments)
        finally:
            self._focus.forget_memory()

    def evaluate_php(self, php: CommandLine, code: bytes, frame: Frame | None) -> str | None:
        raise DebuggerError("Target does not support this command.")
