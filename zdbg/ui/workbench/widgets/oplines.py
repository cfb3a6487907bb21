"""Every op array of the file, with the oplines of the current or the chosen line marked."""

from __future__ import annotations

from collections.abc import Hashable

from zdbg.debugger.views.data import Opline, Spot, Stop
from zdbg.ui.workbench.highlighting import value_spans
from zdbg.ui.workbench.styled_text import Line, skip
from zdbg.ui.workbench.widgets.code_pane import breakpoint_mark, place_mark
from zdbg.ui.workbench.widgets.pane import Pane


def opline_spans(opline: Opline) -> Line:
    line = [(opline.result, "note"), (" = ", "muted")] if opline.result else []
    line.append((opline.opcode, "keyword"))
    for number, operand in enumerate(filter(None, (opline.op1, opline.op2))):
        line.append((", " if number else " ", "muted"))
        if operand.startswith("->"):
            line.append((f"→#{operand[2:]}", "bold function"))
        else:
            line += [(operand, "note")] if operand[0] in "TV" else value_spans(operand)
    return line + [(f" ({opline.meaning})", "muted")] * bool(opline.meaning)


def _is_at(spot: Spot, opline: Opline) -> bool:
    return spot.address == opline.address or spot.function == opline.handler != ""


class OplinesPane(Pane):
    NAME, TITLE = "asm", "Oplines"
    FADES = False
    #: The place last scrolled to. Until it changes, the user's own scrolling is left alone.
    _followed: Hashable = None
    _rows: list[str | Opline] = []
    _current: Opline | None = None
    _digits = 2

    def prepare(self) -> None:
        model, code = self.model, self.model.listing
        self._rows = code.rows if code else []
        self._digits = len(str(len(self._rows)))
        self._current = None if model.is_running else model.snapshot.opline
        opline = model.chosen_opline or model.snapshot.opline
        place = code, opline, model.snapshot.place, self.page
        if code and opline and place != self._followed and opline.address in code.row_at:
            self.reveal(code.row_at[opline.address])
        self._followed = place

    def row_count(self) -> int:
        return len(self._rows)

    def _stops_on(self, opline: Opline) -> list[Stop]:
        stops = self.model.snapshot.stops
        return [stop for stop in stops if any(_is_at(spot, opline) for spot in stop.spots)]

    def _is_current(self, opline: Opline) -> bool:
        return self._current is not None and self._current.address == opline.address

    def _is_related(self, opline: Opline) -> bool:
        php = self.model.snapshot.php
        return opline.line == (self.model.chosen_line or (php and php.line))

    def row(self, index: int) -> Line:
        opline = self._rows[index]
        if isinstance(opline, str):
            return [(f" {opline}", "bold function")]
        aim = self.model.chosen_opline or self._current
        is_target = aim and aim.target == opline.number and self._same_routine(aim, index)
        if self._current and self._is_current(opline):
            opline = self._current  # `set var` may have changed a literal
        before = self._rows[index - 1]
        starts_line = isinstance(before, str) or before.line != opline.line or index == self.top
        php = self.model.snapshot.php
        lines = len(str(len(self.model.sources.documents[php.version].lines))) if php else 1
        return [
            breakpoint_mark(self._stops_on(opline)),
            (f"{opline.line if starts_line else '':>{lines}}", "muted"),
            ("┃", "key") if self._is_related(opline) else ("│", "rule"),
            (
                f"{f'#{opline.number}':>{self._digits + 1}}",
                "bold function" if is_target else "muted",
            ),
            ("»", "key") if is_target else place_mark(self._is_current(opline), opline == aim),
            (" ", ""),
            *skip(opline_spans(opline), self.left),
        ]

    def _same_routine(self, opline: Opline, index: int) -> bool:
        code = self.model.listing
        row = code.row_at.get(opline.address, -1) if code else -1
        return row - opline.number + (opline.target or 0) == index

    def tint(self, index: int) -> str:
        opline = self._rows[index]
        if isinstance(opline, str):
            return ""
        if self._is_current(opline):
            return "current"
        return (
            "selected"
            if opline == self.model.chosen_opline
            else "related" * self._is_related(opline)
        )

    def row_clicked(self, index: int, x: int) -> None:
        opline = self._rows[index]
        if isinstance(opline, Opline) and x < self._digits + 4:
            self._toggle(opline)
        elif isinstance(opline, Opline):
            self.model.choose(opline.line, opline)

    def move(self, rows: int) -> None:
        code, start = self.model.listing, self.model.chosen_opline or self._current
        if code and code.rows:
            index = (code.row_at.get(start.address, 0) if start else 0) + rows
            index = min(max(index, 1), len(code.rows) - 1)
            index += (1 if rows > 0 else -1) * isinstance(code.rows[index], str)
            self.row_clicked(index, self.columns)

    def toggle_breakpoint(self) -> None:
        if opline := self.model.chosen_opline or self._current:
            self._toggle(opline)

    def _toggle(self, opline: Opline) -> None:
        self.model.toggle_breakpoint(self._stops_on(opline), f"*{opline.address:#x}")

    def placeholder(self) -> str:
        code = self.model.listing
        return (
            code.error.replace("`", "'") if code else "Compiling…" * bool(self.model.snapshot.php)
        )
