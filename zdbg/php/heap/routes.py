"""Gives the edges of a census their names again: the links from a root to a value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from zdbg.php.heap.census import GARBAGE, Census
from zdbg.php.holders import Holding, garbage_root
from zdbg.php.links import Link, link_to
from zdbg.php.values import IS_ARRAY, IS_DOUBLE, IS_OBJECT, Counted

#: Of a longer route, only so many steps at each end are named.
_MOST_STEPS = 12
#: How far an array is searched for a holder that is not the nearest.
_MOST_SEARCHED = 5000


class Routes:
    def __init__(self, census: Census) -> None:
        self._census, self._parents = census, census.graph.parents
        self._links: dict[int, Link] = {}

    def value(self, node: int) -> Counted:
        return self._census.scanner.value(self._census.handles[node])

    def to(self, node: int) -> Link:
        """The last link of the shortest route. Garbage's starts at the nearest object."""
        nodes = [node]
        while not self._is_start(nodes[-1], node):
            nodes.append(self._parents[nodes[-1]])
        start = nodes.pop()
        link = self._census.roots.get(self._parents[start]) or garbage_root(self.value(start))
        if self._census.owners[start] == GARBAGE:
            link = garbage_root(self.value(start))
        nodes.reverse()
        if (skipped := len(nodes) - 2 * _MOST_STEPS) > 1:
            for inner in nodes[:_MOST_STEPS]:
                link = self._step(link, inner)
            value, nodes = self.value(nodes[-_MOST_STEPS - 1]), nodes[-_MOST_STEPS:]
            link = Link("indirect", f"...({skipped:,} steps)...", None, value, parent=link)
        for inner in nodes:
            link = self._step(link, inner)
        return link

    def _is_start(self, node: int, goal: int) -> bool:
        census, parent = self._census, self._parents[node]
        if not parent or parent in census.roots:
            return True
        is_garbage = node != goal and census.owners[node] == GARBAGE
        return is_garbage and self.value(node).gc_type == IS_OBJECT

    def _step(self, parent: Link, node: int) -> Link:
        if node not in self._links:
            # Siblings are numbered in order, so this element lies no earlier than its rank.
            holder = self._parents[node]
            rank = node - self._parents.index(holder, holder)
            found = self._within(parent, self.value(node), rank, None)
            self._links[node] = next(found, None) or _somewhere(parent, self.value(node))
        self._links[node].parent = parent
        return self._links[node]

    def holders(self, nodes: Iterable[int], most: int) -> dict[int, list[Link]]:
        """So many for each, the nearest first."""
        graph = self._census.graph
        sources = {node: [self._parents[node]] * bool(self._parents[node]) for node in nodes}
        for source, target in zip(graph.sources, graph.targets, strict=True):
            if target in sources and source and len(sources[target]) < most:
                sources[target].append(source)
        return {node: list(self._holders(node, found)) for node, found in sources.items()}

    def _holders(self, node: int, sources: list[int]) -> Iterator[Link]:
        census, value = self._census, self.value(node)
        for place, source in enumerate(sources):
            if source in census.roots:
                yield census.roots[source]
            elif not place and source == self._parents[node]:
                yield self.to(node)
            else:
                is_lost = census.owners[source] == GARBAGE
                holder = self.value(source)
                is_near = is_lost and holder.gc_type == IS_OBJECT
                parent = garbage_root(holder) if is_near else self.to(source)
                found = self._within(parent, value, 0, _MOST_SEARCHED)
                nth = islice(found, sources[:place].count(source), None)
                yield next(nth, None) or _somewhere(parent, value)

    def _within(self, parent: Link, value: Counted, first: int, last: int | None) -> Iterator[Link]:
        """The links from one value to another. An array is searched from a bucket on, and round."""
        holder: Any = parent.value
        if holder.gc_type != IS_ARRAY:
            yield from (
                it for it in Holding(self._census.engine).inside(parent) if it.value == value
            )
            return
        buckets = chain(islice(holder.buckets(), first, last), islice(holder.buckets(), first))
        for key, z in buckets:
            if z.type > IS_DOUBLE and z.value == value:
                is_property = parent.kind == "property table"
                link = link_to("property" if is_property else "element", key, z, holder)
                link.parent = parent
                yield link
            if z.type and key == value:
                yield Link("key", key, None, value, holder, parent)


def _somewhere(parent: Link, value: Counted) -> Link:
    return Link("state", "part", None, value, parent=parent)
