"""All that is kept of a run, and that goes with the debugger from one process to the next."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from zdbg.targets.builtin.c.target import Addresses, c_target
from zdbg.targets.timeline import Timeline
from zdbg.vm.outside import Crossing


class Checkpoint(NamedTuple):
    now: int
    pid: int
    #: The number of crossings to the outside by then.
    crossings: int
    #: If the user changed the engine during that opline, the crossings before the change. No replay
    #: can make such a change, so a replay that gets here goes on from this checkpoint.
    change: int | None = None
    #: The bytes of the outside's answers by then.
    weight: int = 0


class Recording(Timeline[Checkpoint]):
    def __init__(self) -> None:
        super().__init__()
        #: What the outside answered, after the first `forgotten` crossings.
        self.log: list[Crossing] = []
        self.forgotten = 0
        #: The bytes of output that have been passed on, by descriptor.
        self.written: Counter[int] = Counter()
        #: The path of each redirected descriptor, and the file's size as the run began.
        self.redirections: dict[int, str] = {}
        self.first_sizes: dict[int, int] = {}
        #: How much of a redirected input the script has had, and typed input that it has not.
        self.input_read = 0
        self.input_pending = b""

    @property
    def output_length(self) -> int:
        return self.shown(self.written)

    def shown(self, written: Counter[int]) -> int:
        return sum(written[found] for found in written if found not in self.first_sizes)

    def next_change(self, now: int) -> Checkpoint | None:
        later = (found for found in self.checkpoints if found.now > now)
        return next((found for found in later if found.change is not None), None)

    def as_seen_from(self, checkpoint: Checkpoint, until: int | None = None) -> Recording:
        """With only the part of the log that a checkpoint lacks, as far as it is to replay."""
        later = (found for found in self.checkpoints if until is not None and found.now >= until)
        end = next((found.crossings - self.forgotten for found in later), None)
        seen = Recording()
        vars(seen).update(vars(self), log=self.log[checkpoint.crossings - self.forgotten : end])
        return seen


class Transfer(NamedTuple):
    """What one process sends the next."""

    handoff: object
    recording: Recording
    addresses: Addresses
    searching: bool = False

    def open_into(self, recording: Recording) -> object:
        vars(recording).update(vars(self.recording))
        c_target().memory.adopt(self.addresses)
        return self.handoff


def transfer(handoff: object, recording: Recording, searching: bool = False) -> Transfer:
    return Transfer(handoff, recording, c_target().memory.addresses(), searching)
