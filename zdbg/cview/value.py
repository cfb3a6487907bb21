"""A C value: a type, with bytes or with an address that is read when needed."""

from __future__ import annotations

from collections.abc import Callable
from struct import pack, unpack
from typing import Any

from zdbg.cview.datatypes.ctype import CHAR, INT, VOID, CType, ctype, named
from zdbg.cview.syntax.parser import Spec
from zdbg.errors import DebuggerError, MemoryFault
from zdbg.php.text import php_scalar
from zdbg.targets.builtin.memory.access import bits_of, overrun_block, read, read_c_string
from zdbg.targets.builtin.memory.blocks import Block, c_string, row_of
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.owners import bytes_address
from zdbg.targets.builtin.models.zvals import zval_from_bytes
from zdbg.vm.values.zval import Zval

NOT_MODELLED = "not modelled"
UNASSIGNED = "not yet assigned"
ABSENCE_HINTS = {UNASSIGNED: "`next` runs the line that assigns it"}
#: Whatever `max-value-size` allows.
_LARGEST = 1 << 26
#: Members of u2 that PHP 7.1 added, and that its tutorials print.
LATER_U2_MEMBERS = ("access_flags", "property_guard", "extra")


class Value:
    __slots__ = (
        "_data",
        "absence",
        "address",
        "base",
        "frozen",
        "member",
        "parent",
        "store",
        "type",
        "unknown",
    )

    def __init__(
        self, type: CType, data: bytes | None = None, address: int | None = None, unknown: int = 0
    ) -> None:
        self.type = type
        self._data = data
        self.address = address
        #: Where the outermost struct or array starts, if this is a part of one.
        self.base = address
        #: A bit for each byte that is missing, and why it is.
        self.unknown = unknown
        self.absence = NOT_MODELLED
        #: Writes bytes at an offset, if this is a variable that lies in no memory.
        self.store: Callable[[int, bytes], None] | None = None
        #: Whether this is a copy from the history, which cannot be assigned to.
        self.frozen = False
        #: The struct that this is a member of, and the member's name.
        self.parent: Value | None = None
        self.member = ""

    @property
    def is_loaded(self) -> bool:
        return self._data is not None

    @property
    def data(self) -> bytes:
        if self._data is None:
            assert self.address is not None
            if self.type.size > _LARGEST:
                raise DebuggerError(f"value requires {self.type.size} bytes, which is too many")
            if self.type.kind in ("function", "void") or not self.type.size:
                self._data = bytes(self.type.size)
            else:
                self._data, self.unknown = self._read(self.address, self.type.size)
        return self._data

    def _read(self, address: int, size: int) -> tuple[bytes, int]:
        try:
            return read(address, size)
        except MemoryFault:
            if self.overrun() is None:
                raise
            return bytes(size), (1 << size) - 1

    def overrun(self) -> Block | None:
        """What a pointer of the wrong type leads to, if it ends before this member starts."""
        if self.base is None or self.address is None or self.base == self.address:
            return None
        return overrun_block(self.base, self.address)

    def copy(self) -> Value:
        """A snapshot, which remembers where it came from."""
        copy = Value(self.type, self.data, self.address, self.unknown)
        copy.absence, copy.base, copy.frozen = self.absence, self.base, True
        return copy

    def part(self, offset: int, type: CType) -> Value:
        part = Value(type, None, None if self.address is None else self.address + offset)
        if self._data is not None:
            part._data = self._data[offset : offset + type.size]
            part.unknown = self.unknown and self.unknown >> offset & (1 << type.size) - 1
        if store := self.store:
            part.store = lambda start, data: store(offset + start, data)
        part.frozen, part.absence, part.base = self.frozen, self.absence, self.base
        return part

    def __getitem__(self, path: str) -> Value:
        """A member such as `value.str.len`, through any pointers on the way."""
        value = self
        for name in path.split("."):
            value = value.select(name)
        return value

    def select(self, name: str, what: str = "structure") -> Value:
        struct = self
        if struct.unknown and struct.type.is_scalar:
            struct.number()  # says why it is missing
        while struct.type.kind in ("pointer", "array") and struct.type.target.kind != "void":
            struct = struct.dereference()
        if not struct.type.has_members:
            raise DebuggerError(f"Attempt to extract a component of a value that is not a {what}.")
        members = struct.type.members
        if name not in members:
            if name not in LATER_U2_MEMBERS or "fe_iter_idx" not in members:
                raise DebuggerError(
                    f"There is no member named {name}.", _member_hint(struct.type, name)
                )
        part = struct.part(*members.get(name) or members["next"])
        part.parent, part.member = struct, name
        return part

    def element(self, index: int) -> Value:
        """`value[index]`. An array in memory may be indexed past its end, as Zend does."""
        if self.type.kind == "array":
            if 0 <= index < self.type.count:
                return self.part(index * self.type.target.size, self.type.target)
            if self.address is None:
                raise DebuggerError("no such vector element")
        element = self.decayed().plus(index).dereference()
        if self.type.kind == "array" and self.overrun():
            element.base = self.base
        return element

    def plus(self, count: int) -> Value:
        """Pointer arithmetic."""
        if not (stride := self.type.target.size):
            name = self.type.target.tag
            raise DebuggerError(
                f'Cannot perform pointer math on incomplete type "{name}", '
                "try casting to a known type, or void *."
            )
        return number(self.type, self.integer() + count * stride)

    def dereference(self) -> Value:
        if self.type.kind == "array":
            return self.part(0, self.type.target)
        if self.type.kind == "function":
            return self
        if self.type.kind == "pointer":
            if self.type.target.kind == "void" and not self.unknown:
                raise DebuggerError("Attempt to dereference a generic pointer.")
            return Value(self.type.target, address=self.integer())
        if self.type.kind == "int":
            return Value(INT, address=self.integer() & (1 << 64) - 1)
        raise DebuggerError("Attempt to take contents of a non-pointer value.")

    def pointer(self) -> Value:
        if self.address is None:
            raise DebuggerError("Attempt to take address of value not located in memory.")
        return number(self.type.pointer, self.address)

    def decayed(self) -> Value:
        """An array stands for a pointer to its first element, and a function for its address."""
        if self.type.kind == "function":
            return self.pointer()
        if self.type.kind != "array":
            return self
        if self.address is None:
            return number(self.type.target.pointer, space.place(c_string(self.data)))
        return number(self.type.target.pointer, self.address)

    def number(self) -> int | float:
        if not self.type.is_scalar:
            if self.type.kind in ("array", "function"):
                return self.decayed().number()
            raise DebuggerError("Value can't be converted to integer.")
        data = self.data
        if self.unknown:
            raise DebuggerError(
                f"{self.member or 'The value'} is {self.absence}.", ABSENCE_HINTS.get(self.absence)
            )
        if self.type.kind == "float":
            return unpack("<d" if len(data) == 8 else "<f", data)[0]
        return int.from_bytes(data, "little", signed=self.type.signed)

    def integer(self) -> int:
        found = self.number()
        if isinstance(found, int):
            return found
        return int(max(min(found, (1 << 63) - 1), -1 << 63)) if found == found else -1 << 63

    def truth(self) -> bool:
        """A zval is as true as PHP's value."""
        if self.is_zval:
            return bool(php_scalar(self.zval(), containers=True))
        return (
            self.number() != 0
            if not self.type.has_members and self.type.kind != "void"
            else any(self.data)
        )

    @property
    def is_zval(self) -> bool:
        return self.type.kind == "struct" and self.type.tag == "_zval_struct"

    def zval(self) -> Zval:
        """A cell that holds what this zval does."""
        self["u1.type_info"].number()
        return zval_from_bytes(self.data)

    def c_string(self, limit: int = _LARGEST) -> bytes:
        """The bytes up to the NUL, of a `char *` or an array."""
        if self.type.kind == "array" and self.address is None:
            return self.data.partition(b"\0")[0][:limit]
        return read_c_string(self.integer(), limit)[0]

    def export(self) -> tuple[Any, ...]:
        return self.type.spec, self.data, self.address, self.unknown


