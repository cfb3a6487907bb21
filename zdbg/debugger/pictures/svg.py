"""Draws a layout as an SVG figure, which needs no font or style from elsewhere."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from zdbg.debugger.pictures.layout import CHANGED, INKS, Figure, Lane, Layout, note_on

#: The size of a cell and of the margin, in pixels. A monospaced letter is 0.6 of its size wide.
_WIDE, _HIGH, _MARGIN, _FONT_SIZE = 10, 26, 16, 16
_FONTS = "Menlo, Consolas, 'DejaVu Sans Mono', monospace"
_TEXT, _HEAD = "#1f2328", 10


def as_svg(layout: Layout) -> str:
    width, height = _x(layout.width) + _MARGIN, _y(layout.height - 1) + _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" font-size="{_FONT_SIZE}" '
        'xml:space="preserve">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        *(part for figure in layout.figures for part in _box(figure)),
        *(part for lane in layout.lanes for part in _arrows(lane)),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _x(cells: float) -> int:
    return round(_MARGIN + cells * _WIDE)


def _y(rows: float) -> int:
    return round(_MARGIN + rows * _HIGH)


def _text(text: str, x: float, row: int, colour: str = _TEXT, more: str = "") -> str:
    place = f'x="{_x(x)}" y="{_y(row + 0.71)}"'
    return f'<text {place} fill="{colour}"{more}>{escape(text, False)}</text>' if text else ""


def _box(figure: Figure) -> Iterator[str]:
    ink, left, right, top = INKS[figure.colour], figure.x, figure.x + figure.width, figure.y

    def rectangle(row: int, rows: int, paint: str) -> str:
        size = f'width="{figure.width * _WIDE}" height="{rows * _HIGH}"'
        return f'<rect x="{_x(left)}" y="{_y(row)}" {size} {paint}/>'

    at_end = ' text-anchor="end"'
    yield rectangle(top, 1, f'fill="{ink}"')
    yield _text(figure.title, left + 1, top, "white", ' font-weight="bold"')
    yield _text(note_on(figure.box), right - 1, top, "white", at_end)
    for row, field in enumerate(figure.box.fields, top + 1):
        label, text = figure.texts(field)
        paint = f'fill="{CHANGED if field.changed else "none"}" stroke="#d8dee4"'
        yield rectangle(row, 1, paint) + _text(label, left + 1, row)
        yield _text(text, right - 1, row, more=at_end) if label else _text(text, left + 1, row)
    yield rectangle(top, figure.height - 1, f'fill="none" stroke="{ink}" stroke-width="2"')


def _arrows(lane: Lane) -> Iterator[str]:
    ink, start, x = INKS[lane.target.colour], _x(lane.start - 1.5), _x(lane.x + 0.5)
    tip, y = _x(lane.target.x if lane.goes_on else lane.start), _y(lane.target.y + 0.5)
    base = tip - _HEAD if lane.goes_on else tip + _HEAD
    for row in lane.rows:
        yield f'<circle cx="{start}" cy="{_y(row + 0.5)}" r="4" fill="{ink}"/>'
        path = f"M{start} {_y(row + 0.5)}H{x}V{y}H{base}"
        yield f'<path d="{path}" fill="none" stroke="{ink}" stroke-width="2"/>'
    yield f'<path d="M{tip} {y}L{base} {y - 5}V{y + 5}Z" fill="{ink}"/>'
