"""The latest sources and opline listings. The session sends each only once."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeVar

from zdbg.debugger.views.data import Listing, Opline, Snapshot, Source, Version
from zdbg.ui.workbench.highlighting import PHP, PYTHON, C, Document, Language

K = TypeVar("K")
V = TypeVar("V")

_KEPT = 64


class ListingRows:
    """A file's listing as rows: each routine's title, and then its oplines."""

    def __init__(self, listing: Listing) -> None:
        self.error, self.mistake = listing.error, listing.mistake
        self.rows: list[str | Opline] = []
        for routine in listing.routines:
            self.rows += (routine.title, *routine.oplines)
        oplines = [(n, row) for n, row in enumerate(self.rows) if isinstance(row, Opline)]
        self.row_at = {opline.address: n for n, opline in oplines}
        #: The first opline of each line. A NOP only marks where a function was declared.
        self.first_of = {op.line: op for _, op in reversed(oplines) if op.opcode != "NOP"}


class SourceCache:
    def __init__(self) -> None:
        self.documents: dict[Version, Document] = {}
        self.listings: dict[Hashable, ListingRows] = {}

    def add_sources(self, snapshot: Snapshot) -> None:
        if snapshot.php:
            self._add_source(snapshot.php, PHP)
        if engine := snapshot.engine:
            self._add_source(engine, PYTHON if engine.name.endswith(".py") else C)

    def _add_source(self, source: Source, language: Language) -> None:
        known = self.documents.pop(source.version, None)
        _keep(self.documents, source.version, known or Document(source.lines or [], language))

    def add_listing(self, listing: Listing) -> None:
        _keep(self.listings, listing.key, ListingRows(listing))


def _keep(table: dict[K, V], key: K, value: V) -> None:
    table[key] = value
    if len(table) > _KEPT:
        del table[next(iter(table))]
