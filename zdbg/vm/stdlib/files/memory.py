"""php://memory and php://temp."""

from __future__ import annotations

import os

from zdbg.vm.stdlib.files.stream import Stream
from zdbg.vm.values.heap import heap

#: php://temp would move to disk, so `memory_limit` does not hold for it. Here the disk is full.
MOST_TEMPORARY = 1 << 30


class MemoryStream(Stream):
    reads_ahead = False

    def __init__(self, writable: bool, temporary: bool, content: bytes = b"") -> None:
        super().__init__()
        self._writable = writable
        self._temporary = temporary
        self._content = bytearray(content)
        self._offset = 0

    def fetch(self, size: int) -> bytes:
        data = bytes(self._content[self._offset : self._offset + size])
        self._offset += len(data)
        self.fetched_all |= not data
        return data

    def store(self, data: bytes) -> int:
        end = self._offset + len(data)
        if not self._writable or end > MOST_TEMPORARY:
            return 0
        if not self._temporary:
            heap.require(end)
        self._content[self._offset : end] = data
        self._offset = end
        self.position += len(data)
        return len(data)

    def move(self, offset: int, whence: int) -> bool:
        """A move out of bounds goes to an end, and leaves the position unknown."""
        size = len(self._content)
        if whence not in (os.SEEK_SET, os.SEEK_END):
            self.position = self._offset
            return False
        if whence == os.SEEK_END:
            offset += size
        inside = 0 <= offset <= size
        self._offset = offset if inside else 0 if offset < 0 and whence == os.SEEK_END else size
        self.position = offset if inside else -1
        return inside
