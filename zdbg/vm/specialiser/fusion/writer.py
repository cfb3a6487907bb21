"""Writes one opline's part of a fused function."""

from __future__ import annotations

import re
from itertools import count
from textwrap import dedent
from typing import TYPE_CHECKING

from zdbg.vm.specialiser.fusion.exits import ColdPath
from zdbg.vm.specialiser.fusion.knowledge import Knowledge, constant, is_fixed
from zdbg.vm.specialiser.fusion.path import Path
from zdbg.vm.specialiser.fusion.profile import VARIES, Profile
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
from zdbg.vm.specialiser.operand_use import TEMPORARY, consumed_slots

if TYPE_CHECKING:
    from zdbg.vm.specialiser.fusion.emitter import Emitter

_ASSIGNMENT = re.compile(r"([\w.]+)\.(\w+) ([-+|&]?)= (?![\w.]+ = )(.*)").fullmatch
_LOOP = re.compile(r"for (v\d+) in (reversed\()?([\w.]+)\[([^:]*):([^:]+)\]\)?:").fullmatch
_MAX_UNROLLED_LINES = 40


class HandlerWriter:
    def __init__(self, emitter: Emitter, profile: Profile, taken: set[str]) -> None:
        self.emitter = emitter
        self.profile = profile
        self.calls_out = profile.calls_out()
        self.free_locals = (name for n in count(1) if (name := f"v{n}") not in taken)

    def steps(self, number: int, stop: int, path: Path) -> bool:
        """Writes the steps up to `stop`, and says whether the path gets there."""
        while number != stop:
            step = self.profile.recipe.steps[number]
            if number not in self.profile.seen:
                self._guard("False", number, path.known, path)
            elif step.kind == GOTO_OPLINE:
                self._goto(number, path)
            elif step.kind == RETURN:
                self.emitter.switch_frame(self.profile, self._value(step, path), path)
            elif step.kind != BRANCH:
                self._statement(number, step, path)
                number = step.links[0]
                continue
            elif (after := self._branch(number, step, path)) is not None:
                number = after
                continue
            return False
        return True

    def _guard(self, test: str, number: int, known: Knowledge, path: Path) -> None:
        """Unless the test holds, the profile takes over at the step `number`."""
        cold_paths, pending = self.emitter.cold_paths, None if self.calls_out else known.pending
        path.line(f"assert {test}  #{len(cold_paths)}")
        cold_paths.append(
            ColdPath(self.profile, number, dict(known.names), dict(known.unwritten), pending)
        )

    def _goto(self, number: int, path: Path) -> None:
        known = path.known
        if known.called:  # it may have thrown, or run other oplines, or met the debugger
            unchanged = f"execute_data.opline is {known.constants.text(self.profile.opline)}"
            self._guard(f"{unchanged} and {self.emitter.in_time}", number, known, path)
            known.pending = 0
        op = self.profile.opline
        results = [op.result_slot] if op.result_type & TEMPORARY else []
        known.discard(slot for slot in consumed_slots(op) if slot not in results)
        self.emitter.go(self.profile.successor(number), path)

    # Statements

    def _fill(self, step: Step, path: Path) -> str:
        """A local is assigned only once, so a step that assigns one gets a new one."""
        names = path.known.names
        for name in step.assigns:
            old, names[name] = names.get(name), next(self.free_locals)
            if old is not None:
                path.statement(f"{names[name]} = {old}")
        if step.calls:
            path.write_temporaries()
        return step.text.format_map(names)

    def _value(self, step: Step, path: Path) -> str:
        text = path.known.simplify(self._fill(step, path))
        if step.calls:
            path.known.ran(text, step.calls)
        if not is_fixed(text):
            path.prepare(text)
        return text

    def _in_local(self, text: str, path: Path) -> str:
        if is_fixed(text):
            return text
        local = next(self.free_locals)
        path.statement(f"{local} = {text}")
        path.known.assigned(local, text)
        return local

    def _statement(self, number: int, step: Step, path: Path) -> None:
        known = path.known
        if step.kind == RUN:
            self._run(step, path)
        elif step.kind == SET_TYPE:
            text = self._value(step, path)
            cell = known.simplify(step.target.format_map(known.names))
            if known.simplify(f"{cell}.type") != text:
                path.store(cell, "type", text)
                known.wrote_type(cell, text)
        else:
            before = known.copy() if step.kind == PIN else known
            text = self._value(step, path)
            pinned = self.profile.pins.get(number, VARIES)
            if step.kind == PIN and text[0] not in "k(" and not step.calls and pinned is not VARIES:
                same = "==" if isinstance(pinned, int) else "is"
                self._guard(f"{text} {same} {known.constants.text(pinned)}", number, before, path)
                text = known.constants.text(pinned)
            known.names[step.target] = self._in_local(text, path)

    def _run(self, step: Step, path: Path) -> None:
        known, text = path.known, self._fill(step, path)
        head, _, body = text.partition("\n")
        if body:
            text = _unrolled(known.simplify(head), body)
        elif found := _ASSIGNMENT(text):
            owner, field, operator, value = (
                known.simplify(found[1]),
                *found.group(2, 3),
                known.simplify(found[4]),
            )
            known.wrote_field(owner, field, None if operator else value)
            if field == "value" and not operator and not step.calls and known.is_temporary(owner):
                path.store(owner, field, self._in_local(value, path))
                return
            text = f"{owner}.{field} {operator}= {value}"
        elif " = " not in text and "= " not in text.partition("(")[0]:
            text = known.simplify(text)
        path.statement(text)
        known.ran(text, step.calls if text else ())

    # Branches

    def _branch(self, number: int, step: Step, path: Path) -> int | None:
        """Gives the step to go on with, or None if neither side goes on."""
        join, if_true, if_false = step.links
        before, guards = path.known.copy(), list[str]()
        test = self._test(step.text, guards, path)
        if guards:
            self._guard(" and ".join(guards), number, before, path)
        if isinstance(test, bool):
            return if_true if test else if_false
        for outcome, taken, other in ((True, if_true, if_false), (False, if_false, if_true)):
            if (step.text, not outcome) not in self.profile.outcomes:
                self._guard(test if outcome else f"not ({test})", other, path.known, path)
                path.known.assume(test, outcome)
                return taken
        path.line(f"if {test}:")
        yes = path.branch()
        yes.known.assume(test, True)
        path.known.assume(test, False)
        if not self.steps(if_true, join, yes):
            path.lines += yes.lines
            return if_false
        no = path.branch()
        if self.steps(if_false, join, no):
            self._merge(join, yes, no)
        vars(path.known).update(vars(yes.known))
        yes.line("pass")
        path.lines += [*yes.lines, f"{path.indent}else:", *no.lines] if no.lines else yes.lines
        return join

    def _merge(self, join: int, yes: Path, no: Path) -> None:
        """Where the sides disagree on a local that is still needed, both assign a new one."""
        for name in sorted(yes.known.names.keys() | no.known.names.keys()):
            if yes.known.names.get(name) == no.known.names.get(name):
                continue
            if self.profile.recipe.last_use.get(name, join + 1) > join:
                yes.known.names.pop(name, None)
                continue
            merged = next(self.free_locals)
            for side in (yes, no):
                side.statement(f"{merged} = {side.known.names.get(name)}")
            yes.known.names[name] = merged
        yes.write_temporaries(but=no.known.unwritten)
        no.write_temporaries(but=yes.known.unwritten)
        yes.write_temporaries(but=no.known.unwritten)
        yes.known.meet(no.known)

    def _test(self, number: int, guards: list[str] | None, path: Path) -> bool | str:
        """What is left of a test. Up to its first varying part, the parts become `guards`."""
        step = self.profile.recipe.steps[number]
        if step.kind == RUN:
            return self._leaf(number, step, guards, path)
        if step.kind == NOT:
            inner = self._test(step.links[0], guards, path)
            return not inner if isinstance(inner, bool) else f"not ({inner})"
        decisive, parts = step.kind == ANY, list[str]()
        for link in step.links:
            part = self._test(link, None if parts else guards, path)
            if part is decisive and not parts:
                return decisive
            if part is not (not decisive):
                parts.append(str(part))
            if part is decisive:
                break
        if len(parts) > 1:
            return (" or " if decisive else " and ").join(f"({part})" for part in parts)
        return parts[0] if parts else not decisive

    def _leaf(self, number: int, step: Step, guards: list[str] | None, path: Path) -> bool | str:
        known, only_type = path.known, self.profile.pins.get(number, VARIES)
        if guards is not None and only_type is not VARIES:
            # One guard on the exact type settles this test of it, and all later ones.
            cell = known.simplify(step.target.format_map(known.names))
            if is_fixed(cell) and cell[0] in "sv" and cell not in known.types:
                guards.append(known.simplify(f"{cell}.type == {only_type}"))
                path.prepare(guards[-1])
                known.types[cell] = f"({only_type})"
        text = self._value(step, path)
        if (value := constant(text)) is not None or text == "None":
            return bool(value)
        outcomes = [
            outcome for outcome in (True, False) if (number, outcome) in self.profile.outcomes
        ]
        if guards is None or step.calls or len(outcomes) != 1:
            return text
        guards.append(f"({text})" if outcomes[0] else f"not ({text})")
        known.assume(text, outcomes[0])
        return outcomes[0]


def _unrolled(head: str, body: str) -> str:
    """A short loop over a known slice of a frame's slots is written out."""
    if found := _LOOP(head):
        cell, backwards, slots, start, stop = found.groups()
        bounds = [constant(bound or "0") for bound in (start, stop)]
        if None not in bounds and "break" not in body and "continue" not in body:
            numbers = range(*bounds)[:: -1 if backwards else 1]
            if len(numbers) * (body.count("\n") + 2) <= _MAX_UNROLLED_LINES:
                return "\n".join(f"{cell} = {slots}[{n}]\n{dedent(body)}" for n in numbers)
    return f"{head}\n{body}"
