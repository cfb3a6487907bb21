"""Finds the files that a PHP has mapped. A path may be a container's, or lead to a newer file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from zdbg.errors import MemoryFault
from zdbg.targets.native.process.memory import PAGE, Mapping

DELETED = " (deleted)"
#: `strip` changes the ELF header. The rest of the first page has the segments and the build id.
_HEADER = 64


class MappedFiles:
    def __init__(
        self,
        mappings: Callable[[], list[Mapping]],
        read: Callable[[int, int], bytes],
        candidates: Callable[[Mapping], Iterable[str]],
    ) -> None:
        """`candidates` gives the other places where the file of a mapping may be found."""
        self.mappings, self._read, self._candidates = mappings, read, candidates
        self._found: dict[str, str | None] = {}

    def find(self, mapping: Mapping) -> str | None:
        """A path to the very file that a mapping is of, if that can be read."""
        if mapping.path not in self._found:
            first = next((it for it in self.mappings() if it.path == mapping.path), mapping)
            self._search(first)
        return self._found[mapping.path]

    def readable(self) -> list[Mapping]:
        """The mappings of programs and libraries, with the paths at which they were found."""
        mappings = self.mappings()
        code = {it.path for it in mappings if "x" in it.permissions and it.path.startswith("/")}
        for mapping in mappings:
            if mapping.path in code and mapping.path not in self._found:
                self._search(mapping)
        return [it._replace(path=path) for it in mappings if (path := self._found.get(it.path))]

    def _search(self, first: Mapping) -> None:
        paths = *self._candidates(first), first.path.removesuffix(DELETED)
        own = sorted(paths, key=lambda path: path.startswith("/proc/"))  # those die with it
        self._found[first.path] = next((it for it in own if self._matches(it, first)), None)

    def _matches(self, path: str, first: Mapping) -> bool:
        with suppress(OSError):
            if os.path.isfile(path) and not first.offset:
                with open(path, "rb") as file:
                    page = file.read(PAGE)
                with suppress(MemoryFault):  # a core may be set to leave even that page out
                    return page[_HEADER:] == self._read(first.start, len(page))[_HEADER:] != b""
                return page.startswith(b"\x7fELF")
        return False
