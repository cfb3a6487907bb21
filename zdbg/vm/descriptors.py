"""The descriptors of a recorded run. The debugger hands them to whichever process goes on with it.

A file is known by its key: the number of the crossing that opened it.
"""

from __future__ import annotations

import errno
import os
import stat
from typing import NamedTuple

#: Closed files stay open for a while, because a new future may begin before they were closed.
_MOST_KEPT, _MOST_KEPT_BYTES = 64, 1 << 30


class Closed(NamedTuple):
    """What the log says of a file as it is closed: enough to find it again, and no other."""

    key: int
    path: bytes
    flags: int
    identity: tuple[int, ...]


def _identity(status: os.stat_result, flags: int) -> tuple[int, ...]:
    """Inode numbers are used again, so a file must also be unchanged.

    That is not asked of a log or a directory, whose changes are no sign of another file.
    """
    changes = flags & os.O_DIRECTORY or (flags & os.O_APPEND and flags & os.O_WRONLY)
    return status.st_dev, status.st_ino, 0 if changes else status.st_ctime_ns


class Descriptors:
    def __init__(self) -> None:
        self.held: dict[int, int] = {}
        #: Those that the script has closed, oldest first, with the disk space that only they hold.
        self.kept: dict[int, int] = {}

    def __getitem__(self, key: int) -> int:
        if key not in self.held:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        return self.held[key]

    def close(self, key: int, path: bytes, flags: int, keep: bool) -> Closed:
        status = os.fstat(self[key])
        if keep and (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            self.kept[key] = 0 if status.st_nlink else status.st_size
            while len(self.kept) > 1 and (
                len(self.kept) > _MOST_KEPT or sum(self.kept.values()) > _MOST_KEPT_BYTES
            ):
                self.release(next(iter(self.kept)))
        else:
            self.release(key)
        return Closed(key, path, flags, _identity(status, flags))

    def can_reopen(self, file: Closed) -> bool:
        if file.key in self.held:
            return True
        try:
            status = os.stat(file.path)
        except OSError:
            return False
        return not stat.S_ISFIFO(status.st_mode) and _identity(status, file.flags) == file.identity

    def reopen(self, file: Closed) -> None:
        if file.key not in self.held:
            flags = file.flags & ~(os.O_CREAT | os.O_TRUNC | os.O_EXCL)
            self.held[file.key] = os.open(file.path, flags)
        self.kept.pop(file.key, None)

    def release(self, key: int) -> None:
        self.kept.pop(key, None)
        os.close(self.held.pop(key))

    def release_all(self) -> None:
        for key in list(self.held):
            self.release(key)
