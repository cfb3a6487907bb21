"""The base of every pane and bar: rows of styled text, at a place that the screen chooses."""

from __future__ import annotations

from collections.abc import Callable

from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from zdbg.ui.workbench.model import Model
from zdbg.ui.workbench.palette import Palette
from zdbg.ui.workbench.styled_text import Line, plain, visible, width_of


class TextWidget(Widget):
    def __init__(self, model: Model, palette: Palette) -> None:
        super().__init__()
        self.model, self._palette = model, palette
        #: None while it is out of view.
        self.area: Region | None = None
        self._drawn: list[Line] = []
        self._buttons: list[tuple[range, Callable[[], object]]] = []

    def place(self, area: Region | None) -> None:
        if area != self.area:
            self.area, self._drawn, self.display = area, [], area is not None
            if area is not None:
                self.styles.offset = area.offset
                self.styles.width, self.styles.height = area.size

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        """Only the rows that differ are painted again."""
        if self.area is None:
            return
        self._buttons = []
        old, self._drawn = self._drawn, self.draw(*self.area.size)
        rows = [y for y, line in enumerate(self._drawn) if old[y : y + 1] != [line]]
        if rows:
            self.refresh(*(Region(0, y, self.area.width, 1) for y in rows))

    def render_line(self, y: int) -> Strip:
        line, style = self._drawn[y] if y < len(self._drawn) else [], self._palette.style
        strip = Strip([Segment(visible(text), style(names)) for text, names in line if text])
        return strip.adjust_cell_length(self.size.width, style(""))

    @property
    def text(self) -> str:
        """What is in view."""
        return "\n".join(plain(line).rstrip() for line in self._drawn)

    def add_button(self, row: Line, label: Line, action: Callable[[], object]) -> None:
        """Appends a label to the row, and makes it clickable. Only for the top row."""
        start = width_of(row)
        row += label
        self._buttons.append((range(start, width_of(row)), action))

    def clicked(self, x: int, y: int) -> None:
        """Called for a click that is on no button."""

    def on_click(self, event: events.Click) -> None:
        actions = [action for cells, action in self._buttons if event.x in cells and not event.y]
        if actions:
            actions[0]()
        else:
            self.clicked(event.x, event.y)
