"""What every part of the debugger works with."""

from __future__ import annotations

from zdbg.cview.history import ValueHistory
from zdbg.debugger.console import Console
from zdbg.debugger.program import Program
from zdbg.debugger.state import State
from zdbg.targets.target import Target


class Context:
    def __init__(self, state: State, console: Console, target: Target) -> None:
        self.state = state
        self.console = console
        self.target = target
        self.value_history = ValueHistory(target.c)
        self.program = Program(state, target)

    def switch_to(self, target: Target) -> None:
        """No script may be running."""
        self.target.runs.end()
        self.target, self.program = target, Program(self.state, target)
        self.value_history.attach(target.c)
