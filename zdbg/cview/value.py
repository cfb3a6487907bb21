"""A C value of some target: a type, with bytes or with an address that is read when needed."""

from __future__ import annotations

from collections.abc import Callable
from struct import pack, unpack
from typing import Any

from zdbg.cview.datatypes.ctype import CHAR, INT, VOID, CType, Member, signed
from zdbg.cview.departed import Departed
from zdbg.cview.facts.table import Facts
from zdbg.cview.target import CTarget
from zdbg.errors import DebuggerError, MemoryFault

NOT_MODELLED = "not modelled"
UNASSIGNED = "not yet assigned"
ABSENCE_HINTS = {UNASSIGNED: "`next` runs the line that assigns it"}
#: Whatever `max-value-size` allows.
_LARGEST = 1 << 26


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
        "target",
        "type",
        "unknown",
    )

    def __init__(
        self,
        target: CTarget,
        type: CType,
        data: bytes | None = None,
        address: int | None = None,
        unknown: int = 0,
    ) -> None:
        self.target = target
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

    def __reduce__(self) -> tuple[Any, ...]:
        """A snapshot, which in the other process has no memory until it is given a target."""
        data = self.data
        rest = self.address, self.base, self.unknown, self.absence
        return _unpickled, (self.target.facts, self.type, data, *rest)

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
            return self.target.memory.read(address, size)
        except MemoryFault:
            if not self._overruns():
                raise
            return bytes(size), (1 << size) - 1

    def _overruns(self) -> bool:
        """Whether a pointer of the wrong type has led to something that ends before this member."""
        if self.base is None or self.address is None or self.base == self.address:
            return False
        block = self.target.memory.allocation(self.base)
        return block is not None and self.address >= block.stop

    def fitted(self, data: bytes) -> bytes:
        """What it would hold if it were assigned these bytes."""
        return data

    def assign(self, data: bytes) -> list[str]:
        """Writes where the value lies, and gives what the user should know about that."""
        if self.address is not None:
            return self.target.memory.write(self.address, data)
        assert self.store is not None
        self.store(0, data)
        return []

    @property
    def is_lvalue(self) -> bool:
        return self.store is not None or (self.address is not None and self.type.kind != "function")

    def copy(self) -> Value:
        """A snapshot, which remembers where it came from."""
        copy = Value(self.target, self.type, self.data, self.address, self.unknown)
        copy.absence, copy.base, copy.frozen = self.absence, self.base, True
        return copy

    def part(self, offset: int, type: CType) -> Value:
        part = Value(
            self.target, type, None, None if self.address is None else self.address + offset
        )
        if self._data is not None:
            part._data = self._data[offset : offset + type.size]
            part.unknown = self.unknown and self.unknown >> offset & (1 << type.size) - 1
        if store := self.store:
            part.store = lambda start, data: store(offset + start, data)
        part.frozen, part.absence, part.base = self.frozen, self.absence, self.base
        return part

    def field(self, member: Member) -> Value:
        part = self.part(member.offset, member.type)
        return BitField(part, member) if member.width else part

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
        part = struct.field(struct.type.members.get(name) or struct._stand_in(name))
        part.parent, part.member = struct, name
        return part

    def _stand_in(self, name: str) -> Member:
        """Tutorials print members of a zval's u2 that only some versions have."""
        facts = self.target.facts
        stand_in = facts.glossary.u2_stand_ins.get(name)
        if stand_in and self.type is facts.types.named("zval").members["u2"].type:
            return self.type.members[stand_in]
        raise DebuggerError(f"There is no member named {name}.", member_hint(self.type, name))

    def element(self, index: int) -> Value:
        """`value[index]`. An array in memory may be indexed past its end, as Zend does."""
        if self.type.kind == "array":
            if 0 <= index < self.type.count:
                return self.part(index * self.type.target.size, self.type.target)
            if self.address is None:
                raise DebuggerError("no such vector element")
        element = self.decayed().plus(index).dereference()
        if self.type.kind == "array" and self._overruns():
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
        return number(self.target, self.type, self.integer() + count * stride)

    def dereference(self) -> Value:
        if self.type.kind == "array":
            return self.part(0, self.type.target)
        if self.type.kind == "function":
            return self
        if self.type.kind == "pointer":
            if self.type.target.kind == "void" and not self.unknown:
                raise DebuggerError("Attempt to dereference a generic pointer.")
            return Value(self.target, self.type.target, address=self.integer())
        if self.type.kind == "int":
            return Value(self.target, INT, address=self.integer() & (1 << 64) - 1)
        raise DebuggerError("Attempt to take contents of a non-pointer value.")

    def pointer(self) -> Value:
        if self.address is None:
            raise DebuggerError("Attempt to take address of value not located in memory.")
        return number(self.target, self.type.pointer, self.address)

    def decayed(self) -> Value:
        """An array stands for a pointer to its first element, and a function for its address."""
        if self.type.kind == "function":
            return self.pointer()
        if self.type.kind != "array":
            return self
        address = self.address
        if address is None:
            address = self.target.memory.place_string(self.data)
        return number(self.target, self.type.target.pointer, address)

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
            return self.target.meanings.is_true(self.zval_bytes())
        return (
            self.number() != 0
            if not self.type.has_members and self.type.kind != "void"
            else any(self.data)
        )

    @property
    def is_zval(self) -> bool:
        return self.type.kind == "struct" and self.type.tag == "_zval_struct"

    def zval_bytes(self) -> bytes:
        self["u1.type_info"].number()  # says why it is missing
        return self.data

    def zval_type(self) -> str:
        """The name of the type of this zval, or of the one that it points to; else its number."""
        type = self["u1.v.type"].integer()
        return self.target.facts.glossary.groups["type"].get(type, str(type))

    def as_text(self) -> Value:
        """What `%s` prints. A zval gives PHP's text."""
        if self.is_zval:
            return string(self.target, self.target.meanings.text(self.zval_bytes()))
        return self

    def c_string(self, limit: int = _LARGEST) -> bytes:
        """The bytes up to the NUL, of a `char *` or an array."""
        if self.type.kind == "array" and self.address is None:
            return self.data.partition(b"\0")[0][:limit]
        return self.target.memory.read_c_string(self.integer(), limit)[0]


