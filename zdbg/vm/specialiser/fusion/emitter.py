"""Writes the Python function for a region: of each handler, only the paths that it has taken.

A test that has always gone one way becomes a guard: an `assert`, the shortest test that Python
has, whose failure leads to `cold`.
Oplines that several others lead to start a block, and `block` says which one runs next. The local
`now` stands in for the clock, which is set only where something else could look at it.
"""

from __future__ import annotations

import re
from typing import Any

from zdbg.vm.clock import clock
from zdbg.vm.specialiser.fusion.constants import Constants
from zdbg.vm.specialiser.fusion.knowledge import Knowledge
from zdbg.vm.specialiser.fusion.profile import FUSED_FILE
from zdbg.vm.specialiser.fusion.region import ColdPath, Region
from zdbg.vm.specialiser.fusion.writer import HandlerWriter
from zdbg.vm.structures.opline import Handler, Op

_BINDING = re.compile(r" *s\d+ = slots\[\d+\]").fullmatch
_GUARD = re.compile(r" *assert .*  #(\d+)").fullmatch
_MAX_INDENT = 40


class _Field:
    """Fills a template's field with the value of an opline's attribute."""

    def __init__(self, constants: Constants, value: Any) -> None:
        self._constants, self._value = constants, value

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_cell"):
            return f"s{getattr(self._value, name.removesuffix('_cell'))}"
        value = getattr(self._value, name)
        return f"({value})" if isinstance(value, int) else _Field(self._constants, value)

    def __format__(self, _: str) -> str:
        return self._constants.text(self._value)


class Emitter:
    def __init__(self, region: Region, variable_count: int) -> None:
        self.region = region
        self.variable_count = variable_count
        self.namespace: dict[str, Any] = {
            "clock": clock,
            "cold": region.cold,
            "leave": region.leave,
        }
        self.constants = Constants(self.namespace)
        self.blocks = [region.entry]
        self.bodies: list[list[str]] = []
        self.cold_paths: list[ColdPath] = []
        self.loops = False
        self.size = len(region.profiles)

    def function(self) -> Handler:
        bodies = self.bodies
        for op in self.blocks:  # it grows meanwhile
            bodies.append(lines := list[str]())
            self.opline(op, Knowledge(self.constants, self.variable_count), lines, "")
        body = _dispatch(bodies, 0)
        entry = self.constants.text(self.region.entry)
        head = [
            "now = clock.now - 1",
            f"if now + {self.size} > clock.due: return {entry}.handler(execute_data)",
            "slots = execute_data.slots",
        ]
        if self.loops:
            head += sorted({line.strip() for line in body if _BINDING(line)})
            body = [line for line in body if not _BINDING(line)]
        if self.loops or len(bodies) > 1:
            body = ["block = 0", "while True:", *_indented(body)]
        lines = ["def fused(execute_data):", *_indented([*head, "try:", *_indented(body)])]
        lines.append(" except AssertionError as failure: return cold(failure)")
        for number, line in enumerate(lines, 1):
            if guard := _GUARD(line):
                self.region.cold_paths[number] = self.cold_paths[int(guard[1])]
        exec(compile("\n".join(lines), FUSED_FILE, "exec", optimize=0), self.namespace)
        return self.namespace["fused"]

    def opline(self, op: Op, known: Knowledge, lines: list[str], indent: str) -> None:
        profile = self.region.profiles[op]
        self.namespace.update(profile.namespace)
        writer = HandlerWriter(self, profile, known.begin_opline())
        known.names = {"opline": _Field(self.constants, op)}
        if writer.calls_out:
            lines.append(f"{indent}execute_data.opline = {self.constants.text(op)}")
            lines.append(f"{indent}clock.now = now + {known.pending}")
        writer.steps(profile.recipe.start, -1, known, lines, indent)

    def go(self, target: Op, known: Knowledge, lines: list[str], indent: str) -> None:
        name, region = self.constants.text(target), self.region
        now = f"now + {known.pending}" if known.pending else "now"
        if target not in region.profiles:
            lines.append(f"{indent}return leave(execute_data, {name}, {now})")
        elif region.arrivals[target] == 1 and len(indent) < _MAX_INDENT:
            self.opline(target, known, lines, indent)
        else:
            if target not in self.blocks:
                self.blocks.append(target)
            if known.pending:
                lines.append(f"{indent}now += {known.pending}")
            # Every cycle has a jump to a block that is written already, or is being written.
            if (number := self.blocks.index(target)) <= len(self.bodies) - 1:
                self.loops = True
                stop = f"execute_data.opline = {name}; clock.now = now; return 0"
                lines.append(f"{indent}if now + {self.size} > clock.due: {stop}")
            lines.append(f"{indent}block = {number}; continue")


def _indented(lines: list[str]) -> list[str]:
    return [f" {line}" for line in lines]


def _dispatch(bodies: list[list[str]], first: int) -> list[str]:
    """Finds a block by halving. No block ends without a jump or a return."""
    if len(bodies) == 1:
        return bodies[0]
    half = len(bodies) // 2
    lower = _indented(_dispatch(bodies[:half], first))
    return [f"if block < {first + half}:", *lower, *_dispatch(bodies[half:], first + half)]
