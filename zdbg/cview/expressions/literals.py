"""The types and bytes of numbers and characters as they are written."""

from __future__ import annotations

from functools import lru_cache

from zdbg.cview.datatypes.ctype import CHAR, DOUBLE, FLOAT, INT, LONG, UINT, ULONG, CType
from zdbg.cview.syntax.tokens import integer_literal, unescape
from zdbg.cview.value import encoded
from zdbg.errors import DebuggerError


@lru_cache(maxsize=1024)
def number_literal(text: str) -> tuple[CType, bytes]:
    if text[:2].lower() != "0x" and any(mark in text for mark in ".eE"):
        return _float_literal(text)
    value, suffix = integer_literal(text)
    is_decimal = text[0] != "0"
    for type in (INT, UINT, LONG):
        too_short = "l" in suffix and type.size < 8
        wrong_sign = type.signed if "u" in suffix else is_decimal and not type.signed
        if type.wrap(value) == value and not too_short and not wrong_sign:
            return type, encoded(type, value)
    return ULONG, encoded(ULONG, value)


def _float_literal(text: str) -> tuple[CType, bytes]:
    try:
        value = float(text[:-1] if text[-1] in "fFlL" else text)
    except ValueError:
        raise DebuggerError(f'Invalid number "{text}".') from None
    type = FLOAT if text[-1] in "fF" else DOUBLE
    return type, encoded(type, value)


def character_literal(text: str) -> tuple[CType, bytes]:
    content = unescape(text[1:-1])
    if not content:
        raise DebuggerError("A character constant must contain at least one character.")
    if len(content) > 1:
        raise DebuggerError(
            f'No symbol "{text[1:-1]}" in current context.', "a string takes double quotes"
        )
    return CHAR, content
