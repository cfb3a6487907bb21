"""Styled text as plain data, measured in a terminal's cells. It is never parsed as markup."""

from __future__ import annotations

from unicodedata import category

from rich.cells import cell_len, set_cell_size

from zdbg.debugger.sources import printable_text

#: Text, and the names of its styles in workbench.tcss with spaces between them.
Span = tuple[str, str]
Line = list[Span]


def visible(text: str, tab_size: int = 4) -> str:
    """Escapes control characters, and those whose width differs between terminals."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or category(char) == "Zs" else f"\\u{{{ord(char):x}}}"
        for char in printable_text(text).expandtabs(tab_size)
    )


def width_of(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def clip(line: Line, width: int) -> Line:
    """Cuts a line that is too long, and ends it in an ellipsis."""
    if width_of(line) <= width:
        return line
    clipped: Line = []
    room = width - 1
    for text, style in line:
        if cell_len(text) > room:
            return [*clipped, (set_cell_size(text, room) + "…", style)] if width > 0 else []
        clipped.append((text, style))
        room -= cell_len(text)
    return clipped


def fit(line: Line, width: int) -> Line:
    clipped = clip(line, width)
    return [*clipped, (" " * (width - width_of(clipped)), "")]


def column(text: str, style: str, width: int) -> Line:
    """Pads or cuts the text to the width, and adds a space."""
    return [*fit([(text, style)], width), (" ", "")]


def spread(left: Line, right: Line, width: int) -> Line:
    """Sets the two at either edge. If they do not fit, the left one is cut."""
    right = clip(right, width)
    return [*fit(left, width - width_of(right)), *right]


def skip(line: Line, cells: int) -> Line:
    """Drops the first cells. Half of a wide character leaves a space."""
    for index, (text, style) in enumerate(line):
        while text and cells > 0:
            text, cells = text[1:], cells - cell_len(text[0])
        if cells <= 0:
            return [(" " * -cells + text, style), *line[index + 1 :]]
    return []


def restyle(line: Line, under: str = "", over: str = "") -> Line:
    """Adds styles to every span: `under` yields to the span's own, and `over` overrides them."""
    return [(text, f"{under} {style} {over}") for text, style in line]


def wrap(line: Line, width: int, indent: int = 0) -> list[Line]:
    """Breaks after a space near the edge, or else at the edge. Later rows get the indent."""
    text, width = plain(line), max(width, 2)
    indent, room = min(indent, (width - 2) // 2), width
    rows: list[Line] = []
    while cell_len(text) > room:
        head = _head(text, room)
        if (
            (space := head.rfind(" ") + 1)
            and len(head) - space < width // 2
            and head[:space].strip()
        ):
            head = head[:space]
        row, line = _divide(line, len(head))
        rows.append(row)
        text, room = text[len(head) :], width - indent
    rows.append(line)
    return [rows[0], *([(" " * indent, ""), *row] for row in rows[1:])]


def indent_of(line: Line) -> int:
    text = plain(line)
    return len(text) - len(text.lstrip(" "))


def _divide(line: Line, length: int) -> tuple[Line, Line]:
    for index, (text, style) in enumerate(line):
        if length < len(text):
            head, tail = (text[:length], style), (text[length:], style)
            return [*line[:index], head] if length else line[:index], [tail, *line[index + 1 :]]
        length -= len(text)
    return line, []


def _head(text: str, cells: int) -> str:
    head = text[:cells]
    while cell_len(head) > cells:
        head = head[:-1]
    return head


def flow(items: list[Line], width: int, gap: str = "  ") -> list[Line]:
    """Puts as many items on each row as fit."""
    rows: list[Line] = []
    for item in items:
        if rows and width_of(rows[-1]) + len(gap) + width_of(item) <= width:
            rows[-1] += [(gap, ""), *item]
        else:
            rows.append(list(item))
    return rows


def prose(text: str, width: int, style: str = "muted") -> list[Line]:
    """Wraps between words and highlights `commands`. Only for zdbg's own sentences."""
    rows: list[Line] = []
    for paragraph in text.split("\n"):
        words: list[Line] = [[]]
        for index, part in enumerate(paragraph.split("`")):
            first, *others = [part] if index % 2 else part.split(" ")
            words[-1].append((first, "key" if index % 2 else style))
            words += [[(word, style)] for word in others]
        rows += flow(words, width, " ")
    return rows


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)
