"""What the script had written by the moment in view."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.ui.workbench.styled_text import Line
from zdbg.ui.workbench.widgets.log_pane import LogPane


class OutputPane(LogPane):
    NAME, TITLE = "output", "Output"

    def newest_first(self) -> Iterator[Line]:
        return self.model.output.newest_first()

    def placeholder(self) -> str:
        return "Nothing written yet."

    def subtitle(self) -> str:
        output = self.model.output
        is_past = output.length < output.written
        return f"{output.length:,} of {output.written:,} bytes" if is_past else super().subtitle()
