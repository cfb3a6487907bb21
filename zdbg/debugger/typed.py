"""The commands of this session, for `show commands` and `save tour`."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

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
        self.entries: deque[Entry] = deque(maxlen=KEPT)
        self.count = 0

    def add(self, statement: Statement, php: CommandLine, is_real: bool, is_typed: bool) -> None:
        self.count += is_typed
        self.entries.append(Entry(self.count, statement, php, is_real, is_typed))

    def add_block(self, block: Statement) -> None:
        """The last command has gone on over further lines."""
        last = self.entries[-1]
        whole = block._replace(line=last.statement.line)
        self.entries[-1] = last._replace(statement=whole)

    def mark_failure(self) -> None:
        if self.entries and not self.entries[-1].statement.line.startswith("#"):
            self.entries[-1] = self.entries[-1]._replace(has_failed=True)
