"""The history of a run, and when it is worth another checkpoint."""

from __future__ import annotations

import mmap
import time
from typing import Any, NamedTuple

from zdbg.targets.native.control.streams import Streams
from zdbg.targets.native.process import recording
from zdbg.targets.native.process.present import Present
from zdbg.targets.native.process.replay import Replay
from zdbg.targets.timeline import Timeline, room_for_checkpoints

#: Going back replays up to this much, unless checkpoints are dear.
_SECONDS_APART = 0.1
#: So much longer than a fork takes must the script run, before the next.
_TIMES_THE_FORK = 60
#: After a fork, each page that the script writes to is copied. For that to take a small part of the
#: time, each copy puts the next fork off by this much, up to a limit.
_SECONDS_PER_FAULT, _LONGEST_DELAY = 100e-6, 1.0
#: The clock is looked at every so many oplines.
STRIDE = 2_000_000
ORIGIN = object()


class Checkpoint(NamedTuple):
    now: int
    fork: recording.Checkpoint


class NativeTimeline(Timeline[Checkpoint]):
    def __init__(self, present: Present | None = None, streams: Streams | None = None) -> None:
        super().__init__()
        self._present, self._streams = present, streams
        self._fork_seconds, self._faults = 0.0, 0
        self.update()

    @property
    def output_length(self) -> int:
        return self._streams.shown if self._streams else 0

    @property
    def origin(self) -> Any:
        """The process itself goes on, and may have no history: an extension may share memory."""
        return ORIGIN

    def drop_killed(self) -> None:
        assert self._present is not None
        log = self._present.recording
        for fork in list(log.checkpoints):
            if fork.tracee.has_died():
                if fork is log.checkpoints[0]:
                    log.reason = "a checkpoint was killed, and some history has been lost"
                fork.drop()
        self.update()

    def update(self) -> None:
        """The recording adds and drops checkpoints by itself too, as its log fills or breaks."""
        if self._present:
            log = self._present.recording
            self.checkpoints = [
                Checkpoint(fork.count if fork.before_opline or fork.count else -1, fork)
                for fork in log.checkpoints
            ]
            self.reason = log.reason or ""

    def is_due(self, pid: int, seconds: float) -> bool:
        if seconds < max(_SECONDS_APART, _TIMES_THE_FORK * self._fork_seconds):
            return False
        is_present = self._present is not None and pid == self._present.pid
        faults = _page_faults(pid) - self._faults if is_present else 0
        return seconds > min(faults * _SECONDS_PER_FAULT, _LONGEST_DELAY)

    def take(self, process: Present | Replay) -> None:
        self.update()
        if any(found.now == process.count for found in self.checkpoints):
            return
        began = time.monotonic()
        process.checkpoint()
        self._fork_seconds = time.monotonic() - began
        if process is self._present:
            self._faults = _page_faults(process.pid)
        self.update()
        room = room_for_checkpoints(_resident_bytes(process.pid))
        while len(self.checkpoints) > room:
            # The log is cut at checkpoints, so the oldest are kept for as long as they last.
            if (spare := self.least_useful(process.count, lambda _: True)) is None:
                break
            spare.fork.drop()
            self.update()


def _resident_bytes(pid: int) -> int:
    with open(f"/proc/{pid}/statm") as sizes:
        return int(sizes.read().split()[1]) * mmap.PAGESIZE


def _page_faults(pid: int) -> int:
    with open(f"/proc/{pid}/stat", "rb") as status:
        return int(status.read().rpartition(b")")[2].split()[7])
