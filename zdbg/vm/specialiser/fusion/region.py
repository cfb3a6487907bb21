"""The oplines that one fused function covers, and the ways out of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from zdbg.vm.clock import clock
from zdbg.vm.specialiser.fusion.profile import Profile
from zdbg.vm.specialiser.fusion.steps import GOTO_OPLINE
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op

#: Larger functions take too long to make again when their profile changes.
_MAX_OPLINES = 160
#: In dispatches.
_COST_OF_COLD_PATH = 200


class ColdPath(NamedTuple):
    """A case that fused code was not made for, which its profile then finishes."""

    profile: Profile
    step: int
    #: The text that stands for each of the handler's locals.
    names: dict[str, Any]
    #: The oplines to add to `now`; None if the clock and the frame are up to date.
    pending: int | None


class Region:
    def __init__(
        self,
        entry: Op,
        profile_of: Callable[[Op], Profile | None],
        missed: Callable[[Region, int], None],
    ) -> None:
        """Takes in the profiled oplines that have been seen to follow `entry`."""
        self.entry = entry
        self.profiles: dict[Op, Profile] = {}
        #: How many places lead to each opline.
        self.arrivals = {entry: 1}
        waiting = [entry]
        for op in waiting:
            if len(self.profiles) < _MAX_OPLINES and (profile := profile_of(op)):
                self.profiles[op] = profile
                for successor in profile.successors():
                    if successor not in self.arrivals:
                        waiting.append(successor)
                    self.arrivals[successor] = self.arrivals.get(successor, 0) + 1
        #: By the line of their guard.
        self.cold_paths: dict[int, ColdPath] = {}
        #: What leaving early has cost so far, in about the time of a dispatch.
        self.loss = 0
        self.missed = missed
        self._went_cold = False

    def is_outdated(self, profile_of: Callable[[Op], Profile | None]) -> bool:
        """Whether it would cover more if it were made now."""
        if len(self.profiles) == _MAX_OPLINES:
            return self._went_cold
        return self._went_cold or any(
            profile_of(op) for op in self.arrivals.keys() - self.profiles.keys()
        )

    def cold(self, failure: AssertionError) -> int:
        """Called by the fused function when a guard fails. It returns what this does."""
        place = failure.__traceback__
        if place is None or place.tb_next is not None:
            raise failure  # from a function that it called
        frame, path = place.tb_frame, self.cold_paths[place.tb_lineno]
        variables = dict(frame.f_locals)
        failure.__traceback__ = None  # or the frame and the exception would hold each other
        execute_data = variables["execute_data"]
        if path.pending is not None:
            execute_data.opline = path.profile.opline
            clock.now = variables["now"] + path.pending
        if (
            path.profile.recipe.steps[path.step].kind == GOTO_OPLINE
            and path.step in path.profile.seen
        ):
            return path.profile.go(execute_data, path.step)  # only an exception or an alarm
        values = {}
        for name, text in path.names.items():
            if name == "opline":
                pass
            elif text[0] == "s":
                values[name] = execute_data.slots[int(text[1:])]
            elif text[0] == "v":
                values[name] = variables.get(text)
            else:
                values[name] = eval(text, frame.f_globals)
        self._went_cold = True
        self.missed(self, _COST_OF_COLD_PATH)
        return path.profile.run(execute_data, path.step, values)

    def leave(self, execute_data: ExecuteData, target: Op, now: int) -> int:
        """Goes on at an opline that was not hot when the function was made."""
        execute_data.opline = target
        clock.now = now
        self.missed(self, 1)
        return 0
