"""Writes one opline's part of a fused function."""

from __future__ import annotations

import re
from itertools import count
from textwrap import dedent
from typing import TYPE_CHECKING

from zdbg.vm.specialiser.fusion.knowledge import Knowledge, constant, is_fixed
from zdbg.vm.specialiser.fusion.profile import VARIES, Profile
from zdbg.vm.specialiser.fusion.region import ColdPath
from zdbg.vm.specialiser.fusion.steps import (
    ANY,
    BRANCH,
    GOTO_OPLINE,
    NOT,
    PIN,
    RETURN,
    RUN,
    SET_TYPE,
    Step,
)

if TYPE_CHECKING:
    from zdbg.vm.specialiser.fusion.emitter import Emitter

_SLOT = re.compile(r"\bs(\d+)\b")
_ASSIGNMENT = re.compile(r"([\w.]+)\.(\w+) ([-+|&]?)= (?![\w.]+ = )(.*)").fullmatch
_LOOP = re.compile(r"for (v\d+) in (reversed\()?([\w.]+)\[([^:]*):([^:]+)\]\)?:").fullmatch
_MAX_UNROLLED_LINES = 40


class HandlerWriter:
    def __init__(self, emitter: Emitter, profile: Profile, taken: set[str]) -> None:
        self.emitter = emitter
        self.profile = profile
        self.calls_out = profile.calls_out()
        self.free_locals = (name for n in count(1) if (name := f"v{n}") not in taken)

    def steps(
        self, number: int, stop: int, known: Knowledge, lines: list[str], indent: str
    ) -> bool:
        """Writes the steps up to `stop`, and says whether the code gets there."""
        while number != stop:
            step = self.profile.recipe.steps[number]
            if number not in self.profile.seen:
                lines.append(indent + self._guard("False", number, known))
                return False
            if step.kind == BRANCH:
                after = self._branch(number, step, known, lines, indent)
                if after is None:
                    return False
                number = after
            elif step.kind == GOTO_OPLINE:
                self._goto(number, known, lines, indent)
                return False
            elif step.kind == RETURN:
                lines.append(f"{indent}return {self._value(step, known, lines, indent)}")
                return False
            else:
                self._statement(number, step, known, lines, indent)
                number = step.links[0]
        return True

    def _guard(self, test: str, number: int, known: Knowledge) -> str:
        """Unless the test holds, the profile takes over at the step `number`."""
        paths = self.emitter.cold_paths
        pending = None if self.calls_out else known.pending
        paths.append(ColdPath(self.profile, number, dict(known.names), pending))
        return f"assert {test}  #{len(paths) - 1}"

    def _goto(self, number: int, known: Knowledge, lines: list[str], indent: str) -> None:
        if known.called:  # it may have thrown, or run other oplines, or met the debugger
            this = known.constants.text(self.profile.opline)
            unchanged = f"execute_data.opline is {this}"
            in_time = f"(now := clock.now) + {self.emitter.size} <= clock.due"
            lines.append(indent + self._guard(f"{unchanged} and {in_time}", number, known))
            known.pending = 0
        target = self.profile.successor(number)
        self.emitter.go(target, known, lines, indent)

    # Statements

    def _new_local(self) -> str:
        return next(self.free_locals)

    def _fill(self, step: Step, known: Knowledge, lines: list[str], indent: str) -> str:
        """A local is assigned only once, so a step that assigns one gets a new one."""
        for name in step.assigns:
            old, known.names[name] = known.names.get(name), self._new_local()
            if old is not None:
                self._write(f"{known.names[name]} = {old}", known, lines, indent)
        return step.text.format_map(known.names)

    def _value(self, step: Step, known: Knowledge, lines: list[str], indent: str) -> str:
        text = known.simplify(self._fill(step, known, lines, indent))
        self._bind(text, known, lines, indent)
        known.ran(text if step.calls else "", step.calls)
        return text

    def _bind(self, text: str, known: Knowledge, lines: list[str], indent: str) -> None:
        for slot in _SLOT.findall(text):
            if slot not in known.bound:
                known.bound.add(slot)
                lines.append(f"{indent}s{slot} = slots[{slot}]")

    def _write(self, text: str, known: Knowledge, lines: list[str], indent: str) -> None:
        self._bind(text, known, lines, indent)
        lines += [indent + line for line in text.split("\n")]

    def _statement(
        self, number: int, step: Step, known: Knowledge, lines: list[str], indent: str
    ) -> None:
        if step.kind == RUN:
            text = self._simplified(self._fill(step, known, lines, indent), known)
            self._write(text, known, lines, indent)
            known.ran(text, step.calls if text else ())
            return
        before = known.copy() if step.kind == PIN else known
        text = self._value(step, known, lines, indent)
        if step.kind == SET_TYPE:
            cell = known.simplify(step.target.format_map(known.names))
            if known.simplify(f"{cell}.type") != text:
                self._write(f"{cell}.type = {text}", known, lines, indent)
                known.wrote_type(cell, text)
        elif (
            step.kind == PIN
            and text[0] != "k"
            and not step.calls
            and self.profile.pins[number] is not VARIES
        ):
            known.names[step.target] = pinned = known.constants.text(self.profile.pins[number])
            lines.append(indent + self._guard(f"{text} is {pinned}", number, before))
        elif is_fixed(text):
            known.names[step.target] = text
        else:
            known.names[step.target] = name = self._new_local()
            lines.append(f"{indent}{name} = {text}")
            known.assigned(name, text)

    def _simplified(self, text: str, known: Knowledge) -> str:
        head, _, body = text.partition("\n")
        if body:
            return self._unrolled(known.simplify(head), body)
        if not (found := _ASSIGNMENT(text)):
            return text if " = " in text or "= " in text.partition("(")[0] else known.simplify(text)
        target, value = f"{known.simplify(found[1])}.{found[2]}", known.simplify(found[4])
        known.wrote_field(target, None if found[3] else value)
        return f"{target} {found[3]}= {value}"

    def _unrolled(self, head: str, body: str) -> str:
        """A short loop over a known slice of a frame's slots is written out."""
        if found := _LOOP(head):
            cell, backwards, slots, start, stop = found.groups()
            bounds = [constant(bound or "0") for bound in (start, stop)]
            if None not in bounds and "break" not in body and "continue" not in body:
                numbers = range(*bounds)[:: -1 if backwards else 1]
                if len(numbers) * (body.count("\n") + 2) <= _MAX_UNROLLED_LINES:
                    return "\n".join(f"{cell} = {slots}[{n}]\n{dedent(body)}" for n in numbers)
        return f"{head}\n{body}"

    # Branches

    def _branch(
        self, number: int, step: Step, known: Knowledge, lines: list[str], indent: str
    ) -> int | None:
        """Gives the step to go on with, or None if neither side goes on."""
        join, if_true, if_false = step.links
        before, guards = known.copy(), list[str]()
        test = self._test(step.text, guards, True, known, lines, indent)
        if guards:
            lines.append(indent + self._guard(" and ".join(guards), number, before))
        if isinstance(test, bool):
            return if_true if test else if_false
        for outcome, taken, other in ((True, if_true, if_false), (False, if_false, if_true)):
            if (step.text, not outcome) not in self.profile.outcomes:
                lines.append(
                    indent + self._guard(test if outcome else f"not ({test})", other, known)
                )
                known.assume(test, outcome)
                return taken
        other_side, true_lines, false_lines = known.copy(), list[str](), list[str]()
        other_side.assume(test, True)
        known.assume(test, False)
        lines.append(f"{indent}if {test}:")
        if not self.steps(if_true, join, other_side, true_lines, f"{indent} "):
            lines += true_lines
            return if_false
        if self.steps(if_false, join, known, false_lines, f"{indent} "):
            self._merge(join, [(other_side, true_lines), (known, false_lines)], f"{indent} ")
            known.meet(other_side)
        else:
            vars(known).update(vars(other_side))
        lines += [*true_lines, f"{indent} pass", f"{indent}else:", *false_lines, f"{indent} pass"]
        return join

    def _merge(self, join: int, sides: list[tuple[Knowledge, list[str]]], indent: str) -> None:
        """Where the sides disagree on a local that is still needed, both assign a new one."""
        last_use = self.profile.recipe.last_use
        for name in sorted(sides[0][0].names.keys() | sides[1][0].names.keys()):
            texts = [side.names.get(name, "None") for side, _ in sides]
            if texts[0] == texts[1]:
                continue
            merged = self._new_local()
            for text, (side, lines) in zip(texts, sides, strict=True):
                if last_use.get(name, join + 1) <= join:
                    self._write(f"{merged} = {text}", side, lines, indent)
                    side.names[name] = merged
                else:
                    side.names.pop(name, None)

    def _test(
        self,
        number: int,
        guards: list[str],
        first: bool,
        known: Knowledge,
        lines: list[str],
        indent: str,
    ) -> bool | str:
        """What is left of a test. While it is `first`, a leaf that never varied becomes a guard."""
        step = self.profile.recipe.steps[number]
        if step.kind == RUN:
            return self._leaf(number, step, guards if first else None, known, lines, indent)
        if step.kind == NOT:
            inner = self._test(step.links[0], guards, first, known, lines, indent)
            return not inner if isinstance(inner, bool) else f"not ({inner})"
        decisive, parts = step.kind == ANY, list[str]()
        for link in step.links:
            part = self._test(link, guards, first and not parts, known, lines, indent)
            if part is decisive and not parts:
                return decisive
            if part is not (not decisive):
                parts.append(str(part))
            if part is decisive:
                break
        if len(parts) > 1:
            return (" or " if decisive else " and ").join(f"({part})" for part in parts)
        return parts[0] if parts else not decisive

    def _guard_type(
        self,
        cell: str,
        type: object,
        guards: list[str],
        known: Knowledge,
        lines: list[str],
        indent: str,
    ) -> None:
        """One guard on the exact type settles this test of it, and all later ones."""
        cell = known.simplify(cell.format_map(known.names))
        if is_fixed(cell) and cell[0] in "sv" and cell not in known.types:
            self._bind(cell, known, lines, indent)
            guards.append(f"{cell}.type == {type}")
            known.assume(guards[-1], True)

    def _leaf(
        self,
        number: int,
        step: Step,
        guards: list[str] | None,
        known: Knowledge,
        lines: list[str],
        indent: str,
    ) -> bool | str:
        if guards is not None and self.profile.pins.get(number, VARIES) is not VARIES:
            self._guard_type(step.target, self.profile.pins[number], guards, known, lines, indent)
        text = self._value(step, known, lines, indent)
        if (value := constant(text)) is not None or text == "None":
            return bool(value)
        outcomes = [o for o in (True, False) if (number, o) in self.profile.outcomes]
        if guards is None or step.calls or len(outcomes) != 1:
            return text
        guards.append(f"({text})" if outcomes[0] else f"not ({text})")
        known.assume(text, outcomes[0])
        return outcomes[0]
