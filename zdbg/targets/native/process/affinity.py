"""Keeps zdbg and php on one CPU while they take turns quickly.

The kernel would wake each on an idle CPU, which costs more than all the rest of a stop.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from zdbg.targets.native.process import ptrace

OPLINES_BETWEEN_CHECKS = 1 << 22  # so that a long computation does not stay tied to its CPU

_BURST = 32  # stops in a row,
_GAP = 0.002  # each within so many seconds of the last


class Affinity:
    """Both are free again when the outermost `with` ends."""

    def __init__(self, pid: int) -> None:
        self.tied: dict[int, set[int]] = {}  # the CPUs that each had before
        self._pids = 0, pid
        self._depth = self._stops = 0
        self._last = 0.0

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if not self._depth:
            self.untie()

    def note_stop(self) -> bool:
        """True if it has tied them."""
        previous, self._last = self._last, time.monotonic()
        if self._last - previous > _GAP:
            self.untie()
        self._stops += 1
        if self._stops != _BURST:
            return False
        cpu = ptrace.libc.sched_getcpu()
        with suppress(OSError):
            for pid in self._pids:
                self.tied[pid] = os.sched_getaffinity(pid)
                os.sched_setaffinity(pid, [cpu])
        return True

    def untie(self) -> None:
        self._stops = 0
        while self.tied:
            with suppress(OSError):
                os.sched_setaffinity(*self.tied.popitem())
