"""A cheap record of the zvals and counts near a frame, to compare with after an opline."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from zdbg.php.children import child_zvals, children
from zdbg.php.code import Frame
from zdbg.php.engine import Engine, php_frames
from zdbg.php.links import KEY_WIDTH, Link, link_to
from zdbg.php.names import class_name, function_label, key_text
from zdbg.php.values import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
    Counted,
    Pointer,
    Zval,
    pointee,
)
from zdbg.php.variables import sent_arguments, table_variables, temporaries, variables
from zdbg.php.walk import Walk

#: How many zvals are recorded, nearest first, from how many frames, and how many bytes of strings.
MOST_ZVALS, _MOST_FRAMES, _MOST_BYTES = 300_000, 8, 1 << 26
_ROOM_FOR_TARGETS, _LONGEST_PATH = 10_000, 12

#: A zval's type, and its value if the type has one.
Content = tuple[int, Any]


class Root(NamedTuple):
    """A zval with a name of its own."""

    #: "variable", "this", "temporary", "static" or "other".
    kind: str
    label: str
    #: Such as " in f()", for one that belongs to another frame.
    place: str
    zval: Zval

    @property
    def name(self) -> str:
        return self.label + self.place


class Record(NamedTuple):
    """A counted value as it was."""

    #: The zval by which it was first reached, and the root or value that this lies in.
    zval: Zval
    owner: Root | Counted
    refcount: int
    #: What can change apart from its zvals: an array's form, a string's bytes or else its length.
    shape: Hashable
    in_root_buffer: bool
    #: None if there was no room to record them.
    cells: dict[Zval, Content] | None


def content_of(z: Zval) -> Content:
    if not hasattr(z, "type"):  # a new zval that is about to be written
        return IS_UNDEF, None
    if z.type > IS_TRUE:
        return z.type, z.value if z.value == z.value else "NAN"
    return z.type, len(z.value) if not z.type and isinstance(z.value, list) else None  # a rope


def shape_of(value: Any, with_bytes: bool) -> Hashable:
    if value.gc_type == IS_ARRAY:
        form = value.form
        return form if form == "no buckets" else f"{form}, nTableSize {value.size}"
    if value.gc_type == IS_STRING:
        return value.val if with_bytes else value.length
    return None


def zvals_in(engine: Engine, value: Counted) -> Iterable[Zval]:
    """The global variables are roots, and no opline changes what `$this` is bound to."""
    if value.gc_type == IS_ARRAY:
        return () if value == engine.globals else child_zvals(engine, Pointer(value))
    return [link.zval for link in children(engine, Pointer(value)) if not _is_this(link)]


def _is_this(link: Link) -> bool:
    return link.kind == "variable" and link.key == b"this"


class State:
    def __init__(self, engine: Engine, home: Frame) -> None:
        """The variables of `home` go by their plain names."""
        self.engine, self._home = engine, home
        self._global_place = " (global)" if home.op_array.function_name else ""
        self.roots: dict[Hashable, Root] = {}
        for key, root in self._all_roots():
            self.roots.setdefault(key, root)
        self.contents = {key: content_of(root.zval) for key, root in self.roots.items()}
        self.values: dict[Counted, Record] = {}
        self.is_complete = True
        self._room, self._byte_room = MOST_ZVALS, _MOST_BYTES
        self._walk = Walk(_counted, self._record)
        for temporary in False, True:  # a variable gives a value the better name
            self._follow(it for it in self.roots.values() if (it.kind == "temporary") == temporary)
        self._follow(Root("other", "garbage", "", Pointer(it)) for it in engine.root_buffer())
        self._room += _ROOM_FOR_TARGETS
        self._follow(list(self._targets()))

    def _follow(self, roots: Iterable[Root]) -> None:
        self._walk.finish((root.zval, root) for root in roots)

    def _record(self, step: tuple[Zval, Root | Counted]) -> list[tuple[Zval, Root | Counted]]:
        z, value, cells = step[0], step[0].value, None
        if z.type == IS_STRING:
            if value.length <= self._byte_room:
                self._byte_room -= value.length
                cells = {}
        elif self._room > (value.count if z.type == IS_ARRAY else 0):
            cells = {cell: content_of(cell) for cell in zvals_in(self.engine, value)}
            self._room -= len(cells) + 4
        self.is_complete &= cells is not None
        shape = shape_of(value, with_bytes=cells is not None)
        self.values[value] = Record(*step, value.refcount, shape, value.in_root_buffer, cells)
        return [(cell, value) for cell in cells or () if cell.type > IS_DOUBLE]

    def _targets(self) -> Iterator[Root]:
        """What IS_INDIRECT temporaries point at is about to be written, however far away it is."""
        for root in self.roots.values():
            if (target := root.zval.indirect) is not None:
                record = self.values.get(pointee(target))
                if record and record.cells is None:
                    del self.values[target.value]
                    self._walk.entered.remove(target.value)
                yield Root("other", f"(*{root.label})", root.place, target)

    def _all_roots(self) -> Iterator[tuple[Hashable, Root]]:
        """Each with a key that is the same before and after."""
        engine = self.engine
        for frame in islice(php_frames(engine), _MOST_FRAMES):
            yield from self._frame_roots(frame)
        for link in islice(table_variables(engine.globals), MOST_ZVALS):
            yield link.key, Root("variable", link.name, self._global_place, link.zval)
        for ce in engine.classes():
            for name, z, _ in engine.static_properties(ce):
                label = f"{class_name(ce)}::{link_to('static property', name, z).name}"
                yield (ce, name), Root("other", label, "", z)

    def _frame_roots(self, frame: Frame) -> Iterator[tuple[Hashable, Root]]:
        engine, code = self.engine, frame.op_array
        place = "" if frame == self._home else f" in {function_label(code)}"
        for link in variables(engine, frame):
            kind = "this" if _is_this(link) else "variable"
            if engine.is_global(frame):
                yield link.key, Root(kind, link.name, self._global_place, link.zval)
            else:
                yield (frame, link.key), Root(kind, link.name, place, link.zval)
        for link in temporaries(engine, frame):
            yield (frame, link.key), Root("temporary", link.name, place, link.zval)
        for call, function, number, z in sent_arguments(engine, frame):
            callee = f" of {function_label(function)}"
            yield (call.address, number), Root("other", f"argument {number}", callee, z)
        for link in table_variables(code.static_variables) if code.static_variables else ():
            yield (code, link.key), Root("static", f"static {link.name}", place, link.zval)

    def path(self, z: Zval, owner: Root | Counted) -> str:
        """The PHP path of a zval that lies in `owner`, while the engine is as it was recorded."""
        steps: list[str] = []
        while not isinstance(owner, Root):
            if len(steps) < _LONGEST_PATH:
                steps.append(self._step_to(z, owner))
            elif steps[-1] != "...":
                steps.append("...")
            z, owner = self.values[owner][:2]
        return owner.label + "".join(reversed(steps)) + owner.place

    def _step_to(self, z: Zval, owner: Any) -> str:
        if owner.gc_type == IS_ARRAY:  # a link for each element would be slow
            keys = (key for key, element in owner.items() if element == z)
            return next((f"[{key_text(key, KEY_WIDTH)}]" for key in keys), "[?]")
        links = children(self.engine, Pointer(owner))
        return next((link.step for link in links if link.zval == z), "->?")

    def path_to(self, value: Counted) -> str:
        return self.path(*self.values[value][:2]) if value in self.values else ""

    def paths_to(self, value: Counted) -> Iterator[str]:
        yield from (root.name for key, root in self.roots.items() if self.contents[key][1] == value)
        for owner, record in self.values.items():
            cells = (record.cells or {}).items()
            yield from (self.path(z, owner) for z, content in cells if content[1] == value)

    def name_of(self, z: Zval) -> str:
        """Empty for a zval that was not recorded."""
        if root := next((root for root in self.roots.values() if root.zval == z), None):
            return root.name
        records = self.values.items()
        owner = next((value for value, record in records if z in (record.cells or ())), None)
        return self.path(z, owner) if owner else ""


def _counted(step: tuple[Zval, Root | Counted]) -> Counted | None:
    value = pointee(step[0])
    return value if value and value.is_counted else None
