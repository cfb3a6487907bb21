"""Splits C, with the PHP that may be mixed in, into tokens, and reads the escapes of strings."""

from __future__ import annotations

import re
from typing import TypeAlias

from zdbg.errors import DebuggerError

#: The kind, the text, and the space before it. A punctuator's kind is its text.
Token: TypeAlias = tuple[str, str, str]

#: PHP's names may have a namespace, and any byte above ASCII.
_NAME = r"\\?[^\W\d][\w\udc80-\udcff]*+(?>\\[^\W\d]\w*+)*+"
_NEXT = re.compile(
    rf"""(\s*)(?:(?P<NAME>{_NAME})(?!(?:@anonymous)?\#\d)
    |(?P<OBJECT>{_NAME}(?:@anonymous)?\#[0-9]+)
    |(?P<NUMBER>0[xX]\w*|\.?\d(?:[eE][-+]|[\w.])*)
    |(?P<DOLLAR>\$\$?[\w\udc80-\udcff]*)
    |(?P<STRING>"(?:\\.|[^"\\])*")
    |(?P<CHARACTER>'(?:\\.|[^'\\])*')
    |(?P<STEP>\+\+|--)
    |(?P<ASSIGN_OP>(?:[-+*/%&|^]|<<|>>)=)
    |(?P<other>\??->|<<|>>|<=>|[=!]==|[<>=!]=|\?\?|::|&&|\|\||\S))""",
    re.VERBOSE | re.DOTALL,
)
#: After these, a name is a member's, whatever else it could be.
SELECTORS = (".", "->", "?->", "::")
_PUNCTUATION = frozenset("+-*/%&|^~!<>=?:,.;@()[]{}")
_UNEXPECTED = {
    '"': "Unterminated string in expression.",
    "'": "Unmatched single quote.",
}
_ESCAPES = {"a": 7, "b": 8, "e": 27, "f": 12, "n": 10, "r": 13, "t": 9, "v": 11}


def tokenize(text: str) -> list[Token]:
    tokens = []
    for found in _NEXT.finditer(text.rstrip()):
        kind = found.lastgroup or ""
        word = found[kind]
        if kind == "other":
            if word[0] not in _PUNCTUATION:
                invalid = f"Invalid character '{word}' in expression."
                raise DebuggerError(_UNEXPECTED.get(word, invalid))
            kind = word
        tokens.append((kind, word, found[1]))
    return tokens


def spelling(tokens: list[Token]) -> str:
    return "".join(space + word for _, word, space in tokens).strip()


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def unescape(text: str) -> bytes:
    """The bytes that the inside of a C string stands for."""
    if "\\" not in text:
        return to_bytes(text)
    return re.sub(rb"(?s)\\(x[0-9a-fA-F]+|[0-7]{1,3}|.|$)", _escaped, to_bytes(text))


def _escaped(found: re.Match[bytes]) -> bytes:
    code = found[1].decode("latin-1")
    if code[:1] == "x" and code[1:]:
        return bytes([int(code[1:], 16) & 0xFF])
    if "0" <= code[:1] <= "7":
        return bytes([int(code, 8) & 0xFF])
    return bytes([_ESCAPES[code]]) if code in _ESCAPES else found[1]


def integer_literal(text: str) -> tuple[int, str]:
    """The number, and its suffix in lower case."""
    digits = text.rstrip("uUlL")
    try:
        if "_" in digits or not digits.isascii() or digits[:2] in ("0o", "0O"):
            raise ValueError
        number = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
    except ValueError:
        raise DebuggerError(f'Invalid number "{text}".') from None
    if number >> 64:
        raise DebuggerError("Numeric constant too large.")
    return number, text[len(digits) :].lower()
