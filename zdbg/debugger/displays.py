"""Expressions that are printed at every stop, as data."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zdbg.cview.examine import Format
    from zdbg.cview.scope import Scope


class Display:
    def __init__(self, number: int, format: Format) -> None:
        self.number = number
        self.format = format
        self.enabled = True
        #: The engine function whose variables it uses. It is shown only there.
        self.function: str | None = None

    @property
    def examines(self) -> bool:
        return bool(self.format.size) or self.format.letter in ("s", "i")

    @property
    def letters(self) -> str:
        format = self.format
        if self.examines:
            return f"/{format.count}{format.size or 'b'}{format.letter or 'x'} "
        return f"/{format.letter} " if format.letter else ""

    def is_in_scope(self, scope: Scope) -> bool:
        return self.function in (None, scope.frame and scope.frame.name)


class Displays:
    def __init__(self) -> None:
        self.entries: dict[int, Display] = {}
        self.last_number = 0
