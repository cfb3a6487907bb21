"""A PHP that zdbg has not started, and only reads: a running process, or a core file."""

from __future__ import annotations

from typing import NamedTuple, Protocol


class Subject(NamedTuple):
    """What to look at: a process, or else a core file."""

    pid: int = 0
    core: str = ""
    #: The core's binary, if it is no longer where the core says.
    program: str = ""


class Outside(Protocol):
    """Its target's run starts with a stop, and then stops only for Ctrl+C or a crash."""

    @property
    def title(self) -> str:
        """Such as "process 4711"."""

    @property
    def heading(self) -> str:
        """What is said before the first stop."""

    @property
    def is_live(self) -> bool: ...

    @property
    def has_ended(self) -> bool:
        """Whether it has been killed during this stop."""

    @property
    def has_request(self) -> bool:
        """Between two requests there are no variables, and the heap is left-overs."""

    @property
    def root(self) -> str:
        """What comes before its paths, to reach its files from here."""

    @property
    def since(self) -> float:
        """A file that was changed after this time may not be what it has compiled."""

    def notes(self) -> list[str]:
        """What the user should know of this stop."""
