"""Breakpoints, watchpoints and catchpoints. A click switches one off or on."""

from __future__ import annotations

from zdbg.debugger.views.data import Stop
from zdbg.ui.workbench.styled_text import Line, spread, visible
from zdbg.ui.workbench.widgets.code_pane import breakpoint_mark
from zdbg.ui.workbench.widgets.pane import Pane

_VERBS = {
    "watchpoint": "watch ",
    "catchpoint": "catch ",
    "dprintf": "dprintf ",
    "temporary": "once ",
}


class BreakpointsPane(Pane):
    NAME, TITLE = "breakpoints", "Breakpoints"
    FADES = False

    def prepare(self) -> None:
        self.rows = [self._line(stop) for stop in self.model.snapshot.stops]

    def _line(self, stop: Stop) -> Line:
        line = [breakpoint_mark([stop]), (f" {stop.number} ", "bold")]
        line += [
            (_VERBS.get(stop.kind, ""), "keyword"),
            (visible(stop.what), "" if stop.enabled else "muted"),
        ]
        line += [(" if ", "keyword"), (visible(stop.condition), "")] * bool(stop.condition)
        return spread(line, [(f" {stop.hits:,}×", "muted")] * bool(stop.hits), self.columns)

    def row_clicked(self, index: int, x: int) -> None:
        stop = self.model.snapshot.stops[index]
        self.model.command(f"{'disable' if stop.enabled else 'enable'} {stop.number}")

    def placeholder(self) -> str:
        if self.model.snapshot.outside:
            return "None: zdbg only looks at this PHP."
        return "None. Click a line number, or type `break 5` or `watch $a`."
