"""The variables and the heap, with the arrows between them."""

from __future__ import annotations

from zdbg.debugger.views.data import Box
from zdbg.ui.workbench.heap_drawing import draw_heap
from zdbg.ui.workbench.widgets.pane import Pane


class HeapPane(Pane):
    NAME, TITLE = "heap", "Heap"
    #: What the rows were drawn from. Routing the arrows is too slow to repeat for every key.
    _shown: tuple[list[Box], int] | None = None

    def prepare(self) -> None:
        boxes = self.model.snapshot.heap
        if self._shown != (boxes, self.columns):
            self._shown = boxes, self.columns
            self.rows = (
                [[(" ", ""), *row] for row in draw_heap(boxes, self.columns)] if boxes else []
            )

    def subtitle(self) -> str:
        return "rc is the refcount" if self.rows else ""
