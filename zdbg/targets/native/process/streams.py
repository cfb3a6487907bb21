"""Which descriptors lead to standard output and standard error.

`php://stdout` and `/dev/stdout` have descriptors of their own, so a stream is known by its file.
"""

from __future__ import annotations

import os


class Streams:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._files = {stream: self._file(stream) for stream in (1, 2)}
        self._known: dict[int, int] = {}

    def of(self, descriptor: int) -> int:
        """1, 2, or 0 for any other file."""
        if descriptor not in self._known:
            file = self._file(descriptor)
            matches = [stream for stream, its in self._files.items() if file and its == file]
            self._known[descriptor] = descriptor if descriptor in matches else [*matches, 0][0]
        return self._known[descriptor]

    def descriptors_changed(self) -> None:
        self._known.clear()

    def _file(self, descriptor: int) -> tuple[int, int] | None:
        try:
            status = os.stat(f"/proc/{self._pid}/fd/{descriptor & 0xFFFFFFFF}")
        except OSError:
            return None
        return status.st_dev, status.st_ino
