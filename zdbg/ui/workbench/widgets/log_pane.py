"""The base of the panes that follow a growing text. Only the lines in view are wrapped."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.ui.workbench.styled_text import Line, wrap
from zdbg.ui.workbench.widgets.pane import Pane

_FARTHEST_BACK = 5000


class LogPane(Pane):
    FADES = False
    #: How many rows the user has scrolled up.
    back = 0

    def newest_first(self) -> Iterator[Line]:
        raise NotImplementedError

    def wrapped(self, line: Line) -> list[Line]:
        return wrap(line, self.columns - 1)

    def prepare(self) -> None:
        rows: list[Line] = []
        for line in self.newest_first():
            rows += reversed(self.wrapped(line))
            if len(rows) > self.back + self.page:
                break
        self.rows = [[(" ", ""), *row] for row in reversed(rows)]
        self.back = max(min(self.back, len(rows) - self.page), 0)
        self.top = len(rows) - self.page - self.back

    def scroll_rows(self, rows: int) -> None:
        self.back = min(max(self.back - rows, 0), _FARTHEST_BACK)

    def subtitle(self) -> str:
        return f"{self.back} more rows below" if self.back else ""
