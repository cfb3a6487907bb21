"""The encodings that the mb_ functions know."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache

from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.values.string import cstr

# A character's first byte tells its length, whatever follows.
_UTF8 = rb"[\xc2-\xdf].?|[\xe0-\xef].{,2}|[\xf0-\xf7].{,3}|[\xf8-\xfb].{,4}|[\xfc\xfd].{,5}|."
_DOUBLE = rb"[\x81-\xfe]?."
_EUC = rb"[\xa1-\xfe]?."

codecs.register_error("question mark", lambda error: ("?", error.end))


@lru_cache(4)
def _split(character: bytes, text: bytes) -> list[bytes]:
    """Scripts walk a string by asking for one character of it after another."""
    return re.findall(character, text, re.DOTALL)


class Encoding:
    def __init__(self, names: str, codec: str, character: bytes | None = None) -> None:
        """The first name is PHP's own. Without a pattern for a character, each is one byte."""
        self.names = names.split()
        self.codec = codec
        self._character = character

    def characters(self, text: bytes) -> bytes | list[bytes]:
        """The text itself if each byte is one."""
        if self._character is None or (self._character is _UTF8 and text.isascii()):
            return text
        return _split(self._character, text)

    def decode(self, text: bytes) -> str:
        return text.decode(self.codec, "question mark")


_UTF8_ENCODING = Encoding("UTF-8 utf8", "utf-8", _UTF8)
_ENCODINGS = {
    name.lower(): encoding
    for encoding in (
        _UTF8_ENCODING,
        Encoding("8bit binary", "latin-1"),
        Encoding("ASCII us-ascii", "ascii"),
        Encoding("ISO-8859-1 ISO_8859-1 latin1", "latin-1"),
        *[Encoding(f"ISO-8859-{n}", f"iso8859-{n}") for n in (*range(2, 11), *range(13, 17))],
        *[Encoding(f"Windows-{n} cp{n}", f"cp{n}") for n in (1251, 1252, 1254)],
        *[Encoding(name, name) for name in ("KOI8-R", "KOI8-U", "CP866", "CP850")],
        *[Encoding(name, "utf-16-be", rb"[\xd8-\xdb]...|..") for name in ("UTF-16", "UTF-16BE")],
        Encoding("UTF-16LE", "utf-16-le", rb".[\xd8-\xdb]..|.."),
        *[Encoding(name, "utf-16-be", rb"..") for name in ("UCS-2", "UCS-2BE")],
        Encoding("UCS-2LE", "utf-16-le", rb".."),
        *[Encoding(n, "utf-32-be", rb"....") for n in ("UTF-32", "UTF-32BE", "UCS-4", "UCS-4BE")],
        *[Encoding(name, "utf-32-le", rb"....") for name in ("UTF-32LE", "UCS-4LE")],
        Encoding("CP936 GBK", "gbk", _DOUBLE),
        Encoding("GB18030", "gb18030", rb"[\x81-\xfe][0-9]..|" + _DOUBLE),
        Encoding("EUC-CN GB2312", "gb2312", _EUC),
        Encoding("BIG-5 BIG5", "big5", _EUC),
        Encoding("EUC-KR", "euc-kr", _EUC),
        Encoding("EUC-JP", "euc-jp", rb"\x8f..|[\x8e\xa1-\xfe]?."),
        Encoding("SJIS Shift_JIS", "shift-jis", rb"[\x80-\x9f\xe0-\xff]?."),
    )
    for name in encoding.names
}
_chosen: list[Encoding] = []


def encoding_named(name: bytes | None, complaint: str = "Unknown") -> Encoding:
    """Without a name, the internal one."""
    if name is None:
        return _chosen[0] if _chosen else _configured()
    if (encoding := _ENCODINGS.get(cstr(name).lower())) is None:
        raise Refusal(f'{complaint} encoding "{cstr(name)}"')
    return encoding


def _configured() -> Encoding:
    name = (
        ini_get("mbstring.internal_encoding")
        or ini_get("internal_encoding")
        or ini_get("default_charset")
    )
    return _ENCODINGS.get(cstr(name or b"").lower(), _UTF8_ENCODING)


@builtin
def zif_mb_internal_encoding(encoding: bytes | None = None) -> bytes | bool:
    if encoding is None:
        return encoding_named(None).names[0].encode()
    _chosen[:] = [encoding_named(encoding)]
    return True
