"""Open files, in a form that a replay can pick up.

A process woken from an earlier fork has none of the descriptors opened since. So a file is a path
and an offset, and the descriptor is opened again by whichever process needs it.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Callable

from zdbg.vm.constants import ZEND_LONG_MAX
from zdbg.vm.hooks import write_all
from zdbg.vm.outside import outside
from zdbg.vm.stdlib.files.memory import MOST_TEMPORARY
from zdbg.vm.stdlib.files.permissions import script_umask
from zdbg.vm.stdlib.files.stream import Stream
from zdbg.vm.values.resource import regular_list

_CREATION = {
    b"r": 0,
    b"w": os.O_CREAT | os.O_TRUNC,
    b"a": os.O_CREAT | os.O_APPEND,
    b"x": os.O_CREAT | os.O_EXCL,
    b"c": os.O_CREAT,
}
_ONLY_AT_FIRST = os.O_CREAT | os.O_TRUNC | os.O_EXCL
#: A larger file that is removed while open can be used only until the debugger goes back.
_MOST_KEPT = 1 << 24


def open_flags(mode: bytes) -> int | None:
    if (creation := _CREATION.get(mode[:1])) is None:
        return None
    return creation | (os.O_RDWR if b"+" in mode else os.O_WRONLY if creation else os.O_RDONLY)


class DiskFile:
    """Raises OSError."""

    def __init__(self, path: bytes, flags: int) -> None:
        self.path = path
        self._flags = flags
        self._descriptor: int | None = None
        if flags & os.O_CREAT:
            self.path, self.seekable = outside.change((path, True), self._open_first)
        else:
            self.path, self.seekable = outside.ask(self._open_first)

    def read(self, size: int, offset: int) -> bytes:
        if self.seekable:
            return outside.ask(lambda: os.pread(self._open(), size, offset))
        return outside.change(b"", lambda: os.read(self._open(), size))

    def write(self, data: bytes, offset: int) -> int:
        """Gives the offset after it."""
        return outside.change(offset + len(data), self._write, data, offset)

    def size(self) -> int:
        return outside.ask(lambda: os.fstat(self._open()).st_size)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)

    def _open_first(self) -> tuple[bytes, bool]:
        with script_umask():
            self._descriptor = os.open(self.path, self._flags, 0o666)
        try:
            os.lseek(self._descriptor, 0, os.SEEK_SET)
        except OSError:
            return self.path, False
        return os.path.realpath(self.path), True

    def _open(self) -> int:
        if self._descriptor is None:
            self._descriptor = os.open(self.path, self._flags & ~_ONLY_AT_FIRST)
        return self._descriptor

    def _write(self, data: bytes, offset: int) -> int:
        if self.seekable:
            os.lseek(self._open(), offset, os.SEEK_SET)
        write_all(self._open(), data)
        return os.lseek(self._open(), 0, os.SEEK_CUR) if self.seekable else 0


class NamelessFile:
    """A file without a path cannot be opened again, so its content is kept in memory."""

    path = b""
    seekable = True

    def __init__(self, content: bytes = b"") -> None:
        self._content = bytearray(content)

    def read(self, size: int, offset: int) -> bytes:
        return bytes(self._content[offset : offset + size])

    def write(self, data: bytes, offset: int) -> int:
        if offset + len(data) > MOST_TEMPORARY:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._content += bytes(max(0, offset - len(self._content)))
        self._content[offset : offset + len(data)] = data
        return offset + len(data)

    def size(self) -> int:
        return len(self._content)

    def close(self) -> None:
        pass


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

    def close(self) -> None:
        self.file.close()


def _open_streams() -> list[FileStream]:
    return [r.ptr for r in regular_list.values() if isinstance(r.ptr, FileStream)]


def remove_or_replace(path: bytes, action: Callable[[], None]) -> None:
    """Runs what takes `path` from its file. Streams on that file go on with a copy in memory."""
    real_path = outside.ask(_real_entry, path)
    streams = [stream for stream in _open_streams() if stream.file.path == real_path]
    content = outside.ask(_small_content, real_path) if streams else None
    outside.change(None, action)
    if content is not None:
        nameless = NamelessFile(content)
        for stream in streams:
            stream.file.close()
            stream.file = nameless


def follow_rename(old: bytes, new: bytes) -> None:
    old, new = outside.ask(_real_entry, old), outside.ask(_real_entry, new)
    for stream in _open_streams():
        if (stream.file.path + b"/").startswith(old + b"/"):
            stream.file.path = new + stream.file.path[len(old) :]


def _real_entry(path: bytes) -> bytes:
    """As a real path, but a link at the end is not followed."""
    folder, name = os.path.split(path.rstrip(b"/"))
    return os.path.join(os.path.realpath(folder), name)


def _small_content(path: bytes) -> bytes | None:
    try:
        with open(path, "rb") as file:
            content = file.read(_MOST_KEPT)
    except OSError:
        return None
    return content if len(content) < _MOST_KEPT else None
