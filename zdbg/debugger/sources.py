"""Lines of source, fit to be shown."""

from __future__ import annotations

import re

_CONTROL = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\udc80-\udcff]"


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
