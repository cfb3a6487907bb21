"""The expressions of `display`."""

from __future__ import annotations

from zdbg.debugger.views.data import Shown
from zdbg.ui.workbench.styled_text import Line, visible, wrap
from zdbg.ui.workbench.widgets.pane import Pane

_STYLES = {"value": "", "error": "error", "off": "muted"}


class DisplaysPane(Pane):
    NAME, TITLE = "displays", "Displays"

    def prepare(self) -> None:
        self.rows = [row for shown in self.model.snapshot.displays for row in self._rows(shown)]

    def _rows(self, shown: Shown) -> list[Line]:
        line = [
            (f"{shown.number}: ", "muted"),
            (visible(shown.expression), "variable"),
            (" = ", "muted"),
        ]
        line.append((visible(shown.text), "changed" if shown.changed else _STYLES[shown.state]))
        first, *others = wrap(line, self.columns - 1)
        rows = [[("*" if shown.changed else " ", "marker"), *first]]
        rows += [[(" ", ""), *row] for row in others]
        return rows + [[(f"    {visible(shown.note)}", "note")]] * bool(shown.note)

    def placeholder(self) -> str:
        return "`display $a` shows an expression here at every stop."
