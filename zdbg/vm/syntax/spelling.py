"""How names, numbers and fixed tokens are spelled, in code and inside strings."""

from __future__ import annotations

from typing import Any

from zdbg.vm.syntax.tokens import TOKEN_NAMES

Token = tuple[str, Any]

# A negated class, because `re` compiles it faster than a long range.
LETTER = rb"[^\0-@[-^`{-~]"
LABEL = LETTER + rb"[^\0-/:-@[-^`{-~]*+"
INTEGER = rb"0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+"
#: Text up to an interpolation, or up to the closing quote that is filled in.
QUOTED_TEXT = rb"(?>[^%b\\${]++|\\.?|\$(?!\{|" + LETTER + rb")|\{(?!\$))"

SPELLED = {token.lower().encode(): (token, token) for token in TOKEN_NAMES if token[0] not in "TE"}
SPELLED |= {b"die": SPELLED[b"exit"], b"<>": SPELLED[b"!="]}


def count_newlines(text: bytes) -> int:
    if b"\r" in text:
        return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")
    return text.count(b"\n")
