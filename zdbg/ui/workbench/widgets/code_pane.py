"""The base of the panes that show source: line numbers, the current line and breakpoints."""

from __future__ import annotations

from collections.abc import Hashable

from zdbg.debugger.views.data import Source, Stop
from zdbg.ui.workbench.styled_text import Line, Span, skip
from zdbg.ui.workbench.widgets.pane import Pane


def breakpoint_mark(stops: list[Stop]) -> Span:
    if any(stop.enabled for stop in stops):
        return "◆" if all(stop.condition for stop in stops) else "●", "error"
    return "○" if stops else " ", "muted"


def place_mark(is_current: bool, is_chosen: bool) -> Span:
    return ("▶", "marker") if is_current else ("›" if is_chosen else " ", "key")


class CodePane(Pane):
    FADES = False
    source: Source | None = None
    #: The place last scrolled to. Until it changes, the user's own scrolling is left alone.
    _followed: Hashable = None
    #: The line that the user has pointed at, or 0.
    chosen = 0

    def follow(self, source: Source | None) -> None:
        self.source = source
        place = source and (self.model.snapshot.place, source.version, source.focus, self.page)
        if source and place != self._followed:
            self.left = 0
            self.scroll_to_place(source)
        self._followed = place

    def scroll_to_place(self, source: Source) -> None:
        self.reveal(source.focus - 1)

    def row_count(self) -> int:
        return len(self.model.sources.documents[self.source.version].lines) if self.source else 0

    def stops_on(self, line: int) -> list[Stop]:
        place = self.source and (self.source.version[0], line)
        return [
            stop for stop in self.model.snapshot.stops if any(s[:2] == place for s in stop.spots)
        ]

    def _is_current(self, line: int) -> bool:
        return self.source is not None and self.source.line == line and not self.model.is_running

    @property
    def margin_width(self) -> int:
        return len(str(self.row_count())) + 3

    def row(self, index: int) -> Line:
        assert self.source is not None
        line, document = index + 1, self.model.sources.documents[self.source.version]
        return [
            breakpoint_mark(self.stops_on(line)),
            (f"{line:>{self.margin_width - 3}}", "bold" if self._is_current(line) else "muted"),
            place_mark(self._is_current(line), line == self.chosen),
            (" ", ""),
            *skip(document.line(index), self.left),
        ]

    def tint(self, index: int) -> str:
        return "current" if self._is_current(index + 1) else "selected" * (index + 1 == self.chosen)

    def choose(self, line: int) -> None:
        self.chosen = line

    def row_clicked(self, index: int, x: int) -> None:
        if x < self.margin_width:
            self.toggle_line(index + 1)
        else:
            self.choose(0 if index + 1 == self.chosen else index + 1)

    def move(self, rows: int) -> None:
        if self.source and self.row_count():
            line = min(max((self.chosen or self.source.focus) + rows, 1), self.row_count())
            self.choose(line)
            self.reveal(line - 1, centre=False)

    def toggle_breakpoint(self) -> None:
        if self.source:
            self.toggle_line(self.chosen or self.source.focus)

    def toggle_line(self, line: int) -> None:
        if self.source:
            self.model.toggle_breakpoint(self.stops_on(line), f"{self.source.location}:{line}")
