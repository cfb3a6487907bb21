"""Where a value lies, which of its bits are the value, and what it points to.

A count, a cached hash, a collision chain and an array's internal pointer are not the value.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from zdbg.cview.facts.table import Facts
from zdbg.php.values import IS_ARRAY, IS_OBJECT, IS_REFERENCE, IS_RESOURCE, IS_STRING
from zdbg.targets.native.process.footprint import as_bits, ones, pieces
from zdbg.targets.native.process.memory import PAGE
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Object
from zdbg.targets.native.values.layout import Layout, layout_of
from zdbg.targets.native.values.memory import Memory
from zdbg.targets.native.values.zvals import Reference, String

#: A zval's type and the word of its value. For a counted value, that is also the value's name.
Cell: TypeAlias = tuple[int, int]
#: The value, the type, and for a bucket `h` and the key.
Row: TypeAlias = tuple[int, ...]

_ZVAL = {"value": "Q", "u1.v.type": "B"}
_BUCKET = {"val.value": "Q", "val.u1.v.type": "B", "h": "q", "key": "Q"}
_STRING = {"len": "Q"}
_ARRAY = {"u.v.flags": "B", "arData": "Q", "nNumUsed": "I", "nNumOfElements": "I"}
_OBJECT = {"handle": "I", "ce": "Q", "properties": "Q"}
_ROWS_AT_ONCE = 1024


class Form(NamedTuple):
    """Some members of a struct."""

    size: int
    #: Their bits, in enough of these structs in a row to cover any page.
    mask: int
    members: struct.Struct


def _form(layout: Layout, name: str, members: dict[str, str], before: str = "") -> Form:
    """`before` is the member from which on the struct is of any length."""
    shape, codes, mask = layout[name], "<", 0
    for path, code in members.items():
        codes += "x" * (shape.offset(path) - struct.calcsize(codes)) + code
        mask |= ones(struct.calcsize(code)) << 8 * shape.offset(path)
    size = shape.offset(before) if before else shape.size
    tiled = as_bits(mask.to_bytes(size, "little") * (PAGE // size + 2))
    return Form(size, tiled, struct.Struct(codes + "x" * (size - struct.calcsize(codes))))


class Forms:
    def __init__(self, layout: Layout) -> None:
        self.zval, self.bucket = _form(layout, "zval", _ZVAL), _form(layout, "Bucket", _BUCKET)
        self.string = _form(layout, "zend_string", _STRING, "val")
        self.array = _form(layout, "zend_array", _ARRAY)
        self.object = _form(layout, "zend_object", _OBJECT, "properties_table")
        self.reference = _form(layout, "zend_reference", {}, "val")
        self.resource = _form(layout, "zend_resource", {})


@cache
def _forms(facts: Facts) -> Forms:
    return Forms(layout_of(facts))


def forms_of(layout: Layout) -> Forms:
    return _forms(layout.facts)


BYTE = Form(1, ones(PAGE), struct.Struct("B"))


class Run(NamedTuple):
    """Structs of one form in a row."""

    form: Form
    start: int
    length: int

    @property
    def end(self) -> int:
        return self.start + self.length * self.form.size

    def part(self, first: int, stop: int) -> Run:
        length = max(min(stop, self.length) - first, 0)
        return Run(self.form, self.start + first * self.form.size, length)

    def masks(self) -> Iterator[tuple[int, int, int]]:
        """For each page: all of its bits there, and those that matter."""
        form = self.form
        for page, start, end in pieces(self.start, self.end):
            skipped = (page * PAGE + start - self.start) % form.size
            mask = (form.mask & ones(skipped + end - start)) >> 8 * skipped
            yield page, ones(end - start) << 8 * start, mask << 8 * start

    def rows(self, memory: Memory) -> Iterator[Row]:
        size = self.form.size
        for start in range(self.start, self.end, _ROWS_AT_ONCE * size):
            data = memory.read(start, min(_ROWS_AT_ONCE * size, self.end - start))
            yield from self.form.members.iter_unpack(data[: len(data) - len(data) % size])


NOTHING = Run(BYTE, 0, 0)


class Shape(NamedTuple):
    head: Run = NOTHING
    #: Its bytes, buckets or zvals.
    body: Run = NOTHING
    #: An object's table of properties, if it has one.
    table: int = 0
    #: Whether an IS_INDIRECT in it is a variable, and not a slot that its object answers for.
    has_variables: bool = False


#: Of what cannot change, as an interned string, and of what is no value any more.
EMPTY = Shape()


def shape_of(memory: Memory, node: Cell) -> Shape:
    (type, address), forms = node, forms_of(memory.layout)
    if type == IS_STRING:
        if (string := String.at(memory, address)) and string.refcount and string.is_counted:
            body = Run(BYTE, address + forms.string.size, string.length)
            return Shape(Run(forms.string, address, 1), body)
    elif type == IS_ARRAY:
        if (array := Array.at(memory, address)) and array.refcount:
            is_global = not array.is_counted and address == memory.executor.place("symbol_table")
            if is_global or array.is_counted:
                return Shape(Run(forms.array, address, 1), buckets_of(array), 0, is_global)
    elif type == IS_OBJECT:
        if (obj := Object.at(memory, address)) and obj.refcount:
            body = Run(forms.zval, address + forms.object.size, len(obj.properties_table))
            return Shape(Run(forms.object, address, 1), body, obj.get("properties"))
    elif type == IS_REFERENCE:
        if (reference := Reference.at(memory, address)) and reference.refcount:
            body = Run(forms.zval, address + forms.reference.size, 1)
            return Shape(Run(forms.reference, address, 1), body)
    elif memory.can_read(address):
        if type == IS_RESOURCE:
            return Shape(Run(forms.resource, address, 1))
        return Shape(body=Run(forms.zval, address, 1))
    return EMPTY


def buckets_of(array: Array) -> Run:
    forms, used = forms_of(array.memory.layout), array.used
    form = forms.zval if array.stride == forms.zval.size else forms.bucket
    run = Run(form, array.get("arData"), used)
    is_whole = used <= array.size and array.memory.can_read(run.end - 1)
    return run if is_whole else run.part(0, 0)


def children(memory: Memory, shape: Shape, body: Run) -> Iterator[Cell]:
    """What a part of a body points to, keys too."""
    if body.form is BYTE:
        return
    indirect = memory.layout.is_indirect if shape.has_variables else None
    is_hash = body.form is forms_of(memory.layout).bucket and not is_packed(memory, shape)
    for row in body.rows(memory):
        if IS_STRING <= (type := row[1]) <= IS_REFERENCE or type == indirect:
            yield type, row[0]
        if is_hash and type and row[3]:
            yield IS_STRING, row[3]


def is_packed(memory: Memory, shape: Shape) -> bool:
    return Array(memory, shape.head.start).form == "packed"
