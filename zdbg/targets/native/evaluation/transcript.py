"""Keeping in touch with the user while their code runs, perhaps several times over."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from zdbg.system.signals import signals
from zdbg.targets.evaluation import PATIENCE_SECONDS
from zdbg.targets.target import User


class Transcript:
    """What the code prints. Each run prints it again, and the user sees it once."""

    def __init__(self, user: User) -> None:
        self._user = user
        self._held = bytearray()
        self.length = self._shown = 0
        self._due = time.monotonic() + PATIENCE_SECONDS

    def begin_again(self) -> None:
        self._held.clear()
        self.length = 0

    def write(self, data: bytes) -> None:
        repeated = max(self._shown - self.length, 0)
        self.length += len(data)
        self._held += data[repeated:]

    def show(self) -> None:
        data = bytes(self._held)
        del self._held[: len(data)]
        self._shown += len(data)
        if data:
            self._user.out(os.fsdecode(data))

    def show_if_slow(self) -> None:
        if time.monotonic() > self._due:
            self.show()


@contextmanager
def attending(on_interrupt: Callable[[], None], on_pulse: Callable[[], None]) -> Iterator[None]:
    """Both are called from signal handlers. Ctrl+C is raised at the end, in place of any error."""
    usual = signals.on_interrupt, signals.on_pulse, signals.raising

    def pulse(frame: FrameType | None) -> None:
        on_pulse()
        usual[1](frame)

    signals.on_interrupt, signals.on_pulse, signals.raising = on_interrupt, pulse, False
    try:
        yield
    finally:
        signals.on_interrupt, signals.on_pulse, signals.raising = usual
        signals.check()
