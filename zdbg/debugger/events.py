"""What a session tells its front end."""

from __future__ import annotations

from enum import Enum, auto
from typing import Any, NamedTuple


class Text(NamedTuple):
    """The debugger's own words. `kind` is "plain", "note" or "error"."""

    text: str
    kind: str = "plain"


class Output(NamedTuple):
    """What the script wrote to descriptor 1 or 2. A replay does not send it again."""

    data: bytes
    descriptor: int = 1


class OutputCut(NamedTuple):
    """Only so many bytes of the output still happened: a new run or a new future has begun."""

    length: int


class Progress(NamedTuple):
    """The script is running, and has begun so many oplines."""

    oplines: int


class Prompt(NamedTuple):
    """The session waits for a line.

    `kind` is "command", "more" inside a block, "confirm" for y or n, "prediction" in a tour, or
    "input" for the script's standard input. Where the front end is not on a terminal, "terminal" is
    a line from /dev/tty.
    `status` is "idle", "stopped" or "exited".
    """

    text: str
    kind: str
    status: str
    #: Whether the last command ended in an error.
    failed: bool = False

    @property
    def allows_looking(self) -> bool:
        return self.kind in ("command", "prediction")


class Query(Enum):
    """What a front end can ask while the session waits for a line."""

    #: Takes a line, and gives where its last word starts and what could stand there.
    COMPLETIONS = auto()
    #: Takes what the workbench has open, and gives all that it shows of this moment.
    SNAPSHOT = auto()
    #: Takes a version of a file, and gives its oplines.
    LISTING = auto()


class Reply(NamedTuple):
    """The answer to a query. If it failed, `value` is None and `error` says why."""

    query: Query
    value: Any
    error: str | None = None


class Request(NamedTuple):
    """A command that is the front end's to carry out, such as `layout`."""

    name: str
    argument: str


class Quit(NamedTuple):
    status: int


Event = Text | Output | OutputCut | Progress | Prompt | Reply | Request | Quit
