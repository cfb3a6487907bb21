"""The variables and the heap, with the arrows between them."""

from __future__ import annotations

from zdbg.debugger.pictures.layout import Layout
from zdbg.debugger.pictures.terminal import Row, as_rows
from zdbg.debugger.views.data import Box
from zdbg.ui.workbench.highlighting import value_spans
from zdbg.ui.workbench.styled_text import Line
from zdbg.ui.workbench.widgets.pane import Pane

_COLUMN_WIDTH, _WIDEST_BOX = 25, 30


class HeapPane(Pane):
    NAME, TITLE = "heap", "Heap"
    #: What the rows were drawn from. Routing the arrows is too slow to repeat for every key.
    _shown: tuple[list[Box], int, object] | None = None

    def prepare(self) -> None:
        boxes, centre = self.model.snapshot.heap, self.model.snapshot.centre
        if self._shown == (boxes, self.columns, centre):
            return
        self._shown, self.rows = (boxes, self.columns, centre), []
        if boxes:
            layout = Layout(boxes, max(self.columns // _COLUMN_WIDTH, 2), _WIDEST_BOX)
            self.rows = [*map(_coloured, as_rows(layout))]
            if centre and (figure := layout.by_address.get(centre[0])):
                self.top = max(figure.y - max(self.page - figure.height, 0) // 2, 0)
                left = figure.x - (self.columns - figure.width) // 2
                self.left = max(min(left, layout.width + 1 - self.columns), 0)

    def subtitle(self) -> str:
        return "rc is the refcount" if self.rows else ""


def _coloured(row: Row) -> Line:
    line = [(" ", "")]
    for text, style in row:
        line += value_spans(text) if style == "value" else [(text, style)]
    return line
