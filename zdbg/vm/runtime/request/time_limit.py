"""max_execution_time. It limits the time that PHP would have taken, not zdbg's own.

That time is estimated from below, in two ways: from the oplines that have run, and from the
processor time that the engine has used. The second catches loops that do their work in built-ins.
"""

from __future__ import annotations

import time

from zdbg.vm.clock import clock
from zdbg.vm.constants import E_ERROR
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.upcalls import upcalls

_PHP_OPLINES_PER_SECOND = 250_000_000
_TIMES_SLOWER_THAN_PHP = 50

#: The oplines between two looks at the time grow and shrink, to keep the looks about so far apart.
_LOOK_SECONDS = 0.1
_MOST_OPLINES = 100_000


class TimeLimit:
    def __init__(self) -> None:
        self._seconds = 0
        self._oplines = 0
        self._stride = 1
        #: The engine's processor time at the last look. A replay takes it from the log.
        self._used = 0.0
        #: This process's processor time since then, up to the reading `_read`.
        self._pending = self._read = 0.0

    def start(self, seconds: int) -> None:
        """Counts from now. Zero is no limit."""
        self._seconds = seconds
        if seconds > 0:
            self._oplines, self._used = 0, 0.0
            self._pending, self._read = 0.0, time.process_time()
            clock.at(clock.now + self._stride, self._look)
        else:
            clock.cancel(self._look)

    def account(self, is_engine: bool) -> None:
        """Charges the time since the last call to the script, unless a debugger has used it."""
        before, self._read = self._read, time.process_time()
        if is_engine:
            self._pending += max(self._read - before, 0.0)  # a fork starts again from zero

    def _look(self, _: ExecuteData) -> None:
        self.account(True)
        lap, self._pending = outside.ask(float, self._pending), 0.0
        self._used += lap
        self._oplines += self._stride  # not by the clock, which a debugger's own calls set back
        oplines, seconds = self._oplines, self._seconds
        if max(oplines / _PHP_OPLINES_PER_SECOND, self._used / _TIMES_SLOWER_THAN_PHP) < seconds:
            stride = self._stride * 2 if lap < _LOOK_SECONDS else self._stride // 2
            self._stride = max(1, min(stride, _MOST_OPLINES))
            clock.at(clock.now + self._stride, self._look)
            return
        self.start(seconds)  # shutdown functions get the same time again
        hooks.note("the time limit counts an estimate of the time that PHP would have taken")
        unit = "second" if seconds == 1 else "seconds"
        upcalls.error(E_ERROR, f"Maximum execution time of {seconds} {unit} exceeded")


time_limit = TimeLimit()
