"""The ways out of a fused function that it was not made for, and what they have cost."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from zdbg.vm.clock import clock
from zdbg.vm.specialiser.fusion.knowledge import slot_number
from zdbg.vm.specialiser.fusion.profile import Profile
from zdbg.vm.specialiser.fusion.steps import GOTO_OPLINE
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op

#: In dispatches.
_COST_OF_COLD_PATH = 200


class ColdPath(NamedTuple):
    """Where a guard stands in its handler, so that the profile can finish the opline."""

    profile: Profile
    step: int
    #: The text that stands for each of the handler's locals.
    names: dict[str, Any]
    #: What the temporaries should hold by now.
    unwritten: dict[tuple[str, str], str]
    #: The oplines to add to `now`; None if the clock and the frame are up to date.
    pending: int | None


class Exits:
    """Fused code calls these, and returns what they do. 1 has execute_ex look up the frame."""

    def __init__(self, budget: int, too_often: Callable[[bool], None]) -> None:
        """Once `budget` dispatches are lost, `too_often` is told whether any guard has failed."""
        #: By the line of their guard.
        self.cold_paths: dict[int, ColdPath] = {}
        self._budget = self._left = budget
        self._too_often = too_often
        self._went_cold = False

    def cold(self, failure: AssertionError) -> int:
        place = failure.__traceback__
        if place is None or place.tb_next is not None:
            raise failure  # not a guard's, but from a function that was called
        frame, path = place.tb_frame, self.cold_paths[place.tb_lineno]
        variables = dict(frame.f_locals)
        failure.__traceback__ = None  # or the frame and the exception would hold each other
        execute_data, profile = variables["execute_data"], path.profile

        def value_of(text: str) -> Any:
            if text[0] == "s":
                return execute_data.slots[slot_number(text)]
            return variables.get(text) if text[0] == "v" else eval(text, frame.f_globals)

        for (cell, field), text in path.unwritten.items():
            setattr(value_of(cell), field, value_of(text))
        if path.pending is not None:
            execute_data.opline = profile.opline
            clock.now = variables["now"] + path.pending
        if profile.recipe.steps[path.step].kind == GOTO_OPLINE and path.step in profile.seen:
            return profile.go(execute_data, path.step) or 1  # only an exception or an alarm
        values = {name: value_of(text) for name, text in path.names.items() if name != "opline"}
        self._went_cold = True
        self._lose(_COST_OF_COLD_PATH)
        return profile.run(execute_data, path.step, values) or 1

    def leave(self, execute_data: ExecuteData, target: Op, now: int) -> int:
        """Goes on at an opline that was not hot when the function was made."""
        execute_data.opline = target
        clock.now = now
        self._lose(1)
        return 1

    def _lose(self, dispatches: int) -> None:
        self._left -= dispatches
        if self._left < 0:
            self._left = self._budget
            self._too_often(self._went_cold)
