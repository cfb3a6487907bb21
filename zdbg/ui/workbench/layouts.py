"""Where the panes go, in a window of a given size and for what they have to show."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from textual.geometry import Region, Size, clamp

LAYOUTS = ("split", "php", "src", "asm", "values", "heap", "cmd")


class Needs(NamedTuple):
    level: str = "php"
    #: The columns that hold most lines of the source, with their numbers.
    source_width: int = 0
    #: The rows of the Variables pane, and those of the console's answer.
    variables: int = 0
    answer: int = 0
    has_output: bool = False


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


_CODE, _DATA, _LISTS = "src asm handler", "variables value heap", "stack breakpoints displays"
#: The least columns that are of use to Oplines, and the most that the source insists on.
_OPLINES_WIDTH, _SOURCE_WIDTH = 44, 72
#: From this width, Stack and Output have room beside other panes.
_MEDIUM_WIDTH, _SIDE_WIDTH = 112, 42


def is_large(size: Size) -> bool:
    return size.width >= 130 and size.height >= 32


def arrange(name: str, area: Region, needs: Needs) -> dict[tuple[str, ...], Region]:
    if name == "help":
        node: Node = _down((6, "help"), (1, "cmd"))
    elif name == "samples":
        node = _down((5, "samples"), (2, "cmd"))
    elif area.width < 70 or area.height < 15:
        node = _cramped(name, area.height)
    elif name == "cmd":
        node = _down((1, _across((1, _CODE), (1, f"{_DATA} output {_LISTS}"))), (2, "cmd"))
    else:
        node = _roomy(name, area.size, needs)
    return dict(_place(node, area))


def _cramped(name: str, height: int) -> Node:
    first = {"asm": "asm", "values": "value", "heap": "heap"}.get(name)
    code, data = ("src", "variables") if name == "php" else (_CODE, _DATA)
    data += f" output {_LISTS}"
    if height >= 15 and first is None and name != "cmd":
        return _down((1, code), (1, data), (1, "cmd"))
    return _down(
        (5, " ".join(dict.fromkeys(f"{first or ''} {code} {data}".split()))),
        (10 if name == "cmd" else 4, "cmd"),
    )


def _roomy(name: str, size: Size, needs: Needs) -> Node:
    """The console is at the foot. It grows for a long answer, up to half of the height."""
    usual = max(size.height * 3 // 10, 7) if name == "split" else max(size.height // 4, 6)
    foot = clamp(needs.answer + 2, usual, max(size.height // 2, usual))
    body = _body(name, Size(size.width, size.height - foot), is_large(size), needs)
    return _down((size.height - foot, body), (foot, _foot(size, needs)))


def _foot(size: Size, needs: Needs) -> Node:
    if not is_large(size):
        has_room = needs.has_output and size.width >= _MEDIUM_WIDTH
        return _across((7, "cmd"), (3, "output")) if has_room else "cmd"
    if not needs.has_output:
        return _across((65, "cmd"), (35, _down((2, "stack"), (1, "breakpoints displays output"))))
    lists = _down((2, "stack"), (1, "breakpoints displays"))
    return _across((54, "cmd"), (26, lists), (20, "output"))


def _body(name: str, size: Size, is_wide: bool, needs: Needs) -> Node:
    width, height = size
    rows = clamp(needs.variables + 1, 4, height * 2 // 5)

    def data(tabs: str, has_room: bool = True) -> Node:
        """Takes in the panes for which the foot has no room."""
        if is_wide:
            return tabs
        if width >= _MEDIUM_WIDTH:
            lists = _LISTS + " output" * (not needs.has_output)
            beside = _across((width - _SIDE_WIDTH, tabs), (_SIDE_WIDTH, lists))
            return beside if has_room else f"{tabs} {lists}"
        if needs.has_output and has_room:
            return _across((2, f"{tabs} {_LISTS}"), (1, "output"))
        return f"{tabs} {_LISTS} output"

    if name in ("values", "heap"):
        left = _down((height - rows, _CODE), (rows, data("variables", has_room=False)))
        if name == "heap":
            return _across((1, left), (2, "heap value"))
        picture = clamp(width // 2, 41, 80)
        return _across((width - picture, left), (picture, "value heap"))
    if name == "asm":
        right = _down((height - rows, "handler"), (rows, data("variables", has_room=False)))
        return _across((44, _down((2, "src"), (3, "asm"))), (56, right))
    if name == "php" and is_wide:
        return _across((55, "src"), (45, data("variables")))
    if name == "src" and is_wide:
        return _across((62, _down((height - rows, "src"), (rows, "variables"))), (38, "value heap"))
    if name != "split":
        return _down((height - rows, "src"), (rows, data("variables")))
    if not is_wide:
        return _down((height - rows, _code(width, needs, "asm handler")), (rows, data(_DATA)))
    if needs.level == "engine":
        code = _across((28, "src"), (28, "asm"), (44, "handler"))
        return _down((1, code), (1, _across((56, "variables"), (44, "value heap"))))
    side = clamp(width * 3 // 8 + 2, 48, 64)
    left = _down((height - rows, _code(width - side, needs, "asm")), (rows, "variables"))
    return _across((width - side, left), (side, _down((1, "handler"), (2, "value heap"))))


def _code(width: int, needs: Needs, others: str) -> Node:
    """At the PHP level the source is served first, and the others become tabs if they must."""
    if needs.level == "engine":
        return _across((40, "src"), (60, others))
    if width - min(needs.source_width, _SOURCE_WIDTH) < _OPLINES_WIDTH:
        return f"src {others}"
    source = clamp(needs.source_width, width * 45 // 100, width - _OPLINES_WIDTH)
    return _across((source, "src"), (width - source, others))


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
