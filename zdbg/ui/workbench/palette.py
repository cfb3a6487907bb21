"""Turns the style names in styled text into the colours that workbench.tcss gives them."""

from __future__ import annotations

from rich.style import Style
from textual.dom import DOMNode

STYLE_NAMES = (
    "text muted rule bold bar tab badge alert key prompt cursor note error keyword variable "
    "function string number comment current related selected changed marker"
).split()


class Palette:
    def __init__(self, node: DOMNode) -> None:
        """The node must have `STYLE_NAMES` as its component classes."""
        self._node = node
        self._styles: dict[str, Style] = {}

    def style(self, names: str) -> Style:
        """Where several names set the same thing, the last wins."""
        if names not in self._styles:
            parts = (self._node.get_component_styles(name) for name in ("text", *names.split()))
            self._styles[names] = Style.combine(part.partial_rich_style for part in parts)
        return self._styles[names]

    def clear(self) -> None:
        """Call it when the theme has changed."""
        self._styles.clear()
