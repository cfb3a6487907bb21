"""The debugger shares its process with the engine, and must hear nothing while it is at work."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Gate:
    __slots__ = ("closed",)

    def __init__(self) -> None:
        self.closed = True

    def deliver(self, listener: Callable[..., None], *arguments: Any) -> None:
        """Tells the debugger of an event, unless that is its own doing."""
        if not self.closed:
            self.closed = True
            try:
                listener(*arguments)
            finally:
                self.closed = False

    def call(self, function: Callable[..., T], *arguments: Any, closed: bool = True) -> T:
        outer, self.closed = self.closed, closed
        try:
            return function(*arguments)
        finally:
            self.closed = outer


gate = Gate()


class Gated:
    """A callback behind the gate. Those of one callback are equal."""

    __slots__ = ("listener",)

    def __init__(self, listener: Callable[..., None]) -> None:
        self.listener = listener

    def __call__(self, *arguments: Any) -> None:
        gate.deliver(self.listener, *arguments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gated) and other.listener == self.listener

    def __hash__(self) -> int:
        return hash(self.listener)
