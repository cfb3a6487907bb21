"""The colours that workbench.tcss refers to."""

from __future__ import annotations

import os

from textual.theme import Theme

#: Dark, then light.
_COLOURS = {
    "paper": ("#14171f", "#fcfcfa"),
    "ink": ("#d9dee8", "#23272f"),
    "faint": ("#8791a5", "#666e7c"),
    "rule": ("#394152", "#c9ced6"),
    "strip": ("#232937", "#e6e9ee"),
    "blue": ("#7ab3ff", "#0b5cc4"),
    "green": ("#93d48a", "#1c7430"),
    "orange": ("#f5ad70", "#a84b00"),
    "purple": ("#cda0f5", "#7c36c2"),
    "teal": ("#66d4d0", "#06707a"),
    "red": ("#ff8585", "#c42230"),
    "yellow": ("#f2d16b", "#805f00"),
    "here": ("#24406b", "#cde1ff"),
    "near": ("#1c2638", "#ebf2fd"),
    "picked": ("#303748", "#dfe2e8"),
    "fresh": ("#4a3e14", "#fdeeb0"),
}


def make_theme(name: str) -> Theme:
    colours = {colour: pair[name == "light"] for colour, pair in _COLOURS.items()}
    return Theme(
        f"zdbg-{name}",
        primary=colours["blue"],
        background=colours["paper"],
        foreground=colours["ink"],
        dark=name == "dark",
        variables=colours,
    )


def terminal_theme() -> str:
    """Some terminals name their background's colour in COLORFGBG."""
    return "light" if os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15") else "dark"