class BitField(Value):
    """It has no address of its own: it is read and written through the number that holds it."""

    __slots__ = ("_place", "_unit")

    def __init__(self, unit: Value, place: Member) -> None:
        super().__init__(unit.target, unit.type)
        self._unit, self._place, self.frozen = unit, place, unit.frozen

    @property
    def data(self) -> bytes:
        if self._data is None:
            bits = int.from_bytes(self._unit.data, "little") >> self._place.shift
            self._data = self.fitted(bits.to_bytes(self.type.size, "little"))
            self.unknown = self._unit.unknown
        return self._data

    def fitted(self, data: bytes) -> bytes:
        width = self._place.width
        bits = int.from_bytes(data, "little") & (1 << width) - 1
        return encoded(self.type, signed(bits, width) if self.type.signed else bits)

    def assign(self, data: bytes) -> list[str]:
        mask = (1 << self._place.width) - 1 << self._place.shift
        bits = int.from_bytes(data, "little") << self._place.shift & mask
        return self._unit.assign(encoded(self.type, self._unit.integer() & ~mask | bits))

    @property
    def is_lvalue(self) -> bool:
        return self._unit.is_lvalue


def _unpickled(
    facts: Facts,
    type: CType,
    data: bytes,
    address: int | None,
    base: int | None,
    unknown: int,
    absence: str,
) -> Value:
    value = Value(Departed(facts), type, data, address, unknown)
    value.base, value.absence, value.frozen = base, absence, True
    return value


def number(target: CTarget, type: CType, value: int | float) -> Value:
    return Value(target, type, encoded(type, value))


def encoded(type: CType, value: int | float) -> bytes:
    if type.kind != "float":
        return (int(value) & (1 << 8 * type.size) - 1).to_bytes(type.size, "little")
    if type.size == 4 and abs(value) > 3.4028235677973362e38:
        value *= float("inf")
    return pack("<d" if type.size == 8 else "<f", value)


def string(target: CTarget, content: bytes) -> Value:
    return Value(target, CHAR.array(len(content) + 1), content + b"\0")


def absent(target: CTarget, type: CType, name: str, reason: str) -> Value:
    value = Value(target, type, bytes(type.size), unknown=(1 << type.size) - 1)
    value.member, value.absence = name, reason
    return value


def void(target: CTarget) -> Value:
    return Value(target, VOID, b"\0")


def member_hint(struct: CType, name: str, listed: bool = True) -> str | None:
    """PHP 5's names, and members that lie deeper."""
    if name in ("refcount__gc", "is_ref__gc") or (name, struct.tag) == ("refcount", "_zval_struct"):
        return "in PHP 7 the count is in the value: value.counted->gc.refcount"
    paths = [(path, member.type) for path, member in struct.members.items()]
    for path, member in paths:
        if member.has_members:
            if name in member.members:
                return f"did you mean {path}.{name}?"
            paths += [(f"{path}.{inner}", part.type) for inner, part in member.members.items()]
    is_short = listed and 0 < len(struct.members) <= 12
    return f"the members are {', '.join(struct.members)}" if is_short else None
