"""Frames and the heap values nearest to them, as boxes that point to each other."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable
from itertools import islice

from zdbg.debugger.views.cells import Cell, inside, pointee, refcount_text, statics, value_text
from zdbg.debugger.views.data import Box, Field
from zdbg.debugger.views.scene import FrameCells, Scene
from zdbg.php.names import class_name
from zdbg.targets.builtin.models.strings import string_bytes
from zdbg.vm import constants as c
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.typeinfo import is_refcounted
from zdbg.vm.values.zval import Zval, new_zval

_MOST_VALUES, _MOST_VARIABLES, _MOST_FIELDS, _MOST_ROOTS, _TEXT_WIDTH = 32, 24, 8, 4, 18


class Graph:
    def __init__(self, scene: Scene) -> None:
        self._changes = scene.changes
        self._waiting: deque[Zval] = deque()
        self._drawn: set[int] = set()
        self.boxes = [self._frame(frame) for frame in (scene.selected, *scene.others)]
        self._spread()
        self._add_statics()
        self._add_possible_garbage()

    def _spread(self) -> None:
        while self._waiting:
            self.boxes.append(self._value(self._waiting.popleft()))

    def _frame(self, frame: FrameCells) -> Box:
        cells = [cell for cell in (*frame.variables, *frame.temporaries) if cell.zval.type]
        fields = self._fields(frame.identity, cells, _MOST_VARIABLES, is_frame=True)
        return Box(0, frame.name, "", fields)

    def _add_statics(self) -> None:
        counted = (cell for cell in statics() if is_refcounted(cell.zval))
        if cells := list(islice(counted, _MOST_VARIABLES + 1)):
            fields = self._fields("statics", cells, _MOST_VARIABLES)
            self.boxes.append(Box(0, "statics", "", fields))
            self._spread()

    def _add_possible_garbage(self) -> None:
        """A cycle that no variable leads to is still in the collector's buffer."""
        roots = islice(reversed(GC_G.roots.values()), _MOST_VALUES)
        fields: list[Field] = []
        for root in roots:
            if root.address not in self._drawn and len(fields) < _MOST_ROOTS and _may_loop(root):
                z = new_zval(c.IS_ARRAY if isinstance(root, ZendArray) else c.IS_OBJECT, root)
                if self._is_drawn(z, True):
                    fields.append(Field("root", "", root.address))
                    self._spread()
        if fields:
            self.boxes.append(Box(0, "GC buffer", "", fields))

    def _value(self, z: Zval) -> Box:
        address = z.value.address
        if z.type in (c.IS_STRING, c.IS_RESOURCE):
            fields = [Field("", value_text(z, _TEXT_WIDTH))]
        else:
            fields = self._fields(address, list(islice(inside(z), _MOST_FIELDS + 1)), _MOST_FIELDS)
        return Box(address, _title(z), refcount_text(z), fields)

    def _fields(
        self, owner: Hashable, cells: list[Cell], most: int, is_frame: bool = False
    ) -> list[Field]:
        was_drawn = self._changes.swap(("box", owner), True)
        fields: list[Field] = []
        for cell in cells[:most]:
            z = cell.zval
            label = cell.label.removeprefix("->").removeprefix("::") or str(cell.key)
            target = z.value.address if self._is_drawn(z, is_frame) else 0
            text = "" if target else value_text(z, _TEXT_WIDTH)
            old = self._changes.swap(("field", owner, cell.key), (text, target))
            fields.append(Field(label, text, target, bool(was_drawn) and old != (text, target)))
        return fields + [Field("…", "")] * (len(cells) > most)

    def _is_drawn(self, z: Zval, from_variable: bool) -> bool:
        """Makes room for a value's box if there is any. Interned strings would crowd the rest."""
        value = pointee(z)
        if value is None or value.address in self._drawn:
            return value is not None
        if len(self._drawn) == _MOST_VALUES or (
            refcount_text(z) == "interned" and not from_variable
        ):
            return False
        self._drawn.add(value.address)
        self._waiting.append(z)
        return True


def _may_loop(value: object) -> bool:
    """An array leads back to itself only through an object or a reference."""
    if not isinstance(value, ZendArray):
        return True
    return any(z.type in (c.IS_OBJECT, c.IS_REFERENCE) for z in value.data[:_MOST_VALUES])


def _title(z: Zval) -> str:
    if z.type == c.IS_STRING:
        return f"string({len(string_bytes(z.value))})"
    if z.type == c.IS_ARRAY:
        return f"array({z.value.count})"
    if z.type == c.IS_OBJECT:
        return f"{class_name(z.value.ce)}#{z.value.handle}"
    return "reference" if z.type == c.IS_REFERENCE else "resource"
