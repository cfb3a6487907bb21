"""Writes boxes in Graphviz's language, which lays them out itself."""

from __future__ import annotations

from html import escape

from zdbg.debugger.pictures.layout import CHANGED, INKS, Figure, Layout, note_on
from zdbg.debugger.views.data import Field


def as_dot(layout: Layout) -> str:
    numbers = {figure: number for number, figure in enumerate(layout.figures)}
    lines = ["rankdir=LR;", 'node [shape=plain, fontname="monospace"];', "edge [penwidth=1.5];"]
    lines += (f"box{numbers[figure]} [label=<{_table(figure)}>];" for figure in layout.figures)
    lines += (
        f'box{numbers[source]}:f{field}:e -> box{number}:title [color="{INKS[figure.colour]}"];'
        for figure, number in numbers.items()
        for source, field in figure.sources
    )
    return "digraph zdbg {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _literal(text: str) -> str:
    """Graphviz reads `\\N` and its like even in an HTML label, and refuses an empty font tag."""
    return escape(text).replace("\\", "\\\\").replace("]", "&#93;") or " "


def _table(figure: Figure) -> str:
    ink, box = INKS[figure.colour], figure.box
    title = _literal(f"{box.title}  {note_on(box)}".rstrip())
    return (
        f'<table border="1" cellborder="0" cellspacing="0" cellpadding="4" color="{ink}">\n'
        f'    <tr><td port="title" colspan="2" bgcolor="{ink}">'
        f'<font color="white"><b>{title}</b></font></td></tr>\n'
        f"{''.join(_row(number, field) for number, field in enumerate(box.fields))}  </table>"
    )


def _row(number: int, field: Field) -> str:
    paint = f' bgcolor="{CHANGED}"' * field.changed
    text = "●" if field.target else _literal(field.text)
    return (
        f'    <tr><td align="left"{paint}>{_literal(field.label)}</td>'
        f'<td port="f{number}" align="right"{paint}>{text}</td></tr>\n'
    )
