"""Moments of a run, and the checkpoints from which they can be reached again."""

from __future__ import annotations

import os
from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

from zdbg.vm.outside import Crossing

# Where a moment lies in its opline: the loop is about to call the handler, the handler is on its
# first line, it is under way, or it has returned.
DISPATCH = 0
BEFORE = 1
INSIDE = 2
AFTER = 3


class Moment(NamedTuple):
    #: The opline's number in the run, from 1. Before the first, while PHP starts, it is 0.
    tick: int
    phase: int = BEFORE
    #: Tells a line of the engine from the others that this opline runs.
    mark: tuple[Any, ...] | None = None
    #: How often this opline has been at the same mark before, as in a loop.
    turn: int = 0


class Checkpoint(NamedTuple):
    #: The number of oplines that had begun, or -1 before PHP has started.
    now: int
    pid: int
    #: The number of crossings to the outside by then.
    crossings: int
    #: If the user changed the engine during that opline, the crossings before the change. No replay
    #: can make such a change, so a replay that gets here goes on from this checkpoint.
    change: int | None = None
    #: The bytes of the outside's answers by then.
    weight: int = 0


class Timeline:
    def __init__(self) -> None:
        #: How the run was started. `set args` during it is for the next one.
        self.argv: list[bytes] = []
        self.redirections: dict[int, str] = {}
        self.checkpoints: list[Checkpoint] = []
        #: The last opline that has begun.
        self.end = 0
        #: What the outside answered, after the first `forgotten` crossings.
        self.log: list[Crossing] = []
        self.forgotten = 0
        #: The bytes of output that have been passed on, by descriptor.
        self.written: Counter[int] = Counter()
        #: The size of each redirected file as the run began.
        self.first_sizes: dict[int, int] = {}

    @property
    def start(self) -> int:
        """The first opline that can be gone back to."""
        return max(self.checkpoints[0].now + 1, 1) if self.checkpoints else 1

    @property
    def output_length(self) -> int:
        """The bytes of output that the front end has been given."""
        return self.shown(self.written)

    def shown(self, written: Counter[int]) -> int:
        return sum(written[found] for found in written if found not in self.first_sizes)

    def as_seen_from(self, checkpoint: Checkpoint, until: int | None) -> Timeline:
        """With only the part of the log that a checkpoint lacks, as far as it is to replay."""
        later = (found for found in self.checkpoints if until is not None and found.now >= until)
        end = next((found.crossings - self.forgotten for found in later), None)
        timeline = Timeline()
        vars(timeline).update(vars(self), log=self.log[checkpoint.crossings - self.forgotten : end])
        return timeline

    def checkpoint_before(self, tick: int) -> Checkpoint | None:
        return next((found for found in reversed(self.checkpoints) if found.now < tick), None)

    def next_change(self, now: int) -> Checkpoint | None:
        later = (found for found in self.checkpoints if found.now > now)
        return next((found for found in later if found.change is not None), None)

    def add(self, checkpoint: Checkpoint) -> None:
        self.checkpoints.append(checkpoint)
        self.checkpoints.sort(key=lambda found: found.now)

    def least_useful(self, now: int) -> Checkpoint | None:
        """The one whose loss leaves the smallest gap, for its distance from the present."""
        spare = [
            ((after.now - before.now) / (abs(middle.now - now) + 1), middle)
            for (before, middle), (_, after) in pairwise(pairwise(self.checkpoints))
            if middle.change is None and middle.pid != os.getppid()
        ]
        return min(spare, key=lambda found: found[0])[1] if spare else None
