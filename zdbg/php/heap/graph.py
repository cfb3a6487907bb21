"""Dominators and cycles of a graph that is nearly a tree. Nodes are numbers, and 0 is the root."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

Edges = Mapping[int, Sequence[int]]


class Graph:
    """A spanning tree in which a parent comes before its children, and the other edges."""

    def __init__(self) -> None:
        self.parents = array("q", [0])
        self.sources, self.targets = array("q"), array("q")

    @cached_property
    def _tangle(self) -> Edges:
        """The other edges and the paths to them. All else hangs from these as plain trees."""
        edges: dict[int, list[int]] = defaultdict(list)
        parents, inside = self.parents, {0}
        for node in {*self.sources, *self.targets}:
            while node not in inside:
                inside.add(node)
                edges[parents[node]].append(node)
                node = parents[node]
        for source, target in zip(self.sources, self.targets, strict=True):
            edges[source].append(target)
        return edges

    @cached_property
    def dominators(self) -> Sequence[int]:
        """For each node, the nearest one that every path to it goes through: by Semi-NCA."""
        nodes, above, before = _depth_first(self._tangle)
        semi = _semidominators(above, before)
        found = self.parents[:]
        for place in range(1, len(nodes)):
            while above[place] > semi[place]:
                above[place] = above[above[place]]
            found[nodes[place]] = nodes[above[place]]
        return found

    @cached_property
    def cyclic(self) -> set[int]:
        """The nodes that lead back to themselves, by Kosaraju's two walks."""
        edges, backwards = self._tangle, defaultdict(list)
        for source, targets in edges.items():
            for target in targets:
                backwards[target].append(source)
        cyclic: set[int] = set()
        seen: set[int] = set()
        for node in reversed(_finishing_order(edges)):
            group = spread([node], backwards, seen)
            if len(group) > 1 or (group and node in edges.get(node, ())):
                cyclic.update(group)
        return cyclic


def sum_upwards(sizes: Sequence[int], parents: Sequence[int]) -> list[int]:
    """Each node's size with those of all below it."""
    sums = list(sizes)
    for node, parent in zip(range(len(sums) - 1, 0, -1), reversed(parents), strict=False):
        sums[parent] += sums[node]
    return sums


def spread(starts: Iterable[int], edges: Edges, seen: set[int]) -> list[int]:
    """The starts and all that they lead to, apart from what has been seen."""
    found = [node for node in starts if node not in seen]
    seen.update(found)
    for node in found:
        for other in edges.get(node, ()):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def _depth_first(edges: Edges) -> tuple[list[int], list[int], list[list[int]]]:
    """The nodes in preorder; and by their places in that, each one's parent and predecessors."""
    nodes, above, places = [0], [0], {0: 0}
    before: list[list[int]] = [[]]
    path = [(0, iter(edges.get(0, ())))]
    while path:
        place, others = path[-1]
        for other in others:
            if other in places:
                before[places[other]].append(place)
            else:
                places[other] = len(nodes)
                path.append((len(nodes), iter(edges.get(other, ()))))
                nodes.append(other)
                above.append(place)
                before.append([])
                break
        else:
            path.pop()
    return nodes, above, before


def _semidominators(above: list[int], before: list[list[int]]) -> list[int]:
    """`least` is the lowest of them on the way from a node up to its `ancestor`."""
    semi, least, ancestor = above[:], above[:], above[:]
    for place in range(len(above) - 1, 0, -1):
        lowest = above[place]
        for other in before[place]:
            if other > place:
                path, top = [], other
                while ancestor[top] > place:
                    path.append(top)
                    top = ancestor[top]
                for below in reversed(path):
                    if least[top] < least[below]:
                        least[below] = least[top]
                    ancestor[below], top = ancestor[top], below
                other = least[other]
            if other < lowest:
                lowest = other
        semi[place] = least[place] = lowest
    return semi


def _finishing_order(edges: Edges) -> list[int]:
    order: list[int] = []
    seen: set[int] = set()
    path: list[tuple[int | None, Iterator[int]]] = [(None, iter(edges))]
    while path:
        for node in path[-1][1]:
            if node in edges and node not in seen:
                seen.add(node)
                path.append((node, iter(edges[node])))
                break
        else:
            if (finished := path.pop()[0]) is not None:
                order.append(finished)
    return order
