"""Breakpoints of every kind, as data. A process that runs a script inserts them from this."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from zdbg.debugger.routines import Routine
from zdbg.debugger.scripts import Statement
from zdbg.php.code import FrameKey
from zdbg.php.names import MAIN
from zdbg.targets.source import Level, Place, names_file


class PhpSpec(NamedTuple):
    """A file's line, a function or an opline's address. With none, the script's start."""

    file: str = ""
    line: int = 0
    function: str = ""
    address: int = 0

    def may_lie_in(self, path: str) -> bool:
        return not self.file or names_file(self.file, path)

    def find(self, routines: list[Routine]) -> list[tuple[int, int]]:
        """In one file's routines, each one that is meant and the opline, by their numbers."""
        if not routines or not self.may_lie_in(routines[0].path):
            return []
        if self.line:
            line = min((n for code in routines for n in code.lines if n >= self.line), default=-1)
            return [(i, c.lines.index(line)) for i, c in enumerate(routines) if line in c.lines]
        if self.address:
            oplines = ((i, n) for i, code in enumerate(routines) for n in range(len(code.lines)))
            return [(i, n) for i, n in oplines if routines[i].address_of(n) == self.address]
        return [
            (number, next((n for n, line in enumerate(code.lines) if line), 0))
            for number, code in enumerate(routines)
            if self._names(code)
        ]

    def _names(self, routine: Routine) -> bool:
        wanted = (self.function or MAIN).lower().lstrip("\\")
        names = (name.lower() for name in (routine.name, *routine.aliases))
        return any(
            name == wanted or name.endswith((f"\\{wanted}", f"::{wanted}")) for name in names
        )


class Location(NamedTuple):
    """Where a breakpoint goes. A PHP one may find more places as files are loaded."""

    text: str
    places: list[Place]
    php: PhpSpec | None = None


class WatchSpec(NamedTuple):
    text: str
    #: The PHP variable, if the text is no more than one.
    variable: bytes | None = None
    #: The same memory by its address, which needs no frame.
    pinned: str | None = None
    #: The PHP frame that the text depends on.
    frame: FrameKey | None = None
    #: The opline at which it was set.
    since: int = 0


class Breakpoint:
    """`kind` is "breakpoint", "dprintf", "watchpoint", "catchpoint" or zdbg's own "last look"."""

    def __init__(self, kind: str, what: str, location: Location | None = None) -> None:
        self.number = 0
        self.kind = kind
        #: As typed. For a catchpoint, "throw", "catch" or "error".
        self.what = what
        self.places = location.places if location else []
        self.php = location.php if location else None
        self.watch: WatchSpec | None = None
        #: Where the engine was when a watchpoint was set.
        self.set_in: Place | None = None
        #: The class that a catchpoint is for, if not for all.
        self.subject = ""
        self.enabled = True
        #: The numbers of the places that are off, from 1.
        self.disabled_places: set[int] = set()
        #: After a stop: "keep", "del" to delete it, or "dis" to disable it when the count is up.
        self.disposition = "keep"
        self.enable_count = 0
        self.condition = ""
        self.ignore_count = self.hits = 0
        self.commands: list[Statement] = []

    @property
    def title(self) -> str:
        if self.kind == "watchpoint":
            return f"Hardware watchpoint {self.number}"
        noun = f"Temporary {self.kind}" if self.disposition == "del" else self.kind.capitalize()
        return f"{noun} {self.number}"

    @property
    def silent(self) -> bool:
        return bool(self.commands) and self.commands[0].line == "silent"

    @property
    def level(self) -> Level | None:
        """The level of its stops. None leaves the level as it is."""
        if self.watch:
            return "php" if self.watch.variable else None
        return "php" if self.php or self.kind == "catchpoint" else "engine"

    def enabled_places(self) -> list[Place]:
        return [it for n, it in enumerate(self.places, 1) if n not in self.disabled_places]

    def counts(self) -> bool:
        """Records a hit whose condition holds. False if it is to be ignored."""
        self.hits += 1
        if self.ignore_count:
            self.ignore_count -= 1
            return False
        return True


class BreakpointTable:
    def __init__(self) -> None:
        self.by_number: dict[int, Breakpoint] = {}
        self.last_number = 0
        #: The numbers that the last command made, which `commands` applies to.
        self.latest: list[int] = []

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(list(self.by_number.values()))

    def add(self, breakpoint: Breakpoint) -> None:
        self.last_number = breakpoint.number = self.last_number + 1
        self.by_number[breakpoint.number] = breakpoint
        self.latest = [breakpoint.number]

    def remove(self, breakpoint: Breakpoint) -> None:
        self.by_number.pop(breakpoint.number, None)

    def enabled(self, *kinds: str) -> list[Breakpoint]:
        return [found for found in self.by_number.values() if found.enabled and found.kind in kinds]

    def stopped_at(self, breakpoint: Breakpoint) -> None:
        if breakpoint.disposition == "del":
            self.remove(breakpoint)
        elif breakpoint.disposition == "dis":
            breakpoint.enable_count = max(breakpoint.enable_count - 1, 0)
            breakpoint.enabled = breakpoint.enable_count > 0


def ignore_message(breakpoint: Breakpoint) -> str:
    count, name = breakpoint.ignore_count, f"breakpoint {breakpoint.number}"
    if not count:
        return f"Will stop next time {name} is reached."
    return f"Will ignore next {f'{count} crossings' if count > 1 else 'crossing'} of {name}."
