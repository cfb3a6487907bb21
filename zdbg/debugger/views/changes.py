"""What differs from the stop before. The front end keeps the memory, since processes change."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

from zdbg.debugger.views.data import Path


class Memory(NamedTuple):
    run: int
    moment: Hashable
    before: dict[Hashable, Any]
    now: dict[Hashable, Any]
    pictured: Path | None


class Changes:
    def __init__(self, memory: Memory | None, run: int, moment: Hashable) -> None:
        self._run, self._moment = run, moment
        self.before: dict[Hashable, Any] = {}
        self._now: dict[Hashable, Any] = {}
        #: The row that was pictured last.
        self.pictured = memory.pictured if memory else None
        if memory and memory.run == run and memory.moment == moment:
            self.before, self._now = memory.before, memory.now
        elif memory and memory.run == run:
            self.before = memory.now

    def swap(self, key: Hashable, state: object) -> Any:
        """Notes how a thing is now, and gives how it was. None if it was not seen."""
        self._now[key] = state
        return self.before.get(key)

    def differs(self, key: Hashable, state: object) -> bool:
        return self.swap(key, state) not in (None, state)

    @property
    def memory(self) -> Memory:
        return Memory(self._run, self._moment, self.before, self._now, self.pictured)
