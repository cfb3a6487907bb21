"""php_stream: reading ahead, the position and the end of file, whatever the bytes come from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from zdbg.vm.constants import E_WARNING, ZEND_LONG_MAX
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.request.output import OG
from zdbg.vm.stdlib.builtin.declarations import Refusal
from zdbg.vm.values.heap import heap
from zdbg.vm.values.resource import Resource

CHUNK_SIZE = 8192
BULK_SIZE = 1 << 20


class Stream:
    """A subclass says how bytes are fetched and stored. By itself it has none and takes none."""

    #: Whether a short read is followed by more, up to the size asked for.
    reads_in_full = False
    reads_ahead = True
    #: Whether the function that opened it also closes it.
    is_brief = False
    #: It stays open to the end, for a copy of its descriptor.
    is_shared = False

    def __init__(self) -> None:
        #: What ftell() gives: -1 if it is not known.
        self.position = 0
        #: Set by a fetch that gave nothing, and not by reaching the end.
        self.fetched_all = False
        self._buffer = b""
        self._taken = 0

    def fetch(self, size: int) -> bytes:
        self.fetched_all = True
        return b""

    def store(self, data: bytes) -> int:
        return 0

    def store_unseen(self, data: bytes) -> int:
        """A write to its descriptor that does not go through the stream."""
        position = self.position
        stored, self.position = self.store(data), position
        return stored

    def move(self, offset: int, whence: int) -> bool | None:
        """Sets `position`. None if this kind of stream cannot."""
        return None

    def truncate(self, size: int) -> bool | None:
        """None if this kind of stream cannot."""
        return None

    def summarise(self, summary: Callable[[Iterator[bytes]], bytes]) -> bytes:
        """What a function makes of a stream just opened, which it gets in pieces."""
        return summary(iter(lambda: self.read(BULK_SIZE), b""))

    def close(self) -> None:
        if OG.replaced:
            OG.replaced.update({n: None for n, holder in OG.replaced.items() if holder is self})

    @property
    def at_end(self) -> bool:
        return self.fetched_all and self._taken == len(self._buffer)

    def read(self, size: int) -> bytes:
        parts = [self._take(size)]
        missing = size - len(parts[0])
        while missing:
            heap.require(size - missing)
            chunk = max(CHUNK_SIZE, missing - missing % CHUNK_SIZE)
            if not self._fill(min(chunk if self.reads_ahead else missing, BULK_SIZE)):
                break
            parts.append(self._take(missing))
            missing -= len(parts[-1])
            if not self.reads_in_full:
                break
        return b"".join(parts)

    def read_rest(self, limit: int = -1) -> bytes:
        """A negative limit is none."""
        data = bytearray()
        while len(data) != limit and not (limit > 0 and self.at_end):
            if not (part := self.read(BULK_SIZE if limit < 0 else limit - len(data))):
                break
            data += part
            heap.require(len(data))
        return bytes(data)

    def read_line(self, limit: int = ZEND_LONG_MAX) -> bytes | None:
        line = bytearray()
        while len(line) < limit and not line.endswith(b"\n"):
            if self._taken == len(self._buffer):
                heap.require(len(line))
                if self.fetched_all or not self._fill(CHUNK_SIZE):
                    break
            end = self._buffer.find(b"\n", self._taken) + 1 or len(self._buffer)
            line += self._take(min(end - self._taken, limit - len(line)))
        return bytes(line) or None

    def write(self, data: bytes) -> int:
        if not data:
            return 0
        if self._taken < len(self._buffer) and self.move(self.position, os.SEEK_SET) is not None:
            self._buffer, self._taken = b"", 0
        return self.store(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> bool:
        ahead = {os.SEEK_CUR: offset, os.SEEK_SET: offset - self.position}.get(whence, 0)
        if self.reads_ahead and 0 < ahead <= len(self._buffer) - self._taken:
            self._take(ahead)
        else:
            relative = whence == os.SEEK_CUR
            moved = self.move(self.position + offset, 0) if relative else self.move(offset, whence)
            if moved is None:
                moved = self._skip(offset if relative else -1)
            else:
                self._buffer, self._taken = b"", 0
            if not moved:
                return False
        self.fetched_all = False
        return True

    def _skip(self, count: int) -> bool:
        if count < 0:
            php_error_docref(E_WARNING, "stream does not support seeking")
        return count >= 0 and len(self.read_rest(count)) == count

    def _fill(self, size: int) -> bool:
        self._buffer, self._taken = self.fetch(size), 0
        return bool(self._buffer)

    def _take(self, size: int) -> bytes:
        data = self._buffer[self._taken : self._taken + size]
        self._taken += len(data)
        self.position += len(data)
        return data


def stream_of(resource: Resource) -> Stream:
    if not isinstance(resource.ptr, Stream):
        raise Refusal("supplied resource is not a valid stream resource")
    return resource.ptr
