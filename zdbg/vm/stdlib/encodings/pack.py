"""pack and unpack. The machine is little-endian, with 32-bit ints."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Sequence

from zdbg.vm.constants import E_WARNING
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.operations.conversions import (
    convert_to_string,
    zval_get_bytes,
    zval_get_double,
    zval_get_long,
)
from zdbg.vm.runtime.operations.numeric import strtol
from zdbg.vm.stdlib.builtin import (
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.strings.common import INT_MAX, c_int, require_string, until_nul
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import Native, new_map
from zdbg.vm.values.zval import Zval

#: The `struct` format of each code for a number.
_NUMBERS = {
    **{
        code: "<" + letter
        for code, letter in zip("cCsSiIlLqQvVPfd", "bBhHiIiIqqHIqfd", strict=True)
    },
    "n": ">H",
    "N": ">I",
    "J": ">q",
}
_SWAP_NIBBLES = bytes((byte << 4 | byte >> 4) & 0xFF for byte in range(256))
_HEX_DIGITS = b"0123456789abcdefABCDEF"
#: The count that `*` stands for.
_ALL = -1
_MAX_NAME = 200


def _count(text: bytes) -> int:
    return _ALL if text == b"*" else c_int(strtol(text)) if text else 1


def _about(code: str, message: str) -> str:
    return f"Type {code}: {message}".partition("\0")[0]


def _warn(code: str, message: str) -> None:
    php_error_docref(E_WARNING, _about(code, message))


@builtin
def zif_pack(format: bytes, *args: Zval) -> bytes:
    fields = _assign_arguments(format, args)
    _check_size(fields)
    output = bytearray()
    for code, count, values in fields:
        if code in _NUMBERS:
            output += b"".join([_pack_number(_NUMBERS[code], value) for value in values])
        elif code in "hH":
            output += _pack_hex(code, count, zval_get_bytes(values[0]))
        elif code in "aAZ":
            text = zval_get_bytes(values[0])[: max(count - (code == "Z"), 0)]
            output += text.ljust(count, b" " if code == "A" else b"\0")
        else:
            end = max(_moved(len(output), code, count), 0)
            output[end:] = bytes(max(end - len(output), 0))
    return bytes(output)


def _assign_arguments(format: bytes, args: Sequence[Zval]) -> list[tuple[str, int, Sequence[Zval]]]:
    """Each field's code, count and arguments."""
    fields, used = [], 0
    for letter, digits in re.findall(rb"(?s)(.)(\*|\d*)", format):
        code, count = letter.decode("latin-1"), _count(digits)
        if code in "xX@":
            if count < 0:
                _warn(code, "'*' ignored")
            count, taken = count if count >= 0 else 1, 0
        elif code in "aAZhH":
            if used == len(args):
                raise Refusal(_about(code, "not enough arguments"))
            if count < 0:
                convert_to_string(args[used])
                count = len(args[used].value.val) + (code == "Z")
            taken = 1
        elif code in _NUMBERS:
            taken = count = count if count >= 0 else len(args) - used
            if used + taken > len(args):
                raise Refusal(_about(code, "too few arguments"))
        else:
            raise Refusal(_about(code, "unknown format code"))
        fields.append((code, count, args[used : used + taken]))
        used += taken
    if used < len(args):
        php_error_docref(E_WARNING, f"{len(args) - used} arguments unused")
    return fields


def _moved(position: int, code: str, count: int) -> int:
    """Where a field ends."""
    if code in "@X":
        return count if code == "@" else position - count
    if code in "hH":
        return position + (count + 1) // 2
    return position + count * struct.calcsize(_NUMBERS.get(code, "x"))


def _check_size(fields: list[tuple[str, int, Sequence[Zval]]]) -> None:
    position = size = 0
    for code, count, _ in fields:
        position = _moved(position, code, count)
        if position > INT_MAX or (code in "hH" and count == INT_MAX):
            raise Refusal(_about(code, "integer overflow in format string"))
        if position < 0:
            _warn(code, "outside of string")
            position = 0
        size = max(size, position)
    require_string(1, size)


def _pack_number(layout: str, value: Zval) -> bytes:
    if layout[1] not in "fd":
        bits = 8 * struct.calcsize(layout)
        return struct.pack(layout.upper(), zval_get_long(value) & (1 << bits) - 1)
    number = zval_get_double(value)
    try:
        return struct.pack(layout, number)
    except OverflowError:
        return struct.pack(layout, number * math.inf)


def _pack_hex(code: str, count: int, text: bytes) -> bytes:
    if count > len(text):
        _warn(code, "not enough characters in string")
    digits = bytearray(text[:count])
    for at, byte in enumerate(digits):
        if byte not in _HEX_DIGITS:
            _warn(code, f"illegal hex digit {chr(byte)}")
            digits[at] = _HEX_DIGITS[0]
    packed = bytes.fromhex(digits.decode() + "0" * (len(digits) % 2))
    return packed if code == "H" else packed.translate(_SWAP_NIBBLES)


@builtin
def zif_unpack(format: bytes, input: bytes) -> ZendArray:
    """A field is a code, a count and a name, and ends at a slash."""
    reader = _Reader(input)
    for letter, digits, name in re.findall(rb"(?s)(.)(\*|\d*)([^/]*)/?", format):
        reader.read_field(letter.decode("latin-1"), _count(digits), until_nul(name)[:_MAX_NAME])
    return new_map(reader.values)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0
        self.values: dict[bytes, Native] = {}

    def read_field(self, code: str, count: int, name: bytes) -> None:
        if code in "aAZhH":
            self.values[name or b"1"] = self._read_text(code, count)
        elif code == "X":
            self._go_back(count)
        elif code == "@":
            self._go_to(count)
        elif code in _NUMBERS or code == "x":
            self._read_numbers(code, count, name)
        else:
            raise Refusal(f"Invalid format type {code}".rstrip("\0"))

    def _take(self, code: str, size: int) -> bytes:
        left = len(self.data) - self.position
        if size < _ALL or self.position + size > INT_MAX + 1:
            raise Refusal(_about(code, "integer overflow"))
        if size > left:
            raise Refusal(_about(code, f"not enough input, need {size}, have {left}"))
        start = self.position
        self.position += left if size == _ALL else size
        return self.data[start : self.position]

    def _read_text(self, code: str, count: int) -> bytes:
        if code in "aAZ":
            text = self._take(code, count)
            return until_nul(text) if code == "Z" else text.rstrip(b"\0 \t\r\n" * (code == "A"))
        start = self.position
        packed = self._take(code, c_int(count + count % 2) // 2 if count > 0 else count)
        if count == _ALL:
            self.position = max(start - 1, 0)  # PHP moves by the size, which for `*` is -1
        digits = (packed if code == "H" else packed.translate(_SWAP_NIBBLES)).hex().encode()
        return digits if count == _ALL else digits[:count]

    def _read_numbers(self, code: str, count: int, name: bytes) -> None:
        layout = _NUMBERS.get(code, "x")
        size, numbered = struct.calcsize(layout), count != 1 or not name
        for number in range(count if count >= 0 else (len(self.data) - self.position) // size):
            for value in struct.unpack(layout, self._take(code, size)):
                self.values[b"%b%d" % (name, number + 1) if numbered else name] = value

    def _go_back(self, count: int) -> None:
        self.position = max(self.position - count, 0) if count >= 0 else 0

    def _go_to(self, position: int) -> None:
        """`@0` does nothing, and `@*` is outside."""
        if not 0 <= position <= len(self.data):
            _warn("@", "outside of string")
        if position and position <= len(self.data):
            self.position = max(position, 0)
