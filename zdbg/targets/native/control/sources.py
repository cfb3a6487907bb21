"""The text of each file that a run has compiled. A server may load one again after an edit."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from zdbg.php.code import path_of
from zdbg.system.files import content_of
from zdbg.targets.native.values.functions import OpArray


class _Version(NamedTuple):
    since: int
    source: bytes


class Sources:
    def __init__(self) -> None:
        self._versions: dict[str, list[_Version]] = {}
        self._edited: set[str] = set()
        #: Where opcache has a file's oplines. It gives those out for a while after an edit.
        self._cached: dict[str, int] = {}

    def read(self, script: OpArray, count: int) -> bytes:
        """The source of what has just been compiled. Empty if it is no file, or has not changed."""
        path, is_cached = path_of(script), not script.get("refcount")
        if is_cached and self._cached.get(path) == script.opcodes_address:
            return b""
        self._cached[path] = script.opcodes_address if is_cached else 0
        if not (source := content_of(path)):
            return b""
        if versions := self._versions.setdefault(path, []):
            if versions[-1].source == source:
                return b""
            self._edited.add(path)
        versions.append(_Version(count, source))
        return source

    def edited(self, count: int) -> Iterator[tuple[str, bytes]]:
        """Each file that has several versions, as it was when so many oplines had begun."""
        for path in self._edited:
            versions = self._versions[path]
            later = bisect_right(versions, count, key=lambda version: version.since)
            yield path, versions[max(later - 1, 0)].source
