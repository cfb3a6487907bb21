"""Adds up a census: by class and type, and by root."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from zdbg.php.heap.census import Census
from zdbg.php.heap.graph import sum_upwards


class Total:
    __slots__ = ("bit", "count", "kind", "largest", "most", "own", "retained")

    def __init__(self, kind: str, bit: int) -> None:
        self.kind, self.bit = kind, bit
        self.count = self.own = self.retained = 0
        #: The node that retains the most, and how much.
        self.largest, self.most = 0, -1


def by_kind(
    census: Census, flags: bytes, sizes: Sequence[int], retained: Sequence[int]
) -> list[Total]:
    """Of the flagged nodes, largest first. What one retains of its own kind counts only once."""
    totals = {kind: Total(kind, 1 << n) for n, kind in enumerate(dict.fromkeys(census.kinds))}
    #: For each node, the bits of the kinds that dominate it, with its own.
    masks = [0] * len(flags)
    columns = count(), flags, census.kinds, census.graph.dominators, sizes, retained
    for node, flag, kind, dominator, size, kept in zip(*columns, strict=False):
        mask = masks[dominator]
        if flag:
            total = totals[kind]
            total.count += 1
            total.own += size
            if not mask & total.bit:
                mask |= total.bit
                total.retained += kept
                if kept > total.most:
                    total.largest, total.most = node, kept
        masks[node] = mask
    return sorted((it for it in totals.values() if it.count), key=lambda it: -it.retained)


def by_root(census: Census, sizes: Sequence[int]) -> list[tuple[int, int]]:
    """Each root with the bytes that it is the nearest root to, largest first."""
    reached = sum_upwards(sizes, census.graph.parents)
    return sorted(((n, reached[n]) for n in census.roots if reached[n]), key=lambda it: -it[1])
