"""Alarms and traps between two oplines, and the code that has been loaded."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, OpArray, path_of
from zdbg.php.engine import php_frames
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.traps import Comparison
from zdbg.targets.native.values.oplines import EXCEPTION_OPLINES
from zdbg.targets.process import Guard, Trap


class NewUnit:
    """What has just been compiled. Its op arrays are found only if someone wants them."""

    is_whole = True

    def __init__(self, engine: NativeEngine, address: int) -> None:
        self._engine, self._own = engine, engine.op_array_at(address)
        self.path = path_of(self._own)

    @cached_property
    def op_arrays(self) -> Sequence[OpArray]:
        return self._engine.unit_of(self._own)


class LiveUnit(NamedTuple):
    path: str
    op_arrays: Sequence[OpArray]

    @property
    def is_whole(self) -> bool:
        return self.op_arrays[-1].function_name is None


class NativeOplines:
    def __init__(self, focus: Focus) -> None:
        self._focus, self._engine = focus, focus.engine
        self._alarms: dict[Trap, int] = {}
        self._traps: dict[int, Trap] = {}
        self._units: tuple[object, dict[str, LiveUnit]] = None, {}
        self._compilations = 0

    # Alarms

    def set_alarm(self, position: int, alarm: Trap) -> None:
        self._alarms[alarm] = position

    def cancel_alarm(self, alarm: Trap) -> None:
        self._alarms.pop(alarm, None)

    def next_due(self) -> int | None:
        return min(self._alarms.values(), default=None)

    def ring(self, count: int, frame: Frame) -> None:
        """Calls the alarms that are due, and those that they make due."""
        while due := [alarm for alarm, position in self._alarms.items() if position <= count]:
            del self._alarms[due[0]]
            due[0](frame)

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

    def trap_at(self, opline: int) -> Trap | None:
        """The process forgets a trap whose memory has come to hold other code."""
        return self._traps.get(opline) if opline in self._focus.process.traps else None

    # Code

    def compiled(self, address: int) -> NewUnit:
        self._compilations += 1
        return NewUnit(self._engine, address)

    def forget_code(self) -> None:
        """For a process that compiles unheard."""
        self._compilations += 1

    def _live(self) -> dict[str, LiveUnit]:
        """Code comes by being compiled, and goes when a file's own op array has run."""
        running = (frame.op_array for frame in php_frames(self._engine))
        version = self._compilations, [code for code in running if code.function_name is None]
        if version != self._units[0]:
            by_path: dict[str, list[OpArray]] = {}
            for code in sorted(self._engine.op_arrays(), key=lambda it: it.function_name is None):
                by_path.setdefault(path_of(code), []).append(code)
            self._units = version, {path: LiveUnit(path, own) for path, own in by_path.items()}
        return self._units[1]

    def units(self) -> list[LiveUnit]:
        return list(self._live().values())

    def unit(self, path: str) -> LiveUnit | None:
        return self._live().get(path)

    def op_arrays(self, opcodes_address: int | None) -> Iterable[OpArray]:
        running = (frame.op_array for frame in php_frames(self._engine))
        if found := next((it for it in running if it.opcodes_address == opcodes_address), None):
            return [found]
        loaded = (code for unit in self._live().values() for code in unit.op_arrays)
        return [code for code in loaded if opcodes_address in (None, code.opcodes_address)]
