"""A directory's entries in the system's order, with `.` and `..` in their places."""

from __future__ import annotations

import os
import sys
from functools import cache
from typing import Any

#: Where d_name is in 64-bit Linux's struct dirent.
_NAME_OFFSET = 19


def read_directory(descriptor: int) -> list[bytes]:
    """Python leaves those two out. Only Linux's file systems put them anywhere but first."""
    if sys.platform != "linux" or sys.maxsize < 1 << 32:
        return [b".", b"..", *map(os.fsencode, os.listdir(descriptor))]
    import ctypes

    libc, copy = _libc(), os.dup(descriptor)
    if not (directory := libc.fdopendir(copy)):
        os.close(copy)
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    try:
        libc.rewinddir(directory)
        entries = iter(lambda: libc.readdir(directory), None)
        return [ctypes.string_at(entry + _NAME_OFFSET) for entry in entries]
    finally:
        libc.closedir(directory)


def list_directory(path: bytes) -> list[bytes]:
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return read_directory(descriptor)
    finally:
        os.close(descriptor)


@cache
def _libc() -> Any:
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    libc.fdopendir.restype = libc.readdir.restype = ctypes.c_void_p
    for function in libc.readdir, libc.rewinddir, libc.closedir:
        function.argtypes = [ctypes.c_void_p]
    return libc
