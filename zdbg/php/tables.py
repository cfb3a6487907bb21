"""Columns and sizes, for the reports on memory."""

from __future__ import annotations

from collections.abc import Sequence


def table(header: Sequence[str] | None, rows: Sequence[Sequence[str]], total: int = 0) -> list[str]:
    """A heading that starts with `>` is of numbers. `total` counts the rows left out too."""
    if not rows:
        return []
    cells = [[name.removeprefix(">") for name in header], *rows] if header else rows
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    signs = [">" if name.startswith(">") else "<" for name in header or [""] * len(widths)]
    form = "".join(f"  {{:{sign}{width}}}" for sign, width in zip(signs, widths, strict=True))
    lines = [form.format(*row).rstrip() for row in cells]
    return lines + [f"  ... and {total - len(rows):,} more"] * (total > len(rows))


def amount(size: int) -> str:
    """In PHP's units, of 1,024."""
    for unit, shift in ("GB", 30), ("MB", 20), ("KB", 10):
        if size >> shift:
            return f"{size / (1 << shift):.1f} {unit}"
    return f"{size} B"
