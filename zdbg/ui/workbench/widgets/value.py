"""A picture of the selected zval."""

from __future__ import annotations

from zdbg.debugger.views.data import Path
from zdbg.ui.workbench.value_drawing import draw_value
from zdbg.ui.workbench.widgets.pane import Pane

#: The width of the drawing of a zval's bytes. A pane no wider than this gets no margin.
_NARROWEST = 39


class ValuePane(Pane):
    NAME, TITLE = "value", "Value"
    _pictured: Path | None = None

    def prepare(self) -> None:
        picture = self.model.snapshot.picture
        if picture and picture.path != self._pictured:
            self._pictured, self.top = picture.path, 0
        rows = draw_value(picture, self.columns - 1) if picture else []
        self.rows = [[(" " * (self.columns > _NARROWEST), ""), *row] for row in rows]

    def subtitle(self) -> str:
        picture = self.model.snapshot.picture
        return f"{picture.name}: zval at {picture.address:#x}" if picture else ""

    def placeholder(self) -> str:
        return "A zval is drawn here, byte by byte, with what it points to."