def restored(spec: Spec, data: bytes, address: int | None, unknown: int) -> Value:
    return Value(ctype(spec), data, address, unknown).copy()


def number(type: CType, value: int | float) -> Value:
    if type.kind != "float":
        return Value(type, (int(value) & (1 << 8 * type.size) - 1).to_bytes(type.size, "little"))
    if type.size == 4 and abs(value) > 3.4028235677973362e38:
        value *= float("inf")
    return Value(type, pack("<d" if type.size == 8 else "<f", value))


def string(content: bytes) -> Value:
    return Value(CHAR.array(len(content) + 1), content + b"\0")


def absent(type: CType, name: str, reason: str) -> Value:
    value = Value(type, bytes(type.size), unknown=(1 << type.size) - 1)
    value.member, value.absence = name, reason
    return value


def void() -> Value:
    return Value(VOID, b"\0")


def from_python(type: CType | None, thing: Any, name: str = "") -> Value:
    """What the engine holds in a variable, as a C variable of this type would hold it."""
    if isinstance(thing, str):
        thing = thing.encode("latin-1", "replace")
    bits: int | float | None
    if type is None or type.kind == "void":
        bits = None
    elif isinstance(thing, bytes):
        bits = bytes_address(thing) if type.kind == "pointer" else None
    elif isinstance(thing, list) and type is named("char **"):
        bits = space.place(row_of("char *", [*map(c_string, thing), None]).keyed("argv", 0))
    elif type.kind == "float" or isinstance(thing, float):
        bits = thing if isinstance(thing, int | float) and type.kind == "float" else None
    elif (bits := bits_of(thing)) is None:
        bits = getattr(thing, "address", None)
    return (
        absent(type or VOID.pointer, name, NOT_MODELLED)
        if type is None or bits is None
        else number(type, bits)
    )


def _member_hint(struct: CType, name: str) -> str | None:
    """PHP 5's names, and members that lie deeper."""
    if name in ("refcount__gc", "is_ref__gc") or (name, struct.tag) == ("refcount", "_zval_struct"):
        return "in PHP 7 the count is in the value: value.counted->gc.refcount"
    paths = [(path, member) for path, (_, member) in struct.members.items()]
    for path, member in paths:
        if member.has_members:
            if name in member.members:
                return f"did you mean {path}.{name}?"
            paths += [(f"{path}.{inner}", type) for inner, (_, type) in member.members.items()]
    return f"the members are {', '.join(struct.members)}" if 0 < len(struct.members) <= 12 else None
