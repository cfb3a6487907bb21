"""Ctrl+C, and the timer that keeps a busy process in touch with its front end."""

from __future__ import annotations

import signal
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

_PULSE_SECONDS, _SOON_SECONDS = 0.05, 0.002


class Signals:
    def __init__(self) -> None:
        #: A Ctrl+C that nobody has acted on yet.
        self.interrupted = False
        #: Whether Ctrl+C may raise KeyboardInterrupt here and now.
        self.raising = False
        self.on_interrupt: Callable[[], None] = lambda: None
        self.on_pulse: Callable[[FrameType | None], None] = lambda frame: None

    def install(self) -> None:
        signal.signal(signal.SIGINT, self._interrupt)
        signal.signal(signal.SIGALRM, self._pulse)

    def set_pulse(self, beating: bool) -> None:
        seconds = _PULSE_SECONDS if beating else 0
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)

    def pulse_soon(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, _SOON_SECONDS, _PULSE_SECONDS)

    def call(self, raising: bool, function: Callable[..., T], *arguments: Any) -> T:
        """Calls a function that Ctrl+C may cut short, or one that it must not."""
        outer, self.raising = self.raising, raising
        try:
            if raising:
                self.check()
            return function(*arguments)
        finally:
            self.raising = outer

    def check(self) -> None:
        if self.interrupted:
            self.interrupted = False
            raise KeyboardInterrupt

    def _interrupt(self, _number: int, _frame: FrameType | None) -> None:
        self.interrupted = True
        if self.raising:
            self.check()
        self.on_interrupt()

    def _pulse(self, _number: int, frame: FrameType | None) -> None:
        self.call(False, self.on_pulse, frame)
        if self.raising:
            self.check()


signals = Signals()


def signal_name(number: int) -> str:
    """As gdb has it: "SIGINT, Interrupt"."""
    known: Any = signal.Signals
    name = known(number).name if number in set(known) else f"SIG{number}"
    return f"{name}, {signal.strsignal(number)}"
