"""What the string functions share: C's habits, and results with the counts that PHP gives."""

from __future__ import annotations

import re
from functools import lru_cache

from zdbg.vm.constants import E_ERROR, E_WARNING, ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.runtime.core.errors import php_error_docref, zend_error_noreturn
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.heap import heap
from zdbg.vm.values.string import (
    EMPTY_STRING,
    ZSTR_SIZE,
    ZendString,
    zend_string_copy,
    zend_string_init,
)

INT_MAX = 0x7FFFFFFF
DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"
#: A string below this size is simply made: allocating it checks the limit.
_SMALL = 1 << 16


def c_int(value: int) -> int:
    """A cast to C's 32-bit int."""
    return (value + INT_MAX + 1 & 0xFFFFFFFF) - INT_MAX - 1


def strtol_in_base(val: bytes, base: int) -> int:
    """In base 0 the prefix decides: 0x for sixteen, 0 for eight."""
    text = val.lstrip().lower()
    sign = -1 if text.startswith(b"-") else 1
    text = text[1:] if text.startswith((b"-", b"+")) else text
    if base in (0, 16) and text.startswith(b"0x"):
        text, base = text[2:], 16
    base = base or (8 if text.startswith(b"0") else 10)
    if not 2 <= base <= len(DIGITS):
        return 0
    digits = text.removesuffix(text.lstrip(DIGITS[:base])).lstrip(b"0")[:65]
    return max(ZEND_LONG_MIN, min(sign * int(digits or b"0", base), ZEND_LONG_MAX))


def until_nul(val: bytes) -> bytes:
    """As much as C sees of a string whose length it is not told."""
    return val.partition(b"\0")[0]


def empty_string() -> ZendString:
    """The interned empty string, where `b""` would be a new one."""
    return zend_string_copy(EMPTY_STRING)


@hot
def same_or_new(original: ZendString, val: bytes) -> ZendString:
    """The argument itself if nothing has changed."""
    if val == original.val:
        original.refcount += 1
        return original
    return zend_string_init(val)


def require_string(count: int, size: int, extra: int = 0) -> None:
    """Fails as PHP would if a string of `count * size + extra` bytes cannot be had."""
    if count * size + extra < _SMALL:
        return
    total = count * size + ZSTR_SIZE(extra)
    if total >> 64:
        sum = f"{count} * {size} + {ZSTR_SIZE(extra)}"
        zend_error_noreturn(E_ERROR, f"Possible integer overflow in memory allocation ({sum})")
    heap.require(total)


def php_charmask(chars: bytes) -> bytes:
    """The bytes of a list in which `a..z` is a range."""
    if 46 not in chars:  # "."
        return chars
    mask, at = bytearray(), 0
    while at < len(chars):
        if at + 3 < len(chars) and chars[at + 1 : at + 3] == b".." and chars[at + 3] >= chars[at]:
            mask.extend(range(chars[at], chars[at + 3] + 1))
            at += 3
        elif chars.startswith(b"..", at):
            php_error_docref(E_WARNING, "Invalid '..'-range" + _range_fault(chars, at))
        else:
            mask.append(chars[at])
        at += 1
    return bytes(mask)


def _range_fault(chars: bytes, dots: int) -> str:
    if dots == 0:
        return ", no character to the left of '..'"
    if dots + 2 >= len(chars):
        return ", no character to the right of '..'"
    return ", '..'-range needs to be incrementing" if chars[dots - 1] > chars[dots + 2] else ""


@lru_cache(256)
def byte_class(chars: bytes, template: bytes = b"[%b]") -> re.Pattern[bytes]:
    """A pattern for any of some bytes, of which there is at least one."""
    return re.compile(template % re.escape(chars))
