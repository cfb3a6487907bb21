"""The lines typed in earlier sessions, which the prompt and the workbench share."""

from __future__ import annotations

import os
from contextlib import suppress

_KEPT = 1000
_READ_BYTES = 1 << 18


class History:
    """One line to a line of a file. If that cannot be read or written, it is done without."""

    def __init__(self) -> None:
        folder = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        self._path = os.path.join(folder, "zdbg", "history")
        #: Oldest first.
        self.lines: list[str] = []
        with suppress(OSError):
            self._load()

    def _load(self) -> None:
        size = os.path.getsize(self._path)
        with open(self._path, "rb") as file:
            file.seek(max(size - _READ_BYTES, 0))
            lines = file.read(_READ_BYTES).decode(errors="surrogateescape").split("\n")
        self.lines = [line for line in lines if line.strip() and line.isprintable()][-_KEPT:]
        if size > _READ_BYTES:
            draft = f"{self._path}.{os.getpid()}"
            self._write(draft, self.lines)
            os.replace(draft, self._path)

    def add(self, line: str) -> None:
        if line.strip() and line.isprintable() and [line] != self.lines[-1:]:
            self.lines.append(line)
            with suppress(OSError):
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
                self._write(self._path, [line])

    @staticmethod
    def _write(path: str, lines: list[str]) -> None:
        """Appends, so that two copies of zdbg can share the file. It may end in a broken line."""
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())
