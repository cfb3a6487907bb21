"""The oplines that one fused function covers."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.opcodes import ZEND_RETURN
from zdbg.vm.specialiser.fusion.profile import Profile
from zdbg.vm.specialiser.jumps import JUMPS
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op

#: Larger functions take too long to make again when their profile changes.
_MAX_OPLINES = 160
#: A region follows a call into a function of up to so many oplines, and back out.
_MAX_CALLEE = 48


class Region:
    def __init__(self, entry: Op, profile_of: Callable[[Op], Profile | None]) -> None:
        """Takes in the profiled oplines that have been seen to follow `entry`."""
        self.entry = entry
        self.home: OpArray = entry.heat.code
        self.profiles: dict[Op, Profile] = {}
        #: The oplines that it leads to, but does not cover.
        self.exits: list[Op] = []
        #: For each function that is followed, the oplines after its calls.
        self._after_calls: dict[OpArray, list[Op]] = {}
        self._callees: dict[Op, list[Op]] = {}
        waiting = [entry]
        for op in waiting:  # it grows meanwhile
            if len(self.profiles) < _MAX_OPLINES and (profile := profile_of(op)):
                self.profiles[op] = profile
                onward = profile.successors() + self._follow_calls(profile)
                waiting += [other for other in dict.fromkeys(onward) if other not in waiting]
            else:
                self.exits.append(op)
        #: How many places lead to each opline.
        self.arrivals = {entry: 1}
        for op, profile in self.profiles.items():
            for other in profile.successors() + self.landings(op) * profile.returns():
                self.arrivals[other] = self.arrivals.get(other, 0) + 1

    def _follow_calls(self, profile: Profile) -> list[Op]:
        op = profile.opline
        starts = [start for start in profile.callees if self._is_worth_following(start.heat.code)]
        if not starts or len(profile.callees) > 2:
            return []
        self._callees[op] = starts
        for start in starts:
            self._after_calls.setdefault(start.heat.code, []).append(op.next)
        return [*starts, op.next]

    def _is_worth_following(self, code: OpArray) -> bool:
        return code is self.home or (len(code.opcodes) <= _MAX_CALLEE and not _has_loop(code))

    def landings(self, op: Op) -> list[Op]:
        """Where, in another frame, a call or a return may go on inside this region."""
        if op.opcode == ZEND_RETURN:
            onward = self._after_calls.get(op.heat.code, [])
        else:
            onward = self._callees.get(op, [])
        return [other for other in dict.fromkeys(onward) if other in self.profiles]

    @property
    def follows_calls(self) -> bool:
        return bool(self._callees)

    @property
    def is_recursive(self) -> bool:
        return self.home in self._after_calls

    def could_grow(self, profile_of: Callable[[Op], Profile | None]) -> bool:
        return len(self.profiles) < _MAX_OPLINES and any(map(profile_of, self.exits))


def _has_loop(code: OpArray) -> bool:
    return any(op.opcode in JUMPS and op.target.index <= op.index for op in code.opcodes)
