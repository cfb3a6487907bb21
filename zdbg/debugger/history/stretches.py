"""How much of the past to search next. Each stretch ends where what is known to be quiet begins."""

from __future__ import annotations

from zdbg.debugger.history.search import NEAR, Finding

_GROWTH = 32


class Stretches:
    """They grow while nothing is found, and halve the way back to a place with many hits."""

    def __init__(self, length: int) -> None:
        self.length = length
        #: A longer stretch is hurried through. This grows too, in case writes change no value.
        self.careful_length = 2048
        self._busy_at = 0

    def go_on(self, after: int, last: int, finding: Finding) -> None:
        """The oplines after `after`, up to `last`, were to be searched."""
        if finding.is_blurred:
            self.careful_length *= 2
        if finding.busy_at:
            self._busy_at = finding.busy_at
            self.length = max((last - self._busy_at) // 2, NEAR)
        elif finding.is_blurred:
            self.length = self.careful_length
        elif finding.after != after:
            self.length = (finding.after - after) // 8 + 2
        elif 0 < self._busy_at <= after:
            self.length = max((after - self._busy_at) // 2, NEAR)
        else:
            self.length *= _GROWTH
