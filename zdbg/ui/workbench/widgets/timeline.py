"""The run from its first opline to its last. A click goes to that moment."""

from __future__ import annotations

from functools import partial

from zdbg.debugger.views.data import Position
from zdbg.ui.workbench.styled_text import Line, visible, width_of
from zdbg.ui.workbench.widgets.text_widget import TextWidget

_BUTTONS = {
    " |◀": "record goto begin",
    " ◀ ": "reverse-stepi",
    " ▶ ": "stepi",
    "▶| ": "record goto end",
}


class Timeline(TextWidget):
    track = range(0)

    def _position(self) -> Position:
        position, now = self.model.snapshot.position, self.model.progress
        return position if now is None else Position(now, position.start, max(position.end, now))

    def draw(self, width: int, height: int) -> list[Line]:
        now, start, end, _ = self._position()
        row: Line = []
        for label, command in _BUTTONS.items():
            self.add_button(
                row, [(label, "key" if end else "rule")], partial(self.model.command, command)
            )
        total = f"{end:,}"
        count = f" opline {now:>{len(total)},} of {total} " if end else " nothing has run yet "
        if end and self.model.is_plain:
            count = f" {100 * now // end:>3}% of the run so far "
        if outside := self.model.snapshot.outside:
            count = f" no history: zdbg only looks at {visible(outside)} "
        self.track = range(width_of(row), max(width - len(count), width_of(row) + 2))
        if not end:
            return [[*row, ("─" * len(self.track), "rule"), (count, "muted")]]
        last = len(self.track) - 1
        done = max(round(last * (now - start) / (end - start)), 0) if end > start else last
        return [
            [
                *row,
                ("━" * done, "prompt"),
                ("●", "marker"),
                ("─" * (last - done), "muted"),
                (count, ""),
            ]
        ]

    def clicked(self, x: int, y: int) -> None:
        now, start, end, _ = self._position()
        if x in self.track and end and not self.model.is_running:
            tick = start + round((end - start) * self.track.index(x) / (len(self.track) - 1))
            if tick != now or self.model.snapshot.status == "exited":
                self.model.command(f"record goto {tick}")
