"""Which function a line of PHP 7.0.12's own source lies in, from `c_lines.txt`."""

from __future__ import annotations

import os

from zdbg.targets.source import names_file

_LINES = os.path.join(os.path.dirname(__file__), "c_lines.txt")


def c_function_at(file: str, line: int) -> str | None:
    """`file` may be the end of a path in php-src, or lie in some copy of it."""
    with open(_LINES, encoding="ascii") as table:
        paragraphs = table.read().split("\n\n")[1:]
    for path, *rows in map(str.splitlines, paragraphs):
        if names_file(file, path) or names_file(path, file):
            for first, last, name in map(str.split, rows):
                if int(first) <= line <= int(last):
                    return name
    return None
