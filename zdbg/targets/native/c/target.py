"""A real PHP as a C program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NoReturn, TypeAlias

from zdbg.cview.facts.table import Facts
from zdbg.cview.target import Function, Meanings
from zdbg.cview.value import Value, number
from zdbg.errors import DebuggerError
from zdbg.targets.native.c.executor import NativeExecutor
from zdbg.targets.native.c.inferior import Inferior
from zdbg.targets.native.c.memory import NativeMemory
from zdbg.targets.native.c.symbols import NativeSymbols
from zdbg.targets.native.process.calls import Argument
from zdbg.targets.native.process.events import Returned

Caller: TypeAlias = Callable[[Function, Sequence[Argument]], Returned]


def _cannot_call(function: Function, arguments: Sequence[Argument]) -> NoReturn:
    raise DebuggerError("You can't do that without a process to debug.")


class NativeCTarget:
    """It outlives any one process, as the values in the history do."""

    #: Whoever puts the target together fills this, from the PHP level.
    meanings: Meanings

    def __init__(
        self, facts: Facts, sample: Callable[[], AbstractContextManager[Inferior]]
    ) -> None:
        """`sample` starts the program for a moment, to learn before `run` where things will lie."""
        self.facts = facts
        #: Whoever controls the run keeps these three up to date.
        self.inferior: Inferior | None = None
        self.before_write: Callable[[], None] = lambda: None
        self.call_engine: Caller = _cannot_call
        self.memory = NativeMemory(lambda: self.inferior, lambda: self.before_write())
        self.symbols = NativeSymbols(facts, lambda: self.inferior, sample)
        self.executor: NativeExecutor = NativeExecutor(self)

    def pointer(self, type_name: str, address: int) -> Value:
        return number(self, self.facts.types.named(f"{type_name} *"), address)

    def variable(self, name: str) -> Value:
        """One that every PHP exports."""
        symbol = self.symbols.find(name)
        assert symbol
        return Value(self, symbol.type, address=symbol.address)
