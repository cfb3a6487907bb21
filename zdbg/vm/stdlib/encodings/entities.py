"""htmlentities and html_entity_decode. The names come from Python's tables."""

from __future__ import annotations

import re
from html.entities import codepoint2name, html5, name2codepoint

from zdbg.vm.constants import E_STRICT
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.stdlib.builtin.declarations import Nullable, builtin
from zdbg.vm.stdlib.encodings.charsets import UTF_8, determine_charset
from zdbg.vm.stdlib.encodings.html import (
    DOCTYPE_MASK,
    ENT_COMPAT,
    ENT_HTML5,
    ENT_XHTML,
    ENT_XML1,
    ENTITY,
    MAX_CODE_POINT,
    SINGLE_QUOTE,
    code_point,
    is_entity_name,
    may_occur,
    php_escape_html,
)
from zdbg.vm.values.string import ZendString

_XHTML_NAMES = name2codepoint | {"apos": ord("'")}


@builtin
def zif_htmlentities(
    string: bytes,
    flags: int = ENT_COMPAT,
    encoding: Nullable[bytes] = None,
    double_encode: bool = True,
) -> bytes | ZendString:
    """As htmlspecialchars, and also each character beyond ASCII that has a name."""
    charset, doctype = determine_charset(encoding), flags & DOCTYPE_MASK
    codec = charset.codec
    if codec is None:
        substitution = "Only basic entities substitution is supported"
        php_error_docref(E_STRICT, f"{substitution} for multi-byte encodings other than UTF-8")
    by_number = codec is not None and doctype == ENT_XHTML and flags & SINGLE_QUOTE
    escaped = php_escape_html(string, flags ^ by_number, charset, double_encode)
    if codec is None or doctype == ENT_XML1 or not isinstance(escaped, bytes):
        return escaped
    if by_number:  # PHP writes XHTML with the table of HTML 4.01, which has no &apos;
        escaped = escaped.replace(b"'", b"&#039;")
    if doctype == ENT_HTML5:
        hooks.note("zdbg's htmlentities writes only the names of HTML 4.01, also with ENT_HTML5")

    def named(character: re.Match[bytes]) -> bytes:
        name = codepoint2name.get(ord(character[0].decode(codec, "replace")))
        return b"&%b;" % name.encode() if name else character[0]

    return re.sub(
        rb"[\x80-\xff][\x80-\xbf]*" if charset is UTF_8 else rb"[\x80-\xff]", named, escaped
    )


@builtin
def zif_html_entity_decode(
    string: bytes, quote_style: int = ENT_COMPAT, encoding: Nullable[bytes] = None
) -> bytes:
    """An entity stays as it is if the character set or the kind of document lacks it."""
    codec = determine_charset(encoding).codec or "ascii"
    kept = {"", "" if quote_style & ENT_COMPAT else '"', "" if quote_style & SINGLE_QUOTE else "'"}

    def decode(entity: re.Match[bytes]) -> bytes:
        text = _meaning(entity, quote_style & DOCTYPE_MASK)
        is_usable = text not in kept and (len(text) == 1 or codec == "utf-8")
        return (is_usable and text.encode(codec, "ignore")) or entity[0]

    return re.sub(ENTITY, decode, string)


def _meaning(entity: re.Match[bytes], doctype: int) -> str:
    if not (name := entity["name"]):
        code = code_point(entity)
        is_allowed = code <= MAX_CODE_POINT and may_occur(code, doctype)
        return chr(code) if is_allowed and (doctype, code) != (ENT_HTML5, 0x0D) else ""
    if not is_entity_name(name, doctype):
        return ""
    return html5[f"{name.decode()};"] if doctype == ENT_HTML5 else chr(_XHTML_NAMES[name.decode()])
