"""How PHP values differ between two images of memory.

A string, array, object or reference that is still the same one answers for its own changes.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from zdbg.php.values import (
    IS_ARRAY,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
)
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Object
from zdbg.targets.native.values.memory import Memory
from zdbg.targets.native.values.zvals import Reference, String, Zval
from zdbg.targets.native.watchpoints.shapes import Cell, Run, buckets_of, forms_of, shape_of

MISSING: Cell = IS_UNDEF, 0
#: An element's number, or the address of its name in a tuple.
Key: TypeAlias = int | tuple[int]
#: "element" or "property", and the key.
Step: TypeAlias = tuple[str, int | bytes]
_ALL = range(1 << 32)


class Difference(NamedTuple):
    steps: tuple[Step, ...]
    old: Cell
    new: Cell
    #: Whether they are known to differ, though they may be the same cell.
    is_certain: bool = False


def cell_at(memory: Memory, address: int) -> Cell:
    return Zval(memory, address).type, memory.word(address)


def entries(memory: Memory, table: int, part: range = _ALL) -> Iterator[tuple[Key, Cell]]:
    """The elements in some of a table's buckets. An object's declared properties are left out."""
    if not (array := Array.at(memory, table)):
        return
    is_packed, indirect = array.form == "packed", memory.layout.is_indirect
    rows = buckets_of(array).part(part.start, part.stop).rows(memory)
    for index, row in enumerate(rows, part.start):
        cell = row[1], row[0]
        if row[1] == indirect:
            has_variables = table == memory.executor.place("symbol_table")
            cell = cell_at(memory, row[0]) if has_variables else MISSING
        if cell[0]:
            yield index if is_packed else (row[3],) if row[3] else row[2], cell


def key_value(memory: Memory, key: Key) -> int | bytes:
    return key if isinstance(key, int) else String(memory, key[0]).val


def slot_name(memory: Memory, obj: int, slot: int) -> bytes:
    declared = Object(memory, obj).ce.slot_properties[slot : slot + 1]
    return declared[0].name.val if declared and declared[0] else b"?"


class Comparison:
    def __init__(self, old: Memory, new: Memory) -> None:
        self.old, self.new = old, new

    def within(self, node: Cell, part: range) -> Iterator[Difference]:
        """Of one value that has been written to, in that part of its body."""
        (type, address), old, new = node, self.old, self.new
        if type == IS_ARRAY:
            return self._unequal(self._paired(Difference((), node, node), "element", part))
        had, has = shape_of(old, node), shape_of(new, node)
        before, after = had.body.part(part.start, part.stop), has.body.part(part.start, part.stop)
        if type == IS_STRING:
            is_same = had.body.length == has.body.length and _bytes(old, before) == _bytes(
                new, after
            )
            return iter(() if is_same else [Difference((), node, node)])
        if type == IS_OBJECT and _identity(old, address) != _identity(new, address):
            return iter([Difference((), node, node)])
        rows = enumerate(zip(before.rows(old), after.rows(new), strict=False), part.start)
        pairs = [
            Difference(
                (("property", slot_name(new, address, slot)),) if type == IS_OBJECT else (),
                (row[1], row[0]),
                (other[1], other[0]),
            )
            for slot, (row, other) in rows
            if row != other
        ]
        if had.table != has.table:
            tables = Difference((), (IS_ARRAY, had.table), (IS_ARRAY, has.table))
            pairs += (
                it if it.steps else Difference((), node, node, True)
                for it in self._paired(tables, "property", _ALL)
            )
        return self._unequal(iter(pairs))

    def between(self, old: Cell, new: Cell) -> Iterator[Difference]:
        return self._unequal(iter([Difference((), old, new)] if old != new else []))

    def _unequal(self, pairs: Iterator[Difference]) -> Iterator[Difference]:
        compared, open_tables = set(), [pairs]
        while open_tables:
            if (pair := next(open_tables[-1], None)) is None:
                open_tables.pop()
                continue
            old, new = _plain(self.old, pair.old), _plain(self.new, pair.new)
            if pair.is_certain or old[0] != new[0]:
                yield pair
            elif old == new or old[0] <= IS_TRUE:
                continue
            elif old[0] == IS_ARRAY and (old, new) not in compared:
                compared.add((old, new))
                open_tables.append(self._paired(Difference(pair.steps, old, new), "element", _ALL))
            elif old[0] != IS_ARRAY and not (old[0] == IS_STRING and self._is_same(old[1], new[1])):
                yield pair

    def _is_same(self, old: int, new: int) -> bool:
        before, after = String(self.old, old), String(self.new, new)
        return before.length == after.length and before.val == after.val

    def _paired(self, tables: Difference, kind: str, part: range) -> Iterator[Difference]:
        """The cells that are not the same under a key. Keys are added only at a table's end."""
        before, after = (
            entries(self.old, tables.old[1], part),
            entries(self.new, tables.new[1], part),
        )
        had, has = next(before, None), next(after, None)
        while had and has:
            if had == has:
                had, has = next(before, None), next(after, None)
                continue
            key = key_value(self.old, had[0])
            steps = *tables.steps, (kind, key)
            if key == key_value(self.new, has[0]):
                yield Difference(steps, had[1], has[1])
                has = next(after, None)
            elif Array(self.new, tables.new[1]).find(key):
                yield tables._replace(is_certain=True)
                return
            else:
                yield Difference(steps, had[1], MISSING)
            had = next(before, None)
        for old, cell in chain(filter(None, [had]), before):
            yield Difference((*tables.steps, (kind, key_value(self.old, old))), cell, MISSING)
        for new, cell in chain(filter(None, [has]), after):
            yield Difference((*tables.steps, (kind, key_value(self.new, new))), MISSING, cell)


def _plain(memory: Memory, cell: Cell) -> Cell:
    if cell[0] != IS_REFERENCE:
        return cell
    return cell_at(memory, Reference(memory, cell[1]).place("val"))


def _bytes(memory: Memory, run: Run) -> bytes:
    return memory.read(run.start, run.length)


def _identity(memory: Memory, address: int) -> tuple[int, ...]:
    return next(Run(forms_of(memory.layout).object, address, 1).rows(memory), ())[:2]
