"""The zval. Its eight bytes of value mean what its type says, when read and when written."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from zdbg.cview.datatypes.ctype import signed
from zdbg.errors import WriteRefused
from zdbg.targets.builtin.memory.access import bits_of, thing_at
from zdbg.targets.builtin.memory.blocks import Field, Model, Part, Record, Source, as_double
from zdbg.targets.builtin.memory.space import Views, space
from zdbg.vm import constants as c
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.typeinfo import type_info
from zdbg.vm.values.unresolved import AstRef, ConstantName
from zdbg.vm.values.zval import Reference, Zval

#: What the value of each type points to.
POINTEES: dict[int, type] = {
    c.IS_STRING: ZendString,
    c.IS_ARRAY: ZendArray,
    c.IS_OBJECT: ZendObject,
    c.IS_RESOURCE: Resource,
    c.IS_REFERENCE: Reference,
    c.IS_CONSTANT: ConstantName,
    c.IS_CONSTANT_AST: AstRef,
    c.IS_INDIRECT: Zval,
}


def _value(z: Zval) -> Any:
    """A rope's first slot holds the list of its strings, where C has the first of them."""
    return (z.value or [None])[0] if type(z.value) is list else z.value


def _hold(z: Zval, type: int, bits: int) -> None:
    """A pointer to the wrong thing is kept as a number, until a second write puts it right."""
    value: Any = signed(bits & (1 << 64) - 1)
    if type == c.IS_DOUBLE:
        value = as_double(bits)
    elif type in POINTEES or type == c.IS_UNDEF:
        found = thing_at(value, POINTEES.get(type, ClassEntry))
        value = value if found is None else found
    z.value, z.type = value, type


def _put_type_info(z: Zval, bits: int) -> None:
    type = bits & 0xFF
    if type > c.IS_CONSTANT_AST and type != c.IS_INDIRECT:
        raise WriteRefused(f"a zval cannot have the type {type}")
    if type == z.type:
        raise WriteRefused("a zval's flags follow from its type and its value")
    _hold(z, type, bits_of(_value(z)) or 0)
    if is_consistent(z) and type_info(z) != bits:
        space.remarks.append(f"flags follow from the type, so type_info is {type_info(z)}")


def zval_from_bytes(data: bytes) -> Zval:
    """A loose cell that borrows what these bytes point to."""
    z = Zval()
    _hold(z, data[8], int.from_bytes(data[:8], "little"))
    return z


def is_consistent(z: Zval) -> bool:
    return isinstance(z.value, POINTEES.get(z.type, object))


_FIELDS: dict[str, Source] = {
    "value.lval": Field(_value, lambda z, bits: _hold(z, z.type, bits), stored=True),
    "u1.type_info": Field(type_info, _put_type_info, stored=True),
}
_U2 = Field(lambda z: getattr(z, "u2", 0), lambda z, bits: setattr(z, "u2", signed(bits, 32)), True)

#: Most zvals do not use u2.
ZVAL = Model("zval", _FIELDS | {"u2.next": 0})
#: A literal's cache slot, or a foreach's position.
ZVAL_WITH_U2 = Model("zval", _FIELDS | {"u2.next": _U2})
_WITHOUT_U2 = Model("zval", _FIELDS)


class CellWithU2(Record):
    """A zval whose u2 follows from what holds it: a bucket's chain, or a node's line."""

    def __init__(self, cell: Zval, u2: Field, holder: object) -> None:
        super().__init__(_WITHOUT_U2, cell)
        self._u2 = 12, 4, False, u2, holder

    def parts(self, start: int, end: int) -> Iterable[Part]:
        return [*super().parts(start, end), *[self._u2] * (end > 12)]


VIEWS: Views = {Zval: lambda z: Record(ZVAL, z)}
