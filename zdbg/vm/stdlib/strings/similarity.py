"""How alike two strings are."""

from __future__ import annotations

import itertools
import re

from zdbg.vm.globals import EG
from zdbg.vm.runtime.operations.conversions import convert_to_double
from zdbg.vm.runtime.operations.numeric import wrap_long
from zdbg.vm.stdlib.builtin import (
    Ref,
    Refusal,
    builtin,
    refuse_count,
)
from zdbg.vm.stdlib.builtin.parameters import read_argument
from zdbg.vm.stdlib.builtin.signature import Signature

_LEVENSHTEIN_MAX_LENGTH = 255
_SOUNDS = bytes.maketrans(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"01230120022455012623010202")


@builtin
def zif_similar_text(str1: bytes, str2: bytes, percent: Ref | None = None) -> int:
    """Counts the bytes of the longest common part, then of those on either side of it."""
    common, pending = 0, [(str1, str2)]
    while pending:
        left, right = pending.pop()
        if part := _longest_common_part(left, right):
            common += len(part)
            before1, _, after1 = left.partition(part)
            before2, _, after2 = right.partition(part)
            pending += (before1, before2), (after1, after2)
    if percent is not None:
        convert_to_double(percent)
        percent.value = common * 200.0 / (len(str1) + len(str2) or 1)
    return common


def _longest_common_part(left: bytes, right: bytes) -> bytes:
    """Of those with the same length, the first in `left`."""
    best = b""
    for start in range(len(left)):
        while (
            start + len(best) < len(left) and (part := left[start : start + len(best) + 1]) in right
        ):
            best = part
    return best


@builtin
def _levenshtein_by_callback(str1: bytes, str2: bytes, callback: bytes) -> None:
    """The parameters of a form that PHP checks, and then does not carry out."""


def _check_levenshtein_count(count: int) -> None:
    if count == 3:
        assert EG.current_execute_data
        for position, arg in enumerate(EG.current_execute_data.slots[:count]):
            read_argument(Signature(_levenshtein_by_callback), position, arg)
        raise Refusal("The general Levenshtein support is not there yet", -1)
    if count != 2 and count != 5:
        refuse_count()


@builtin(check_count=_check_levenshtein_count)
def zif_levenshtein(
    str1: bytes, str2: bytes, cost_ins: int = 1, cost_rep: int = 1, cost_del: int = 1
) -> int:
    if not str1 or not str2:
        distance = len(str2) * cost_ins + len(str1) * cost_del
    elif max(len(str1), len(str2)) > _LEVENSHTEIN_MAX_LENGTH:
        distance = -1
    else:
        row = [column * cost_ins for column in range(len(str2) + 1)]
        for byte1 in str1:
            previous, row = row, [row[0] + cost_del]
            for byte2, diagonal, above in zip(str2, previous, previous[1:], strict=False):
                replaced = diagonal if byte1 == byte2 else diagonal + cost_rep
                row.append(min(replaced, above + cost_del, row[-1] + cost_ins))
        distance = row[-1]
    if wrap_long(distance) < 0:
        raise Refusal("Argument string(s) too long", wrap_long(distance))
    return wrap_long(distance)


@builtin
def zif_soundex(str: bytes) -> bytes | bool:
    """The first letter, then a digit for each of the next three sounds."""
    if not str:
        return False
    letters = re.sub(rb"[^A-Z]", b"", str.upper())
    sounds = bytes(sound for sound, _ in itertools.groupby(letters.translate(_SOUNDS)))
    return (letters[:1] + sounds[1:].replace(b"0", b""))[:4].ljust(4, b"0")
