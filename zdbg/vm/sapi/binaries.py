"""Tells a file that was named by mistake from a script. PHP itself would print it."""

from __future__ import annotations

#: How much of a file is looked at.
SAMPLE_BYTES = 1024


def why_not_text(content: bytes) -> str | None:
    start = content[:SAMPLE_BYTES]
    if b"\0" in start and start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it is saved as UTF-16; save it as UTF-8"
    return "file format not recognized" if b"\0" in start and b"<?" not in start else None
