"""Finding one string in another."""

from __future__ import annotations

import re

from zdbg.vm.constants import IS_ARRAY, IS_DOUBLE, IS_RESOURCE, IS_STRING, ZEND_LONG_MAX
from zdbg.vm.runtime.operations.conversions import zval_get_long
from zdbg.vm.stdlib.builtin import (
    Refusal,
    alias,
    builtin,
)
from zdbg.vm.stdlib.strings.common import INT_MAX, byte_class
from zdbg.vm.stdlib.strings.parts import clamp_range
from zdbg.vm.values.zval import Zval


def _needle(needle: Zval) -> bytes:
    """Anything but a string stands for the byte with that number."""
    if needle.type == IS_STRING:
        return needle.value.val
    if needle.type == IS_ARRAY or needle.type == IS_RESOURCE:
        raise Refusal("needle is not a string or an integer")
    if needle.type == IS_DOUBLE and not abs(needle.value) <= INT_MAX + 1:
        return b"\0"
    return b"%c" % (zval_get_long(needle) & 0xFF)


def _nonempty(needle: Zval) -> bytes:
    if val := _needle(needle):
        return val
    raise Refusal("Empty needle")


@builtin
def zif_strpos(haystack: bytes, needle: Zval, offset: int = 0) -> int | bool:
    if not 0 <= offset <= len(haystack):
        raise Refusal("Offset not contained in string")
    found = haystack.find(
        needle.type == IS_STRING and needle.value.val or _nonempty(needle), offset
    )
    return found >= 0 and found


@builtin
def zif_stripos(haystack: bytes, needle: Zval, offset: int = 0) -> int | bool:
    if not 0 <= offset <= len(haystack):
        raise Refusal("Offset not contained in string")
    if not haystack or not (wanted := _needle(needle)):
        return False
    found = haystack.lower().find(wanted.lower(), offset)
    return found >= 0 and found


@builtin(failure=False)
def zif_strrpos(haystack: bytes, needle: Zval, offset: int = 0) -> int | bool:
    return _find_last(haystack, _needle(needle), offset)


@builtin(failure=False)
def zif_strripos(haystack: bytes, needle: Zval, offset: int = 0) -> int | bool:
    return _find_last(haystack.lower(), _needle(needle).lower(), offset)


def _find_last(haystack: bytes, needle: bytes, offset: int) -> int | bool:
    """A negative offset is the last place, from the end, at which the needle may start."""
    if not haystack or not needle:
        return False
    if abs(offset) > len(haystack):
        raise Refusal("Offset is greater than the length of haystack string")
    if offset >= 0:
        found = haystack.rfind(needle, offset)
    else:
        found = haystack.rfind(needle, 0, len(haystack) + offset + len(needle))
    return found >= 0 and found


def _part(haystack: bytes, found: int, before: bool = False) -> bytes | bool:
    return found >= 0 and (haystack[:found] if before else haystack[found:])


@builtin
def zif_strstr(haystack: bytes, needle: Zval, part: bool = False) -> bytes | bool:
    return _part(haystack, haystack.find(_nonempty(needle)), part)


@builtin
def zif_stristr(haystack: bytes, needle: Zval, part: bool = False) -> bytes | bool:
    return _part(haystack, haystack.lower().find(_nonempty(needle).lower()), part)


@builtin
def zif_strrchr(haystack: bytes, needle: Zval) -> bytes | bool:
    return _part(haystack, haystack.rfind(_needle(needle)[:1] or b"\0"))


@builtin(failure=False)
def zif_strpbrk(haystack: bytes, char_list: bytes) -> bytes | bool:
    if not char_list:
        raise Refusal("The character list cannot be empty")
    match = byte_class(char_list).search(haystack)
    return match is not None and haystack[match.start() :]


@builtin
def zif_substr_count(
    haystack: bytes, needle: bytes, offset: int = 0, length: int | None = None
) -> int:
    if not needle:
        raise Refusal("Empty substring")
    if offset < 0:
        raise Refusal("Offset should be greater than or equal to 0")
    if offset > len(haystack):
        raise Refusal(f"Offset value {offset} exceeds string length")
    if length is None:
        return haystack.count(needle, offset)
    if length <= 0:
        raise Refusal("Length should be greater than 0")
    if length > len(haystack) - offset:
        raise Refusal(f"Length value {length} exceeds string length")
    return haystack.count(needle, offset, offset + length)


@builtin
def zif_strspn(str: bytes, mask: bytes, start: int = 0, len: int = ZEND_LONG_MAX) -> int | bool:
    return _span(str, byte_class(mask, b"[%b]+" if mask else b"%b"), start, len)


@builtin
def zif_strcspn(str: bytes, mask: bytes, start: int = 0, len: int = ZEND_LONG_MAX) -> int | bool:
    """An empty mask stops at a NUL byte."""
    return _span(str, byte_class(mask or b"\0", b"[^%b]+"), start, len)


def _span(val: bytes, run: re.Pattern[bytes], start: int, length: int) -> int | bool:
    if start > len(val):
        return False
    start, end = (
        (start, len(val))
        if start >= 0 and length >= len(val)
        else clamp_range(len(val), start, length)
    )
    match = run.match(val, start, end)
    return match.end() - start if match else 0


zif_strchr = alias(zif_strstr)
