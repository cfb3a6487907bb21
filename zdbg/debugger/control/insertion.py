"""Inserts breakpoints: at places in the engine, and as traps on the oplines of loaded code."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.control.traps import Traps
from zdbg.debugger.program import Program
from zdbg.php.code import Frame, Opline
from zdbg.targets.process import Process, Trap, Unit
from zdbg.targets.source import Place


class Insertion:
    def __init__(
        self,
        process: Process,
        program: Program,
        traps: Traps,
        crossed: Callable[[list[Breakpoint], Frame], None],
    ) -> None:
        """`crossed` is called before each opline that has breakpoints."""
        self._process, self._program, self._traps, self._crossed = process, program, traps, crossed
        self._in_php: list[Breakpoint] = []
        self._fingerprint: list[object] = []
        self.in_engine: dict[Place, list[Breakpoint]] = {}

    def insert(self, breakpoints: list[Breakpoint]) -> None:
        """These, and no others."""
        fingerprint: list[object] = [(found, *found.disabled_places) for found in breakpoints]
        if fingerprint != self._fingerprint:
            self._fingerprint = fingerprint
            self._in_php = [found for found in breakpoints if found.php]
            self.in_engine = {}
            for breakpoint in breakpoints:
                for place in [] if breakpoint.php else breakpoint.enabled_places():
                    self.in_engine.setdefault(place, []).append(breakpoint)
            self._traps.replace("breakpoints", {})
            for unit in self._process.oplines.units() if self._in_php else ():
                self.insert_in(unit)
        self._process.code.set_breakpoints(self.in_engine)

    def insert_in(self, unit: Unit) -> None:
        """A breakpoint in PHP also learns its places in the unit."""
        at_opline: dict[Opline, list[Breakpoint]] = {}
        routines = None
        for breakpoint in self._in_php:
            assert breakpoint.php
            if not breakpoint.php.may_lie_in(unit.path):
                continue
            routines = routines or self._program.outline(unit.op_arrays)
            found = breakpoint.php.find(routines)
            places = [self._program.place(routines[i], n) for i, n in found]
            others = [place for place in breakpoint.places if place.path != unit.path]
            breakpoint.places = sorted(others + places, key=lambda place: place.path)
            enabled = breakpoint.enabled_places()
            for place, (number, index) in zip(places, found, strict=True):
                if place in enabled:
                    opline = unit.op_arrays[number].opcodes[index]
                    at_opline.setdefault(opline, []).append(breakpoint)
        traps: dict[Opline, Trap] = {op: partial(self._crossed, on) for op, on in at_opline.items()}
        self._traps.add("breakpoints", traps)
