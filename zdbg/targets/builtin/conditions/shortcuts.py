"""Reads a member straight from an engine object, by the same models that give its bytes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.cview.datatypes.ctype import CType, signed
from zdbg.targets.builtin.memory.access import bits_of
from zdbg.targets.builtin.memory.blocks import UNKNOWN, Model, Record
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.engine import COLLECTOR, COMPILER, EXECUTOR
from zdbg.targets.builtin.models.objects import OBJECT
from zdbg.targets.builtin.models.oplines import Literals
from zdbg.targets.builtin.models.zvals import ZVAL
from zdbg.vm import constants as c
from zdbg.vm.globals import CG, EG
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Reference, Zval

Getter = Callable[[Any], Any]


class TooHard(Exception):
    """The general evaluator must take over."""


_VIEWS_OF_FUNCTION = ("common", "op_array", "internal_function")
_POINTER_MEMBERS = {
    "str": ZendString,
    "arr": ZendArray,
    "obj": ZendObject,
    "ref": Reference,
    "res": Resource,
    "counted": Refcounted,
    "zv": Zval,
    "ce": ClassEntry,
}


class MemberChain(dict[type, tuple[Getter, "MemberChain | None"]]):
    """For each class: how to read as many of the names as it holds, and the chain of the rest."""

    def __init__(self, names: list[str], saw_unsigned: list[bool]) -> None:
        self.names = names
        self.saw_unsigned = saw_unsigned

    def follow(self, thing: Any) -> Any:
        chain: MemberChain | None = self
        while chain is not None:
            try:
                get, rest = chain[type(thing)]
            except KeyError:
                get, rest = chain[type(thing)] = chain._resolve(thing)
            thing, chain = get(thing), rest
        return thing

    def _resolve(self, thing: Any) -> tuple[Getter, MemberChain | None]:
        names = self.names
        if isinstance(thing, Function) and names[0] in _VIEWS_OF_FUNCTION:
            names = names[1:]
        get, used = self._getter(thing, names)
        return get, MemberChain(names[used:], self.saw_unsigned) if names[used:] else None

    def _getter(self, thing: Any, names: list[str]) -> tuple[Getter, int]:
        if isinstance(thing, Zval):
            return self._of_zval(names)
        if isinstance(thing, ZendString) and names == ["val"]:
            return lambda string: string.val, 1
        model = OBJECT if isinstance(thing, ZendObject) else _GLOBALS.get(type(thing))
        if (
            model is None
            and isinstance(block := space.view(thing), Record)
            and block.thing is thing
        ):
            model = block.model
        if model is None or isinstance(thing, Ast):  # a node's struct depends on its kind
            return give_up, 0
        return self._of_struct(model, names)

    def _of_zval(self, names: list[str]) -> tuple[Getter, int]:
        if names[:3] == ["u1", "v", "type"]:
            return lambda z: z.type, 3
        if names[0] != "value":
            return self._of_struct(ZVAL, names) if names[0] == "u1" else (give_up, 0)
        if names[1:2] == ["lval"]:
            return _lval, 2
        wanted = (
            float if names[1:2] == ["dval"] else _POINTER_MEMBERS.get("".join(names[1:2]), TooHard)
        )
        return lambda z: z.value if isinstance(z.value, wanted) else give_up(z), 2

    def _of_struct(self, model: Model, names: list[str]) -> tuple[Getter, int]:
        offset, member = 0, model.type
        for used, name in enumerate(names, 1):
            if not member.has_members or name not in member.members:
                break
            step, member = member.member_at(name)
            offset += step
            spans = model.span(offset, offset + member.size)
            if len(spans) != 1:
                continue
            start, size, nested, field = spans[0]
            if member.is_integer and not nested and start <= offset <= start + size - member.size:
                self.saw_unsigned[0] |= member.size >= 4 and not member.signed
                return integer_getter(field.get, 8 * (offset - start), member), used
            if (start, size) == (offset, member.size):
                if member.kind == "pointer" or (nested and used < len(names)):
                    return _object(field.get), used
        return give_up, 0


_GLOBALS: dict[type, Model] = {type(EG): EXECUTOR, type(CG): COMPILER, type(GC_G): COLLECTOR}
GLOBAL_STRUCTS = {"executor_globals": EG, "compiler_globals": CG, "gc_globals": GC_G}


def give_up(_: Any) -> Any:
    raise TooHard


def _lval(z: Zval) -> int:
    value = z.value
    if type(value) is int:
        return value
    return signed(bits_of(value) or 0) if type(value) is float else value.address


def integer_getter(get: Getter, shift: int, type: CType) -> Getter:
    limit = 1 << 8 * type.size - 1

    def read(thing: Any) -> int:
        bits = get(thing) >> shift
        return bits if 0 <= bits < limit else type.wrap(bits)

    return read


def _object(get: Getter) -> Getter:
    """A field that gives a raw address, or nothing, is beyond the shortcut."""

    def read(thing: Any) -> Any:
        found = get(thing)
        if type(found) is int or found is UNKNOWN:
            raise TooHard
        return found

    return read


def zval_at(base: Any, offset: int) -> Zval:
    """The cell that lies so many bytes into a frame or into an op array's literals."""
    if isinstance(base, ExecuteData):
        cells, offset = base.slots, offset - 16 * c.ZEND_CALL_FRAME_SLOT
    else:
        cells = base.op_array.literals if isinstance(base, Literals) else []
    if offset < 0 or offset & 15:
        raise TooHard
    return cells[offset >> 4]
