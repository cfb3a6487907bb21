"""The user's own `php` as a target."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn, TypeVar

from zdbg.cview.expressions.evaluator import evaluator_for
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, OpArray
from zdbg.php.engine import innermost_php_frame
from zdbg.php.expressions.scope import PhpScope
from zdbg.system.command_line import CommandLine
from zdbg.system.signals import signals
from zdbg.targets.native.c.fitting import check_running, layout_of
from zdbg.targets.native.c.stop import NativeStop
from zdbg.targets.native.control.code import Site
from zdbg.targets.native.control.process import NativeProcess
from zdbg.targets.native.control.runs import NativeRuns
from zdbg.targets.native.evaluation.calls import Calls
from zdbg.targets.native.explain.tracer import NativeHandlerTracer
from zdbg.targets.native.levels import NativeLevels
from zdbg.targets.native.process.launch import launch
from zdbg.targets.native.process.present import Present
from zdbg.targets.native.process.probe import probe
from zdbg.targets.native.watchpoints.watchers import NativeWatchers
from zdbg.targets.target import Condition, Launch, User

if TYPE_CHECKING:
    from zdbg.targets.native.c.conditions import Number

T = TypeVar("T")


class NativeTarget(NativeLevels):
    outside = None

    def __init__(self, user: User, name: str) -> None:
        super().__init__(probe(name), self._sample)
        self.watchers = NativeWatchers(self._focus)
        self.runs = NativeRuns(user, self._focus, self.watchers, self._launch_run)
        self.handler_tracer = NativeHandlerTracer(self._focus)
        self._calls = Calls(user, self._focus, self.runs, self._launch_quietly)
        self.c.before_write, self.c.call_engine = self._calls.before_write, self._calls.call

    @property
    def process(self) -> NativeProcess | None:
        return self.runs.process

    def _launch(
        self, php: CommandLine, streams: list[int], environment: Mapping[str, str] | None = None
    ) -> Present:
        def start() -> Present:
            layout = layout_of(self.c.facts)
            return launch(self._php, php.words(), layout, environment=environment, streams=streams)

        return signals.call(False, start)

    def _launch_run(self, run: Launch, streams: list[int]) -> Present:
        present = self._launch(run.php, streams, run.environment)
        self._focus.turn_to(present)
        try:
            check_running(self.c)
        except BaseException:
            present.kill()
            raise
        finally:
            self._focus.turn_to(None)
        return present

    def _launch_quietly(self, php: CommandLine) -> Present:
        with open(os.devnull, "r+b") as null:
            return self._launch(php, [null.fileno()] * 3)

    def _sample(self) -> Present:
        return self._launch_quietly(CommandLine(code=";"))

    def compile_condition(self, text: str) -> Condition:
        tree = syntax_tree(text, self.c.facts)

        by_slot: dict[int, Number | None] = {}

        def holds(site: Site | None, frame: Frame | None, history: ValueHistory) -> bool:
            at = site.opline if site and not frame else None
            if at and (compiled := by_slot.get(at.slot)):
                try:
                    return bool(compiled(at))
                except DebuggerError:
                    pass
            assert self.process is not None
            frame = frame or innermost_php_frame(self.engine)
            c_frame = next(self.process.code.frames(site), None) if site else None
            stop = NativeStop(self.c, c_frame, frame.address if frame else 0)
            if at and c_frame and at.slot not in by_slot:
                from zdbg.targets.native.c.conditions import compile_for_handler

                scope = Scope(self.c, history, stop)
                by_slot[at.slot] = compile_for_handler(tree, self.c, scope, c_frame.symbol)
            return evaluator_for(PhpScope(self, history, stop, frame)).truth(tree)

        return holds

    def evaluate_php(self, php: CommandLine, code: bytes, frame: Frame | None) -> str | None:
        return self._calls.evaluate_php(php, code, frame)

    def syntax_trees(self, *_: object) -> NoReturn:
        raise DebuggerError(
            "A real PHP frees its syntax tree as it compiles; `target builtin` has one."
        )

    def write_core(self, path: str) -> None:
        from zdbg.targets.native.attached.gcore import write_core

        write_core(self._focus.process, path)

    def with_compiled(
        self, php: CommandLine, path: str, function: Callable[[Sequence[OpArray]], T]
    ) -> T:
        from zdbg.targets.native.compilation import compiled

        with compiled(self._focus, self._launch, php) as op_arrays:
            if self.process is None:
                self.c.symbols.learn()
            return function(op_arrays)
