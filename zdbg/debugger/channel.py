"""The session's end of the connection with a front end."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from zdbg.debugger.events import Event, Output, Text
from zdbg.system.forks import end_session
from zdbg.system.signals import signals
from zdbg.system.wire import receive, send

_BATCH_BYTES = 1 << 15


class Channel:
    """Gathers events and sends them in batches: when many wait, at a pulse, and at a prompt."""

    def __init__(self, requests: int, events: int) -> None:
        self._requests, self._events = requests, events
        self._waiting: list[Event] = []
        self._waiting_bytes = 0
        #: True in the middle of a message, when a signal handler must keep away.
        self.busy = False
        #: In a fork that is only looking, events are dropped.
        self.muted = False

    def post(self, event: Event, size: int = 0) -> None:
        self._waiting.append(event)
        self._waiting_bytes += size
        if self._waiting_bytes > _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._waiting and not self.busy:
            signals.call(False, self._exchange, None)

    def ask(self, event: Event) -> tuple[Any, ...]:
        """Sends an event and waits for the next request."""
        return signals.call(False, self._exchange, event)

    def _exchange(self, question: Event | None) -> Any:
        self.busy = True
        batch, self._waiting, self._waiting_bytes = self._waiting, [], 0
        try:
            if question is not None:
                signals.set_pulse(False)
                send(self._events, _merged([*batch, question]))
                request = receive(self._requests)
                signals.set_pulse(True)
                return request
            if batch and not self.muted:
                send(self._events, _merged(batch))
            return None
        except (BrokenPipeError, EOFError):
            end_session()
        finally:
            self.busy = False


def _merged(events: list[Event]) -> list[Event]:
    merged: list[Any] = []
    for kind, group in groupby(events, lambda event: isinstance(event, Text | Output) and event[1]):
        run: list[Any] = list(group)
        if kind:
            run = [type(run[0])(run[0][0][:0].join([event[0] for event in run]), kind)]
        merged += run
    return merged
