"""Characters and strings as gdb writes them."""

from __future__ import annotations

from itertools import groupby

from zdbg.target.syntax.tokens import to_bytes, to_text
from zdbg.target.workspace import Options

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", "\\": "\\"}


def _escape(text: str, quote: str) -> str:
    pieces, after_octal = [], False
    for character in text:
        if character in _ESCAPES or character == quote:
            piece = "\\" + _ESCAPES.get(character, quote)
        elif character.isprintable() and not (after_octal and character in "0123456789"):
            piece = character
        else:
            piece = "".join(f"\\{byte:03o}" for byte in to_bytes(character))
        pieces.append(piece)
        after_octal = len(piece) > 2
    return "".join(pieces)


def character_text(code: int) -> str:
    return "'" + _escape(to_text(bytes([code & 0xFF])), "'") + "'"


def string_text(data: bytes, options: Options, more: bool = False) -> str:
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
