"""Natural order, in which "img2" comes before "img10"."""

from __future__ import annotations

import re
from typing import Any

from zdbg.vm.stdlib.builtin import (
    builtin,
)

_LEADING_ZEROS = re.compile(rb"(?:0+(?=\d))?")
#: White space, then the digits if a number comes next.
_NEXT = re.compile(rb"\s*(\d*)")


def strnatcmp_ex(a: bytes, b: bytes, fold_case: bool) -> int:
    """Runs of digits are compared as numbers, or as fractions if one starts with a zero."""
    if not a or not b:
        return _order(len(a), len(b))
    if fold_case:
        a, b = a.upper(), b.upper()
    i, j = _match(_LEADING_ZEROS, a, 0).end(), _match(_LEADING_ZEROS, b, 0).end()
    while i < len(a) and j < len(b):
        left, right = _match(_NEXT, a, i), _match(_NEXT, b, j)
        i, j = left.start(1), right.start(1)
        if left[1] and right[1]:
            if left[1] != right[1]:
                return _compare_digits(left[1], right[1])
            i, j = left.end(), right.end()
        if order := _order(a[i : i + 1] or b"\0", b[j : j + 1] or b"\0"):
            return order
        i, j = i + 1, j + 1
    return _order(i < len(a), j < len(b))


def _match(pattern: re.Pattern[bytes], val: bytes, at: int) -> re.Match[bytes]:
    match = pattern.match(val, at)
    assert match is not None
    return match


def _compare_digits(left: bytes, right: bytes) -> int:
    if left.startswith(b"0") or right.startswith(b"0"):
        return _order(left, right)
    return _order(len(left), len(right)) or _order(left, right)


def _order(left: Any, right: Any) -> int:
    return (left > right) - (left < right)


@builtin
def zif_strnatcmp(s1: bytes, s2: bytes) -> int:
    return strnatcmp_ex(s1, s2, False)


@builtin
def zif_strnatcasecmp(s1: bytes, s2: bytes) -> int:
    return strnatcmp_ex(s1, s2, True)
