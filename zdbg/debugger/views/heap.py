"""The Heap pane: frames and the values nearest to them, as boxes that point to each other."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import islice
from typing import Any

from zdbg.debugger.views.cells import Cell, cell_of, cells_in
from zdbg.debugger.views.data import Box, Field
from zdbg.debugger.views.frames import FrameCells, Scene
from zdbg.php.links import Link
from zdbg.php.text import php_text, refcount_text, value_title
from zdbg.php.values import (
    IS_ARRAY,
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

_MOST_VALUES, _MOST_VARIABLES, _MOST_FIELDS, _MOST_ROOTS, _TEXT_WIDTH = 32, 24, 8, 4, 18


class HeapGraph:
    def __init__(self, scene: Scene) -> None:
        self._engine, self._changes = scene.engine, scene.changes
        self._walk = Walk(pointee, self._add_value)
        #: The addresses of the values that get a box, and the zvals of those that lack it so far.
        self._drawn: set[int] = set()
        self._admitted: list[Zval] = []
        self.boxes = [self._frame(frame) for frame in (scene.selected, *scene.others)]
        self._spread()
        self._add_statics()
        self._add_possible_garbage()

    def _spread(self) -> None:
        self._walk.finish(self._take_admitted())

    def _take_admitted(self) -> list[Zval]:
        admitted, self._admitted = self._admitted, []
        return admitted

    def _frame(self, frame: FrameCells) -> Box:
        cells = [cell for cell in (*frame.variables, *frame.temporaries) if cell.zval.type]
        fields = self._fields(frame.identity, cells, _MOST_VARIABLES, is_frame=True)
        return Box(0, frame.name, "", fields)

    def _add_statics(self) -> None:
        counted = (link for link in statics(self._engine) if link.value and link.value.is_counted)
        if cells := [*map(_static_cell, islice(counted, _MOST_VARIABLES + 1))]:
            fields = self._fields("statics", cells, _MOST_VARIABLES)
            self.boxes.append(Box(0, "statics", "", fields))
            self._spread()

    def _add_possible_garbage(self) -> None:
        """A cycle that no variable leads to is still in the collector's buffer."""
        fields: list[Field] = []
        for root in islice(reversed(self._engine.root_buffer()), _MOST_VALUES):
            if root.address not in self._drawn and len(fields) < _MOST_ROOTS and _may_loop(root):
                if self._is_drawn(Pointer(root), True):
                    fields.append(Field("root", "", root.address))
                    self._spread()
        if fields:
            self.boxes.append(Box(0, "GC buffer", "", fields))

    def _add_value(self, z: Zval) -> list[Zval]:
        address = z.value.address
        if z.type in (IS_STRING, IS_RESOURCE):
            fields = [Field("", php_text(z, _TEXT_WIDTH))]
        else:
            cells = list(islice(cells_in(self._engine, z), _MOST_FIELDS + 1))
            fields = self._fields(address, cells, _MOST_FIELDS)
        self.boxes.append(Box(address, value_title(z.value), refcount_text(z), fields))
        return self._take_admitted()

    def _fields(
        self, owner: Hashable, cells: list[Cell], most: int, is_frame: bool = False
    ) -> list[Field]:
        was_drawn = self._changes.swap(("box", owner), True)
        fields: list[Field] = []
        for cell in cells[:most]:
            z = cell.zval
            target = z.value.address if self._is_drawn(z, is_frame) else 0
            text = "" if target else php_text(z, _TEXT_WIDTH)
            old = self._changes.swap(("field", owner, cell.key), (text, target))
            changed = bool(was_drawn) and old != (text, target)
            fields.append(Field(cell.short_label, text, target, changed))
        return fields + [Field("…", "")] * (len(cells) > most)

    def _is_drawn(self, z: Zval, from_variable: bool) -> bool:
        """Makes room for a value's box if there is any. Interned strings would crowd the rest."""
        value = pointee(z)
        if value is None or value.address in self._drawn:
            return value is not None
        is_interned = z.type == IS_STRING and not value.is_counted
        if len(self._drawn) == _MOST_VALUES or (is_interned and not from_variable):
            return False
        self._drawn.add(value.address)
        self._admitted.append(z)
        return True


def _static_cell(link: Link) -> Cell:
    """An inherited method has the same name, but a table of its own."""
    cell = cell_of(link)
    return cell._replace(key=(link.container and link.container.address, cell.key))


def _may_loop(value: Any) -> bool:
    """An array leads back to itself only through an object or a reference."""
    if value.gc_type != IS_ARRAY:
        return True
    first = islice(value.buckets(), _MOST_VALUES)
    return any(z.type in (IS_OBJECT, IS_REFERENCE) for _, z in first)
