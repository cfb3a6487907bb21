"""The commands of this session, for `show commands` and `save tour`."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

from zdbg.debugger.scripts import Statement
from zdbg.system.command_line import CommandLine

#: They go along at each change of process, so there must not be too many.
KEPT = 2000


class Entry(NamedTuple):
    number: int
    #: A command or a comment.
    statement: Statement
    #: What `run` would have started before it, and whether on a real PHP.
    php: CommandLine
    is_real: bool
    #: False for what a tour played.
    is_typed: bool = True
    has_failed: bool = False


class Typed:
    def __init__(self) -> None:
        #: Entries as plain tuples, which pickle many times faster.
        self._rows: deque[tuple[Any, ...]] = deque(maxlen=KEPT)
        self.count = 0

    @property
    def entries(self) -> list[Entry]:
        return [Entry(number, Statement(*words), *rest) for number, words, *rest in self._rows]

    def add(self, statement: Statement, php: CommandLine, is_real: bool, is_typed: bool) -> None:
        self.count += is_typed
        self._rows.append((self.count, tuple(statement), php, is_real, is_typed, False))

    def add_block(self, block: Statement) -> None:
        """The last command has gone on over further lines."""
        number, (line, *_), *rest = self._rows[-1]
        self._rows[-1] = (number, tuple(block._replace(line=line)), *rest)

    def mark_failure(self) -> None:
        if self._rows and not self._rows[-1][1][0].startswith("#"):
            self._rows[-1] = (*self._rows[-1][:-1], True)
