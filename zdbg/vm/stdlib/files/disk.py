"""An open file of the system's, in a form that a replay can pick up."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from zdbg.system.files import write_all
from zdbg.vm.hooks import TERMINAL, hooks
from zdbg.vm.outside import outside
from zdbg.vm.stdlib.files.listing import read_directory
from zdbg.vm.stdlib.files.permissions import script_umask
from zdbg.vm.stdlib.files.stream import BULK_SIZE

T = TypeVar("T")

_SEEKABLE, _PIPE, _TERMINAL = range(3)


class DiskFile:
    """Raises OSError."""

    def __init__(self, path: bytes, flags: int) -> None:
        self._path, self._flags = path, flags
        self._key = outside.crossings
        #: A descriptor that no other process will need, since its opening was not recorded.
        self._private: int | None = None
        self._writing = self._effect("write to")
        if flags & os.O_CREAT:
            self._kind = outside.commit(self._writing, _SEEKABLE, self._open)
        else:
            self._kind = outside.ask(self._open)
        self.seekable = self._kind == _SEEKABLE

    def read(self, size: int, offset: int) -> bytes:
        if self.seekable:
            return outside.ask(lambda: os.pread(self._descriptor, size, offset))
        if self._kind == _TERMINAL and hooks.read_terminal:
            return outside.commit("read from the terminal", b"", hooks.read_terminal, size)
        effect = self._effect("read from")
        return outside.commit(effect, b"", lambda: os.read(self._descriptor, size))

    def write(self, data: bytes, offset: int) -> int:
        """Gives the offset after it."""
        if self._kind == _TERMINAL and hooks.read_terminal:
            hooks.write(TERMINAL, data)
            return 0
        return outside.commit(self._writing, offset + len(data), self._write, data, offset)

    def truncate(self, size: int) -> None:
        effect = self._effect("truncate")
        outside.commit(effect, None, lambda: os.ftruncate(self._descriptor, size))

    def size(self) -> int:
        return outside.ask(lambda: os.fstat(self._descriptor).st_size)

    def names(self) -> list[bytes]:
        """Of a directory."""
        return outside.ask(lambda: read_directory(self._descriptor))

    def summarise(self, summary: Callable[[Iterator[bytes]], T]) -> T:
        """In one crossing, so that the log holds the result and not the content."""
        return outside.ask(lambda: summary(self._pieces()))

    def copy_from(self, source: DiskFile) -> None:
        def copy() -> None:
            for piece in source._pieces():
                write_all(self._descriptor, piece)

        outside.commit(self._writing, None, copy)

    def close(self, may_return: bool) -> None:
        """`may_return` says whether the script could be stopped while the file was open."""
        if self._private is not None:
            os.close(self._private)
        if outside.log is not None and not outside.pretends:
            with suppress(OSError):
                close = outside.descriptors.close
                outside.ask(close, self._key, self._path, self._flags, may_return)

    @property
    def _descriptor(self) -> int:
        return outside.descriptors[self._key] if self._private is None else self._private

    def _effect(self, verb: str) -> str:
        return "" if self._path == b"/dev/null" else f"{verb} {os.fsdecode(self._path)}"

    def _create(self) -> int:
        with script_umask():
            return os.open(self._path, self._flags, 0o666)

    def _open(self) -> int:
        descriptor = self._create()
        if outside.log is None or outside.muted:
            self._private = descriptor
        else:
            outside.descriptors.held[self._key] = descriptor
        if os.isatty(descriptor):
            with suppress(OSError):
                os.tcgetpgrp(descriptor)  # it fails for any terminal but this process's own
                return _TERMINAL
        try:
            os.lseek(descriptor, 0, os.SEEK_SET)
        except OSError:
            return _PIPE
        return _SEEKABLE

    def _write(self, data: bytes, offset: int) -> int:
        descriptor = self._descriptor
        if self.seekable:
            os.lseek(descriptor, offset, os.SEEK_SET)
        write_all(descriptor, data)
        return os.lseek(descriptor, 0, os.SEEK_CUR) if self.seekable else 0

    def _pieces(self) -> Iterator[bytes]:
        """As in a stream, an error is the end of the file."""
        offset = 0
        with suppress(OSError):
            while piece := os.pread(self._descriptor, BULK_SIZE, offset):
                offset += len(piece)
                yield piece


class ScratchFile(DiskFile):
    """It has no name, so nothing outside can tell what is written to it."""

    def __init__(self) -> None:
        super().__init__(b"", os.O_RDWR | os.O_CREAT)

    def _effect(self, verb: str) -> str:
        return ""

    def _create(self) -> int:
        from tempfile import TemporaryFile

        with TemporaryFile() as file:
            return os.dup(file.fileno())
