"""A cheap record of the zvals and counts near a frame, to compare with after an opline."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from zdbg.debugger.php_code import call_chain, function_name
from zdbg.debugger.views.cells import elements, inside, key_text, pointee, temporaries, variables
from zdbg.php.names import class_name, printable
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.runtime.objects.property_lookup import default_value
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Collectable, Refcounted
from zdbg.vm.values.heap import heap
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.typeinfo import is_refcounted
from zdbg.vm.values.zval import Reference, Zval, new_zval

#: The nearest zvals are recorded, up to so many, from so many frames.
MOST_CELLS, _MOST_FRAMES = 300_000, 8
_ROOM_FOR_TARGETS, _LONGEST_PATH = 10_000, 12

#: A zval's type, and its value if the type has one.
State = tuple[int, Any]


class Root(NamedTuple):
    """A zval with a name of its own."""

    label: str
    #: Such as " in f()", for one that belongs to another frame.
    place: str
    zval: Zval
    is_temporary: bool = False

    @property
    def name(self) -> str:
        return self.label + self.place


class Record(NamedTuple):
    """A counted value as it was."""

    #: The zval by which it was first reached, and the root or value that this lies in.
    zval: Zval
    owner: Root | Refcounted
    refcount: int
    shape: Hashable
    is_buffered: bool
    #: None if there was no room to record them.
    cells: dict[Zval, State] | None


def state_of(z: Zval) -> State:
    if not hasattr(z, "type"):  # a new cell that is about to be written
        return c.IS_UNDEF, None
    if z.type > c.IS_TRUE:
        return z.type, z.value if z.value == z.value else "NAN"
    return z.type, len(z.value) if not z.type and isinstance(z.value, list) else None  # a rope


def shape_of(value: Refcounted) -> Hashable:
    """What can change in a value apart from its zvals."""
    if isinstance(value, ZendArray):
        form = "hashed" if value.keys is not None else "packed"
        return f"{form}, nTableSize {value.size}" if value.data_address else "no buckets"
    return value.val if isinstance(value, ZendString) else None


def is_buffered(value: Refcounted) -> bool:
    return isinstance(value, Collectable) and value.gc_info > 0


def zval_for(value: Refcounted) -> Zval:
    kinds = {
        ZendString: c.IS_STRING,
        ZendArray: c.IS_ARRAY,
        ZendObject: c.IS_OBJECT,
        Reference: c.IS_REFERENCE,
        Resource: c.IS_RESOURCE,
    }
    found = (type for kind, type in kinds.items() if isinstance(value, kind))
    return new_zval(next(found, c.IS_CONSTANT_AST), value)


def routine_label(function: Function) -> str:
    return function_name(function) + ("()" if function.function_name else "")


def cells_in(value: Refcounted) -> list[Zval]:
    if isinstance(value, ZendArray):
        return [] if value is EG.symbol_table else value.values()
    return [cell.zval for cell in inside(zval_for(value)) if cell.label != "::$this"]


class Census:
    def __init__(self, home: ExecuteData, innermost: ExecuteData | None) -> None:
        """The variables of `home` go by their plain names."""
        self._home = home
        self.roots: dict[Hashable, Root] = {}
        for key, root in self._all_roots(innermost):
            self.roots.setdefault(key, root)
        self.states = {key: state_of(root.zval) for key, root in self.roots.items()}
        self.values: dict[Refcounted, Record] = {}
        self.is_complete = True
        #: Whatever is made later lies below this address.
        self.heap_top = heap.top
        self._room = MOST_CELLS
        for are_temporaries in False, True:  # a variable gives a value the better name
            roots = self.roots.values()
            self._record_values(it for it in roots if it.is_temporary == are_temporaries)
        self._record_values(Root("garbage", "", zval_for(it)) for it in GC_G.roots.values())
        self._room += _ROOM_FOR_TARGETS
        self._record_values(self._targets())

    def _targets(self) -> Iterator[Root]:
        """What IS_INDIRECT temporaries point at is about to be written, however far away it is."""
        for root in self.roots.values():
            if root.zval.type == c.IS_INDIRECT and (target := root.zval.value):
                record = self.values.get(pointee(target))
                if record and record.cells is None:
                    del self.values[target.value]
                yield Root(f"(*{root.label})", root.place, target)

    def _all_roots(self, innermost: ExecuteData | None) -> Iterator[tuple[Hashable, Root]]:
        for frame in islice((it for it in call_chain(innermost) if it.runs_php), _MOST_FRAMES):
            yield from self._frame_roots(frame)
        for cell in islice(elements(EG.symbol_table), MOST_CELLS):
            z = cell.zval.value if cell.zval.type == c.IS_INDIRECT else cell.zval
            label = f"${printable(cell.key) if isinstance(cell.key, bytes) else cell.key}"
            yield label, Root(label, self._global_place, z)
        for ce in EG.class_table.values():
            for name, info in ce.properties_info.items():
                if info.flags & c.ZEND_ACC_STATIC and ce.type == c.ZEND_USER_CLASS:
                    label = f"{class_name(ce)}::${printable(name)}"
                    yield label, Root(label, "", default_value(ce, info))

    @property
    def _global_place(self) -> str:
        return " (global)" if self._home.func.function_name else ""

    def _frame_roots(self, frame: ExecuteData) -> Iterator[tuple[Hashable, Root]]:
        place = "" if frame is self._home else f" in {routine_label(frame.func)}"
        for cell in variables(frame):
            if frame.symbol_table is EG.symbol_table:
                yield cell.label, Root(cell.label, self._global_place, cell.zval)
            else:
                yield (frame, cell.key), Root(cell.label, place, cell.zval)
        for cell in temporaries(frame):
            if cell.holder is frame:
                yield (frame, cell.key), Root(cell.label, place, cell.zval, True)
            else:
                function, _, number = cell.label.rpartition(" #")
                yield cell.key, Root(f"argument {number}", f" of {function}", cell.zval)
        if table := frame.func.static_variables:
            for cell in elements(table):
                label = f"static ${cell.label[2:-2]}"
                yield (frame.func, label), Root(label, place, cell.zval)

    def _record_values(self, roots: Iterable[Root]) -> None:
        queue: deque[tuple[Zval, Root | Refcounted]] = deque((root.zval, root) for root in roots)
        while queue:
            z, owner = queue.popleft()
            value = pointee(z)
            if value is None or value in self.values or not is_refcounted(z):
                continue
            cells = None
            if self._room > (value.count if z.type == c.IS_ARRAY else 0):
                cells = {cell: state_of(cell) for cell in cells_in(value)}
                queue += [(cell, value) for cell in cells if cell.type > c.IS_DOUBLE]
                self._room -= len(cells) + 4
            self.is_complete &= cells is not None
            record = Record(z, owner, value.refcount, shape_of(value), is_buffered(value), cells)
            self.values[value] = record

    def path(self, z: Zval, owner: Root | Refcounted) -> str:
        """The PHP path of a zval that lies in `owner`, while the engine is as it was recorded."""
        steps: list[str] = []
        while not isinstance(owner, Root):
            if len(steps) < _LONGEST_PATH:
                steps.append(label_of(z, owner))
            elif steps[-1] != "...":
                steps.append("...")
            z, owner = self.values[owner][:2]
        return owner.label + "".join(reversed(steps)) + owner.place

    def path_to(self, value: Refcounted) -> str:
        return self.path(*self.values[value][:2]) if value in self.values else ""

    def paths_to(self, value: Refcounted) -> Iterator[str]:
        yield from (root.name for key, root in self.roots.items() if self.states[key][1] is value)
        for owner, record in self.values.items():
            cells = (record.cells or {}).items()
            yield from (self.path(z, owner) for z, state in cells if state[1] is value)

    def name_of(self, z: Zval) -> str:
        """Empty for a zval that was not recorded."""
        if root := next((root for root in self.roots.values() if root.zval is z), None):
            return root.name
        records = self.values.items()
        owner = next((value for value, record in records if z in (record.cells or ())), None)
        return self.path(z, owner) if owner else ""


def label_of(z: Zval, owner: Refcounted) -> str:
    if isinstance(owner, ZendArray):
        return next((f"[{key_text(key)}]" for key, cell in owner.items() if cell is z), "[?]")
    return next((cell.label for cell in inside(zval_for(owner)) if cell.zval is z), "->?")
