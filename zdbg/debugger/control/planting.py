"""Plants breakpoints in the engine as probes and traps, and tests them when they are crossed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from types import FrameType
from typing import TYPE_CHECKING, Any

from zdbg.cview.history import ValueHistory
from zdbg.debugger.breakpoints import Breakpoint, Location, Place, engine_place, php_place
from zdbg.debugger.control.traps import Trap
from zdbg.debugger.program import outline
from zdbg.debugger.stack import Stack
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.symbols.functions import EngineFunction, find_function, function_at
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.specialiser.probes import code_lines, set_probes
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op

if TYPE_CHECKING:
    from zdbg.debugger.control.inferior import Inferior

#: A function's Python name and a line in it, with the file.
Key = tuple[str, int, str]


class Planting:
    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        self._session = inferior.session
        self._planted: list[Breakpoint] = []
        self._fingerprint: list[object] = []
        self._probed: dict[Any, list[int]] = {}
        self._at_line: dict[Key, list[Breakpoint]] = {}
        #: The line that tracing has just dealt with, whose probe is about to run.
        self._passed: tuple[FrameType, int] | None = None
        #: The functions with a breakpoint past their first line, by name and file.
        self._inner: dict[tuple[str, str], Any] = {}

    def plant(self, breakpoints: list[Breakpoint]) -> None:
        fingerprint: list[object] = [(found, *found.disabled_places) for found in breakpoints]
        if fingerprint != self._fingerprint:
            self._planted, self._fingerprint = breakpoints, fingerprint
            self._plant_probes([found for found in breakpoints if not found.php])
            self._inferior.traps.replace("breakpoints", {})
            for unit in self._session.program.units():
                self.plant_unit(unit)

    def _plant_probes(self, breakpoints: list[Breakpoint]) -> None:
        self._at_line, self._inner = {}, {}
        wanted: dict[Any, list[int]] = {}
        for breakpoint in breakpoints:
            for number, place in enumerate(breakpoint.places, 1):
                if number not in breakpoint.disabled_places:
                    function = engine_function(place).function
                    name = function.__code__.co_name
                    wanted.setdefault(function, []).append(place.line)
                    self._at_line.setdefault((name, place.line, place.path), []).append(breakpoint)
                    if place.line > min(code_lines(function), default=place.line):
                        self._inner[name, place.path] = function
        for function in self._probed | wanted:
            if (lines := wanted.get(function, [])) != self._probed.get(function):
                name, path = function.__code__.co_name, function.__code__.co_filename
                set_probes(function, {n: partial(self._at_probe, (name, n, path)) for n in lines})
        self._probed = wanted

    def plant_unit(self, unit: list[OpArray]) -> None:
        breakpoints = [found for found in self._planted if found.php]
        if not breakpoints:
            return
        routines = outline(unit)
        at_opline: dict[Op, list[Breakpoint]] = {}
        for breakpoint in breakpoints:
            assert breakpoint.php
            found = breakpoint.php.find(routines)
            places = [php_place(self._session.program, routines[i], n) for i, n in found]
            others = [place for place in breakpoint.places if place.path != routines[0].path]
            breakpoint.places = sorted(others + places, key=lambda place: place.path)
            for place, (number, index) in zip(places, found, strict=True):
                if breakpoint.places.index(place) + 1 not in breakpoint.disabled_places:
                    at_opline.setdefault(unit[number].opcodes[index], []).append(breakpoint)
        traps: dict[Op, Trap] = {op: partial(self._at_trap, on) for op, on in at_opline.items()}
        self._inferior.traps.add("breakpoints", traps)

    def unprobed_frames(self, frame: FrameType | None) -> Iterator[FrameType]:
        """The calls under way that began before their breakpoints were set, and need tracing."""
        while self._inner and frame is not None:
            function = self._inner.get((frame.f_code.co_name, frame.f_code.co_filename))
            if function is not None and function.__code__ is not frame.f_code:
                yield frame
            frame = frame.f_back

    # Crossings

    def _at_probe(self, key: Key, frame: FrameType) -> None:
        inferior = self._inferior
        if inferior.busy:
            return
        if self._passed is not None:
            passed, self._passed = self._passed, None
            if passed == (frame, key[1]):
                return
        if hits := self.test(self._at_line.get(key, ()), frame):
            inferior.motion.meet(hits, frame)

    def _at_trap(self, breakpoints: list[Breakpoint], _: ExecuteData) -> None:
        if not self._inferior.busy and (hits := self.test(breakpoints, None)):
            self._inferior.motion.meet(hits, None)

    def at_traced_line(self, frame: FrameType) -> list[Breakpoint]:
        code, line = frame.f_code, frame.f_lineno
        self._passed = frame, line
        return self.test(self._at_line.get((code.co_name, line, code.co_filename), ()), frame)

    def test(
        self,
        breakpoints: Iterable[Breakpoint],
        frame: FrameType | None,
        php: ExecuteData | None = None,
    ) -> list[Breakpoint]:
        """Those that stop the script. Conditions are tested, and a dprintf prints."""
        inferior, hits = self._inferior, []
        for breakpoint in breakpoints:
            if breakpoint.kind == "last look":
                inferior.busy = False
                inferior.watching.check(None)
                continue
            inferior.busy = True
            if breakpoint.condition and not self._holds(breakpoint, frame, php):
                continue
            if inferior.motion.scouting:
                if breakpoint.kind != "dprintf":
                    hits.append(breakpoint)
            elif breakpoint.counts() and (breakpoint.kind != "dprintf" or self._print(breakpoint)):
                hits.append(breakpoint)
        inferior.busy = False
        return hits

    def _holds(
        self, breakpoint: Breakpoint, frame: FrameType | None, php: ExecuteData | None
    ) -> bool:
        try:
            test = condition_test(breakpoint.condition)
            return test(frame, php or innermost_php_frame(), self._session.value_history)
        except DebuggerError as error:
            heading = f"Error in testing condition for breakpoint {breakpoint.number}:"
            self._session.fail(DebuggerError(f"{heading}\n{error.message}", error.note))
            return True

    def _print(self, breakpoint: Breakpoint) -> bool:
        """True if it went wrong, and so the script had better stop."""
        session = self._session
        session.stack = Stack(session, sys._getframe(), breakpoint.level)
        try:
            for statement in breakpoint.commands:
                session.interpreter.execute_line(statement.line)
        except DebuggerError as error:
            session.fail(error)
            return True
        finally:
            session.stack = None
        return False


@lru_cache(maxsize=256)
def condition_test(text: str) -> Callable[[FrameType | None, Any, ValueHistory], bool]:
    from zdbg.targets.builtin.conditions.compiler import compile_condition

    return compile_condition(text)


@cache
def last_look() -> Breakpoint:
    """No opline follows the script's last, so watchpoints are checked as shutdown begins."""
    found = find_function("php_request_shutdown")
    assert found is not None
    return Breakpoint("last look", "", Location("", [engine_place(found)]))


def engine_function(place: Place) -> EngineFunction:
    """Two files may each have a function of one name."""
    found = find_function(place.function)
    if found is None or found.path != place.path:
        found = function_at(place.file, place.line)
    assert found is not None
    return found
