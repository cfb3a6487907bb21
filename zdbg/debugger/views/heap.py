"""The Heap pane: frames and the values nearest to them, as boxes that point to each other."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from zdbg.debugger.views.cells import Cell, cell_of, cells_in
from zdbg.debugger.views.data import PAGE, Box, Field
from zdbg.debugger.views.frames import FrameCells, Scene
from zdbg.php.code import FrameKey
from zdbg.php.links import Link, link_to
from zdbg.php.text import php_text, refcount_text, value_title
from zdbg.php.values import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    Pointer,
    Zval,
    pointee,
)
from zdbg.php.variables import statics
from zdbg.php.walk import Walk

_MOST_ROOTS = 4
_GAP = Field("…", "")
#: How many of a value's elements are looked at, to choose those that are shown.
_CONSIDERED = 64


class Limits(NamedTuple):
    values: int
    variables: int
    fields: int
    text_width: int
    #: How many cells in all are looked at besides those that there is room for.
    spare_cells: int


PANE, DRAWING = Limits(32, 24, 8, 18, 120), Limits(48, 24, 12, 28, 4000)


class HeapGraph:
    def __init__(self, scene: Scene, limits: Limits = PANE) -> None:
        self._scene, self._engine, self._changes = scene, scene.engine, scene.changes
        self._limits, self._spare_cells = limits, limits.spare_cells
        self._walk = Walk(pointee, self._add_box)
        #: The addresses of the values that get a box, and the zvals of those that lack it so far.
        self._drawn: set[int] = set()
        self._admitted: list[Zval] = []
        self.boxes: list[Box] = []
        #: Whether a variable, an element or a box has been left out.
        self.is_cut = False

    def add_everything(self) -> None:
        self.boxes += map(self._frame, (self._scene.selected, *self._scene.others))
        self._spread()
        self._add_statics()
        self._add_possible_garbage()

    def add_value(self, name: str, z: Zval) -> None:
        """It gets its box even if there is no room for more."""
        self._limits = self._limits._replace(values=max(self._limits.values, len(self._drawn) + 8))
        self.add_slots(name, [Cell(name, "", link_to("temporary", name, z))])

    def add_slots(self, title: str, rows: list[Field | Cell]) -> None:
        """All of them, in their order."""
        fields = [row if isinstance(row, Field) else self._field(row, True) for row in rows]
        self.boxes.append(Box(0, title, "", fields))
        self._spread()

    def has_box(self, address: int) -> bool:
        return address in self._drawn

    def _spread(self) -> None:
        self._walk.finish(self._take_admitted())

    def _take_admitted(self) -> list[Zval]:
        admitted, self._admitted = self._admitted, []
        return admitted

    def _frame(self, frame: FrameCells) -> Box:
        cells = [cell for cell in (*frame.variables, *frame.temporaries) if cell.zval.type]
        fields = self._fields(frame.identity, cells, self._limits.variables, frame.is_cut)
        return Box(0, frame.name, "", fields)

    def _add_statics(self) -> None:
        counted = (link for link in statics(self._engine) if link.value and link.value.is_counted)
        if cells := [*map(_static_cell, islice(counted, self._limits.variables + 1))]:
            fields = self._fields(
                "statics", cells, self._limits.variables, len(cells) > self._limits.variables
            )
            self.boxes.append(Box(0, "statics", "", fields))
            self._spread()

    def _add_possible_garbage(self) -> None:
        """A cycle that no variable leads to is still in the collector's buffer."""
        fields: list[Field] = []
        for root in islice(reversed(self._engine.root_buffer()), self._limits.values):
            if root.address not in self._drawn and len(fields) < _MOST_ROOTS and _may_loop(root):
                if self._is_drawn(Pointer(root), True):
                    fields.append(Field("root", "", root.address))
                    self._spread()
        if fields:
            self.boxes.append(Box(0, "GC buffer", "", fields))

    def _add_box(self, z: Zval) -> list[Zval]:
        address = z.value.address
        if z.type in (IS_STRING, IS_RESOURCE):
            fields = [Field("", php_text(z, self._limits.text_width))]
        else:
            room = self._limits.fields + 1
            count = min(room + self._spare_cells, _CONSIDERED + 1)
            cells = list(islice(cells_in(self._engine, z), count))
            self._spare_cells -= max(len(cells) - room, 0)
            fields = self._fields(address, cells, self._limits.fields, len(cells) == count)
        self.boxes.append(Box(address, value_title(z.value), refcount_text(z), fields))
        return self._take_admitted()

    def _fields(
        self, owner: Hashable, cells: list[Cell], most: int, may_have_more: bool
    ) -> list[Field]:
        """Of too many cells the most telling are kept, and those get their boxes first.

        A value's stay in their order, since PHP keeps it. A large frame's are sorted.
        """
        is_frame = isinstance(owner, FrameKey)
        now = {cell.key: _state(cell.zval) for cell in cells}
        seen = self._changes.swap(("box", owner), (now, may_have_more))
        before, was_cut = seen or (now, True)
        changed = [
            before[it.key] != now[it.key] if it.key in before else not was_cut for it in cells
        ]
        order: Sequence[int] = range(len(cells))
        if len(cells) > self._limits.fields:
            order = sorted(order, key=lambda n: self._dullness(owner, cells[n], changed[n], n))
        kept = {n: self._field(cells[n], is_frame, changed[n]) for n in order[:most]}
        self.is_cut |= len(cells) > most
        if is_frame:
            return [*kept.values(), *[_GAP] * (len(cells) > most or may_have_more)]
        fields = [
            kept.get(n, _GAP) for n in range(len(cells)) if n in kept or n - 1 in kept or not n
        ]
        return fields + [_GAP] * (may_have_more and fields[-1] != _GAP)

    def _dullness(self, owner: Hashable, cell: Cell, changed: bool, n: int) -> tuple[bool, ...]:
        z, value = cell.zval, pointee(cell.zval)
        if isinstance(owner, FrameKey) and n < PAGE and z.type > IS_STRING:
            changed |= self._changes.differs(("inside", owner, cell.key), self._scene.digest(z))
        is_shared = (
            value is not None and z.type != IS_STRING and bool(self._scene.sharing.others(z))
        )
        has_holders = value is not None and value.is_counted and value.refcount > 1
        return not changed, not is_shared, not has_holders, z not in self._scene.roles

    def _field(self, cell: Cell, from_variable: bool, changed: bool = False) -> Field:
        z = cell.zval
        if self._is_drawn(z, from_variable):
            return Field(cell.short_label, "", z.value.address, changed)
        return Field(cell.short_label, php_text(z, self._limits.text_width), 0, changed)

    def _is_drawn(self, z: Zval, from_variable: bool) -> bool:
        """Makes room for a value's box if there is any. Interned strings would crowd the rest."""
        value = pointee(z)
        if value is None or value.address in self._drawn:
            return value is not None
        is_interned = z.type == IS_STRING and not value.is_counted
        if is_interned and not from_variable:
            return False
        if len(self._drawn) >= self._limits.values:
            self.is_cut = True
            return False
        self._drawn.add(value.address)
        self._admitted.append(z)
        return True


def _state(z: Zval) -> object:
    if (value := pointee(z)) is not None:
        return value.address
    return (
        (z.type, repr(z.value)) if z.type in (IS_LONG, IS_DOUBLE) else php_text(z, PANE.text_width)
    )


def _static_cell(link: Link) -> Cell:
    """An inherited method has the same name, but a table of its own."""
    cell = cell_of(link)
    return cell._replace(key=(link.container and link.container.address, cell.key))


def _may_loop(value: Any) -> bool:
    """An array leads back to itself only through an object or a reference."""
    if value.gc_type != IS_ARRAY:
        return True
    first = islice(value.buckets(), PANE.values)
    return any(z.type in (IS_OBJECT, IS_REFERENCE) for _, z in first)
