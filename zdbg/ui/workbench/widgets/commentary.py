"""A tour's commentary, which stays across the top for as long as its step lasts."""

from __future__ import annotations

from zdbg.debugger.views.data import Commentary
from zdbg.ui.workbench.styled_text import Line, prose, visible, wrap
from zdbg.ui.workbench.widgets.pane import Pane


class CommentaryPane(Pane):
    NAME, TITLE = "tour", "Tour"
    FADES = False
    _shown: Commentary | None = None

    def _wrapped(self, width: int) -> list[Line]:
        said = self.model.snapshot.commentary
        rows: list[Line] = []
        for text, style in said.paragraphs if said else ():
            shown, room = visible(text), width - 2
            lines = [[(shown, style)]] if shown.count("`") % 2 else prose(shown, room, style)
            rows += ([(" ", ""), *row] for line in lines for row in wrap(line, room))
        return rows

    def height_in(self, width: int, height: int) -> int:
        """What it takes of an area. It scrolls only if it would leave the rest under a third."""
        if self.model.snapshot.commentary is None:
            return 0
        return min(len(self._wrapped(width)) + 1, height * 2 // 3)

    def prepare(self) -> None:
        said, self.rows = self.model.snapshot.commentary, self._wrapped(self.columns + 1)
        if said != self._shown:
            self._shown, self.top = said, len(self.rows) if said and said.is_asking else 0

    def subtitle(self) -> str:
        said = self.model.snapshot.commentary
        return f"{said.progress}  ·  {said.title}" if said else ""

    def placeholder(self) -> str:
        return ""
