"""Streams on files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from zdbg.vm.constants import ZEND_LONG_MAX
from zdbg.vm.stdlib.files.disk import DiskFile
from zdbg.vm.stdlib.files.nameless import NamelessFile
from zdbg.vm.stdlib.files.stream import Stream

_CREATION = {
    b"r": 0,
    b"w": os.O_CREAT | os.O_TRUNC,
    b"a": os.O_CREAT | os.O_APPEND,
    b"x": os.O_CREAT | os.O_EXCL,
    b"c": os.O_CREAT,
}


def open_flags(mode: bytes) -> int | None:
    if (creation := _CREATION.get(mode[:1])) is None:
        return None
    return creation | (os.O_RDWR if b"+" in mode else os.O_WRONLY if creation else os.O_RDONLY)


class FileStream(Stream):
    reads_in_full = True

    def __init__(self, file: DiskFile | NamelessFile, flags: int) -> None:
        super().__init__()
        self.file = file
        self._flags = flags
        self._offset = 0

    def fetch(self, size: int) -> bytes:
        if self._flags & os.O_WRONLY:
            return b""
        try:
            data = self.file.read(size, self._offset)
        except OSError:
            data = b""
        self._offset += len(data)
        self.fetched_all = not data
        return data

    def store(self, data: bytes) -> int:
        if not self._flags & (os.O_WRONLY | os.O_RDWR):
            return 0
        try:
            offset = self.file.size() if self._flags & os.O_APPEND else self._offset
            self._offset = self.file.write(data, offset)
        except OSError:
            return 0
        self.position += len(data)
        return len(data)

    def move(self, offset: int, whence: int) -> bool | None:
        if not self.file.seekable:
            return None
        try:
            offset += self.file.size() if whence == os.SEEK_END else 0
        except OSError:
            return False
        if whence not in (os.SEEK_SET, os.SEEK_END) or not 0 <= offset <= ZEND_LONG_MAX >> 1:
            return False
        self.position = self._offset = offset
        return True

    def truncate(self, size: int) -> bool:
        if not self._flags & (os.O_WRONLY | os.O_RDWR):
            return False
        try:
            self.file.truncate(size)
        except OSError:
            return False
        return True

    def summarise(self, summary: Callable[[Iterator[bytes]], bytes]) -> bytes:
        if isinstance(self.file, DiskFile) and self.file.seekable:
            return self.file.summarise(summary)
        return super().summarise(summary)

    def close(self) -> None:
        super().close()
        if not self.is_shared:
            self.file.close(may_return=not self.is_brief)
