"""How arguments and results are passed on x86-64 Linux. ZEND_FASTCALL means nothing there."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.cview.datatypes.ctype import DOUBLE, CType
from zdbg.cview.value import Value, absent, encoded, number, void
from zdbg.errors import DebuggerError
from zdbg.targets.native.c.symbols import NativeSymbol
from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.process.calls import Argument
from zdbg.targets.native.process.events import Returned
from zdbg.targets.native.process.x86 import CALL_ARGUMENTS

OPTIMIZED_OUT = "optimized out"
#: A larger struct goes through memory. None of PHP's smaller ones is made of doubles alone.
_LARGEST_IN_REGISTERS = 16


def _words(type: CType) -> int:
    """An array is passed as a pointer."""
    return 1 if type.kind == "array" else -(-type.size // 8)


def parameters_lost(target: NativeCTarget, function: NativeSymbol) -> dict[str, Value]:
    """Once a function has begun, only its debugging information could say where they are."""
    pairs = zip(function.parameters, function.type.parameters, strict=True)
    return {name: absent(target, type, name, OPTIMIZED_OUT) for name, type in pairs if name}


def parameters_at_entry(target: NativeCTarget, function: NativeSymbol) -> dict[str, Value]:
    pairs = zip(function.parameters, _passed(target, function.type), strict=True)
    return {name: value for name, value in pairs if name}


def _passed(target: NativeCTarget, function: CType) -> Iterator[Value]:
    assert target.inferior
    registers = target.inferior.registers
    free = list(CALL_ARGUMENTS[function.target.size > _LARGEST_IN_REGISTERS :])
    stack, doubles = registers.rsp + 8, 0
    for type in function.parameters:
        count = _words(type)
        if type.kind == "float":
            yield Value(
                target, type, encoded(DOUBLE, target.inferior.doubles()[doubles])[: type.size]
            )
            doubles += 1
        elif type.size <= _LARGEST_IN_REGISTERS and count <= len(free):
            names, free = free[:count], free[count:]
            yield _InRegisters(target, type, names)
        else:
            yield Value(target, type, address=stack)
            stack += 8 * count


class _InRegisters(Value):
    __slots__ = ("_names", "_native")

    def __init__(self, target: NativeCTarget, type: CType, names: list[str]) -> None:
        super().__init__(target, type)
        self._native, self._names = target, names
        self._data, self.store = self._held()[: type.size], self._store

    def _held(self) -> bytes:
        assert self._native.inferior
        registers = self._native.inferior.registers
        return b"".join(getattr(registers, name).to_bytes(8, "little") for name in self._names)

    def _store(self, offset: int, data: bytes) -> None:
        target = self._native
        target.memory.check_storable(data)
        target.before_write()
        assert target.inferior
        held, registers = bytearray(self._held()), target.inferior.registers
        held[offset : offset + len(data)] = data
        for index, name in enumerate(self._names):
            setattr(registers, name, int.from_bytes(held[8 * index : 8 * index + 8], "little"))
        target.inferior.set_registers(registers)
        self._data = bytes(held[: self.type.size])


def call_arguments(target: NativeCTarget, type: CType, values: list[Value]) -> list[Argument]:
    """A string that an expression has mentioned is passed as its bytes, to be copied."""
    if type.target.has_members and type.target.size > 8:
        raise DebuggerError("zdbg cannot call a function that returns such a struct.")
    arguments: list[Argument] = []
    for value in values:
        if value.type.kind == "float":
            arguments.append(float(value.number()))
        elif not value.type.has_members:
            word = value.integer()
            arguments.append(target.memory.placed_string(word) or word)
        elif value.type.size > _LARGEST_IN_REGISTERS:
            raise DebuggerError("zdbg cannot pass such a struct to a function.")
        else:
            data = value.data
            arguments += (int.from_bytes(data[n : n + 8], "little") for n in range(0, len(data), 8))
    return arguments


def return_value(target: NativeCTarget, type: CType, returned: Returned) -> Value:
    if type.kind == "void":
        return void(target)
    if type.kind == "float":
        return number(target, type, returned.double)
    if type.size > 8:
        return absent(target, type, "", OPTIMIZED_OUT)
    return Value(target, type, (returned.value & (1 << 64) - 1).to_bytes(8, "little")[: type.size])
