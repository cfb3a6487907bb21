"""The debugger shares its process with the engine, and must hear nothing while it is at work."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from zdbg.vm.clock import clock

T = TypeVar("T")


class Gate:
    __slots__ = ("_alarms", "closed")

    def __init__(self) -> None:
        self.closed = True
        #: Each alarm as the clock knows it.
        self._alarms: dict[Callable[..., None], Callable[..., None]] = {}

    def deliver(self, listener: Callable[..., None], *arguments: Any) -> None:
        """Tells the debugger of an event, unless that is its own doing."""
        if not self.closed:
            self.closed = True
            try:
                listener(*arguments)
            finally:
                self.closed = False

    def set_alarm(self, position: int, alarm: Callable[..., None]) -> None:
        if (delivery := self._alarms.get(alarm)) is None:
            delivery = self._alarms[alarm] = partial(self.deliver, alarm)
        clock.at(position, delivery)

    def cancel_alarm(self, alarm: Callable[..., None]) -> None:
        if delivery := self._alarms.pop(alarm, None):
            clock.cancel(delivery)

    def call(self, function: Callable[..., T], *arguments: Any, closed: bool = True) -> T:
        outer, self.closed = self.closed, closed
        try:
            return function(*arguments)
        finally:
            self.closed = outer


gate = Gate()
