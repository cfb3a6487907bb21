"""Alarms and traps between two oplines, and the code that has been loaded."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, OpArray
from zdbg.targets.native.control.units import LiveUnit, Units
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.traps import Comparison
from zdbg.targets.native.values.oplines import EXCEPTION_OPLINES
from zdbg.targets.process import Guard, Trap


class NativeOplines:
    def __init__(self, focus: Focus, units: Units) -> None:
        self._focus, self._engine = focus, focus.engine
        self._alarms: dict[Trap, int] = {}
        self._traps: dict[int, Trap] = {}
        self._units = units

    # Alarms

    def set_alarm(self, position: int, alarm: Trap) -> None:
        self._alarms[alarm] = position

    def cancel_alarm(self, alarm: Trap) -> None:
        self._alarms.pop(alarm, None)

    def next_due(self) -> int | None:
        return min(self._alarms.values(), default=None)

    def ring(self, count: int, frame: Callable[[], Frame]) -> None:
        """Calls the alarms that are due, and those that they make due."""
        while due := [alarm for alarm, position in self._alarms.items() if position <= count]:
            del self._alarms[due[0]]
            due[0](frame())

    # Traps

    def set_trap(self, opline: Any, trap: Trap | None, guards: Sequence[Guard] = ()) -> None:
        traps, offset = self._focus.process.traps, self._engine.slot_offset
        conditions = [Comparison(offset(it.slot), it.operator, it.constant) for it in guards]
        copies = EXCEPTION_OPLINES if opline == self._engine.exception_opline else 1
        for address in (opline.after(count).address for count in range(copies)):
            if trap is None:
                self._traps.pop(address, None)
                traps.remove(address)
                continue
            with suppress(DebuggerError):  # its op array has been freed
                traps.add(address, opline.op_array_address, conditions)
                self._traps[address] = trap

    def has_trap(self, opline: Any) -> bool:
        return self._focus.process.traps.is_on(opline.address, opline.op_array_address)

    def trap_at(self, opline: int) -> Trap | None:
        """The process forgets a trap whose memory has come to hold other code."""
        return self._traps.get(opline) if opline in self._focus.process.traps else None

    # Code

    def units(self) -> list[LiveUnit]:
        return list(self._units.by_path().values())

    def unit(self, path: str) -> LiveUnit | None:
        found = self._units.by_path().get(path)
        return found if found and found.op_arrays else None

    def op_arrays(self, opcodes_address: int | None) -> Iterable[OpArray]:
        return self._units.op_arrays(opcodes_address)
