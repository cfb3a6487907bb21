"""Counts oplines, and calls back between two of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zdbg.vm.structures.frame import ExecuteData

    Alarm = Callable[[ExecuteData], None]

_FAR = 1 << 24


class Clock:
    """`now` is the number of oplines that have begun. Fused code never runs past `due`."""

    __slots__ = ("_alarms", "due", "now")

    def __init__(self) -> None:
        self.now = 0
        self.due = _FAR
        self._alarms: dict[Alarm, int] = {}

    def at(self, position: int, alarm: Alarm) -> None:
        """Calls `alarm` once, before the first opline that begins with `now >= position`.

        Setting an alarm again moves it. This is safe inside a signal handler.
        """
        self._alarms[alarm] = position
        if position < self.due:
            self.due = position

    def cancel(self, alarm: Alarm) -> None:
        self._alarms.pop(alarm, None)

    def ring(self, execute_data: ExecuteData) -> None:
        """Calls the alarms that are due, and those that they make due."""
        self.due = self.now + _FAR
        for alarm, position in list(self._alarms.items()):
            if position > self.now:
                self.due = min(self.due, position)
            elif self._alarms.get(alarm) == position:
                del self._alarms[alarm]
                try:
                    alarm(execute_data)
                except BaseException:
                    self.due = 0  # the alarms not yet seen must not be forgotten
                    raise
        if self.due <= self.now:
            self.ring(execute_data)


clock = Clock()
