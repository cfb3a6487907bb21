"""The base of the panes that show source: line numbers, the current line and breakpoints."""

from __future__ import annotations

from collections.abc import Hashable

from zdbg.debugger.views.data import Mistake, Source, Stop
from zdbg.ui.workbench.styled_text import Line, Span, indent_of, skip, visible, wrap
from zdbg.ui.workbench.widgets.pane import Pane

_HANGING = 2


def breakpoint_mark(stops: list[Stop]) -> Span:
    if any(stop.enabled for stop in stops):
        return "◆" if all(stop.condition for stop in stops) else "●", "error"
    return "○" if stops else " ", "muted"


def place_mark(is_current: bool, is_chosen: bool) -> Span:
    return ("▶", "marker") if is_current else ("›" if is_chosen else " ", "key")


class CodePane(Pane):
    FADES = False
    source: Source | None = None
    _mistake: Mistake | None = None
    #: The place last scrolled to. Until it changes, the user's own scrolling is left alone.
    _followed: Hashable = None
    #: The line that the user has pointed at, or 0.
    chosen = 0
    #: The one line that is never cut, and the rows that it takes.
    _whole = 0
    _whole_rows: list[Line] = [[]]

    def follow(self, source: Source | None, mistake: Mistake | None = None) -> None:
        """A mistake is shown below its line."""
        self.source, self._mistake = source, mistake
        self._whole = min(mistake.line if mistake else source.line if source else 0, self.length)
        self._whole_rows = self._wrapped() if self._whole else [[]]
        place = source and (self.model.snapshot.place, source.version, source.focus, mistake)
        if source and (place, self.page, self.columns) != self._followed:
            self.left = 0
            self.scroll_to_place(source)
        self._followed = place, self.page, self.columns

    def _wrapped(self) -> list[Line]:
        line, width = self._text(self._whole), self.columns - self.margin_width
        rows = wrap(line, width, indent_of(line) + _HANGING)
        if self._mistake:
            rows += wrap([(f"↑ {visible(self._mistake.message)}", "error")], width, _HANGING)
        return rows

    def scroll_to_place(self, source: Source) -> None:
        self.reveal_line(self._whole if self._mistake else source.focus)

    def reveal_line(self, line: int, centre: bool = True) -> None:
        extra = len(self._whole_rows) - 1
        first = line - 1 + extra * (line > self._whole)
        self.reveal(first, centre)
        if line == self._whole:
            self.top = min(max(self.top, first + extra + 1 - self.page), first)

    @property
    def length(self) -> int:
        return len(self.model.sources.documents[self.source.version].lines) if self.source else 0

    def row_count(self) -> int:
        return self.length + len(self._whole_rows) - 1

    def line_at(self, index: int) -> int:
        if index < self._whole:
            return index + 1
        return max(index + 2 - len(self._whole_rows), self._whole)

    def _text(self, line: int) -> Line:
        assert self.source is not None
        return self.model.sources.documents[self.source.version].line(line - 1)

    def stops_on(self, line: int) -> list[Stop]:
        place = self.source and (self.source.version[0], line)
        return [
            stop for stop in self.model.snapshot.stops if any(s[:2] == place for s in stop.spots)
        ]

    def _is_current(self, line: int) -> bool:
        return self.source is not None and self.source.line == line and not self.model.is_running

    @property
    def margin_width(self) -> int:
        return len(str(self.length)) + 3

    def row(self, index: int) -> Line:
        line = self.line_at(index)
        if line == self._whole and index >= line:
            return [(" " * self.margin_width, ""), *self._whole_rows[index + 1 - line]]
        is_current, is_wrong = self._is_current(line), self._mistake and line == self._whole
        return [
            breakpoint_mark(self.stops_on(line)),
            (f"{line:>{self.margin_width - 3}}", "bold" if is_current else "muted"),
            ("✗", "error") if is_wrong else place_mark(is_current, line == self.chosen),
            (" ", ""),
            *(self._whole_rows[0] if line == self._whole else skip(self._text(line), self.left)),
        ]

    def tint(self, index: int) -> str:
        line = self.line_at(index)
        return "current" if self._is_current(line) else "selected" * (line == self.chosen)

    def choose(self, line: int) -> None:
        self.chosen = line

    def row_clicked(self, index: int, x: int) -> None:
        line = self.line_at(index)
        if x < self.margin_width:
            self.toggle_line(line)
        else:
            self.choose(0 if line == self.chosen else line)

    def move(self, rows: int) -> None:
        if self.source and self.length:
            line = min(max((self.chosen or self.source.focus) + rows, 1), self.length)
            self.choose(line)
            self.reveal_line(line, centre=False)

    def toggle_breakpoint(self) -> None:
        if self.source:
            self.toggle_line(self.chosen or self.source.focus)

    def toggle_line(self, line: int) -> None:
        if self.source:
            self.model.toggle_breakpoint(self.stops_on(line), f"{self.source.location}:{line}")
