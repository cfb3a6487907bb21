"""Numbers and pointers as gdb writes them, plainly or under a format letter."""

from __future__ import annotations

from math import copysign

from zdbg.cview.datatypes.ctype import DOUBLE, FLOAT, signed
from zdbg.cview.formatting.characters import character_text, string_text
from zdbg.cview.options import PrintOptions
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value
from zdbg.errors import MemoryFault

FORMAT_LETTERS = "xduotacfszi"
_LONGEST_STRING = 1 << 24


def address_text(target: CTarget, address: int, options: PrintOptions) -> str:
    """With the function or global variable that it lies in."""
    symbol = target.symbols.at(address) if options.symbol else None
    if symbol is None:
        return f"{address:#x}"
    name, offset, _ = symbol
    return f"{address:#x} <{name}+{offset}>" if offset else f"{address:#x} <{name}>"


def pointed_string(target: CTarget, address: int, options: PrintOptions) -> tuple[str, int]:
    """The C string at an address, and how many bytes that took."""
    try:
        data, complete = target.memory.read_c_string(
            address, min(options.elements, _LONGEST_STRING)
        )
    except MemoryFault as fault:
        return f"<error: {fault.message}>", 0
    return string_text(data, options, more=not complete), len(data) + complete


def float_text(value: Value) -> str:
    found = value.number()
    if found != found:
        fraction = (
            int.from_bytes(value.data, "little") & (1 << (52 if value.type.size == 8 else 23)) - 1
        )
        return f"{'-' * (copysign(1, found) < 0)}nan({fraction:#x})"
    return f"{found:.{17 if value.type.size == 8 else 9}g}"


def scalar_text(value: Value, options: PrintOptions) -> str:
    type = value.type
    if type.kind == "float":
        return float_text(value)
    found = value.integer()
    if type.kind == "enum":
        return next((name for name, n in type.enumerators.items() if n == found), str(found))
    if type.kind == "pointer":
        words = [address_text(value.target, found, options)] if options.address else []
        if type.target.is_char and found:
            words.append(pointed_string(value.target, found, options)[0])
        return " ".join(words)
    if type.is_bool and found in (0, 1):
        return "true" if found else "false"
    if options.output_radix != 10:
        return lettered_text(value, "x" if options.output_radix == 16 else "o", options)
    return f"{found} {character_text(found)}" if type.is_char else str(found)


def lettered_text(value: Value, letter: str, options: PrintOptions, padded: bool = False) -> str:
    """`padded` keeps leading zeros, as `x` does."""
    size = value.type.size
    if letter == "s":
        return scalar_text(value, options)
    if letter == "f":
        as_float = {4: FLOAT, 8: DOUBLE}.get(size)
        return (
            float_text(Value(value.target, as_float, value.data))
            if as_float
            else str(value.integer())
        )
    if letter == "c":
        code = value.integer() & 0xFF
        return f"{signed(code, 8) if value.type.signed else code} {character_text(code)}"
    bits = int.from_bytes(value.data, "little")
    if letter == "a":
        return address_text(value.target, value.integer() & (1 << 64) - 1, options)
    if letter == "z" or (letter == "x" and padded):
        return f"0x{bits:0{2 * size}x}"
    if letter == "t":
        return f"{bits:0{8 * size if padded else 1}b}"
    if letter == "o":
        return f"0{bits:o}" if bits else "0"
    return f"{bits:#x}" if letter == "x" else str(signed(bits, 8 * size) if letter == "d" else bits)
