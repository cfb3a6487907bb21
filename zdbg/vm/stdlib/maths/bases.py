"""Numbers in other bases."""

from __future__ import annotations

import math

from zdbg.vm.constants import ZEND_LONG_MAX
from zdbg.vm.runtime.operations.conversions import convert_to_string, zval_get_long
from zdbg.vm.stdlib.builtin import (
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.strings.common import DIGITS, empty_string
from zdbg.vm.values.zval import Zval

_MAX_DIGITS = 64


def _from_base(number: Zval, base: int) -> int | float:
    """Skips whatever is no digit. Once the value is too large, it goes on as a double."""
    convert_to_string(number)
    value: int | float = 0
    for byte in number.value.val.lower():
        digit = DIGITS.find(byte, 0, base)
        if digit >= 0:
            value = (
                value if value * base + digit <= ZEND_LONG_MAX else float(value)
            ) * base + digit
    return value


def _unsigned(number: Zval, format_letter: str) -> bytes:
    return format(zval_get_long(number) & 0xFFFFFFFFFFFFFFFF, format_letter).encode()


@builtin
def zif_bindec(binary_number: Zval) -> int | float:
    return _from_base(binary_number, 2)


@builtin
def zif_octdec(octal_number: Zval) -> int | float:
    return _from_base(octal_number, 8)


@builtin
def zif_hexdec(hexadecimal_number: Zval) -> int | float:
    return _from_base(hexadecimal_number, 16)


@builtin
def zif_decbin(decimal_number: Zval) -> bytes:
    return _unsigned(decimal_number, "b")


@builtin
def zif_decoct(decimal_number: Zval) -> bytes:
    return _unsigned(decimal_number, "o")


@builtin
def zif_dechex(decimal_number: Zval) -> bytes:
    return _unsigned(decimal_number, "x")


@builtin
def zif_base_convert(number: Zval, frombase: int, tobase: int) -> bytes:
    convert_to_string(number)
    for name, base in ("from", frombase), ("to", tobase):
        if not 2 <= base <= len(DIGITS):
            raise Refusal(f"Invalid `{name} base' ({base})")
    value = _from_base(number, frombase)
    if value == math.inf:
        raise Refusal("Number too large", empty_string())
    digits = bytearray()
    while not digits or (value >= 1 and len(digits) < _MAX_DIGITS):
        digits.append(DIGITS[int(value % tobase)])
        value = value // tobase if isinstance(value, int) else value / tobase
    return bytes(digits[::-1])
