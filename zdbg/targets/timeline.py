"""Moments of a run, and the checkpoints from which they can be reached again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import pairwise
from typing import Generic, NamedTuple, Protocol, TypeVar

# Where a moment lies in its opline: the loop is about to call the handler, the handler is on its
# first line, it is under way, or it has returned.
DISPATCH = 0
BEFORE = 1
INSIDE = 2
AFTER = 3

_MOST_CHECKPOINTS, _FEWEST_CHECKPOINTS = 32, 6
#: Checkpoints together should take no more than this.
_MEMORY_BUDGET = 2 << 30


class Moment(NamedTuple):
    #: The opline's number in the run, from 1. Before the first, while PHP starts, it is 0.
    tick: int
    phase: int = BEFORE
    #: Tells a place in the engine from the others that this opline runs. Only its target reads it.
    mark: Hashable = None
    #: How often this opline has been at the same mark before, as in a loop.
    turn: int = 0


class Turns:
    """Numbers the moments of one opline that have the same mark."""

    def __init__(self) -> None:
        self._tick = -1
        self._seen: dict[Hashable, int] = {}

    def number(self, moment: Moment, turn: int | None = None) -> Moment:
        """The next turn, unless it is known."""
        if moment.tick != self._tick:
            self._tick, self._seen = moment.tick, {}
        turn = self._seen.get(moment.mark, 0) if turn is None else turn
        self._seen[moment.mark] = turn + 1
        return moment._replace(turn=turn)


class Checkpoint(Protocol):
    @property
    def now(self) -> int:
        """The number of oplines that had begun, or -1 before PHP has started."""


C = TypeVar("C", bound=Checkpoint)


class Timeline(Generic[C]):
    def __init__(self) -> None:
        self.checkpoints: list[C] = []
        #: The last opline that has begun.
        self.end = 0
        #: Why the history does not go back to the start of the run, if the target says.
        self.reason = ""

    @property
    def start(self) -> int:
        """The first opline that can be gone back to."""
        return max(self.checkpoints[0].now + 1, 1) if self.checkpoints else 1

    @property
    def origin(self) -> C:
        """What a run that has just been started is resumed from."""
        return self.checkpoints[0]

    @property
    def output_length(self) -> int:
        """The bytes of output that the front end has been given."""
        raise NotImplementedError

    def checkpoint_before(self, tick: int) -> C | None:
        return next((found for found in reversed(self.checkpoints) if found.now < tick), None)

    def add(self, checkpoint: C) -> None:
        self.checkpoints.append(checkpoint)
        self.checkpoints.sort(key=lambda found: found.now)

    def least_useful(self, now: int, may_go: Callable[[C], bool]) -> C | None:
        """The one whose loss leaves the smallest gap, for its distance from the present."""
        spare = [
            ((after.now - before.now) / (abs(middle.now - now) + 1), middle)
            for (before, middle), (_, after) in pairwise(pairwise(self.checkpoints))
            if may_go(middle)
        ]
        return min(spare, key=lambda found: found[0])[1] if spare else None


def room_for_checkpoints(bytes_each: int) -> int:
    return min(max(_MEMORY_BUDGET // bytes_each, _FEWEST_CHECKPOINTS), _MOST_CHECKPOINTS)
