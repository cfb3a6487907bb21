"""A copy of all that can be reached from a cell, kept up to date at the cost of what was written.

Its nodes are the engine's own cells, strings, tables and objects. Each has a record of what it held
at the last look, and the nodes that hold it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from zdbg.php.names import key_text
from zdbg.php.properties import properties
from zdbg.targets.builtin.watchpoints.barrier import Barrier, Inbox
from zdbg.vm import constants as c
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZSTR_VIEW, ZendString
from zdbg.vm.values.zval import Zval, new_zval

#: A write to any other field, such as a count, changes no value. A string's writers reset `hashed`.
_CONTENTS = {"type", "value", "count", "data", "keys", "properties", "val", "hashed"}
_LINKS = (c.IS_INDIRECT, c.IS_REFERENCE)
#: A hole, or a declared property's entry in its object's table.
_NOT_OWN = (c.IS_UNDEF, c.IS_INDIRECT)


class _Cell(NamedTuple):
    type: int
    value: Any
    #: The node that it leads to, if that can change.
    child: Any


class _Table(NamedTuple):
    cells: list[Zval]
    keys: list[int | bytes]


class Mirror:
    def __init__(self, barrier: Barrier, cell: Zval) -> None:
        self._barrier = barrier
        self._inbox: Inbox = {}
        barrier.inboxes[self] = self._inbox
        self._root = new_zval(c.IS_INDIRECT, cell)
        self._records: dict[Any, Any] = {}
        self._holders: dict[Any, set[Any]] = {}
        #: The nodes that made the last change.
        self._changed: list[Any] = []
        self._link([(None, self._root)])

    def close(self) -> None:
        del self._barrier.inboxes[self]
        for node in self._records:
            self._barrier.remove(node)

    def update(self, cell: Zval) -> bool:
        """Catches up with the value, which is now in `cell`. True if it differs."""
        if cell is not self._root.value:
            self._root.value = cell
        written = {
            node: self._first_written(node, fields)
            for node, fields in self._inbox.items()
            if node in self._records and fields & _CONTENTS
        }
        self._inbox.clear()
        differing = [node for node, start in written.items() if self._differs(node, start)]
        gained: list[tuple[Any, Any]] = []
        lost: list[tuple[Any, Any]] = []
        for node, start in written.items():
            old = set(self._children(node, start))
            self._record(node, start)
            new = set(self._children(node, start))
            gained += [(node, child) for child in new - old]
            lost += [(node, child) for child in old - new]
        self._link(gained)
        self._unlink(lost)
        self._changed = [node for node in differing if node in self._records]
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
            self._records[node] = _Cell(node.type, node.value, _child(node))
        elif isinstance(node, ZendArray):
            table = self._records.setdefault(node, _Table([], []))
            table.cells[start:], table.keys[start:] = node.data[start:], _keys(node, start)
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

    def _link(self, edges: list[tuple[Any, Any]]) -> None:
        while edges:
            holder, node = edges.pop()
            self._holders.setdefault(node, set()).add(holder)
            if node not in self._records:
                self._barrier.add(node)
                self._record(node)
                edges += [(node, child) for child in self._children(node)]

    def _unlink(self, edges: list[tuple[Any, Any]]) -> None:
        survivors: list[Any] = []
        while edges or survivors:
            if edges:
                holder, node = edges.pop()
                self._holders.get(node, set()).discard(holder)
                if self._holders.get(node):
                    survivors.append(node)
                    continue
            elif (node := survivors.pop()) not in self._records or self._way_to(node):
                continue
            if node in self._records:  # nothing holds it, or only a cycle that has been cut off
                edges += [(node, child) for child in self._children(node)]
                del self._records[node], self._holders[node]
                self._barrier.remove(node)

    def _way_to(self, node: Any) -> list[Any]:
        """The nodes from the root to it. Empty if there is no way."""
        way, seen = [(node, iter(self._holders[node]))], {node}
        while way and way[-1][0] is not self._root:
            holder = next((found for found in way[-1][1] if found not in seen), None)
            if holder is None:
                way.pop()
            else:
                seen.add(holder)
                way.append((holder, iter(self._holders.get(holder, ()))))
        return [found for found, _ in reversed(way)]

    # Comparing the records with the engine

    def _differs(self, node: Any, start: int) -> bool:
        if isinstance(node, Zval):
            return self._any_differ([(node, node)])
        if isinstance(node, ZendString):
            return bool(self._records[node] != ZSTR_VIEW(node))
        if isinstance(node, ZendArray):
            pairs = self._paired(node, node, start)
        else:
            pairs = self._paired(self._records[node], node.properties)
        return pairs is None or self._any_differ(pairs)

    def _paired(
        self, old: ZendArray | None, new: ZendArray | None, start: int = 0
    ) -> list[tuple[Zval, Zval]] | None:
        """The cells that one table had and those that another has. None if their keys differ."""
        cells, keys = self._records[old] if old else ([], [])
        had = zip(keys[start:], cells[start:], strict=True)
        has = zip(_keys(new, start), new.data[start:], strict=True) if new else ()
        before = {key: cell for key, cell in had if self._records[cell].type not in _NOT_OWN}
        after = {key: cell for key, cell in has if cell.type not in _NOT_OWN}
        if list(before) != list(after):
            return None
        return list(zip(before.values(), after.values(), strict=True))

    def _any_differ(self, pairs: list[tuple[Zval, Zval]]) -> bool:
        """A string, table or object that is still the same one answers for its own changes."""
        compared = set()
        for cell, new in pairs:
            old = self._records[cell]
            while old.type in _LINKS:
                old = self._records[old.child]
            while new.type in _LINKS:
                new = _child(new)
            if old.type != new.type:
                return True
            if old.type <= c.IS_TRUE or old.value is new.value:
                continue
            if old.type != c.IS_ARRAY:
                if not self._is_equal(old, new):
                    return True
            elif (old.value, new.value) not in compared:
                compared.add((old.value, new.value))
                if (inner := self._paired(old.value, new.value)) is None:
                    return True
                pairs += inner
        return False

    def _is_equal(self, old: _Cell, new: Zval) -> bool:
        if old.type == c.IS_STRING:
            text = self._records[old.child] if old.child else old.value.val
            return bool(text == ZSTR_VIEW(new.value))
        if old.type == c.IS_DOUBLE:
            return repr(old.value) == repr(new.value)  # NAN is not equal to itself
        return bool(old.value == new.value)

    # Saying where

    def last_change(self) -> str:
        """The way to the innermost cell that holds it, as in `[3]->name`."""
        way = max(map(self._way_to, self._changed), key=len, default=[])
        while way and not isinstance(way[-1], Zval):
            way.pop()
        return "".join(_steps(way))


def _child(cell: Zval) -> Any:
    if cell.type == c.IS_REFERENCE:
        return cell.value.val
    if cell.type == c.IS_STRING:
        return None if cell.value.interned else cell.value
    return cell.value if cell.type in (c.IS_INDIRECT, c.IS_ARRAY, c.IS_OBJECT) else None


def _keys(table: ZendArray, start: int) -> list[int | bytes]:
    if table.keys is None:
        return list(range(start, len(table.data)))
    return [key if isinstance(key, int) else key.val for key in table.keys[start:]]


def _steps(way: list[Any]) -> Iterator[str]:
    for place, node in enumerate(way[:-1]):
        if isinstance(node, ZendObject):
            inside = way[place + 1 : place + 4]
            yield next((link.name for link in properties(node) if link.zval in inside), "->?")
        elif isinstance(node, ZendArray) and not isinstance(way[place - 1], ZendObject):
            key = node.key_at(node.data.index(way[place + 1]))
            yield f"[{key_text(key, 40)}]"
