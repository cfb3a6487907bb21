"""The values of numbers and quoted strings."""

from __future__ import annotations

import re

from zdbg.vm.constants import ZEND_LONG_MAX

_ESCAPE = rb"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]{1,2})|u\{([0-9a-fA-F]*\}?)|(.))"
_CONTROLS = dict(zip(b"nrtfve\\$", b"\n\r\t\f\v\x1b\\$", strict=True))
_BAD_CODEPOINT = "Invalid UTF-8 codepoint escape sequence"
_DECIMAL_DIGITS = len(str(ZEND_LONG_MAX))


class BadLiteral(Exception):
    """`offset` is where in the literal the fault is."""

    def __init__(self, message: str, offset: int = 0) -> None:
        self.message = message
        self.offset = offset


def integer_value(text: bytes) -> int | float:
    """An integer that does not fit becomes a float."""
    if text[0] != ord("0"):
        fits = len(text) <= _DECIMAL_DIGITS and int(text) <= ZEND_LONG_MAX
        return int(text) if fits else float(text)
    base = {b"x": 16, b"b": 2}.get(text[1:2].lower(), 8)
    digits = text if base == 8 else text[2:]
    if base == 8 and (b"8" in digits or b"9" in digits):
        raise BadLiteral("Invalid numeric literal")
    if (value := int(digits, base)) <= ZEND_LONG_MAX:
        return value
    # PHP rounds at every step, and in bases 2 and 8 it adds the digit's code before taking off 48.
    rounded, zero = 0.0, 0 if base == 16 else ord("0")
    for digit in digits.decode():
        rounded = rounded * base + (int(digit, base) + zero) - zero
    return rounded


def offset_value(text: bytes) -> int | bytes:
    """The 5 of "$a[5]" is an integer only if it is written as PHP would write it."""
    if text.isdigit() and (text == b"0" or not text.startswith(b"0")):
        if isinstance(value := integer_value(text), int):
            return value
    return text


def single_quoted_value(text: bytes) -> bytes:
    if b"\\" not in text:
        return text
    return b"\\".join([piece.replace(b"\\'", b"'") for piece in text.split(b"\\\\")])


def double_quoted_value(text: bytes, quote: bytes) -> bytes:
    """`quote` is the one that a backslash escapes here: a heredoc has none."""
    if b"\\" not in text:
        return text

    def unescape(match: re.Match[bytes]) -> bytes:
        octal, hexadecimal, codepoint, other = match.groups()
        if other is not None:
            if other[0] in _CONTROLS:
                return b"%c" % _CONTROLS[other[0]]
            return quote if other == quote else match[0]
        if codepoint is not None:
            return _utf8(codepoint, match.start())
        return b"%c" % (int(octal, 8) & 0xFF if octal else int(hexadecimal, 16))

    return re.sub(_ESCAPE, unescape, text)


def _utf8(digits_and_brace: bytes, offset: int) -> bytes:
    digits, brace, _ = digits_and_brace.partition(b"}")
    if not (digits and brace):
        raise BadLiteral(_BAD_CODEPOINT, offset)
    if (codepoint := int(digits, 16)) > 0x10FFFF:
        raise BadLiteral(f"{_BAD_CODEPOINT}: Codepoint too large", offset)
    return chr(codepoint).encode("utf-8", "surrogatepass")
