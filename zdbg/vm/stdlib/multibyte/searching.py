"""Finding one string in another, by the character."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from zdbg.vm.constants import IS_STRING
from zdbg.vm.runtime.operations.conversions import zval_get_long
from zdbg.vm.stdlib.builtin.declarations import Refusal, builtin
from zdbg.vm.stdlib.multibyte.encodings import Encoding, encoding_named
from zdbg.vm.stdlib.multibyte.functions import zif_mb_strtoupper, zif_mb_substr
from zdbg.vm.values.zval import Zval


def _positions(charset: Encoding, haystack: bytes, needle: bytes, offset: int) -> Iterator[int]:
    """The numbers of the characters at which the needle starts, from `offset` on."""
    characters = charset.characters(haystack)
    if isinstance(characters, bytes):
        while (offset := haystack.find(needle, offset) + 1) > 0:
            yield offset - 1
        return
    for position, start in enumerate(itertools.accumulate(map(len, characters), initial=0)):
        if position >= offset and haystack.startswith(needle, start):
            yield position


def _first(charset: Encoding, haystack: bytes, needle: bytes, offset: int = 0) -> int | bool:
    if not 0 <= offset <= len(charset.characters(haystack)):
        raise Refusal("Offset not contained in string")
    if not needle:
        raise Refusal("Empty delimiter")
    return next(_positions(charset, haystack, needle, offset), False)


def _last(charset: Encoding, haystack: bytes, needle: bytes, offset: int = 0) -> int | bool:
    """A negative offset is the last place, from the end, at which the needle may start."""
    if not haystack or not needle:
        return False
    length = len(charset.characters(haystack))
    if abs(offset) > length:
        raise Refusal("Offset is greater than the length of haystack string")
    positions = _positions(charset, haystack, needle, max(offset, 0))
    return max([at for at in positions if at <= length + min(offset, 0)], default=False)


@builtin
def zif_mb_strpos(
    haystack: bytes, needle: bytes, offset: int = 0, encoding: bytes | None = None
) -> int | bool:
    return _first(encoding_named(encoding), haystack, needle, offset)


@builtin
def zif_mb_stripos(
    haystack: bytes, needle: bytes, offset: int = 0, encoding: bytes | None = None
) -> int | bool:
    if needle and not haystack:
        return False
    capitals = zif_mb_strtoupper(haystack, encoding), zif_mb_strtoupper(needle, encoding)
    return _first(encoding_named(encoding), *capitals, offset if needle else 0)


@builtin
def zif_mb_strrpos(
    haystack: bytes, needle: bytes, offset: Zval | None = None, encoding: bytes | None = None
) -> int | bool:
    """The third argument was once the encoding, and may still be."""
    if (
        offset
        and offset.type == IS_STRING
        and (offset.value.val or b"?")[0] not in b"0123456789 -."
    ):
        encoding, offset = offset.value.val, None
    return _last(encoding_named(encoding), haystack, needle, zval_get_long(offset) if offset else 0)


@builtin
def zif_mb_strripos(
    haystack: bytes, needle: bytes, offset: int = 0, encoding: bytes | None = None
) -> int | bool:
    capitals = zif_mb_strtoupper(haystack, encoding), zif_mb_strtoupper(needle, encoding)
    return _last(encoding_named(encoding), *capitals, offset)


def _part(haystack: bytes, found: int | bool, before: bool, encoding: bytes | None) -> bytes | bool:
    if found is False:
        return False
    return zif_mb_substr(haystack, 0 if before else found, found if before else None, encoding)


@builtin
def zif_mb_strstr(
    haystack: bytes, needle: bytes, part: bool = False, encoding: bytes | None = None
) -> bytes | bool:
    return _part(haystack, zif_mb_strpos(haystack, needle, 0, encoding), part, encoding)


@builtin
def zif_mb_stristr(
    haystack: bytes, needle: bytes, part: bool = False, encoding: bytes | None = None
) -> bytes | bool:
    return _part(haystack, zif_mb_stripos(haystack, needle, 0, encoding), part, encoding)


@builtin
def zif_mb_strrchr(
    haystack: bytes, needle: bytes, part: bool = False, encoding: bytes | None = None
) -> bytes | bool:
    return _part(haystack, _last(encoding_named(encoding), haystack, needle), part, encoding)


@builtin
def zif_mb_substr_count(haystack: bytes, needle: bytes, encoding: bytes | None = None) -> int:
    charset = encoding_named(encoding)
    if not needle:
        raise Refusal("Empty substring")
    return charset.decode(haystack).count(charset.decode(needle))
