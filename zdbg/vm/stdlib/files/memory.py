"""php://memory and php://temp."""

from __future__ import annotations

import os

from zdbg.vm.stdlib.files.nameless import NamelessFile
from zdbg.vm.stdlib.files.stream import Stream
from zdbg.vm.values.heap import heap


class MemoryStream(Stream):
    reads_ahead = False

    def __init__(self, writable: bool, temporary: bool, content: bytes = b"") -> None:
        super().__init__()
        self._writable = writable
        self._temporary = temporary
        self._content = NamelessFile(content, spills=temporary)
        self._offset = 0

    def fetch(self, size: int) -> bytes:
        try:
            data = self._content.read(size, self._offset)
        except OSError:
            data = b""
        self._offset += len(data)
        self.fetched_all |= not data
        return data

    def store(self, data: bytes) -> int:
        if not self._writable:
            return 0
        if not self._temporary:
            heap.require(self._offset + len(data))
        try:
            self._offset = self._content.write(data, self._offset)
        except OSError:
            return 0
        self.position += len(data)
        return len(data)

    def truncate(self, size: int) -> bool:
        if not self._writable:
            return False
        if not self._temporary:
            heap.require(size)
        try:
            self._content.truncate(size)
        except OSError:
            return False
        self._offset = min(self._offset, size)
        return True

    def close(self) -> None:
        self._content.close(may_return=not self.is_brief)

    def move(self, offset: int, whence: int) -> bool:
        """A move out of bounds goes to an end, and leaves the position unknown."""
        size = self._content.size()
        if whence not in (os.SEEK_SET, os.SEEK_END):
            self.position = self._offset
            return False
        if whence == os.SEEK_END:
            offset += size
        inside = 0 <= offset <= size
        self._offset = offset if inside else 0 if offset < 0 and whence == os.SEEK_END else size
        self.position = offset if inside else -1
        return inside
