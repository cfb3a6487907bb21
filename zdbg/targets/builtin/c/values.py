"""From what the engine holds to a C value, and back."""

from __future__ import annotations

from typing import Any

from zdbg.cview.datatypes.ctype import VOID, CType
from zdbg.cview.target import CTarget
from zdbg.cview.value import NOT_MODELLED, Value, absent, number
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.memory.access import assemble, bits_of, leaves, things_at
from zdbg.targets.builtin.memory.blocks import UNKNOWN, Record, c_string, row_of
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.owners import bytes_address
from zdbg.targets.builtin.models.zvals import ZVAL
from zdbg.targets.builtin.symbols.signatures import class_name_for
from zdbg.vm.values.zval import Zval


def from_python(target: CTarget, type: CType | None, thing: object, name: str = "") -> Value:
    """What the engine holds in a variable, as a C variable of this type would hold it."""
    bits = None if type is None or type.kind == "void" else _bits(type, thing)
    if type is None or bits is None:
        return absent(target, type or VOID.pointer, name, NOT_MODELLED)
    return number(target, type, bits)


def _bits(type: CType, thing: object) -> int | float | None:
    if thing is UNKNOWN:
        return None
    if isinstance(thing, str):
        thing = thing.encode("latin-1", "replace")
    if isinstance(thing, bytes):
        return bytes_address(thing) if type.kind == "pointer" else None
    if isinstance(thing, list) and type is named("char **"):
        return space.place(row_of("char *", [*map(c_string, thing), None]).keyed("argv", 0))
    if type.kind == "float" or isinstance(thing, float):
        return thing if isinstance(thing, int | float) and type.kind == "float" else None
    bits = bits_of(thing)
    return getattr(thing, "address", None) if bits is None else bits


def fits(type: CType, thing: object) -> bool:
    """Whether a C variable of this type could hold it. A struct stands for the thing itself."""
    if type.kind not in ("pointer", "struct", "union"):
        return isinstance(thing, float if type.kind == "float" else int)
    if thing is None:
        return type.kind == "pointer"
    pointer = type if type.kind == "pointer" else type.pointer
    if pointer.target.is_char:
        return isinstance(thing, bytes | str)
    if wanted := class_name_for(pointer):
        return _is_a(thing, wanted)
    return not isinstance(thing, int | float | bytes | str | list | tuple | dict | Zval)


def _is_a(thing: object, class_name: str | None) -> bool:
    return any(kind.__name__ == class_name for kind in type(thing).__mro__)


def loose_zval(target: CTarget, z: Zval) -> Value:
    """A copy of a cell, which lies in no memory."""
    data, _ = assemble(leaves(Record(ZVAL, z), 0, 0, ZVAL.type.size), 0, ZVAL.type.size)
    return Value(target, ZVAL.type, data)


def to_python(value: Value) -> Any:
    """What the engine would hold in a variable of this value's type."""
    type = value.type
    if type.kind == "float":
        return float(value.number())
    if type.kind != "pointer":
        return type.wrap(value.integer())
    if type.target.is_char:
        return value.c_string() if value.integer() else b""
    address = value.integer()
    thing = thing_of_type(type.target, address)
    if thing is None and address:
        raise DebuggerError(f"No {type.target} lies at {address:#x}.")
    return thing


def thing_of_type(struct: CType, address: int) -> Any:
    """The engine's object that a struct at an address stands for, or None."""
    wanted = class_name_for(struct.pointer)
    return next((thing for thing in things_at(address) if _is_a(thing, wanted)), None)
