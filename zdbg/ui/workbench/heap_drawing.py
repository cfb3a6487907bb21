"""Draws boxes in columns, with arrows through the channels between them."""

from __future__ import annotations

from collections import defaultdict

from rich.cells import cell_len

from zdbg.debugger.views.data import Box, Field
from zdbg.ui.workbench.highlighting import value_spans
from zdbg.ui.workbench.styled_text import Line, clip, fit, spread, width_of

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
#: By the sum of the directions in which a line leaves the cell.
_JOINTS = " │││─╯╮┤─╰╭├─┴┬┼"
_COLOURS = ("function", "string", "keyword", "number", "note")
_WIDEST_BOX, _COLUMN_WIDTH, _LONGEST_LABEL = 30, 25, 14


class _Figure:
    """A box, with the column and the row at which it is drawn."""

    def __init__(self, box: Box, colour: str) -> None:
        self.box, self.colour = box, colour
        self.column, self.y = 0, -1
        #: The boxes that point here, each with the number of the field.
        self.sources: list[tuple[_Figure, int]] = []

    def rows_from(self, column: int) -> list[int]:
        return [source.y + 1 + n for source, n in self.sources if source.column == column]

    def heading(self) -> Line:
        count = self.box.refcount
        note = f"rc {count} " if count.isdigit() else count and f"{count} "
        return [(f" {self.box.title} ", f"bold {self.colour}"), (note, "")]

    def natural_width(self) -> int:
        fields = (cell_len(f.label[:_LONGEST_LABEL] + f.text) + 6 for f in self.box.fields)
        return min(max(width_of(self.heading()) + 2, 12, *fields), _WIDEST_BOX)

    def draw(self, width: int, colours: dict[int, str]) -> list[Line]:
        edge = self.colour if self.box.address else "muted"
        title, note = self.heading()
        heading = [*clip([title], width - 2 - len(note[0])), note]
        top = [("┌", edge), *heading, ("─" * (width - 2 - width_of(heading)) + "┐", edge)]
        fields = [_field(field, width, edge, colours) for field in self.box.fields]
        return [top, *fields, [(f"└{'─' * (width - 2)}┘", edge)]]


def _field(field: Field, width: int, edge: str, colours: dict[int, str]) -> Line:
    mark = ("*", "marker") if field.changed else (" ", "")
    style = "variable" if field.label.startswith("$") else ""
    label = clip([(field.label, f"{style} changed" if field.changed else style)], _LONGEST_LABEL)
    if field.target:
        return [("│", edge), mark, *fit(label, width - 5), ("●──", colours[field.target])]
    text = clip(value_spans(field.text), width - 5 - width_of(label) + (not field.label))
    body = spread(label, text, width - 4) if field.label else fit(text, width - 4)
    return [("│", edge), mark, *body, (" │", edge)]


def draw_heap(boxes: list[Box], width: int) -> list[Line]:
    figures = [
        _Figure(box, _COLOURS[n % len(_COLOURS)] if box.address else "")
        for n, box in enumerate(boxes)
    ]
    by_address = {figure.box.address: figure for figure in figures}
    for figure in figures:
        for number, field in enumerate(figure.box.fields):
            if field.target:
                by_address[field.target].sources.append((figure, number))
    _choose_columns(figures, max(width // _COLUMN_WIDTH, 2) - 1)
    columns = [
        [f for f in figures if f.column == n] for n in range(max(f.column for f in figures) + 1)
    ]
    height = max(_stack_up(column) for column in columns)
    colours = {address: figure.colour for address, figure in by_address.items()}
    rows: list[Line] = [[] for _ in range(height)]
    for number, column in enumerate(columns):
        parts = _draw_column(column, height, colours), _draw_channel(number, figures, height)
        for row, left, right in zip(rows, *parts, strict=True):
            row += left + right
    return rows


def _choose_columns(figures: list[_Figure], last: int) -> None:
    """Every arrow goes to the next column or stays in its own, so that none passes a box."""
    for figure in figures:
        figure.column = last if figure.box.address else 0
    while True:
        before = [figure.column for figure in figures]
        for target in figures:
            for source, _ in target.sources:
                target.column = min(target.column, source.column + 1)
                source.column = min(source.column, target.column)
        if before == [figure.column for figure in figures]:
            return


def _stack_up(column: list[_Figure]) -> int:
    """Gives each box its row, and returns the column's height.

    A box goes level with the first arrow to it, but not on a row that arrows to other boxes use.
    """
    y, taken = 0, set[int]()
    column.sort(key=lambda figure: min(figure.rows_from(figure.column - 1), default=1 << 20))
    for figure in column:
        rows = figure.rows_from(figure.column - 1)
        y = max(y, min(rows, default=0))
        while y in taken:
            y += 1
        figure.y, y = y, y + len(figure.box.fields) + 2
        taken.update(rows)
    return y


def _draw_column(column: list[_Figure], height: int, colours: dict[int, str]) -> list[Line]:
    width = max((figure.natural_width() for figure in column), default=0)
    rows: list[Line] = [[(" " * width, "")]] * height
    for figure in column:
        lines = figure.draw(width, colours)
        rows[figure.y : figure.y + len(lines)] = lines
    return rows


def _lanes(column: int, figures: list[_Figure]) -> list[tuple[int, _Figure, range]]:
    """The upright line to each box that this column points to: its x, the box and its rows.

    Leftmost are those that return to this column, then those to the lowest boxes.
    """
    targets = [figure for figure in figures if figure.rows_from(column)]
    lanes: list[tuple[int, _Figure, range]] = []
    for target in sorted(targets, key=lambda figure: (figure.column, -figure.y)):
        ends = [*target.rows_from(column), target.y]
        span = range(min(ends), max(ends) + 1)
        met = (x for x, _, other in lanes if other.start < span.stop and span.start < other.stop)
        lanes.append((max(met, default=0) + 1, target, span))
    return lanes


def _draw_channel(column: int, figures: list[_Figure], height: int) -> list[Line]:
    lanes = _lanes(column, figures)
    width = max((x + 3 for x, _, _ in lanes), default=2)
    rows: list[Line] = [[(" ", "")] * width for _ in range(height)]
    for x, target, span in lanes:
        joints: dict[tuple[int, int], int] = defaultdict(int)
        for y in span:
            joints[y, x] = _UP * (y > span[0]) | _DOWN * (y < span[-1])
        goes_on = target.column > column
        for y in [*target.rows_from(column), *[target.y] * (not goes_on)]:
            joints[y, x] |= _LEFT
            joints.update(dict.fromkeys([(y, n) for n in range(x)], _LEFT))
        if goes_on:
            joints[target.y, x] |= _RIGHT
            joints.update(dict.fromkeys([(target.y, n) for n in range(x + 1, width)], _LEFT))
        for (y, n), joint in joints.items():
            if rows[y][n][0] == " " or n == x:  # where two cross, the upright one is on top
                rows[y][n] = _JOINTS[joint], target.colour
        rows[target.y][-1 if goes_on else 0] = "▶" if goes_on else "◀", target.colour
    return rows
