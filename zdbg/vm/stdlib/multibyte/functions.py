"""Measuring, cutting and recasing strings by the character."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from zdbg.vm.stdlib.builtin import IntConstant, Nullable, builtin
from zdbg.vm.stdlib.encodings import unicode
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
#: What does not end a word. Most punctuation is among it, and digits are not. PHP takes every
#: character beyond 16 bits for a surrogate.
_WORD_CATEGORIES = {"Lu", "Ll", "Lt", "Lm", "Mn", "Me", "Cf", "Sk", "Po", "Cs"}
#: The cased letters and parts of words that came with Unicode 8, which PHP's tables for case have.
_UNICODE_8 = (
    "[\u08e3\u13a0-\u13fd\ua69e\ua7b2-\ua7b7\ua8fc\uab60-\uab63\uab70-\uabbf\ufe2e\ufe2f"
    "\U00010c80-\U00010cf2]"
)
_REMEMBERED = 4096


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
    return _recase(sourcestring, MB_CASE_UPPER, encoding)


@builtin
def zif_mb_strtolower(sourcestring: bytes, encoding: Nullable[bytes] = None) -> bytes:
    return _recase(sourcestring, MB_CASE_LOWER, encoding)


@builtin
def zif_mb_convert_case(sourcestring: bytes, mode: int, encoding: Nullable[bytes] = None) -> bytes:
    return _recase(sourcestring, mode, encoding)


def _recase(string: bytes, mode: int, encoding: bytes | None) -> bytes:
    """PHP 7.0 maps one character to one, whatever stands beside it."""
    charset = encoding_named(encoding)
    text = charset.decode(string)
    is_turkish = charset.codec == "iso8859-9"
    if mode == MB_CASE_UPPER:
        text = "".join(map(_upper, text.replace("i", "\u0130") if is_turkish else text))
    elif mode == MB_CASE_LOWER:
        text = "".join(map(_lower, text.replace("I", "\u0131") if is_turkish else text))
    elif mode == MB_CASE_TITLE:
        text = "".join(_titled(text, is_turkish))
    return text.encode(charset.codec, "replace")


def _titled(text: str, is_turkish: bool) -> Iterator[str]:
    in_word = False
    for character in text:
        if not in_word:
            yield _title(character)
        else:
            yield "\u0131" if is_turkish and character == "I" else _lower(character)
        in_word = character > "\uffff" or _category(character) in _WORD_CATEGORIES


@lru_cache(_REMEMBERED)
def _category(character: str) -> str:
    category = unicodedata.category if re.match(_UNICODE_8, character) else unicode.category
    return category(character)


@lru_cache(_REMEMBERED)
def _upper(character: str) -> str:
    """Of the capital forms, PHP's table has the one for the start of a word."""
    return _title(character) if _category(character) == "Ll" else character


def _title(character: str) -> str:
    capital = character.title()
    is_paired = len(capital) == 1 and _category(capital) != "Cn"
    return capital if is_paired and _category(character) in ("Ll", "Lu", "Mn") else character


@lru_cache(_REMEMBERED)
def _lower(character: str) -> str:
    return character.lower()[0] if _category(character) == "Lu" else character
