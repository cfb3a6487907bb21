"""htmlspecialchars, and its reverse."""

from __future__ import annotations

import re

from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Nullable,
    builtin,
)
from zdbg.vm.stdlib.encodings.charsets import UTF_8, Charset, determine_charset
from zdbg.vm.stdlib.strings.common import empty_string
from zdbg.vm.values.string import ZendString

HTML_SPECIALCHARS: IntConstant = 0
HTML_ENTITIES: IntConstant = 1
ENT_NOQUOTES: IntConstant = 0
ENT_COMPAT: IntConstant = 2
ENT_QUOTES: IntConstant = 3
ENT_IGNORE: IntConstant = 4
ENT_SUBSTITUTE: IntConstant = 8
ENT_DISALLOWED: IntConstant = 128
ENT_HTML401: IntConstant = 0
ENT_XML1: IntConstant = 16
ENT_XHTML: IntConstant = 32
ENT_HTML5: IntConstant = 48

SINGLE_QUOTE = 1
DOCTYPE_MASK = 48
MAX_CODE_POINT = 0x10FFFF
_BASIC = {b"amp": b"&", b"lt": b"<", b"gt": b">", b"quot": b'"', b"apos": b"'"}
ENTITY = rb"&(?:#(?P<decimal>\d+)|#[xX](?:0[xX])?(?P<hex>[0-9A-Fa-f]+)|(?P<name>[A-Za-z0-9]+));"


@builtin
def zif_htmlspecialchars(
    string: bytes,
    flags: int = ENT_COMPAT,
    encoding: Nullable[bytes] = None,
    double_encode: bool = True,
) -> bytes | ZendString:
    return php_escape_html(string, flags, determine_charset(encoding), double_encode)


def php_escape_html(
    string: bytes, flags: int, charset: Charset, double_encode: bool, decodes: bool = False
) -> bytes | ZendString:
    """A string that is invalid in its character set gives "", unless a flag says otherwise.

    Unless it `decodes`, it knows the code points beyond ASCII only in UTF-8 and ISO-8859-1.
    """
    if double_encode and not flags & ENT_DISALLOWED and _is_plainly_valid(string, charset):
        return _escape(string, flags)
    parts = []
    entity = b"" if double_encode else ENTITY + b"|"
    for match in re.finditer(entity + charset.pattern, string, re.DOTALL):
        if match["valid"]:
            allowed = not flags & ENT_DISALLOWED or _is_allowed(
                match[0], charset, flags & DOCTYPE_MASK, decodes
            )
            parts.append(_escape(match[0], flags) if allowed else _replacement(charset))
        elif match[0].startswith(b"&"):
            parts.append(match[0] if _is_known_entity(match, flags) else _escape(match[0], flags))
        elif not flags & ENT_IGNORE:
            if not flags & ENT_SUBSTITUTE:
                return empty_string()
            parts.append(_replacement(charset))
    return b"".join(parts)


def _is_plainly_valid(val: bytes, charset: Charset) -> bool:
    return val.isascii() or (charset is UTF_8 and val.decode(errors="ignore").encode() == val)


def _escape(val: bytes, flags: int) -> bytes:
    val = val.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")
    if flags & ENT_COMPAT:
        val = val.replace(b'"', b"&quot;")
    if flags & SINGLE_QUOTE:
        val = val.replace(b"'", b"&#039;" if flags & DOCTYPE_MASK == ENT_HTML401 else b"&apos;")
    return val


def _replacement(charset: Charset) -> bytes:
    return "\ufffd".encode() if charset is UTF_8 else b"&#xFFFD;"


def _is_allowed(char: bytes, charset: Charset, doctype: int, decodes: bool) -> bool:
    if charset.codec and (decodes or charset.codec in ("utf-8", "latin-1")):
        text = char.decode(charset.codec, "ignore")
        return not text or char in charset.unmapped or may_occur(ord(text), doctype)
    return char[0] > 0x7D or may_occur(char[0], doctype)


def may_occur(code: int, doctype: int) -> bool:
    """Whether a kind of document may contain a character."""
    if code < 0x20:
        return code in b"\t\n\r" or (doctype == ENT_HTML5 and code == 0x0C)
    if 0xD800 <= code <= 0xDFFF:
        return False
    if doctype == ENT_XML1 or doctype == ENT_XHTML:
        return code != 0xFFFE and code != 0xFFFF
    if doctype == ENT_HTML5 and (code & 0xFFFF >= 0xFFFE or 0xFDD0 <= code <= 0xFDEF):
        return False
    return not 0x7F <= code <= 0x9F


def code_point(entity: re.Match[bytes]) -> int:
    digits = (entity["decimal"] or entity["hex"]).lstrip(b"0")[:9]
    return int(digits or b"0", 10 if entity["decimal"] else 16)


def _is_known_entity(entity: re.Match[bytes], flags: int) -> bool:
    doctype = flags & DOCTYPE_MASK
    if name := entity["name"]:
        return is_entity_name(name, doctype)
    code = code_point(entity)
    if code > MAX_CODE_POINT or not flags & ENT_DISALLOWED or doctype == ENT_HTML401:
        return code <= MAX_CODE_POINT
    if doctype == ENT_HTML5 and (code == 0x0D or 0xD800 <= code <= 0xDFFF):
        return code != 0x0D
    return may_occur(code, doctype)


def is_entity_name(name: bytes, doctype: int) -> bool:
    if name in _BASIC or doctype == ENT_XML1:
        return name in _BASIC and (name != b"apos" or doctype != ENT_HTML401)
    from html.entities import html5, name2codepoint  # large, and seldom needed

    return f"{name.decode()};" in html5 if doctype == ENT_HTML5 else name.decode() in name2codepoint


@builtin
def zif_htmlspecialchars_decode(string: bytes, quote_style: int = ENT_COMPAT) -> bytes:
    wanted = b"&<>" + b'"' * bool(quote_style & ENT_COMPAT) + b"'" * (quote_style & SINGLE_QUOTE)

    def decode(entity: re.Match[bytes]) -> bytes:
        if not entity["name"]:
            code = code_point(entity)
        elif entity["name"] in _BASIC and is_entity_name(
            entity["name"], quote_style & DOCTYPE_MASK
        ):
            code = ord(_BASIC[entity["name"]])
        else:
            return entity[0]
        return b"%c" % code if code < 0x80 and code in wanted else entity[0]

    return re.sub(ENTITY, decode, string)
