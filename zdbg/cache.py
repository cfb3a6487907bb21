"""Keeps what is slow to derive, such as parser tables and handlers, in the user's cache folder."""

from __future__ import annotations

import marshal
import os
import sys
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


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

    A damaged or outdated entry is built again, and a folder that cannot be written is done without.
    """
    path = os.path.join(_folder(), name)
    try:
        with open(path, "rb") as file:
            checksum, payload = file.read(4), file.read()
        if checksum == _checksum(version, payload):
            return marshal.loads(payload)
    except OSError:
        pass
    value = build()
    payload = marshal.dumps(value)  # type: ignore[arg-type]
    try:
        _replace(path, _checksum(version, payload) + payload)
    except OSError:
        pass
    return value


def _folder() -> str:
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    installation = zlib.crc32(os.fsencode(__file__))
    return os.path.join(root, "zdbg", f"{sys.implementation.cache_tag}-{installation:08x}")


def _checksum(version: str, payload: bytes) -> bytes:
    return zlib.crc32(payload, zlib.crc32(version.encode())).to_bytes(4)


def _replace(path: str, content: bytes) -> None:
    """Another copy of zdbg may be reading: it sees the old file or the new one, never a part."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.getpid()}"
    with open(draft, "wb") as file:
        file.write(content)
    os.replace(draft, path)
