"""Decides whether a breakpoint that has been crossed stops the script."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from zdbg.cview.history import ValueHistory
from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.context import Context
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.engine import innermost_php_frame
from zdbg.php.names import function_name
from zdbg.targets.process import Site
from zdbg.targets.target import Condition


class Conditions:
    def __init__(self, context: Context, print_at: Callable[[Breakpoint], bool]) -> None:
        """`print_at` carries out a dprintf, and says whether that went well."""
        self._context, self._print_at = context, print_at
        self._compiled: dict[str, Condition] = {}
        self._by_target: dict[str, Condition] = {}
        #: A search of the past counts no hits and prints nothing.
        self.searching = False

    def test(
        self, breakpoints: Iterable[Breakpoint], site: Site | None, frame: Frame | None = None
    ) -> list[Breakpoint]:
        """Those that stop the script. Conditions are tested, and a dprintf prints."""
        hits = []
        for breakpoint in breakpoints:
            if text := breakpoint.condition:
                try:
                    holds = self._compiled.get(text) or self._compile(text)
                    if not holds(site, frame, self._context.value_history):
                        continue
                except DebuggerError as error:
                    if frame and function_name(frame.op_array) in breakpoint.inapplicable:
                        continue
                    heading = f"Error in testing condition for breakpoint {breakpoint.number}:"
                    failure = DebuggerError(f"{heading}\n{error.message}", error.note)
                    self._context.console.fail(failure)
            if breakpoint.kind != "dprintf":
                if self.searching or breakpoint.counts():
                    hits.append(breakpoint)
            elif not self.searching and breakpoint.counts() and not self._print_at(breakpoint):
                hits.append(breakpoint)
        return hits

    def _compile(self, text: str) -> Condition:
        from zdbg.php.expressions.conditions import compile_php_condition

        target = self._context.target
        php = compile_php_condition(text, target)
        if php is None or not php.variables.isdisjoint(self._context.value_history.variables):
            self._compiled[text] = self._general(text)
            return self._compiled[text]
        holds, names, engine = php.holds, php.variables, target.engine

        def condition(site: Site | None, frame: Frame | None, history: ValueHistory) -> bool:
            running = frame or innermost_php_frame(engine)
            if running is not None and names.isdisjoint(history.variables):
                try:
                    return holds(running)
                except DebuggerError:
                    pass
            return self._general(text)(site, frame, history)

        self._compiled[text] = condition
        return condition

    def _general(self, text: str) -> Condition:
        if text not in self._by_target:
            self._by_target[text] = self._context.target.compile_condition(text)
        return self._by_target[text]

    def code_loaded(self) -> None:
        """It may lie where other code did, whose slots the compiled conditions remember."""
        self._compiled.clear()
