"""zdbg's own PHP 7.0 as a target. Its parts load on first use, so that a session starts quickly."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.system.command_line import CommandLine
from zdbg.system.files import content_of
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.evaluation.calls import Calls
from zdbg.targets.builtin.options import check_options
from zdbg.targets.builtin.runs import BuiltinRuns
from zdbg.targets.target import CompileError, Condition, User
from zdbg.vm.structures.function import OpArray

if TYPE_CHECKING:
    from zdbg.php.explain.tracing import HandlerTracer
    from zdbg.php.structs import Structs
    from zdbg.php.syntax import Node
    from zdbg.targets.builtin.process import BuiltinProcess
    from zdbg.targets.builtin.source import BuiltinSource
    from zdbg.targets.builtin.watchpoints.watchers import BuiltinWatchers

T = TypeVar("T")


class BuiltinTarget:
    name = "built-in PHP 7.0"
    description = "zdbg's built-in engine, which is PHP 7.0.12."

    def __init__(self, user: User) -> None:
        self._calls = Calls(user)
        self._needs: dict[bytes, str | None] = {}
        self.engine = BuiltinEngine()
        self.runs = BuiltinRuns(user, self._started)
        self.c = c_target()
        self.c.before_write, self.c.call_engine = self._calls.before_write, self._call_for_user

    def _started(self, process: BuiltinProcess) -> None:
        self._calls.recorder = process.history

    @property
    def process(self) -> BuiltinProcess | None:
        return self.runs.process

    @cached_property
    def structs(self) -> Structs:
        from zdbg.targets.builtin.c.structs import BuiltinStructs

        return BuiltinStructs()

    @property
    def outside(self) -> None:
        return None

    @cached_property
    def handler_tracer(self) -> HandlerTracer:
        from zdbg.targets.builtin.explain.tracer import BuiltinHandlerTracer

        return BuiltinHandlerTracer()

    @cached_property
    def source(self) -> BuiltinSource:
        from zdbg.targets.builtin.source import BuiltinSource

        return BuiltinSource()

    @cached_property
    def watchers(self) -> BuiltinWatchers:
        from zdbg.targets.builtin.watchpoints.watchers import BuiltinWatchers

        watchers = BuiltinWatchers()
        self._calls.unwatch = watchers.stop
        return watchers

    def check(self, php: CommandLine) -> None:
        check_options(php)

    def lacks(self, php: CommandLine, path: str) -> str | None:
        from zdbg.targets.builtin.too_old import may_need_later_php, need_of

        source = content_of(path) if php.code is None else os.fsencode(php.code)
        if source not in self._needs:
            self._needs[source] = None
            if may_need_later_php(source):
                self._needs[source] = self.look_ahead(lambda: need_of(php, path, source))
        return self._needs[source]

    def zval_value(self, z: Any) -> Value:
        from zdbg.targets.builtin.c.values import loose_zval
        from zdbg.vm.constants import IS_NULL
        from zdbg.vm.values.zval import new_zval

        return loose_zval(self.c, new_zval(z.type or IS_NULL, z.value))

    def compile_condition(self, text: str) -> Condition:
        from zdbg.targets.builtin.conditions.compiler import compile_condition

        return compile_condition(text, self)

    def _call_for_user(self, function: Callable[..., Any], *arguments: Any) -> Any:
        from zdbg.targets.builtin.evaluation.rehearsal import call_for_user

        return call_for_user(self._calls, function, arguments)

    def evaluate_php(self, php: CommandLine, code: bytes, frame: Any) -> str | None:
        from zdbg.targets.builtin.evaluation.php import evaluate_php

        return evaluate_php(self._calls, php, code, frame)

    def with_compiled(
        self, php: CommandLine, path: str, function: Callable[[Sequence[OpArray]], T]
    ) -> T:
        from zdbg.targets.builtin.compilation import compile_apart

        def attempt() -> T | CompileError:
            """An error that is raised in the fork would arrive without its line."""
            try:
                return function(compile_apart(php, path, self.process is not None))
            except CompileError as error:
                return error

        outcome = self._calls.look_ahead(lambda: [attempt()], meanwhile=self.runs.prepare)[0]
        if isinstance(outcome, CompileError):
            raise outcome
        return outcome

    def syntax_trees(self, source: bytes, line: int | None) -> list[Node]:
        from zdbg.targets.builtin.syntax_tree import syntax_trees

        return self.look_ahead(lambda: syntax_trees(source, line))

    def write_core(self, path: str) -> None:
        raise DebuggerError("Can't create a corefile of the built-in engine.", "`target php` can")

    def look_ahead(self, function: Callable[[], T]) -> T:
        return self._calls.look_ahead(function)
