"""Breakpoints of every kind, as data. A process that runs a script inserts them from this."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from zdbg.debugger.routines import PhpSpec
from zdbg.debugger.scripts import Statement
from zdbg.php.code import FrameKey
from zdbg.targets.source import Level, Place

if TYPE_CHECKING:
    from zdbg.php.paths import Path


class Location(NamedTuple):
    """Where a breakpoint goes. A PHP one may find more places as files are loaded."""

    text: str
    places: list[Place]
    php: PhpSpec | None = None


class ObjectKey(NamedTuple):
    """Finds an object again. Its handle may have been another's before, and may be again."""

    title: str
    handle: int
    address: int


class WatchSpec(NamedTuple):
    text: str
    #: The paths that it reads, if it is all PHP.
    paths: tuple[Path, ...] = ()
    #: Whether it is no more than its one path.
    is_path: bool = False
    #: The object that `$this` was, if the watchpoint keeps to that rather than to a frame.
    this: ObjectKey | None = None
    #: The same memory by its address, which needs no frame.
    pinned: str | None = None
    #: The PHP frame that the text depends on.
    frame: FrameKey | None = None
    #: The opline at which it was set.
    since: int = 0

    def with_object(self, text: str) -> str:
        """An expression with the object's title in place of `$this`."""
        from zdbg.cview.syntax.tokens import spelling, tokenize

        title = self.this.title if self.this else "$this"
        tokens = tokenize(text)
        return spelling([(it[0], title, it[2]) if it[1] == "$this" else it for it in tokens])


class Breakpoint:
    """`kind` is "breakpoint", "dprintf", "watchpoint" or "catchpoint".

    zdbg's own are "last look" and "copy".
    """

    def __init__(self, kind: str, what: str, location: Location | None = None) -> None:
        self.number = 0
        self.kind = kind
        #: As typed. For a catchpoint, "throw", "copy" or "error".
        self.what = what
        self.places = location.places if location else []
        self.php = location.php if location else None
        self.watch: WatchSpec | None = None
        #: Where the engine was when a watchpoint was set.
        self.set_in: Place | None = None
        #: The class that a catchpoint is for, or the fewest elements of a copy.
        self.subject = ""
        self.enabled = True
        #: The numbers of the places that are off, from 1.
        self.disabled_places: set[int] = set()
        #: After a stop: "keep", "del" to delete it, or "dis" to disable it when the count is up.
        self.disposition = "keep"
        self.enable_count = 0
        self.condition = ""
        #: The functions, among those of its places, that lack a variable of the condition.
        self.inapplicable: set[str] = set()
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
            return "php" if self.watch.paths else None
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
