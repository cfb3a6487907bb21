"""Escaping with backslashes."""

from __future__ import annotations

import re

from zdbg.vm.stdlib.builtin import (
    builtin,
)
from zdbg.vm.stdlib.strings.common import byte_class, empty_string, php_charmask, same_or_new
from zdbg.vm.values.string import ZendString

_LETTER_OF = dict(zip(b"\n\t\r\a\v\b\f", b"ntravbf", strict=True))
_BYTE_OF = {letter: byte for byte, letter in _LETTER_OF.items()}


@builtin
def zif_addslashes(str: ZendString) -> ZendString:
    val = str.val.replace(b"\\", b"\\\\").replace(b"'", b"\\'").replace(b'"', b'\\"')
    return same_or_new(str, val.replace(b"\0", b"\\0")) if val else empty_string()


@builtin
def zif_stripslashes(str: bytes) -> bytes:
    return re.sub(rb"(?s)\\(.?)", lambda match: b"\0" if match[1] == b"0" else match[1], str)


@builtin
def zif_addcslashes(str: bytes, charlist: bytes) -> bytes | ZendString:
    if not str:
        return empty_string()
    mask = php_charmask(charlist)
    return byte_class(mask).sub(_escape, str) if mask else str


def _escape(match: re.Match[bytes]) -> bytes:
    byte = match[0][0]
    if byte in _LETTER_OF or 32 <= byte <= 126:
        return b"\\%c" % _LETTER_OF.get(byte, byte)
    return b"\\%03o" % byte


@builtin
def zif_stripcslashes(str: bytes) -> bytes:
    return re.sub(rb"(?s)\\(?:x([0-9A-Fa-f]{1,2})|([0-7]{1,3})|(.))", _unescape, str)


def _unescape(match: re.Match[bytes]) -> bytes:
    hexadecimal, octal, letter = match.groups()
    if letter:
        return b"%c" % _BYTE_OF.get(letter[0], letter[0])
    return b"%c" % (int(hexadecimal, 16) if hexadecimal else int(octal, 8) & 0xFF)


@builtin
def zif_quotemeta(str: bytes) -> bytes | bool:
    return re.sub(rb"[.\\+*?\[^\]$()]", rb"\\\g<0>", str) or False
