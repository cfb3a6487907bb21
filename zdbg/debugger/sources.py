"""Lines of source, fit to be shown."""

from __future__ import annotations

import re
from functools import cache

_CONTROL = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\udc80-\udcff]"
_STRING_OR_COMMENT = r'''(?s)""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#[^\n]*'''


def printable_text(text: str) -> str:
    """With nothing in it that a terminal would act on."""

    def spell(found: re.Match[str]) -> str:
        code = ord(found[0])
        return f"^{chr(code ^ 64)}" if code < 128 else f"\\x{code & 0xFF:02x}"

    return text if text.isprintable() else re.sub(_CONTROL, spell, text)


def split_lines(source: bytes) -> list[str]:
    """As PHP counts lines."""
    source = source.removeprefix(b"\xef\xbb\xbf")
    return [line.decode(errors="surrogateescape") for line in source.splitlines()]


@cache
def engine_lines(path: str) -> list[str]:
    with open(path, "rb") as file:
        return split_lines(file.read())


@cache
def statement_starts(path: str) -> list[int]:
    """For each line of an engine file, the line on which its statement starts.

    Counting oplines is no part of what the engine does for a script, so those lines get no stop.
    """
    text = "\n".join(engine_lines(path))
    code = re.sub(_STRING_OR_COMMENT, lambda found: "\n" * found[0].count("\n"), text)
    starts, depth = [0], 0
    for number, line in enumerate(code.split("\n"), 1):
        starts.append(starts[-1] if depth or "clock." in line else number)
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    return starts
