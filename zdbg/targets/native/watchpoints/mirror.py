"""All that can be reached from a cell, kept up to date at the cost of what was written.

Its nodes are PHP's counted values, each named by a cell that points to it. Their bytes at the last
look are in the footprint, so the same views read a value as it was and as it is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from zdbg.php.values import IS_ARRAY, IS_OBJECT, IS_REFERENCE, IS_STRING
from zdbg.targets.native.process.footprint import Footprint, ones, pieces
from zdbg.targets.native.process.memory import PAGE
from zdbg.targets.native.values.layout import Layout
from zdbg.targets.native.values.memory import Memory
from zdbg.targets.native.watchpoints.differences import (
    MISSING,
    Comparison,
    Difference,
    Step,
    entries,
    key_value,
    slot_name,
)
from zdbg.targets.native.watchpoints.image import EarlierImage, Image
from zdbg.targets.native.watchpoints.shapes import EMPTY, Cell, Run, Shape, children, shape_of
from zdbg.targets.reachable import Reachable

_ROOT: Cell = -1, 0
_WHOLE = range(1 << 62)


class Mirror(Reachable[Cell]):
    def __init__(self, layout: Layout) -> None:
        super().__init__(_ROOT)
        self.footprint = Footprint()
        #: The cell and the memory before and after the last update.
        self.old_cell = self.cell = MISSING
        self.old, self.new = Memory(layout), Memory(layout)
        self._shapes: dict[Cell, Shape] = {}
        #: For each page: the nodes that lie in it, and all of their bits.
        self._owners: dict[int, set[Cell]] = {}
        self._kept: dict[int, int] = {}
        #: Those bits and their copy before the last update, for the pages that it changed.
        self._before: dict[int, tuple[int, bytes]] = {}
        #: The nodes that it found written to, each with that part of its body.
        self._written: dict[Cell, range] = {}
        #: The shapes, before this update, of the nodes that have come, gone or been written to.
        self._were: dict[Cell, Shape] = {}

    def update(self, image: Image, cell: Cell) -> bool:
        """Catches up with the value, which `cell` now holds. True if it differs."""
        changed_bits = self.footprint.differences(image.page)
        if cell == self.cell and not changed_bits:
            return False
        if not (self._shapes or _is_node(cell)):
            self.old_cell, self.cell, self._written = self.cell, cell, {}
            return True
        self._move_to(image, cell, changed_bits, {})
        return any(True for _ in self._differences())

    def start_from(self, image: Image, cell: Cell) -> None:
        """Catches up with any moment of the same run, at the cost of what differs there."""
        self.footprint.suspects.update(self.footprint.masks)
        fixed = {node: _WHOLE for node, shape in self._shapes.items() if shape is EMPTY}
        self._move_to(image, cell, self.footprint.differences(image.page), fixed)

    def _move_to(
        self, image: Image, cell: Cell, changed_bits: dict[int, int], doubted: dict[Cell, range]
    ) -> None:
        self.old_cell, self.cell, self._before = self.cell, cell, {}
        self.new.look_at(image, None)
        self.old.look_at(EarlierImage(image, self._kept_of), None)
        self._written = self._find_written(changed_bits) | doubted
        gained = [(_ROOT, cell)] if _is_node(cell) else []
        lost = [(_ROOT, self.old_cell)] if _is_node(self.old_cell) else []
        for node in self._written:
            had, has = self._reshape(node)
            if len(had) > 1 and has:
                common = Counter(had) & Counter(has)
                had, has = (list((Counter(it) - common).elements()) for it in (had, has))
            lost += [(node, child) for child in had]
            gained += [(node, child) for child in has]
        self.link(gained)
        self.unlink(lost)
        self._move_footprint(image, changed_bits)

    def _kept_of(self, page: int) -> tuple[int, bytes]:
        now = self._kept.get(page, 0), self.footprint.copies.get(page, b"")
        return self._before.get(page, now)

    # The graph

    def _find_written(self, changed_bits: dict[int, int]) -> dict[Cell, range]:
        written: dict[Cell, range] = {}
        for page, bits in changed_bits.items():
            base = page * PAGE
            low, high = base + _lowest(bits), base + (bits.bit_length() + 7) // 8
            for node in self._owners[page]:
                head, body, _, _ = self._shapes[node]
                if head.start < high and head.end > low and _within(bits, base, head):
                    written.setdefault(node, range(0))
                if body.start < high and body.end > low and (part := _within(bits, base, body)):
                    written[node] = _hull(written.get(node, part), part)
        return written

    def _reshape(self, node: Cell) -> tuple[list[Cell], list[Cell]]:
        """What the part that has been written pointed to, and what it points to."""
        old = self._were[node] = self._shapes[node]
        new = self._shapes[node] = shape_of(self.new, node)
        grown = range(*sorted((old.body.length, new.body.length)))
        is_in_place = old.body[:2] == new.body[:2] and self._keeps_form(node, old)
        part = self._written[node] = _hull(self._written[node], grown) if is_in_place else _WHOLE
        return _held(self.old, old, part), _held(self.new, new, part)

    def _keeps_form(self, node: Cell, shape: Shape) -> bool:
        """A table may become packed, or cease to be, in the same memory."""
        if node[0] != IS_ARRAY or shape is EMPTY:
            return True
        return next(shape.head.rows(self.old))[0] == next(shape.head.rows(self.new))[0]

    def came(self, node: Cell) -> Iterable[Cell]:
        self._were[node] = EMPTY
        shape = self._shapes[node] = shape_of(self.new, node)
        return _held(self.new, shape, _WHOLE)

    def went(self, node: Cell) -> Iterable[Cell]:
        shape = self._shapes.pop(node)
        memory = self.new if node in self._were else self.old
        self._were.setdefault(node, shape)
        self._written.pop(node, None)
        return _held(memory, shape, _WHOLE)

    # The footprint

    def _move_footprint(self, image: Image, changed_bits: dict[int, int]) -> None:
        """All is given up before any is claimed, since one value may lie where another did."""
        footprint, kept, owners = self.footprint, self._kept, self._owners
        masks = {page: footprint.masks[page] for page in changed_bits}
        self._before = {page: self._kept_of(page) for page in changed_bits}
        moves = [
            (node, *_moved(old, self._shapes.get(node, EMPTY))) for node, old in self._were.items()
        ]
        self._were = {}

        def touch(page: int) -> None:
            self._before[page], masks[page] = self._kept_of(page), footprint.masks.get(page, 0)

        for node, given_up, _ in moves:
            for page, bits, _ in (found for run in given_up for found in run.masks()):
                if page not in masks:
                    touch(page)
                kept[page] &= ~bits
                masks[page] &= ~bits
                if not _lies_in(self._shapes.get(node, EMPTY), page):
                    owners[page].discard(node)
        for node, _, claimed in moves:
            for page, bits, mask in (found for run in claimed for found in run.masks()):
                if page not in masks:
                    touch(page)
                kept[page] = kept.get(page, 0) | bits
                masks[page] |= mask
                owners.setdefault(page, set()).add(node)
        for page, mask in masks.items():
            if owners[page]:
                footprint.set_page(page, mask, image.page(page))
            else:
                footprint.drop_page(page)
                del kept[page], owners[page]

    # Saying what has changed

    def _differences(self) -> Iterator[tuple[Cell, Difference]]:
        comparison = Comparison(self.old, self.new)
        for found in comparison.between(self.old_cell, self.cell):
            yield _ROOT, found
        for node, part in self._written.items():
            for found in comparison.within(node, part):
                yield node, found

    def differences(self) -> Iterator[Difference]:
        """Of the last update, each with its steps from the cell."""
        ways: dict[Cell, tuple[list[Step], bool]] = {}
        for node, found in self._differences():
            if node not in ways:
                way = self.way_to(node)
                is_table = len(way) > 1 and self._shapes.get(way[-2], EMPTY).table == node[1]
                ways[node] = list(self._steps(way)), is_table
            steps, is_table = ways[node]
            inner = list(found.steps)
            if is_table and inner:
                inner[0] = "property", inner[0][1]
            yield found._replace(steps=(*steps, *inner))

    def _steps(self, way: list[Cell]) -> Iterator[Step]:
        memory, kind = self.new, "element"
        for holder, node in pairwise(way):
            shape, step_kind, kind = self._shapes.get(holder, EMPTY), kind, "element"
            if holder[0] == IS_OBJECT and shape.table == node[1]:
                kind = "property"
            elif holder[0] == IS_OBJECT:
                slots = (row[::-1] for row in shape.body.rows(memory))
                yield "property", slot_name(memory, holder[1], list(slots).index(node))
            elif holder[0] == IS_ARRAY:
                rows = enumerate(shape.body.rows(memory))
                index = next((index for index, row in rows if row[1::-1] == node), 0)
                for key, _ in entries(memory, holder[1], range(index, index + 1)):
                    yield step_kind, key_value(memory, key)


def _is_node(cell: Cell) -> bool:
    return IS_STRING <= cell[0] <= IS_REFERENCE


def _held(memory: Memory, shape: Shape, part: range) -> list[Cell]:
    found = list(children(memory, shape, shape.body.part(part.start, part.stop)))
    return [*found, (IS_ARRAY, shape.table)] if shape.table else found


def _moved(old: Shape, new: Shape) -> tuple[list[Run], list[Run]]:
    """What is given up, and what is claimed."""
    if old.head != new.head:
        return [old.head, old.body], [new.head, new.body]
    if old.body[:2] != new.body[:2]:
        return [old.body], [new.body]
    common = min(old.body.length, new.body.length)
    return [old.body.part(common, _WHOLE.stop)], [new.body.part(common, _WHOLE.stop)]


def _lies_in(shape: Shape, page: int) -> bool:
    runs = shape.head, shape.body
    return any(it.length and it.start // PAGE <= page <= (it.end - 1) // PAGE for it in runs)


def _lowest(bits: int) -> int:
    """The first byte that is not zero."""
    return ((bits & -bits).bit_length() - 1) // 8


def _within(bits: int, base: int, run: Run) -> range:
    """The structs of a run from the first to the last that has any of these bits of a page."""
    for _, start, end in pieces(max(run.start, base), min(run.end, base + PAGE)):
        if own := bits >> 8 * start & ones(end - start):
            skipped, size = base + start - run.start, run.form.size
            last = skipped + (own.bit_length() - 1) // 8
            return range((skipped + _lowest(own)) // size, last // size + 1)
    return range(0)


def _hull(one: range, other: range) -> range:
    if not (one and other):
        return one or other
    return range(min(one.start, other.start), max(one.stop, other.stop))
