"""Runs a handler one step at a time, and notes which way each of its tests goes.

That is slow, so it is done only a few times before an opline is fused, and when fused code meets
a case that it has not been made for.
"""

from __future__ import annotations

from functools import cache
from operator import attrgetter
from types import CodeType
from typing import Any

from zdbg.vm.globals import EG
from zdbg.vm.opcodes import ZEND_INCLUDE_OR_EVAL
from zdbg.vm.specialiser.fusion.steps import (
    ALL,
    ANY,
    BRANCH,
    GOTO_OPLINE,
    NOT,
    PIN,
    RETURN,
    RUN,
    SET_LOCAL,
    SET_TYPE,
    Recipe,
)
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op

FUSED_FILE = "<fused>"
VARIES = object()


class _Source(str):
    """Fills a template's fields with the names that they stand for."""

    def __getattr__(self, field: str) -> str:
        if field.endswith("_cell"):
            return f"execute_data.slots[{self}.{field.removesuffix('_cell')}]"
        return _Source(f"{self}.{field}")

    index: Any = property(lambda self: f"{self}.index")


class _Names(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return _Source(name)


@cache
def _code(kind: int, target: str, text: str, is_value: bool) -> CodeType:
    prefix = {SET_LOCAL: f"{target} = ", PIN: f"{target} = ", SET_TYPE: f"{target}.type = "}.get(
        kind, ""
    )
    source = (prefix + text).format_map(_Names())
    return compile(source, FUSED_FILE, "eval" if is_value else "exec")


class Profile:
    """What one opline has been seen to do."""

    def __init__(self, opline: Op, recipe: Recipe, namespace: dict[str, Any]) -> None:
        self.opline = opline
        self.recipe = recipe
        self.namespace = namespace
        #: The steps that have run, and the (step, outcome) of each test and each part of one.
        self.seen: set[int] = set()
        self.outcomes: set[tuple[int, bool]] = set()
        #: The oplines at which it has entered a function.
        self.callees: list[Op] = []
        #: The object that a PIN step has seen, or the type that a test of one has; or VARIES.
        self.pins: dict[int, object] = {}

    def run(self, execute_data: ExecuteData, number: int, variables: dict[str, Any]) -> int:
        """Does the rest of the handler, from the step `number` on."""
        scope = {**self.namespace, **variables, "execute_data": execute_data, "opline": self.opline}
        steps, seen = self.recipe.steps, self.seen
        while True:
            seen.add(number)
            kind, text, target, _, _, links = steps[number]
            if kind == BRANCH:
                number = links[1] if self._test(text, scope) else links[2]
            elif kind == RETURN:
                return self._note_callee(eval(_code(kind, target, text, True), scope))
            elif kind == GOTO_OPLINE:
                return self.go(execute_data, number)
            else:
                exec(_code(kind, target, text, False), scope)
                if kind == PIN:
                    self._pin(number, scope[target])
                number = links[0]

    def _test(self, number: int, scope: dict[str, Any]) -> bool:
        kind, text, cell, _, _, links = self.recipe.steps[number]
        if kind == RUN:
            if cell:
                self._pin(number, eval(_code(kind, "", f"{cell}.type", True), scope))
            outcome = bool(eval(_code(kind, "", text, True), scope))
        elif kind == NOT:
            outcome = not self._test(links[0], scope)
        else:
            outcome = kind == ALL
            for part in links:
                if self._test(part, scope) != outcome:
                    outcome = not outcome
                    break
        self.seen.add(number)
        self.outcomes.add((number, outcome))
        return outcome

    def _note_callee(self, result: int) -> int:
        frame = EG.current_execute_data
        if result == 1 and frame is not None and hasattr(frame.opline, "heat"):
            if frame.opline not in self.callees and self.opline.opcode != ZEND_INCLUDE_OR_EVAL:
                self.callees.append(frame.opline)
        return result

    def _pin(self, number: int, value: object) -> None:
        if self.pins.setdefault(number, value) is not value:
            self.pins[number] = VARIES

    def go(self, execute_data: ExecuteData, number: int) -> int:
        if execute_data.opline is self.opline:  # or else something has thrown
            execute_data.opline = self.successor(number)
        return 0

    def successor(self, number: int) -> Op:
        return attrgetter(self.recipe.steps[number].text)(self.opline)

    def successors(self) -> list[Op]:
        """Where it has gone on, once for each step that leads there."""
        steps = self.recipe.steps
        return [self.successor(n) for n in sorted(self.seen) if steps[n].kind == GOTO_OPLINE]

    def returns(self) -> int:
        return sum(self.recipe.steps[number].kind == RETURN for number in self.seen)

    def calls(self) -> set[str]:
        return {name for number in self.seen for name in self.recipe.steps[number].calls}

    def calls_out(self) -> bool:
        """Whether anything else may look at the frame, or the clock, while it runs."""
        return any(map(self._may_call, self.seen))

    def _may_call(self, number: int) -> bool:
        """A part of a test that has not been reached yet may still be, in fused code."""
        step = self.recipe.steps[number]
        if step.kind in (ALL, ANY, NOT):
            return any(map(self._may_call, step.links))
        return bool(step.calls) or step.kind == RETURN
