"""Writes the Python function for a region: of each handler, only the paths that it has taken.

A test that has always gone one way becomes a guard: an `assert`, the shortest test that Python
has. Oplines that several others lead to start a block, and `block` says which one runs next. The
local `now` stands in for the clock, which is set only where something else could look at it.
"""

from __future__ import annotations

import re
from typing import Any

from zdbg.vm.clock import clock
from zdbg.vm.globals import EG
from zdbg.vm.specialiser.fusion.constants import Constants
from zdbg.vm.specialiser.fusion.exits import ColdPath, Exits
from zdbg.vm.specialiser.fusion.knowledge import OTHER_FRAME, Knowledge, constant
from zdbg.vm.specialiser.fusion.path import Path
from zdbg.vm.specialiser.fusion.profile import FUSED_FILE, Profile
from zdbg.vm.specialiser.fusion.region import Region
from zdbg.vm.specialiser.fusion.writer import HandlerWriter
from zdbg.vm.structures.opline import Handler, Op

_HOME_BINDING = re.compile(r" *s\d{1,6} = slots\[\d+\]").fullmatch
_GUARD = re.compile(r" *assert .*  #(\d+)").fullmatch
_MAX_INDENT = 40


class _Field:
    """Fills a template's field with the value of an opline's attribute."""

    def __init__(self, known: Knowledge, value: Any) -> None:
        self._known, self._value = known, value

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_cell"):
            return self._known.cell(getattr(self._value, name.removesuffix("_cell")))
        value = getattr(self._value, name)
        return f"({value})" if isinstance(value, int) else _Field(self._known, value)

    def __format__(self, _: str) -> str:
        return self._known.constants.text(self._value)


class Emitter:
    def __init__(self, region: Region, exits: Exits) -> None:
        self.region = region
        self.exits = exits
        self.namespace: dict[str, Any] = {
            "EG": EG,
            "clock": clock,
            "cold": exits.cold,
            "leave": exits.leave,
        }
        self.constants = Constants(self.namespace)
        self.blocks = [region.entry]
        self.bodies: list[list[str]] = []
        self.cold_paths: list[ColdPath] = []
        self.loops = False
        #: No path without a loop is longer than this, so the clock needs no look meanwhile.
        self.size = len(region.profiles)
        self.in_time = f"(now := clock.now) + {self.size} <= clock.due"

    def function(self) -> Handler:
        for op in self.blocks:  # it grows meanwhile
            path = Path(self._knowledge_at(op))
            self.bodies.append(path.lines)
            self._opline(op, path)
        body, entry = _dispatch(self.bodies, 0), self.constants.text(self.region.entry)
        head = [
            "now = clock.now - 1",
            f"if now + {self.size} > clock.due: return {entry}.handler(execute_data)",
            "slots = execute_data.slots",
        ]
        if self.loops and not self.region.is_recursive:
            head += sorted({line.strip() for line in body if _HOME_BINDING(line)})
            body = [line for line in body if not _HOME_BINDING(line)]
        if self.loops or len(self.bodies) > 1:
            body = ["block = 0", "while True:", *_indented(body)]
        lines = ["def fused(execute_data):", *_indented([*head, "try:", *_indented(body)])]
        lines.append(" except AssertionError as failure: return cold(failure)")
        for number, line in enumerate(lines, 1):
            if guard := _GUARD(line):
                self.exits.cold_paths[number] = self.cold_paths[int(guard[1])]
        exec(compile("\n".join(lines), FUSED_FILE, "exec", optimize=0), self.namespace)
        return self.namespace["fused"]

    def _knowledge_at(self, op: Op) -> Knowledge:
        code = op.heat.code
        return Knowledge(
            self.constants, len(code.vars), 0 if code is self.region.home else OTHER_FRAME
        )

    def _opline(self, op: Op, path: Path) -> None:
        profile, known = self.region.profiles[op], path.known
        self.namespace.update(profile.namespace)
        writer = HandlerWriter(self, profile, known.begin_opline())
        known.names = {"opline": _Field(known, op)}
        if writer.calls_out:
            path.line(f"execute_data.opline = {self.constants.text(op)}")
            path.line(f"clock.now = now + {known.pending}")
        writer.steps(profile.recipe.start, -1, path)

    def go(self, target: Op, path: Path) -> None:
        name, pending = self.constants.text(target), path.known.pending
        if (
            target in self.region.profiles
            and self.region.arrivals[target] == 1
            and len(path.indent) < _MAX_INDENT
        ):
            self._opline(target, path)
            return
        path.write_temporaries()
        if target not in self.region.profiles:
            path.line(f"return leave(execute_data, {name}, now + {pending})")
            return
        if target not in self.blocks:
            self.blocks.append(target)
        if pending:
            path.line(f"now += {pending}")
        # Every cycle has a jump to a block that is written already, or is being written.
        if (number := self.blocks.index(target)) < len(self.bodies):
            self.loops = True
            stop = f"execute_data.opline = {name}; clock.now = now; return 1"
            path.line(f"if now + {self.size} > clock.due: {stop}")
        path.line(f"block = {number}; continue")

    def switch_frame(self, profile: Profile, result: str, path: Path) -> None:
        """A handler's return. After a call or a return, the region may go on in the new frame."""
        path.write_temporaries()
        landings = self.region.landings(profile.opline) if (constant(result) or 0) > 0 else []
        if landings:
            path.line("execute_data = EG.current_execute_data")
            path.line("slots = execute_data.slots")
        for landing in landings:
            in_time = f" and {self.in_time}" * path.known.called
            path.line(f"if execute_data.opline is {self.constants.text(landing)}{in_time}:")
            onward = Path(self._knowledge_at(landing), f"{path.indent} ")
            onward.known.pending = 0 if path.known.called else path.known.pending
            self.go(landing, onward)
            path.lines += onward.lines
        path.line(f"return {result}" + " or 1" * self.region.follows_calls)


def _indented(lines: list[str]) -> list[str]:
    return [f" {line}" for line in lines]


def _dispatch(bodies: list[list[str]], first: int) -> list[str]:
    """Finds a block by halving. No block ends without a jump or a return."""
    if len(bodies) == 1:
        return bodies[0]
    half = len(bodies) // 2
    lower = _indented(_dispatch(bodies[:half], first))
    return [f"if block < {first + half}:", *lower, *_dispatch(bodies[half:], first + half)]
