"""Recognises the functions and classes that a real PHP may have, and zdbg has not."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache


def missing_name_note(kind: str, name: bytes) -> str | None:
    """`name` may have a namespace in front, as an unqualified call inside one has."""
    plain = name.decode("latin-1").rpartition("\\")[2]
    wanted = f"{plain}()" if kind == "function" else name.decode("latin-1")
    found = _catalogue().get(wanted.lower())
    if found is None:
        return None
    spelling, source = found
    if source[0].isdigit():
        return (
            f"{spelling} needs PHP {source}; zdbg runs the PHP 7.0 engine and does not provide it"
        )
    return f"{spelling} is part of PHP's {source} extension, but zdbg does not provide it"


@cache
def later_names() -> dict[str, tuple[str, str]]:
    """By its name in lower case, the spelling of each and the version that brought it."""
    return _names_in(paragraph for paragraph in _paragraphs() if paragraph[0].isdigit())


@cache
def _catalogue() -> dict[str, tuple[str, str]]:
    return _names_in(_paragraphs())


def _paragraphs() -> list[str]:
    """The file has a paragraph for each extension or later version: its name, then its names."""
    with open(
        os.path.join(os.path.dirname(__file__), "missing_names.txt"), encoding="ascii"
    ) as file:
        return file.read().split("\n\n")


def _names_in(paragraphs: Iterable[str]) -> dict[str, tuple[str, str]]:
    entries = map(str.split, paragraphs)
    return {name.lower(): (name, source) for source, *names in entries for name in names}
