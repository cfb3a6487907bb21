"""Lists a table's first elements after each change, without crossing the same holes each time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from zdbg.vm.constants import IS_INDIRECT
from zdbg.vm.values.array import Key
from zdbg.vm.values.zval import Zval

_MOST_RUNS = 1000


class Holes:
    """A hole is never filled: it goes when the buckets are replaced, or with those after it."""

    def __init__(self) -> None:
        #: By a table and the start of a run of holes: where the run ends, and its last cell.
        self._runs: dict[tuple[object, int], tuple[int, Zval]] = {}

    def elements(self, table: Any) -> Iterator[tuple[Key, Zval]]:
        position = 0
        while position < len(table.data):
            cell = table.data[position]
            if not cell.type:
                position = self._end_of_run(table, position)
                continue
            if (cell := cell.value if cell.type == IS_INDIRECT else cell).type:
                yield table.key_at(position), cell
            position += 1

    def _end_of_run(self, table: Any, start: int) -> int:
        end, last = self._runs.get((table, start), (0, None))
        is_known = 0 < end <= len(table.data) and table.data[end - 1] is last
        end = table.element_from(end if is_known else start)
        if len(self._runs) > _MOST_RUNS:
            self._runs.clear()
        self._runs[table, start] = end, table.data[end - 1]
        return end
