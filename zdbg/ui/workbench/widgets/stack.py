"""The call stack at both levels."""

from __future__ import annotations

from zdbg.debugger.views.data import Frame
from zdbg.ui.workbench.highlighting import value_spans
from zdbg.ui.workbench.styled_text import Line, spread
from zdbg.ui.workbench.widgets.pane import Pane

_LEVELS = {"php": "PHP", "engine": "Engine"}


class StackPane(Pane):
    NAME, TITLE = "stack", "Stack"
    _entries: list[Frame | str] = []
    #: The frames at the last drawing. The pane scrolls by itself only when they change.
    _followed: list[Frame] = []

    def prepare(self) -> None:
        snapshot = self.model.snapshot
        self._entries = []
        for level, title in _LEVELS.items():
            if frames := [frame for frame in snapshot.frames if frame.level == level]:
                depth = snapshot.depths.get(level, 0)
                part = f": {len(frames)} of {depth:,} frames" if depth > len(frames) else ""
                self._entries += [title + part] * bool(part or not self.model.is_plain)
                self._entries += frames
        self.rows = [self._line(entry) for entry in self._entries]
        if self._followed != snapshot.frames:
            self._followed, self.top = snapshot.frames, 0
            self.reveal(next((n for n in range(len(self.rows)) if self.tint(n)), 0), centre=False)

    def _line(self, entry: Frame | str) -> Line:
        if isinstance(entry, str):
            return [(f" {entry}", "bold muted")]
        line = [("▶" if entry.selected else " ", "marker"), (f"#{entry.number} ", "muted")]
        name = entry.function
        if len(name) + len(entry.where) + 5 >= self.columns:
            name = name.rpartition("\\")[2]  # the namespace says least
        line.append((name, "function"))
        line += value_spans(f"({entry.arguments})") if entry.arguments else []
        has_room = len(name) + len(entry.where) + 5 < self.columns
        return spread(line, [(f" {entry.where}", "muted")] * has_room, self.columns)

    def tint(self, index: int) -> str:
        entry, level = self._entries[index], self.model.snapshot.level
        return "current" * (isinstance(entry, Frame) and entry.selected and entry.level == level)

    def row_clicked(self, index: int, x: int) -> None:
        if isinstance(frame := self._entries[index], Frame):
            if frame.level != self.model.snapshot.level:
                self.model.command(f"level {frame.level}")
            self.model.command(f"frame {frame.number}")

    def navigate(self, key: str) -> None:
        """Callers are listed below, so the Down key runs the command `up`."""
        if key in ("up", "down") and self.rows:
            self.model.command("up" if key == "down" else "down")
        else:
            super().navigate(key)
