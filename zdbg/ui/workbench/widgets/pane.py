"""The base of every pane: a title bar with tabs, rows that scroll, and a scroll bar."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual import events
from textual.message import Message

from zdbg.ui.workbench.model import Model
from zdbg.ui.workbench.palette import Palette
from zdbg.ui.workbench.styled_text import Line, fit, prose, restyle, skip, spread, visible, width_of
from zdbg.ui.workbench.widgets.text_widget import TextWidget

_WHEEL_ROWS, _SIDE_STEP, _MARGIN = 3, 8, 2


class Pane(TextWidget):
    #: Its name for the `focus` command, and the label of its tab.
    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    #: Whether it is dimmed while the script runs, since what it shows is then out of date.
    FADES: ClassVar[bool] = True

    @dataclass
    class TabClicked(Message):
        name: str

    def __init__(self, model: Model, palette: Palette) -> None:
        super().__init__(model, palette)
        #: Whether its tab is lit, to show that the arrow keys come here.
        self.is_active = False
        #: The panes that share its place.
        self.tabs: list[Pane] = [self]
        self.rows: list[Line] = []
        #: Rows that stay above and below those that scroll.
        self.above: list[Line] = []
        self.below: list[Line] = []
        #: How far it is scrolled, in rows and cells.
        self.top = self.left = 0
        #: Its size without the title bar and the edge.
        self.columns = self.room = 0

    def prepare(self) -> None:
        """Called before each drawing, to bring the rows up to date with the model."""

    def row_count(self) -> int:
        return len(self.rows)

    def row(self, index: int) -> Line:
        return skip(self.rows[index], self.left)

    def tint(self, index: int) -> str:
        """The style of the row's background."""
        return ""

    def subtitle(self) -> str:
        return ""

    def placeholder(self) -> str:
        """What to say when there are no rows."""
        snapshot = self.model.snapshot
        if snapshot.status == "stopped":
            return ""
        if mistake := self.model.mistake:
            return f"Line {mistake.line} does not compile. Mend the file, and `run` reads it anew."
        if snapshot.status == "idle":
            return "The script has not started."
        if not snapshot.position.end:
            return "The script ended before any of it had run."
        return "The script has ended. `Shift+F6` or `reverse-next` goes back into it."

    def row_clicked(self, index: int, x: int) -> None:
        """`x` counts from the pane's left edge."""

    @property
    def page(self) -> int:
        """How many of the rows that scroll fit in view."""
        return max(self.room - len(self.above) - len(self.below), 1)

    def draw(self, width: int, height: int) -> list[Line]:
        self.columns, self.room = width - 1, height - 1
        self.prepare()
        count = self.row_count()
        self.top = max(min(self.top, count - self.page), 0)
        shown = range(self.top, min(self.top + self.page, count))
        rows = [restyle(fit(self.row(index), self.columns), self.tint(index)) for index in shown]
        if not count:
            rows = [[(" ", ""), *row] for row in prose(self.placeholder(), self.columns - 2)]
        body = [*self.above, *(rows + [[]] * self.page)[: self.page], *self.below][: self.room]
        if self.FADES and self.model.is_running:
            body = [restyle(row, over="text muted") for row in body]
        edges = self._edges(count)
        return [
            self._title(width),
            *([*fit(row, self.columns), edges[y]] for y, row in enumerate(body)),
        ]

    def _edges(self, count: int) -> Line:
        is_last = self.area is not None and self.area.right >= self.app.size.width
        edges = [(" " if is_last else "│", "rule")] * max(self.room, 0)
        if count > self.page and edges:
            length = max(self.room * self.page // count, 1)
            start = (self.room - length) * self.top // (count - self.page)
            edges[start : start + length] = [("┃", "muted")] * length
        return edges

    def _title(self, width: int) -> Line:
        """Tabs that do not fit are counted, and a click on the count brings the next."""
        tabs, first = self.tabs, self.tabs.index(self)
        is_crowded = sum(len(tab.TITLE) + 2 for tab in tabs) >= width
        row: Line = []
        for number, tab in enumerate(tabs[first:] + tabs[:first] if is_crowded else tabs):
            show, more = partial(self._tab_clicked, tab.NAME), f" {len(tabs) - number} more… "
            if is_crowded and number and width_of(row) + len(tab.TITLE + more) + 2 > width:
                self.add_button(row, [(more, "muted")], show)
                break
            style = "muted" if tab is not self else "badge" if self.is_active else "tab"
            self.add_button(row, [(f" {tab.TITLE} ", style)], show)
        room = width - width_of(row) - 1
        subtitle = [(f" {visible(self.subtitle())}", "")] if room > 6 else []
        return restyle(spread(row + subtitle, [("│", "rule")], width), "bar")

    def _tab_clicked(self, name: str) -> None:
        self.post_message(self.TabClicked(name))

    def reveal(self, index: int, centre: bool = True) -> None:
        """Scrolls only if the row is out of view or about to be."""
        margin = min(_MARGIN, (self.page - 1) // 3) if centre else 0
        if not self.top + margin <= index < self.top + self.page - margin:
            nearest = index if index < self.top else index - self.page + 1
            self.top = max(index - (self.page - 1) // 2 if centre else nearest, 0)

    def navigate(self, key: str) -> None:
        far = 1 << 30
        rows = {
            "up": -1,
            "down": 1,
            "pageup": -self.page,
            "pagedown": self.page,
            "home": -far,
            "end": far,
        }
        if key in rows:
            self.move(rows[key])
        else:
            self.left = max(self.left + (_SIDE_STEP if key == "right" else -_SIDE_STEP), 0)

    def move(self, rows: int) -> None:
        """Handles the keys that go up and down. A pane with a selection moves that instead."""
        self.scroll_rows(rows)

    def scroll_rows(self, rows: int) -> None:
        self.top += rows

    def clicked(self, x: int, y: int) -> None:
        row = y - 1 - len(self.above)
        if 0 <= row < self.page and self.top + row < self.row_count():
            self.row_clicked(self.top + row, x)

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._wheel(event, -1)

    def _wheel(self, event: events.MouseEvent, direction: int) -> None:
        if event.shift or event.ctrl:
            self.left = max(self.left + direction * _SIDE_STEP, 0)
        else:
            self.scroll_rows(direction * _WHEEL_ROWS)
        self.redraw()
