"""One path through a fused function while it is being written."""

from __future__ import annotations

import re
from collections.abc import Mapping

from zdbg.vm.specialiser.fusion.knowledge import Knowledge, is_fixed, slot_number

_SLOT = re.compile(r"\bs\d+\b")


class Path:
    """The lines so far, and what is known at their end."""

    def __init__(self, known: Knowledge, indent: str = "") -> None:
        self.known = known
        self.indent = indent
        self.lines: list[str] = []

    def branch(self) -> Path:
        """The start of an indented block."""
        return Path(self.known.copy(), f"{self.indent} ")

    def line(self, text: str) -> None:
        self.lines.append(self.indent + text)

    def statement(self, text: str) -> None:
        self.prepare(text)
        for line in text.splitlines():
            self.line(line)

    def prepare(self, text: str) -> None:
        """Makes the slots that the text names ready for use."""
        for cell in _SLOT.findall(text):
            if cell not in self.known.bound:
                self.known.bound.add(cell)
                self.line(f"{cell} = slots[{slot_number(cell)}]")
            for field in ("value", "type"):
                if (held := self.known.unwritten.pop((cell, field), None)) is not None:
                    self.line(f"{cell}.{field} = {held}")

    def store(self, cell: str, field: str, text: str) -> None:
        """A temporary is written only once something needs its slot, and often nothing does."""
        if self.known.is_temporary(cell) and is_fixed(text):
            self.known.unwritten[cell, field] = text
        else:
            self.known.unwritten.pop((cell, field), None)
            self.statement(f"{cell}.{field} = {text}")

    def write_temporaries(self, but: Mapping[tuple[str, str], str] | None = None) -> None:
        for (cell, field), text in list(self.known.unwritten.items()):
            if but is None or but.get((cell, field)) != text:
                self.prepare(cell)
