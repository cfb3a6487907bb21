"""Draws a layout with a terminal's line characters."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby

from zdbg.debugger.pictures.layout import Figure, Lane, Layout, note_on
from zdbg.debugger.views.data import Field
from zdbg.system.cells import cell_len

#: Texts, each with the names of its styles. "value" is the text of a PHP value.
Row = list[tuple[str, str]]

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
#: By the sum of the directions in which a line leaves the cell.
_JOINTS = " │││─╯╮┤─╰╭├─┴┬┼"


def as_text(layout: Layout) -> str:
    return "".join("".join(text for text, _ in row).rstrip() + "\n" for row in as_rows(layout))


def as_rows(layout: Layout) -> list[Row]:
    #: For each row, what starts in each cell, and how wide it is.
    grid: list[dict[int, tuple[int, Row]]] = [{} for _ in range(layout.height)]
    for figure in layout.figures:
        for y, row in enumerate(_box(figure, layout), figure.y):
            grid[y][figure.x] = figure.width, row
    for lane in layout.lanes:
        for (y, x), joint in _joints(lane).items():
            if x not in grid[y] or x == lane.x:  # where two cross, the upright one is on top
                grid[y][x] = 1, [(_JOINTS[joint], lane.target.colour)]
        x, head = (lane.target.x - 1, "▶") if lane.goes_on else (lane.start, "◀")
        grid[lane.target.y][x] = 1, [(head, lane.target.colour)]
    return [_joined(pieces) for pieces in grid]


def _joined(pieces: dict[int, tuple[int, Row]]) -> Row:
    row: Row = []
    end = 0
    for x, (width, piece) in sorted(pieces.items()):
        row += [(" " * (x - end), "")] * (x > end) + piece
        end = x + width
    runs = groupby(row, lambda span: span[1])
    return [("".join(text for text, _ in run), style) for style, run in runs]


def _box(figure: Figure, layout: Layout) -> list[Row]:
    edge, inside = figure.colour or "muted", figure.width - 2
    title, note = f" {figure.title} ", f"{note_on(figure.box)} ".lstrip()
    rule = "─" * (inside - cell_len(title + note))
    top = [("┌", edge), (title, f"bold {figure.colour}"), (note, ""), (f"{rule}┐", edge)]
    fields = [_field(figure, field, edge, layout) for field in figure.box.fields]
    return [top, *fields, [(f"└{'─' * inside}┘", edge)]]


def _field(figure: Figure, field: Field, edge: str, layout: Layout) -> Row:
    label, text = figure.texts(field)
    style = "variable" * label.startswith("$") + " changed" * field.changed
    start = [("│", edge), ("*", "marker") if field.changed else (" ", ""), (label, style)]
    room = figure.width - 4 - cell_len(label + text)
    if field.target:
        return [*start, (" " * (room - 1), ""), ("●──", layout.by_address[field.target].colour)]
    body = [(" " * room, ""), (text, "value")]
    return [*start, *(body if label else reversed(body)), (" │", edge)]


def _joints(lane: Lane) -> dict[tuple[int, int], int]:
    """By row and column."""
    x, span, end = lane.x, lane.span, lane.target.y
    joints: dict[tuple[int, int], int] = defaultdict(int)
    for y in span:
        joints[y, x] = _UP * (y > span[0]) | _DOWN * (y < span[-1])
    for y in [*lane.rows, *[end] * (not lane.goes_on)]:
        joints[y, x] |= _LEFT
        joints.update(dict.fromkeys([(y, n) for n in range(lane.start, x)], _LEFT))
    if lane.goes_on:
        joints[end, x] |= _RIGHT
        joints.update(dict.fromkeys([(end, n) for n in range(x + 1, lane.target.x)], _LEFT))
    return joints
