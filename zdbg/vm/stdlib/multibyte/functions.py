"""Measuring, cutting and recasing strings by the character."""

from __future__ import annotations

import re
from collections.abc import Callable
from unicodedata import category

from zdbg.vm.stdlib.builtin import IntConstant, Nullable, builtin
from zdbg.vm.stdlib.multibyte.encodings import encoding_named

MB_CASE_UPPER: IntConstant = 0
MB_CASE_LOWER: IntConstant = 1
MB_CASE_TITLE: IntConstant = 2

#: The characters that were wide in Unicode 6, whose table PHP 7.0 has. No emoji is among them.
_WIDE = (
    "[\u1100-\u115f\u11a3-\u11a7\u11fa-\u11ff\u2329\u232a\u2e80-\u2e99\u2e9b-\u2ef3\u2f00-\u2fd5"
    "\u2ff0-\u2ffb\u3000-\u303e\u3041-\u3096\u3099-\u30ff\u3105-\u312d\u3131-\u318e\u3190-\u31ba"
    "\u31c0-\u31e3\u31f0-\u321e\u3220-\u3247\u3250-\u32fe\u3300-\u4dbf\u4e00-\ua48c\ua490-\ua4c6"
    "\ua960-\ua97c\uac00-\ud7a3\ud7b0-\ud7c6\ud7cb-\ud7fb\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe52"
    "\ufe54-\ufe66\ufe68-\ufe6b\uff01-\uff60\uffe0-\uffe6\U0001b000\U0001b001\U0001f200-\U0001f202"
    "\U0001f210-\U0001f23a\U0001f240-\U0001f248\U0001f250\U0001f251\U00020000-\U0002fffd"
    "\U00030000-\U0003fffd]"
)
#: What does not end a word. Most punctuation is among it, and digits are not.
_WORD_CATEGORIES = {"Lu", "Ll", "Lt", "Lm", "Mn", "Me", "Cf", "Sk", "Po", "Cs"}


@builtin
def zif_mb_strlen(str: bytes, encoding: bytes | None = None) -> int:
    return len(encoding_named(encoding).characters(str))


@builtin
def zif_mb_strwidth(str: bytes, encoding: bytes | None = None) -> int:
    text = encoding_named(encoding).decode(str)
    return len(text) + len(re.findall(_WIDE, text))


@builtin
def zif_mb_substr(
    str: bytes, start: int, length: Nullable[int] = None, encoding: bytes | None = None
) -> bytes:
    characters = encoding_named(encoding).characters(str)
    wanted = range(len(characters))[start:][:length]
    part = characters[wanted.start : wanted.stop]
    return part if isinstance(part, bytes) else b"".join(part)


@builtin
def zif_mb_check_encoding(var: bytes = b"", encoding: bytes | None = None) -> bool:
    try:
        var.decode(encoding_named(encoding, "Invalid").codec)
    except UnicodeDecodeError:
        return False
    return True


@builtin
def zif_mb_strtoupper(sourcestring: bytes, encoding: Nullable[bytes] = None) -> bytes:
    return _recase(sourcestring, encoding, _upper)


@builtin
def zif_mb_strtolower(sourcestring: bytes, encoding: Nullable[bytes] = None) -> bytes:
    return _recase(sourcestring, encoding, _lower)


@builtin
def zif_mb_convert_case(sourcestring: bytes, mode: int, encoding: Nullable[bytes] = None) -> bytes:
    if mode != MB_CASE_TITLE:
        convert = {MB_CASE_UPPER: _upper, MB_CASE_LOWER: _lower}.get(mode, str)
        return _recase(sourcestring, encoding, convert)
    in_word = False

    def title(character: str) -> str:
        nonlocal in_word
        was_in_word, in_word = in_word, category(character) in _WORD_CATEGORIES
        return _lower(character) if was_in_word else _title(character)

    return _recase(sourcestring, encoding, title)


def _recase(text: bytes, encoding: bytes | None, convert: Callable[[str], str]) -> bytes:
    """PHP 7.0 maps one character to one, whatever stands beside it."""
    charset = encoding_named(encoding)
    return "".join(map(convert, charset.decode(text))).encode(charset.codec, "replace")


def _upper(character: str) -> str:
    """Of the capital forms, PHP's table has the one for the start of a word."""
    return _title(character) if category(character) == "Ll" else character


def _title(character: str) -> str:
    capital = character.title()
    return capital if len(capital) == 1 and category(character) in ("Ll", "Lu") else character


def _lower(character: str) -> str:
    return character.lower()[0] if category(character) == "Lu" else character
