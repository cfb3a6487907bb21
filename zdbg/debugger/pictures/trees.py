"""A syntax tree: as an outline for the console, and as boxes for a figure."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.debugger.views.data import Box, Field
from zdbg.php.syntax import Node


def outline(node: Node, lead: str = "", indent: str = "") -> Iterator[str]:
    yield f"{lead}{node.kind} {node.detail}".rstrip() + "\n"
    for number, child in enumerate(node.children, 1):
        joint, below = ("└─ ", "   ") if number == len(node.children) else ("├─ ", "│  ")
        yield from outline(child, indent + joint, indent + below)


def tree_boxes(roots: list[Node]) -> list[Box]:
    """A leaf lies in its parent's box."""
    nodes = list(roots)
    boxes = []
    for number, node in enumerate(nodes):
        fields = []
        for position, child in enumerate(node.children):
            if child.children:
                nodes.append(child)
                fields.append(Field(str(position), "", len(nodes)))
            else:
                fields.append(Field(str(position), f"{child.kind} {child.detail}".rstrip()))
        title = f"{node.kind} {node.detail}".rstrip()
        boxes.append(Box(number + 1 if number >= len(roots) else 0, title, "", fields))
    return boxes
