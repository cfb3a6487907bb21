"""Where the panes go in a window of a given size."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from textual.geometry import Region, Size

LAYOUTS = ("split", "src", "asm", "regs", "heap", "cmd")


class Split(NamedTuple):
    is_across: bool
    #: Each part, after its share of the room.
    parts: list[tuple[int, Node]]


#: A string names the panes that share a place, as tabs.
Node: TypeAlias = "str | Split"


def _across(*parts: tuple[int, Node]) -> Split:
    return Split(True, list(parts))


def _down(*parts: tuple[int, Node]) -> Split:
    return Split(False, list(parts))


_LISTS = "stack breakpoints displays"
_FOOT = _across((60, "cmd"), (40, f"output {_LISTS}"))
_WIDE_FOOT = _across(
    (56, "cmd"), (25, _down((6, "stack"), (4, "breakpoints displays"))), (19, "output")
)


def _roomy(name: str, foot: Node, is_wide: bool) -> Node:
    values = _across((56, "variables"), (44, "value heap"))
    if name == "split" and is_wide:
        code = _across((28, "src"), (28, "asm"), (44, "handler"))
        return _down((15, code), (18, values), (12, foot))
    if name == "split":
        code = _across((46, "src"), (54, "asm handler"))
        return _down((8, code), (6, "variables value heap"), (7, foot))
    if name == "cmd":
        data = f"variables value heap output {_LISTS}"
        return _down((1, _across((42, "src asm handler"), (58, data))), (2, "cmd"))
    body = {
        "src": _down((9, "src"), (5, values if is_wide else "variables")),
        "asm": _across(
            (44, _down((2, "src"), (3, "asm"))), (56, _down((3, "handler"), (2, "variables")))
        ),
        "regs": _across((40, _down((1, "src asm handler"), (1, "variables"))), (60, "value heap")),
        "heap": _across((30, _down((1, "src asm handler"), (1, "variables"))), (70, "heap value")),
    }
    return _down((3, body[name]), (1, foot))


def _cramped(name: str, height: int) -> Node:
    first = {"asm": "asm", "regs": "value", "heap": "heap"}.get(name)
    code, data = "src asm handler", f"variables value heap output {_LISTS}"
    if height >= 15 and name in ("split", "src"):
        return _down((1, code), (1, data), (1, "cmd"))
    return _down(
        (5, " ".join(dict.fromkeys(f"{first or ''} {code} {data}".split()))),
        (10 if name == "cmd" else 4, "cmd"),
    )


def is_large(size: Size) -> bool:
    return size.width >= 130 and size.height >= 32


def arrange(name: str, area: Region) -> dict[tuple[str, ...], Region]:
    is_wide = is_large(area.size)
    if name == "help":
        node: Node = _down((6, "help"), (1, "cmd"))
    elif name == "samples":
        node = _down((5, "samples"), (2, "cmd"))
    elif area.width < 70 or area.height < 15:
        node = _cramped(name, area.height)
    else:
        node = _roomy(name, _WIDE_FOOT if is_wide else _FOOT, is_wide)
    return dict(_place(node, area))


def _place(node: Node, area: Region) -> Iterator[tuple[tuple[str, ...], Region]]:
    if isinstance(node, str):
        yield tuple(node.split()), area
        return
    total, done = sum(share for share, _ in node.parts), 0
    length = area.width if node.is_across else area.height
    for share, part in node.parts:
        start, end = length * done // total, length * (done + share) // total
        done += share
        if node.is_across:
            yield from _place(part, Region(area.x + start, area.y, end - start, area.height))
        else:
            yield from _place(part, Region(area.x, area.y + start, area.width, end - start))
