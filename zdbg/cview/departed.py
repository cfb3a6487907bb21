"""The target of a value whose engine is no longer in use. Its types remain, and its memory not."""

from __future__ import annotations

from typing import NoReturn

from zdbg.cview.facts.table import Facts
from zdbg.cview.target import Function, Symbol
from zdbg.errors import DebuggerError, MemoryFault


class Departed:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._reason = f"that value is from PHP {facts.version}, which is not the engine in use"
        self.memory = _NoMemory(self._reason)
        self.symbols = _NoSymbols()

    @property
    def meanings(self) -> NoReturn:
        raise DebuggerError("Cannot look into that value.", self._reason)

    @property
    def executor(self) -> NoReturn:
        raise DebuggerError("Cannot look into that value.", self._reason)


class _NoMemory:
    def __init__(self, reason: str) -> None:
        self._reason = reason

    def read(self, address: int, size: int) -> NoReturn:
        raise MemoryFault(address, self._reason)

    def read_c_string(self, address: int, limit: int) -> NoReturn:
        raise MemoryFault(address, self._reason)

    def write(self, address: int, data: bytes) -> NoReturn:
        raise MemoryFault(address, self._reason)

    def place_string(self, content: bytes) -> NoReturn:
        raise DebuggerError("Attempt to take address of value not located in memory.")

    def allocation(self, address: int) -> None:
        return None


class _NoSymbols:
    def find(self, name: str) -> None:
        return None

    def at(self, address: int) -> None:
        return None

    def names(self) -> list[str]:
        return []

    def variables(self) -> list[Symbol]:
        return []

    def functions(self) -> list[Function]:
        return []

    def source_files(self) -> list[str]:
        return []
