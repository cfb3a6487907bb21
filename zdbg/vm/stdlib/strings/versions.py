"""version_compare."""

from __future__ import annotations

from zdbg.vm.runtime.operations.numeric import strtol
from zdbg.vm.stdlib.builtin import (
    builtin,
)
from zdbg.vm.stdlib.strings.common import until_nul

#: By how a part starts. A number ranks as "#", and any other word before them all.
_RANKS = {b"dev": 0, b"a": 1, b"b": 2, b"RC": 3, b"rc": 3, b"#": 4, b"p": 5}
_NUMBER = b"#"

#: An operator may be cut short, so the order of these matters.
_OPERATORS = {
    (b"<", b"lt"): (-1,),
    (b"<=", b"le"): (-1, 0),
    (b">", b"gt"): (1,),
    (b">=", b"ge"): (0, 1),
    (b"==", b"eq"): (0,),
    (b"!=", b"<>", b"ne"): (-1, 1),
}


@builtin
def zif_version_compare(ver1: bytes, ver2: bytes, oper: bytes | None = None) -> int | bool | None:
    order = php_version_compare(until_nul(ver1), until_nul(ver2))
    if oper is None:
        return order
    for names, orders in _OPERATORS.items():
        if any(name.startswith(oper) or oper.startswith(name + b"\0") for name in names):
            return order in orders
    return None


def php_version_compare(ver1: bytes, ver2: bytes) -> int:
    """Part by part. Where one version is longer, the rest of it is compared with a number."""
    if not ver1 or not ver2:
        return bool(ver1) - bool(ver2)
    parts1, parts2 = _canonical(ver1).split(b"."), _canonical(ver2).split(b".")
    at = 0
    while at < min(len(parts1), len(parts2)) and parts1[at:] != [b""] != parts2[at:]:
        weight1, weight2 = _weight(parts1[at]), _weight(parts2[at])
        if parts1[at][:1].isdigit() != parts2[at][:1].isdigit():
            weight1, weight2 = weight1[:1], weight2[:1]
        if weight1 != weight2:
            return 1 if weight1 > weight2 else -1
        at += 1
    if at < len(parts1):
        return _compare_rest(b".".join(parts1[at:]))
    return -_compare_rest(b".".join(parts2[at:])) if at < len(parts2) else 0


def _compare_rest(rest: bytes) -> int:
    return 1 if rest[:1].isdigit() else php_version_compare(rest, _NUMBER)


def _weight(part: bytes) -> tuple[int, ...]:
    if part[:1].isdigit():
        return _RANKS[_NUMBER], strtol(part)
    return (next((rank for start, rank in _RANKS.items() if part.startswith(start)), -1),)


def _canonical(version: bytes) -> bytes:
    """Puts a dot for each separator, and between digits and anything else."""
    if version.startswith(_NUMBER):
        return version
    result = version[:1]
    for at in range(1, len(version)):
        last, char = version[at - 1 : at], version[at : at + 1]
        boundary = last.isdigit() != char.isdigit() and b"." not in (last, char)
        keep = char.isalnum() or (boundary and char not in b"-_+")
        if (boundary or not keep) and not result.endswith(b"."):
            result += b"."
        result += char if keep else b""
    return result
