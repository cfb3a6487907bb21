"""The lines typed in earlier sessions, which the prompt and the workbench share."""

from __future__ import annotations

import os
from collections import deque
from contextlib import suppress

from zdbg.folders import private_folder

_KEPT = 1000


class History:
    """One line to a line of a file. If that cannot be read or written, it is done without."""

    def __init__(self) -> None:
        folder = private_folder("state")
        self._path = os.path.realpath(os.path.join(folder, "history")) if folder else os.devnull
        #: Oldest first.
        self.lines: list[str] = []
        with suppress(OSError):
            self._load()

    def _load(self) -> None:
        """The file is cut back once it has twice the lines that are kept."""
        with open(self._path, encoding="utf-8", errors="surrogateescape") as file:
            lines = (line.removesuffix("\n") for line in file)
            latest = deque(filter(_is_worth_keeping, lines), 2 * _KEPT)
        self.lines = list(latest)[-_KEPT:]
        if len(latest) == latest.maxlen:
            draft = f"{self._path}.{os.getpid()}"
            _append(draft, self.lines)
            os.replace(draft, self._path)

    def add(self, line: str) -> None:
        if _is_worth_keeping(line) and [line] != self.lines[-1:]:
            self.lines.append(line)
            with suppress(OSError):
                _append(self._path, [line])


def _is_worth_keeping(line: str) -> bool:
    return bool(line.strip()) and line.isprintable()


def _append(path: str, lines: list[str]) -> None:
    """Appending lets two copies of zdbg share the file. It may end in a broken line."""
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())
