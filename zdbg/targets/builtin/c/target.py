"""The built-in engine as a C program."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import Any, TypeAlias

from zdbg.cview.target import Executor, Meanings, Position, Symbol
from zdbg.targets.builtin.facts.table import FACTS
from zdbg.targets.builtin.memory import access
from zdbg.targets.builtin.memory.blocks import BlockKey, c_string
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.registration import register_models
from zdbg.targets.builtin.models.variables import global_variables
from zdbg.targets.builtin.symbols.functions import (
    EngineFunction,
    all_functions,
    behind_macro,
    find_bodiless,
    find_function,
    function_names,
    source_files,
)
from zdbg.vm.specialiser.probes import forget_fused_code

#: The addresses that have been handed out, and the next free one.
Addresses: TypeAlias = tuple[dict[tuple[BlockKey, int], int], int]


class BuiltinMemory:
    read = staticmethod(access.read)
    read_c_string = staticmethod(access.read_c_string)

    def __init__(self, before_write: Callable[[], None]) -> None:
        self._before_write = before_write

    def write(self, address: int, data: bytes) -> list[str]:
        self._before_write()
        space.remarks = []
        access.write(address, data)
        forget_fused_code()  # it has literals and operands built in
        return space.remarks

    def place_string(self, content: bytes) -> int:
        return space.place(c_string(content))

    def allocation(self, address: int) -> range | None:
        block = access.block_at(address)
        return range(block.address, block.address + block.size) if block else None

    def addresses(self) -> Addresses:
        """What another process needs, for the same things to lie at the same addresses there."""
        return dict(space.side), space.side_top

    def adopt(self, addresses: Addresses) -> None:
        space.side, space.side_top = dict(addresses[0]), addresses[1]

    def forget_process(self) -> None:
        space.forget()


class BuiltinSymbols:
    def find(self, name: str) -> Symbol | None:
        return (
            global_variables().get(name)
            or find_bodiless(name)
            or find_function(name)
            or behind_macro(name)
        )

    def at(self, address: int) -> Position | None:
        return access.symbol_at(address)

    def names(self) -> Iterable[str]:
        return [*global_variables(), *function_names()]

    def variables(self) -> Iterable[Symbol]:
        return global_variables().values()

    def functions(self) -> Iterable[EngineFunction]:
        return all_functions()

    def source_files(self) -> Iterable[str]:
        return source_files()


class BuiltinCTarget:
    def __init__(self) -> None:
        register_models(space)
        #: Whoever controls the run fills these. The first is called before any change to it.
        self.before_write: Callable[[], None] = lambda: None
        self.call_engine: Callable[..., Any] = lambda function, *arguments: function(*arguments)
        self.facts = FACTS
        self.memory = BuiltinMemory(lambda: self.before_write())
        self.symbols = BuiltinSymbols()

    @cached_property
    def meanings(self) -> Meanings:
        from zdbg.targets.builtin.c.meanings import BuiltinMeanings

        return BuiltinMeanings()

    @cached_property
    def executor(self) -> Executor:
        from zdbg.targets.builtin.c.executor import BuiltinExecutor

        return BuiltinExecutor()


@cache
def c_target() -> BuiltinCTarget:
    """A process has one built-in engine, and so one view of it."""
    return BuiltinCTarget()
