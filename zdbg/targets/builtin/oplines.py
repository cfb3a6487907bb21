"""Alarms and traps between two oplines, and the code that has been loaded."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from zdbg.php.code import path_of
from zdbg.targets.builtin.gate import gate
from zdbg.targets.process import Trap
from zdbg.vm.specialiser.probes import set_trap
from zdbg.vm.specialiser.routing import router
from zdbg.vm.structures.function import OpArray

#: Code that is included or evaluated in a loop is kept only so many times.
_VERSIONS_KEPT = 64


class Unit(NamedTuple):
    path: str
    op_arrays: list[OpArray]
    is_whole: bool = True


class BuiltinOplines:
    def __init__(self) -> None:
        self._units: dict[str, deque[Unit]] = {}
        self._unfinished: dict[str, list[OpArray]] = {}

    set_alarm = staticmethod(gate.set_alarm)
    cancel_alarm = staticmethod(gate.cancel_alarm)

    def set_trap(self, opline: Any, trap: Trap | None, guards: object = ()) -> None:
        set_trap(opline, partial(gate.deliver, trap) if trap else None)

    def has_trap(self, opline: Any) -> bool:
        """No opline takes the place of another."""
        return True

    def compiled(self, op_array: OpArray) -> Unit | None:
        """Gives the unit, if this op array completes one."""
        path = path_of(op_array)
        self._unfinished.setdefault(path, []).append(op_array)
        if op_array.function_name is not None:
            return None
        unit = Unit(path, self._unfinished.pop(path))
        self._units.setdefault(path, deque(maxlen=_VERSIONS_KEPT)).append(unit)
        return unit

    def units(self) -> list[Unit]:
        return [unit for versions in self._units.values() for unit in versions]

    def unit(self, path: str) -> Unit | None:
        return self._units[path][-1] if path in self._units else None

    def op_arrays(self, opcodes_address: int | None) -> Iterable[OpArray]:
        return [it for it in router.op_arrays if opcodes_address in (None, it.opcodes_address)]
