"""Reading and writing files and descriptors."""

from __future__ import annotations

import os
from contextlib import suppress

#: How much of a file is looked at.
SAMPLE_BYTES = 1024


def why_not_text(content: bytes) -> str | None:
    """Tells a file that was named by mistake from a script. PHP itself would print it."""
    start = content[:SAMPLE_BYTES]
    if b"\0" in start and start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it is saved as UTF-16; save it as UTF-8"
    return "file format not recognized" if b"\0" in start and b"<?" not in start else None


def content_of(path: str) -> bytes:
    """Empty unless it is a regular file that can be read."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    return b""


def replace_file(path: str, content: bytes) -> None:
    """The file is either as it was, or whole. A link to it stays one, and its mode is kept."""
    real = os.path.realpath(path)
    if os.path.exists(real) and not (os.path.isfile(real) and os.access(real, os.W_OK)):
        raise PermissionError(0, "Permission denied" if os.path.isfile(real) else "Not a file")
    draft = os.path.join(os.path.dirname(real), f".zdbg-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(real).st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, real)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]
