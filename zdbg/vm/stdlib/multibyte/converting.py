"""From one encoding to another, and guessing which one a string is in."""

from __future__ import annotations

import math
import re

from zdbg.vm.constants import E_WARNING, IS_ARRAY
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.stdlib.builtin.declarations import Nullable, Refusal, builtin
from zdbg.vm.stdlib.encodings.charsets import UTF_8
from zdbg.vm.stdlib.multibyte.encodings import Encoding, encoding_named
from zdbg.vm.values.zval import Zval

_AUTO = b"ASCII,UTF-8"
_NOT_PLAIN_ASCII = re.compile(rb"[^\0\t\n\r\x20-\x7f]").search


@builtin
def zif_utf8_encode(data: bytes) -> bytes:
    return data.decode("latin-1").encode()


@builtin
def zif_utf8_decode(data: bytes) -> bytes:
    text = re.sub(UTF_8.pattern, lambda char: char["valid"] or b"?", data, flags=re.DOTALL)
    return text.decode().encode("latin-1", "replace")


@builtin
def zif_mb_convert_encoding(str: bytes, to: bytes, from_: Zval | None = None) -> bytes:
    """Of several encodings to convert from, it takes the one that mb_detect_encoding would."""
    target = encoding_named(to)
    candidates = _listed(from_) if from_ else [encoding_named(None)]
    if not candidates:
        php_error_docref(E_WARNING, "Illegal character encoding specified")
        candidates = [encoding_named(None)]
    source = candidates[0] if len(candidates) == 1 else _detect(str, candidates, False)
    if source is None:
        php_error_docref(E_WARNING, "Unable to detect character encoding")
        return str
    return source.decode(str).encode(target.codec, "replace")


@builtin
def zif_mb_detect_encoding(
    str: bytes, encoding_list: Nullable[Zval] = None, strict: bool = False
) -> bytes | bool:
    candidates = _listed(encoding_list) if encoding_list else None
    if candidates == []:
        php_error_docref(E_WARNING, "Illegal argument")
    found = _detect(str, candidates or [*map(encoding_named, _AUTO.split(b","))], strict)
    return found is not None and found.names[0].encode()


def _listed(names: Zval) -> list[Encoding]:
    """An array, or names with commas between them. Empty if any is unknown."""
    text = b",".join(
        map(zval_get_bytes, names.value.values() if names.type == IS_ARRAY else [names])
    )
    try:
        return [
            encoding_named(name.strip()) for name in re.sub(b"(?i)auto", _AUTO, text).split(b",")
        ]
    except Refusal:
        return []


def _detect(text: bytes, candidates: list[Encoding], strict: bool) -> Encoding | None:
    """Unless it is strict, PHP stops reading as soon as only one candidate is left."""
    faults = [_first_fault(text, candidate) for candidate in candidates]
    last_read = len(text) if strict else min([0, *sorted(faults)][-2], len(text) - 1)
    return next((c for c, fault in zip(candidates, faults, strict=True) if fault > last_read), None)


def _first_fault(text: bytes, encoding: Encoding) -> float:
    """The first byte that rules the encoding out; the length, if a character is cut short."""
    if encoding.codec == "ascii":
        return match.start() if (match := _NOT_PLAIN_ASCII(text)) else math.inf
    try:
        text.decode(encoding.codec)
    except UnicodeDecodeError as error:
        starts_well = encoding.codec == "utf-8" and error.reason != "invalid start byte"
        return error.end if starts_well else error.start
    return math.inf
