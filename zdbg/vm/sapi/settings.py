"""The value of a `-d` setting, which is read as a line of php.ini would be."""

from __future__ import annotations

import re

from zdbg.vm import constants
from zdbg.vm.values.string import cstr

_TRUE = (b"on", b"yes", b"true")
_FALSE = (b"off", b"no", b"false", b"none", b"null")


def ini_value(text: bytes) -> bytes:
    """Words such as `On` are switches, and error levels may be combined: `E_ALL & ~E_NOTICE`."""
    text = text.strip()
    if text.lower() in _TRUE + _FALSE:
        return b"1" if text.lower() in _TRUE else b""
    if len(text) > 1 and text[0] == text[-1] and text[0] in b"\"'":
        return text[1:-1]
    if b"E_" in text or any(operator in text for operator in b"&|^"):
        tokens = cstr(text).translate({ord(mark): f" {mark} " for mark in "&|^~!()"}).split()[::-1]
        try:
            value = _expression(tokens)
        except (IndexError, AttributeError):
            return text
        return text if tokens else b"%d" % value
    return text


def _expression(tokens: list[str]) -> int:
    """The operators have one precedence. The next token is the last of the list."""
    value = _operand(tokens)
    while tokens and tokens[-1] in ("&", "|", "^"):
        mark, right = tokens.pop(), _operand(tokens)
        value = {"&": value & right, "|": value | right, "^": value ^ right}[mark]
    return value


def _operand(tokens: list[str]) -> int:
    token = tokens.pop()
    if token == "~":
        return ~_operand(tokens)
    if token == "!":
        return int(not _operand(tokens))
    if token == "(":
        value = _expression(tokens)
        tokens.pop()
        return value
    if re.fullmatch("-?[0-9]{1,18}", token):
        return int(token)
    return getattr(constants, token if token.startswith("E_") else "")
