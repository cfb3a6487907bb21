"""Repeating, padding and wrapping text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.strings.common import INT_MAX, empty_string, require_string, same_or_new
from zdbg.vm.stdlib.strings.splitting import chunks
from zdbg.vm.values.string import ZendString

STR_PAD_LEFT: IntConstant = 0
STR_PAD_RIGHT: IntConstant = 1
STR_PAD_BOTH: IntConstant = 2

_SPACE = ord(" ")


@builtin
def zif_str_repeat(input: bytes, mult: int) -> bytes | ZendString:
    if mult < 0:
        raise Refusal("Second argument has to be greater than or equal to 0", None)
    if not input or not mult:
        return empty_string()
    require_string(len(input), mult)
    return input * mult


@builtin
def zif_str_pad(
    input: bytes, pad_length: int, pad_string: bytes = b" ", pad_type: int = STR_PAD_RIGHT
) -> bytes:
    missing = pad_length - len(input)
    if missing <= 0:
        return input
    if not pad_string:
        raise Refusal("Padding string cannot be empty", None)
    if not STR_PAD_LEFT <= pad_type <= STR_PAD_BOTH:
        raise Refusal("Padding type has to be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH", None)
    if missing >= INT_MAX:
        raise Refusal("Padding length is too long", None)
    require_string(1, len(input), missing)
    left = (missing, 0, missing // 2)[pad_type]
    padding = pad_string * (missing // len(pad_string) + 1)
    return padding[:left] + input + padding[: missing - left]


@builtin
def zif_chunk_split(str: bytes, chunklen: int = 76, ending: bytes = b"\r\n") -> bytes | bool:
    if chunklen <= 0:
        raise Refusal("Chunk length should be greater than zero")
    size = (len(str) // chunklen + 1) * len(ending) + len(str)
    if size >= INT_MAX:
        return False
    require_string(1, size)
    return ending.join(chunks(str, chunklen)) + ending


@builtin
def zif_nl2br(str: ZendString, is_xhtml: bool = True) -> ZendString:
    tag = b"<br />" if is_xhtml else b"<br>"
    return same_or_new(str, re.sub(rb"\r\n?|\n\r?", tag + rb"\g<0>", str.val))


@builtin
def zif_wordwrap(
    str: bytes, width: int = 75, break_: bytes = b"\n", cut: bool = False
) -> bytes | ZendString:
    if not str:
        return empty_string()
    if not break_:
        raise Refusal("Break string cannot be empty")
    if width == 0 and cut:
        raise Refusal("Can't force cut when width is zero")
    if len(break_) == 1 and not cut:
        return _replace_spaces(str, width, break_[0])
    require_string(len(str) // max(width, 1) + 1, len(break_), len(str))
    return break_.join(_wrap_lines(str, width, break_, cut))


def _replace_spaces(text: bytes, width: int, break_: int) -> bytes:
    """A break of one byte takes the place of a space, so the length stays the same."""
    wrapped = bytearray(text)
    line = space = 0
    for at, byte in enumerate(text):
        if byte == break_:
            line = space = at + 1
            continue
        if byte == _SPACE:
            space = at
        if at - line >= width and (byte == _SPACE or line != space):
            wrapped[space] = break_
            line = space + 1
    return bytes(wrapped)


def _wrap_lines(text: bytes, width: int, break_: bytes, cut: bool) -> Iterator[bytes]:
    """`line` is where the current line starts, and `space` the last space seen."""
    line = space = at = 0
    while at < len(text):
        if text.startswith(break_, at, -1):
            yield text[line:at]
            line = space = at = at + len(break_)
            continue
        if text[at] == _SPACE:
            space = at
        if at - line >= width:
            if text[at] == _SPACE:
                yield text[line:at]
                line = at + 1
            elif line < space:
                yield text[line:space]
                line = space = space + 1
            elif cut:
                yield text[line:at]
                line = space = at
        at += 1
    yield text[line:]
