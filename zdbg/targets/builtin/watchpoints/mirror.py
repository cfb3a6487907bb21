"""A copy of all that can be reached from a cell, kept up to date at the cost of what was written.

Its nodes are the engine's own cells, strings, tables and objects. Each has a record of what it held
at the last look, and the nodes that hold it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from zdbg.php.paths import step_text
from zdbg.php.properties import properties
from zdbg.targets.builtin.watchpoints.barrier import Barrier, Inbox
from zdbg.targets.builtin.watchpoints.records import (
    CellRecord,
    Comparison,
    Difference,
    TableRecord,
    cell_text,
    child_of,
    keys_of,
)
from zdbg.targets.reachable import Reachable
from zdbg.targets.watchers import MOST_CHANGES, Change
from zdbg.vm import constants as c
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZSTR_VIEW, ZendString
from zdbg.vm.values.zval import Zval, new_zval

#: A write to any other field, such as a count, changes no value. A string's writers reset `hashed`.
_CONTENTS = {"type", "value", "count", "data", "keys", "properties", "val", "hashed"}


class Mirror(Reachable[Any]):
    def __init__(self, barrier: Barrier, cell: Zval) -> None:
        self._barrier = barrier
        self._inbox: Inbox = {}
        barrier.inboxes[self] = self._inbox
        super().__init__(new_zval(c.IS_INDIRECT, cell))
        self._records: dict[Any, Any] = {}
        #: The nodes that made the last change, and how.
        self._changed: dict[Any, list[Difference]] = {}
        self.link([(self.root, child) for child in self.came(self.root)])

    def close(self) -> None:
        del self._barrier.inboxes[self]
        for node in self._records:
            self._barrier.remove(node)

    def update(self, cell: Zval) -> bool:
        """Catches up with the value, which is now in `cell`. True if it differs."""
        if cell is not self.root.value:
            # Past the barrier: a look that counted as a write would ask for another, for ever.
            object.__setattr__(self.root, "value", cell)
            self._inbox.setdefault(self.root, set()).add("value")
        written = {
            node: self._first_written(node, fields)
            for node, fields in self._inbox.items()
            if node in self._records and fields & _CONTENTS
        }
        self._inbox.clear()
        comparison = Comparison(self._records)
        found = {node: comparison.differences(node, start) for node, start in written.items()}
        gained: list[tuple[Any, Any]] = []
        lost: list[tuple[Any, Any]] = []
        for node, start in written.items():
            old = set(self._children(node, start))
            self._record(node, start)
            new = set(self._children(node, start))
            gained += [(node, child) for child in new - old]
            lost += [(node, child) for child in old - new]
        self.link(gained)
        self.unlink(lost)
        self._changed = {node: it for node, it in found.items() if it and node in self._records}
        return bool(self._changed)

    # Records

    def _first_written(self, node: Any, fields: set[str]) -> int:
        """Of a table's buckets. Unless they are all replaced, they come and go only at the end."""
        if not isinstance(node, ZendArray) or fields & {"data", "keys"}:
            return 0
        old, new = self._records[node].cells, node.data
        start = min(len(old), len(new))
        while start and old[start - 1] is not new[start - 1]:
            start -= 1
        return start

    def _record(self, node: Any, start: int = 0) -> None:
        if isinstance(node, Zval):
            self._records[node] = CellRecord(node.type, node.value, child_of(node))
        elif isinstance(node, ZendArray):
            table = self._records.setdefault(node, TableRecord([], []))
            table.cells[start:], table.keys[start:] = node.data[start:], keys_of(node, start)
        elif isinstance(node, ZendObject):
            self._records[node] = node.properties
        else:
            old, new = self._records.setdefault(node, bytearray()), ZSTR_VIEW(node)
            start = len(old) if len(new) > len(old) else 0  # a string grows only by appending
            old[start:] = new[start:]

    def _children(self, node: Any, start: int = 0) -> Iterable[Any]:
        record = self._records[node]
        if isinstance(node, ZendArray):
            return record.cells[start:]
        if isinstance(node, ZendObject):
            return filter(None, (*node.properties_table, record))
        return (record.child,) if isinstance(node, Zval) and record.child is not None else ()

    # What can be reached

    def came(self, node: Any) -> Iterable[Any]:
        self._barrier.add(node)
        self._record(node)
        return self._children(node)

    def went(self, node: Any) -> Iterable[Any]:
        children = self._children(node)
        del self._records[node]
        self._barrier.remove(node)
        return children

    # Saying where

    def changes(self) -> list[Change]:
        """Their paths start inside the value, as `[3]->name` does."""
        found = []
        for node, differences in islice(self._changed.items(), MOST_CHANGES + 1):
            way = self.way_to(node)
            is_of_object = any(isinstance(it, ZendObject) for it in way[-2:])
            is_of_object &= not isinstance(node, Zval | ZendString)
            start = "".join(_steps(way))
            for keys, old, new in differences:
                steps = (step_text(key, is_of_object and not n) for n, key in enumerate(keys))
                found.append(Change(start + "".join(steps), old, cell_text(new)))
        return found


def _steps(way: list[Any]) -> Iterator[str]:
    for place, node in enumerate(way[:-1]):
        if isinstance(node, ZendObject):
            inside = way[place + 1 : place + 4]
            yield next((link.name for link in properties(node) if link.zval in inside), "")
        elif isinstance(node, ZendArray) and not isinstance(way[place - 1], ZendObject):
            key = node.key_at(node.data.index(way[place + 1]))
            yield step_text(key if isinstance(key, int) else key.val, False)
