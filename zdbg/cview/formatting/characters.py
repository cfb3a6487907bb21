"""Characters and strings as gdb writes them."""

from __future__ import annotations

from itertools import groupby

from zdbg.cview.options import PrintOptions
from zdbg.cview.syntax.tokens import to_bytes, to_text

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", "\\": "\\"}


def _escape(text: str, quote: str) -> str:
    return "".join(_escape_character(character, quote) for character in text)


def _escape_character(character: str, quote: str) -> str:
    if character in _ESCAPES or character == quote:
        return "\\" + _ESCAPES.get(character, quote)
    if character.isprintable():
        return character
    return "".join(f"\\{byte:03o}" for byte in to_bytes(character))


def character_text(code: int) -> str:
    return "'" + _escape(to_text(bytes([code & 0xFF])), "'") + "'"


def string_text(data: bytes, options: PrintOptions, more: bool = False) -> str:
    """Long runs of one character are counted. `more` says that the string goes on."""
    segments: list[str] = []
    plain, shown = "", 0
    for character, run in groupby(to_text(data)):
        if shown >= options.elements:
            more = True
            break
        count = sum(1 for _ in run)
        shown += count
        if count > options.repeats:
            segments += [_quote(plain)] * bool(plain)
            segments.append(f"'{_escape(character, chr(39))}' <repeats {count} times>")
            plain = ""
        else:
            plain += character * count
    segments += [_quote(plain)] * (bool(plain) or not segments)
    return ", ".join(segments) + "..." * more


def _quote(text: str) -> str:
    return '"' + _escape(text, '"') + '"'
