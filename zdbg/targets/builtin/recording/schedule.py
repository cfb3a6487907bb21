"""Decides when the next checkpoint is worth what it costs."""

from __future__ import annotations

import resource
import sys
import time

#: Going back replays all since the last checkpoint. So after so many seconds, the next is worth
#: such a share of the running time.
_SECONDS_APART = 0.6
_SHARES = {_SECONDS_APART: 0.05, 1.0: 0.3, 20.0: 1.0}
_PAGE = resource.getpagesize() // (1 if sys.platform == "darwin" else 1024)


class Schedule:
    """A fork is cheap, but each page that the script then writes to has to be copied."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """Counts from here: just before a fork, or as a checkpoint's fork begins."""
        self._usage = resource.getrusage(resource.RUSAGE_SELF)
        self._since = self._paused = time.process_time()

    def pause(self) -> None:
        self._paused = time.process_time()

    def resume(self) -> None:
        self._since += time.process_time() - self._paused

    @property
    def seconds(self) -> float:
        """How long the script has run since the last checkpoint."""
        return time.process_time() - self._since

    def is_due(self) -> bool:
        if self.seconds < _SECONDS_APART:
            return False
        before, now = self._usage, resource.getrusage(resource.RUSAGE_SELF)
        faults = now.ru_minflt - before.ru_minflt
        copied = faults - (now.ru_maxrss - before.ru_maxrss) // _PAGE
        cost = (now.ru_stime - before.ru_stime) * copied / max(faults, 1)
        seconds = self.seconds
        return any(seconds > after and cost < share * seconds for after, share in _SHARES.items())
