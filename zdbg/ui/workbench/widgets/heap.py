"""The variables and the heap, with the arrows between them."""

from __future__ import annotations

from zdbg.ui.workbench.heap_drawing import draw_heap
from zdbg.ui.workbench.widgets.pane import Pane


class HeapPane(Pane):
    NAME, TITLE = "heap", "Heap"
    _shown: object = None

    def prepare(self) -> None:
        boxes = self.model.snapshot.heap
        if self._shown != (boxes, self.columns):
            self._shown = boxes, self.columns
            self.rows = (
                [[(" ", ""), *row] for row in draw_heap(boxes, self.columns)] if boxes else []
            )

    def subtitle(self) -> str:
        return "rc is the refcount" if self.rows else ""
