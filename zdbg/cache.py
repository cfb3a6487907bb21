"""Keeps what is slow to derive, such as parser tables and handlers, in the user's cache folder."""

from __future__ import annotations

import marshal
import os
import sys
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from typing import TypeVar

from zdbg.folders import private_folder

T = TypeVar("T")

#: Settled now, since `set environment` changes the variables of this process.
_FOLDER = private_folder("cache")
_INSTALLATION = f"{sys.implementation.cache_tag}-{zlib.crc32(os.fsencode(__file__)):08x}"


def python_files(folder: str, subfolders: Container[str] | None = None) -> Iterator[str]:
    """The modules in a folder and below it: in all its packages, or in those that are named."""
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.path
        elif (
            entry.name.isalpha() and entry.is_dir() and (not subfolders or entry.name in subfolders)
        ):
            yield from python_files(entry.path)


def fingerprint(paths: Iterable[str]) -> str:
    """Changes whenever one of the files does."""
    stamps = [(path, (s := os.stat(path)).st_mtime_ns, s.st_size) for path in paths]
    return f"{zlib.crc32(repr(stamps).encode('ascii', 'backslashreplace')):08x}"


def cached(name: str, version: str, build: Callable[[], T]) -> T:
    """What `build` gives, which `marshal` must be able to store.

    An entry is built again if it is damaged, or was made for another name, version or bytecode.
    A folder that cannot be written is done without.
    """
    if _FOLDER is None:
        return build()
    path = os.path.join(_FOLDER, _INSTALLATION, name)
    label = MAGIC_NUMBER + f"{name}\0{version}\0".encode()
    with suppress(OSError), open(path, "rb") as file:
        # Entries hold code, and the folder may have been open to others once.
        if os.fstat(file.fileno()).st_uid == os.geteuid() and file.read(len(label)) == label:
            checksum, payload = file.read(4), file.read()
            if checksum == _checksum(payload) and payload:
                return marshal.loads(payload)
    value = build()
    payload = marshal.dumps(value)  # type: ignore[arg-type]
    with suppress(OSError):
        _replace(path, label + _checksum(payload) + payload)
    return value


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4)


def _replace(path: str, content: bytes) -> None:
    """Another copy of zdbg may be reading: it sees the old file or the new one, never a part."""
    for folder in (os.path.dirname(os.path.dirname(path)), os.path.dirname(path)):
        os.makedirs(folder, 0o700, exist_ok=True)  # the user may delete them at any time
    draft = f"{path}.{os.getpid()}"
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    os.replace(draft, path)
