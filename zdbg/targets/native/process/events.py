"""Why a process has stopped."""

from __future__ import annotations

from typing import NamedTuple


class Opline(NamedTuple):
    """An opline is about to run, and is not counted yet. Any number of the reasons may hold."""

    execute_data: int
    opline: int
    slot: int
    reached: bool = False  # the count is `stop_at`
    trapped: bool = False  # there is a trap on the opline, and its condition may be true
    handler_trapped: bool = False
    interrupted: bool = False
    watching: bool = False  # a footprint may have changed


class Compiled(NamedTuple):
    """A file or a string has been compiled, or taken from opcache, and has not run yet."""

    op_array: int


class Breakpoint(NamedTuple):
    """The instruction at a breakpoint is about to run."""

    address: int
    arguments: tuple[int, ...]  # the six that are passed in registers


class Returned(NamedTuple):
    """A function has returned. Its result is in one of the two, depending on its type."""

    value: int
    double: float


class Signal(NamedTuple):
    """A signal is about to be delivered."""

    number: int
    address: int | None = None  # where a fault was


class Interrupted(NamedTuple):
    """`interrupt` has stopped the process in the middle of an opline, or outside PHP code."""

    in_system_call: bool


class Exiting(NamedTuple):
    """The process cannot run any more, but its memory can still be read."""

    code: int | None
    signal: int | None


class Exited(NamedTuple):
    code: int | None
    signal: int | None


class CaughtUp(NamedTuple):
    """A replay has reached the present."""

    stop: Event | None = None  # what the replay's own traps and barrier would report there


class Diverged(NamedTuple):
    """A replay has strayed from the log, and has been ended."""

    reason: str


Event = (
    Opline
    | Compiled
    | Breakpoint
    | Returned
    | Signal
    | Interrupted
    | Exiting
    | Exited
    | CaughtUp
    | Diverged
)
