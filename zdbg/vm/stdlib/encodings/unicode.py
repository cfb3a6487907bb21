"""Unicode 7, which PHP 7.0 has, where it differs from the newer tables of Python and PCRE2."""

from __future__ import annotations

import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

#: The runs of code points that were unassigned, and that Unicode 8 to 16 have put to use.
_ADDED = (
    "560 588 5ef 61d 7fd-7ff 860-89f 8b3-8e3 9fc-9fe a76 af9-aff b55 c04 c3c c5a-c5d c77 c80 c84 "
    "cdd cf3-d00 d04 d3b-d3c d4f-d56 d58-d5f d76-d78 d81 e86 e89 e8c e8e-e93 e98 ea0 ea8-ea9 eac "
    "eba ece 13f5-13fd 170d 1715-171f 180f 1878 1abf-1ace 1b4c-1b4f 1b7d-1b7f 1c80-1cbf 1cf7 "
    "1cfa 1df6-1dfb 20be-20c0 218a-218b 23fb-23ff 2427-2429 2b97 2bba-2bbc 2bc9 2bd2-2bff 2c2f "
    "2c5f 2e43-2e5d 2ffc-2fff 312e-312f 31bb-31bf 31e4-31ef 32ff 4db6-4dbf 9fcd-9fff a69e a78f "
    "a7ae-a7af a7b2-a7f6 a82c a8c5 a8fc-a8ff ab60-ab63 ab66-abbf fbc2 fd40-fd4f fdcf fdfe-fdff "
    "fe2e-fe2f 1018d-1018e 1019c 1032d-1032f 104b0-104fb 10570-105f3 10780-107ba 108e0-108ff "
    "109bc-109bd 109c0-109ff 10a34-10a35 10a48 10c80-10d8f 10e80-10ff6 11070-11075 110c2-110cd "
    "11144-11147 111c9-111cc 111ce-111cf 111db-111df 1123e-112a9 11300 1133b 11350 11380-11461 "
    "115ca-115dd 11660-1166c 116b8-116b9 116d0-1183b 11900-11abf 11b00-11fff 12399 12480-12ff2 "
    "1342f-16139 16a70-16ac9 16d40-16e9a 16f45-16f4f 16f7f-16f87 16fe0-1affe 1b002-1b2fb "
    "1cc00-1cfc3 1d1de-1d1ea 1d2c0-1d2f3 1d372-1d378 1d800-1e7fe 1e900-1ed3d 1f10d-1f10f 1f12f "
    "1f16c-1f16f 1f19b-1f1ad 1f23b 1f260-1f265 1f32d-1f32f 1f37e-1f37f 1f3cf-1f3d3 1f3f8-1f3ff "
    "1f4ff 1f54b-1f54f 1f57a 1f5a4 1f643-1f644 1f6d0-1f6df 1f6f4-1f6fc 1f774-1f77f 1f7d5-1f7f0 "
    "1f8b0-1fbf9 2a6d7-2a6df 2b735-2b739 2b820-2ee5d 30000-323af "
)


class Change(NamedTuple):
    """Characters that have changed, with the general category and the script that they had."""

    runs: str
    category: bytes
    script: bytes


_CHANGES = (
    Change(_ADDED, b"Cn", b"Common"),
    Change("589", b"Po", b"Common"),
    Change("61c", b"Cf", b"Common"),
    Change("660-669", b"Nd", b"Common"),
    Change("953-954", b"Mn", b"Devanagari"),
    Change("10d0-10fa 10fd-10ff", b"Lo", b"Georgian"),
    Change("13a0-13f4", b"Lo", b"Cherokee"),
    Change("166d", b"Po", b"Canadian_Aboriginal"),
    Change("1734", b"Mn", b"Hanunoo"),
    Change("1885-1886", b"Lo", b"Mongolian"),
    Change("19b0-19c0 19c8-19c9", b"Mc", b"New_Tai_Lue"),
    Change("1cf2-1cf3", b"Mc", b"Common"),
    Change("a9bd", b"Mc", b"Javanese"),
)


@cache
def _runs() -> list[tuple[range, Change]]:
    return [
        (range(int(ends[0], 16), int(ends[-1], 16) + 1), change._replace(runs=run))
        for change in _CHANGES
        for run in change.runs.split()
        for ends in [run.split("-")]
    ]


@lru_cache(1 << 15)
def change_of(character: str) -> Change | None:
    """With only the run that the character is in."""
    return next((change for codes, change in _runs() if ord(character) in codes), None)


def category(character: str) -> str:
    change = change_of(character)
    return change.category.decode() if change else unicodedata.category(character)
