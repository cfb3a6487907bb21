"""max_execution_time, which counts processor time as PHP's timer does."""

from __future__ import annotations

import time

from zdbg.vm.clock import clock
from zdbg.vm.constants import E_ERROR
from zdbg.vm.outside import outside
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.upcalls import upcalls

_OPLINES_BETWEEN_LOOKS = 100_000


class TimeLimit:
    def __init__(self) -> None:
        self.seconds = 0
        self.deadline = 0.0

    def start(self, seconds: int) -> None:
        """Counts from now. Zero is no limit."""
        self.seconds = seconds
        if seconds > 0:
            self.deadline = outside.ask(time.process_time) + seconds
            clock.at(clock.now + _OPLINES_BETWEEN_LOOKS, self._look)
        else:
            clock.cancel(self._look)

    def _look(self, _: ExecuteData) -> None:
        if outside.ask(time.process_time) < self.deadline:
            clock.at(clock.now + _OPLINES_BETWEEN_LOOKS, self._look)
            return
        seconds = self.seconds
        self.start(seconds)  # shutdown functions get the same time again
        unit = "second" if seconds == 1 else "seconds"
        upcalls.error(E_ERROR, f"Maximum execution time of {seconds} {unit} exceeded")


time_limit = TimeLimit()
