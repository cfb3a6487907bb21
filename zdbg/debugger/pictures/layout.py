"""Puts boxes in columns, with lanes for the arrows between them. The unit is a terminal's cell."""

from __future__ import annotations

from typing import NamedTuple

from zdbg.debugger.views.data import Box, Field
from zdbg.system.cells import cell_len, first_cells

#: Names of the workbench's styles. Each box has one, and so have the arrows to it.
COLOURS = ("function", "string", "keyword", "number", "note")
#: The same on paper, where a box without a colour is grey; and what a changed field lies on.
INKS = dict(
    zip(("", *COLOURS), "#57606a #0550ae #116329 #6639ba #953800 #1b7c83".split(), strict=True)
)
CHANGED = "#fff3b0"
_NARROWEST_BOX = 12


def cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else first_cells(text, width - 1) + "…"


def note_on(box: Box) -> str:
    return f"rc {box.refcount}" if box.refcount.isdigit() else box.refcount


class Figure:
    """A box, and where it is. Its title is on row `y`, and each field on a row below."""

    def __init__(self, box: Box, colour: str) -> None:
        self.box, self.colour = box, colour
        self.column = self.x = self.y = self.width = 0
        #: The boxes that point here, each with the number of the field.
        self.sources: list[tuple[Figure, int]] = []

    @property
    def height(self) -> int:
        return len(self.box.fields) + 2

    def rows_from(self, column: int) -> list[int]:
        return [source.y + 1 + n for source, n in self.sources if source.column == column]

    def natural_width(self) -> int:
        fields = (cell_len(field.label + field.text) + 6 for field in self.box.fields)
        return max(cell_len(self.box.title + note_on(self.box)) + 5, _NARROWEST_BOX, *fields)

    @property
    def title(self) -> str:
        return cut(self.box.title, self.width - 5 - cell_len(note_on(self.box)))

    def texts(self, field: Field) -> tuple[str, str]:
        """Its label and its text, as far as they fit."""
        room = self.width - 5
        label = cut(field.label, max(room - cell_len(field.text), room // 2))
        return label, cut(field.text, room - cell_len(label) + (not label))


class Lane(NamedTuple):
    """The upright line that gathers the arrows from one column to one box."""

    x: int
    target: Figure
    #: Where the column ends, and the rows at which arrows leave it.
    start: int
    rows: list[int]

    @property
    def goes_on(self) -> bool:
        """Whether the box is in the next column, rather than the same."""
        return self.target.x > self.x

    @property
    def span(self) -> range:
        return _span([*self.rows, self.target.y])


class Layout:
    def __init__(self, boxes: list[Box], columns: int, widest: int) -> None:
        self.figures = figures = [
            Figure(box, COLOURS[n % len(COLOURS)] if box.address else "")
            for n, box in enumerate(boxes)
        ]
        self.by_address = {figure.box.address: figure for figure in figures}
        for figure in figures:
            for number, field in enumerate(figure.box.fields):
                if field.target:
                    self.by_address[field.target].sources.append((figure, number))
        _choose_columns(figures, columns - 1)
        count = max(figure.column for figure in figures) + 1
        stacks = [[figure for figure in figures if figure.column == n] for n in range(count)]
        self.height = max(_stack_up(stack) for stack in stacks)
        self.lanes: list[Lane] = []
        self.width = x = 0
        for number, stack in enumerate(stacks):
            width = min(max((figure.natural_width() for figure in stack), default=0), widest)
            for figure in stack:
                figure.x, figure.width = x, width
            lanes = _lanes(number, figures, x + width)
            self.lanes += lanes
            self.width = max((lane.x + 1 for lane in lanes), default=x + width)
            x = self.width + 2


def fitted(boxes: list[Box], width: int) -> Layout:
    """The roomiest layout within a width, or else the narrowest that can be read."""
    for columns, widest in (
        (width // 16, 40),
        (width // 20, 30),
        (width // 25, 30),
        (2, 30),
        (2, 22),
    ):
        layout = Layout(boxes, max(columns, 2), widest)
        if layout.width <= width:
            break
    return layout


def _span(rows: list[int]) -> range:
    return range(min(rows), max(rows) + 1)


def _choose_columns(figures: list[Figure], last: int) -> None:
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


def _stack_up(column: list[Figure]) -> int:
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
        figure.y, y = y, y + figure.height
        taken.update(rows)
    return y


def _lanes(column: int, figures: list[Figure], start: int) -> list[Lane]:
    """Leftmost are those that return to this column, then those to the lowest boxes."""
    targets = [figure for figure in figures if figure.rows_from(column)]
    taken: list[tuple[int, range]] = []
    lanes = []
    for target in sorted(targets, key=lambda figure: (figure.column, -figure.y)):
        rows = target.rows_from(column)
        span = _span([*rows, target.y])
        met = (x for x, other in taken if other.start < span.stop and span.start < other.stop)
        taken.append((x := max(met, default=start) + 1, span))
        lanes.append(Lane(x, target, start, rows))
    return lanes
