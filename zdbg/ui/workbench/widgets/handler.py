"""The handler or the function that it has called: its source, if any, and its variables."""

from __future__ import annotations

import re

from zdbg.debugger.views.data import Source
from zdbg.php.structs import Member
from zdbg.ui.workbench.highlighting import value_spans
from zdbg.ui.workbench.styled_text import Line, fit, flow, prose, restyle, visible
from zdbg.ui.workbench.widgets.code_pane import CodePane


class HandlerPane(CodePane):
    NAME, TITLE = "handler", "Handler"
    _body = range(0)

    def prepare(self) -> None:
        snapshot = self.model.snapshot
        rows = flow([_local(member) for member in snapshot.locals], self.columns - 1)
        has_source = self.model.has_engine_source
        self.above = self._meaning(snapshot.engine)[: self.room // 3 if has_source else self.room]
        most = self.room // 5 if has_source else max(self.room - len(self.above) - 2, 0)
        self.below = [
            restyle(fit([(" ", ""), *row], self.columns), "related") for row in rows[:most]
        ]
        self.follow(snapshot.engine)

    def _meaning(self, source: Source | None) -> list[Line]:
        if source is None or not source.meaning:
            return []
        rows = prose(source.meaning, self.columns - 2, "")
        rows += ([(visible(operand), "muted")] for operand in source.operands)
        return [fit([(" ", ""), *row], self.columns) for row in rows]

    def scroll_to_place(self, source: Source) -> None:
        """Puts the function's first line at the top, if the current line is then in view."""
        self.chosen, lines = 0, self.model.sources.documents[source.version].lines
        later = (n for n in range(source.start, len(lines)) if re.match(r"[\w@]", lines[n]))
        end = next(later, len(lines))
        is_inside = 0 < source.start <= source.focus <= end
        self._body = range(source.start - 1, end) if is_inside else range(len(lines))
        if 0 <= source.focus - source.start < self.page - len(self._whole_rows):
            self.top = source.start - 1
        else:
            self.reveal_line(source.focus)

    def row(self, index: int) -> Line:
        """Dims the file's other functions."""
        row = super().row(index)
        return row if self.line_at(index) - 1 in self._body else restyle(row, over="muted")

    def toggle_line(self, line: int) -> None:
        if self.model.has_engine_source:
            super().toggle_line(line)

    def subtitle(self) -> str:
        if self.source is None:
            return ""
        name = self.source.function or self.source.name
        return name if self.columns > 50 else name.removeprefix("ZEND_").removesuffix("_HANDLER")

    def placeholder(self) -> str:
        if self.source and self.source.meaning:
            return "Its C source comes with this PHP's headers, which are not installed."
        if self.source or self.model.snapshot.opline:
            return "There is no source for this part of the engine."
        return "Click an opline to read its handler. `break ZEND_ECHO` stops in those of an opcode."


def _local(member: Member) -> Line:
    if not member.note:
        return [(member.name, "bold"), (" = ", "muted"), (member.text, "")]
    target = (f"{member.note} ", "muted" if member.note == "zval" else "variable")
    return [(member.name, "bold"), (" → ", "muted"), target, *value_spans(member.text)]
