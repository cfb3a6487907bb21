"""What is offered when no script has been named."""

from __future__ import annotations

from zdbg.ui.workbench.styled_text import column, prose
from zdbg.ui.workbench.widgets.pane import Pane

_INVITATION = "Type `tour NAME` for a lesson, or `run FILE.php`. Or click a sample."
_OPEN = " open "


class SamplesPane(Pane):
    NAME, TITLE = "samples", "Samples"

    def prepare(self) -> None:
        samples = self.model.snapshot.samples
        width = max((len(name) for name, _, _ in samples), default=0) + 6
        self.above = [[(" ", ""), *row] for row in prose(_INVITATION, self.columns - 1, "")]
        self.rows = [
            [
                (" ", ""),
                (_OPEN, "bar"),
                (" ", ""),
                *column(f"tour {name}", "key", width),
                (title, ""),
            ]
            for name, title, _ in samples
        ]

    def row_clicked(self, index: int, x: int) -> None:
        name, _, script = self.model.snapshot.samples[index]
        self.model.command(f"file {script}" if x <= len(_OPEN) else f"tour {name}")
