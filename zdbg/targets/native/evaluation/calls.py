"""Changes to a stopped PHP, and calls in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from zdbg.cview.target import Function
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.system.command_line import CommandLine
from zdbg.targets.native.control.runs import NativeRuns
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.calls import Argument
from zdbg.targets.native.process.events import Returned
from zdbg.targets.native.process.process import Process
from zdbg.targets.target import User

if TYPE_CHECKING:
    from zdbg.targets.native.evaluation.evaluator import Evaluator


class Calls:
    def __init__(
        self, user: User, focus: Focus, runs: NativeRuns, launch: Callable[[CommandLine], Process]
    ) -> None:
        self._user, self._focus, self._runs, self._launch = user, focus, runs, launch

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
        if self._runs.process is None:
            raise DebuggerError("You can't do that without a process to debug.")
        return self._evaluator().call(function, arguments)

    def evaluate_php(self, php: CommandLine, code: bytes, frame: Frame | None) -> str | None:
        """There is no request before PHP has started, or once it is shutting down."""
        if self._runs.process and self._focus.engine.memory.executor.get("active"):
            return self._evaluator().php(code, frame)
        return self._evaluator().php_apart(self._launch, php, code)

    def _evaluator(self) -> Evaluator:
        from zdbg.targets.native.evaluation.evaluator import Evaluator

        return Evaluator(self._user, self._focus, self._runs, self.before_write)
