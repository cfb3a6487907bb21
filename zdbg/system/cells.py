"""Measuring text in a terminal's cells, of which a Chinese character takes two."""

from __future__ import annotations

from itertools import accumulate
from unicodedata import category, east_asian_width


def cell_len(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def first_cells(text: str, count: int) -> str:
    """As much of its start as fits."""
    return text[: sum(end <= count for end in accumulate(map(_cells, text)))]


def _cells(char: str) -> int:
    return 0 if category(char) in ("Mn", "Me", "Cf") else 1 + (east_asian_width(char) in "WF")
