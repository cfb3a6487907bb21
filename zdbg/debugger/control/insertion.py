"""Inserts breakpoints: at places in the engine, and as traps on the oplines of loaded code."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.context import Context
from zdbg.debugger.control.traps import Traps
from zdbg.php.code import Frame, OpArray, Opline
from zdbg.php.flow import after_declarations
from zdbg.targets.process import Guard, Process, Trap, Unit
from zdbg.targets.source import Place

if TYPE_CHECKING:
    from zdbg.php.expressions.trees import IntegerTest


class Insertion:
    def __init__(
        self,
        process: Process,
        context: Context,
        traps: Traps,
        crossed: Callable[[list[Breakpoint], Frame], None],
    ) -> None:
        """`crossed` is called before each opline that has breakpoints."""
        self._process, self._context, self._traps, self._crossed = process, context, traps, crossed
        self._in_php: list[Breakpoint] = []
        self._fingerprint: list[object] = []
        self.in_engine: dict[Place, list[Breakpoint]] = {}

    def insert(self, breakpoints: list[Breakpoint]) -> None:
        """These, and no others."""
        fingerprint: list[object] = [
            (found, self._integer_test(found), *found.disabled_places) for found in breakpoints
        ]
        if fingerprint != self._fingerprint:
            self._fingerprint = fingerprint
            self._in_php = [found for found in breakpoints if found.php]
            self.in_engine = {}
            for breakpoint in breakpoints:
                for place in [] if breakpoint.php else breakpoint.enabled_places():
                    self.in_engine.setdefault(place, []).append(breakpoint)
            for place, here in self.in_engine.items():
                if place.opcode:
                    here += self.in_engine.get(place._replace(opcode=""), [])
            self._traps.replace("breakpoints", {})
            self._traps.guards = {}
            self._traps.replace("declarations", {})
            for unit in self._process.oplines.units() if self._in_php else ():
                self._insert_in(unit)
                self._await_heirs(unit)
        self._process.code.set_breakpoints(self.in_engine)

    def loaded(self, unit: Unit) -> None:
        self._insert_in(unit)
        if self._await_heirs(unit):
            self._insert_again()

    def _await_heirs(self, unit: Unit) -> bool:
        """`Cart::add` may be inherited from another file, which is known once Cart is declared."""
        program = self._context.program
        specs = (found.php for found in self._in_php if found.php)
        if not (unit.is_whole and any(program.may_declare(it, unit.path) for it in specs)):
            return False
        after = after_declarations(unit.op_arrays[-1])
        self._traps.add("declarations", dict.fromkeys(after, self._insert_again))
        return True

    def _insert_again(self, _: Frame | None = None) -> None:
        for unit in self._process.oplines.units():
            self._insert_in(unit)

    def _insert_in(self, unit: Unit) -> None:
        """A breakpoint in PHP also learns its places in the unit."""
        at_opline: dict[Opline, tuple[OpArray, list[Breakpoint]]] = {}
        program = self._context.program
        for breakpoint in self._in_php:
            assert breakpoint.php
            if not program.may_hold(breakpoint.php, unit.path):
                continue
            spec = breakpoint.php
            if spec.line and not unit.is_whole:  # what is left cannot tell where its code resumes
                known = (place.line for place in breakpoint.places if place.path == unit.path)
                spec = spec._replace(line=next(known, spec.line))
            found = program.find_in(spec, unit.op_arrays, unit.is_whole)
            if found or unit.is_whole:
                others = [place for place in breakpoint.places if place.path != unit.path]
                places = [place for place, *_ in found]
                breakpoint.places = sorted(others + places, key=lambda place: place.path)
            enabled = breakpoint.enabled_places()
            for place, op_array, index in found:
                if place in enabled:
                    _, here = at_opline.setdefault(op_array.opcodes[index], (op_array, []))
                    here.append(breakpoint)
        traps: dict[Opline, Trap] = {}
        for opline, (op_array, here) in at_opline.items():
            traps[opline] = partial(self._crossed, here)
            self._traps.guards[opline] = self._guards(op_array, here)
        self._traps.add("breakpoints", traps)

    def _guards(self, op_array: OpArray, breakpoints: list[Breakpoint]) -> list[Guard]:
        """None, unless each of the conditions only compares a variable with an integer."""
        guards = []
        for breakpoint in breakpoints:
            test = self._integer_test(breakpoint)
            names = [name.val for name in op_array.vars] if test else []
            if not test or test.variable not in names:
                return []
            guards.append(Guard(names.index(test.variable), test.operator, test.number))
        return guards

    def _integer_test(self, breakpoint: Breakpoint) -> IntegerTest | None:
        if not (breakpoint.condition and breakpoint.php):
            return None
        from zdbg.php.expressions.trees import integer_test_in

        test = integer_test_in(breakpoint.condition, self._context.target.c.facts)
        is_hidden = test and os.fsdecode(test.variable) in self._context.value_history.variables
        return None if is_hidden else test
