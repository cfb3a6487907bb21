"""What can be reached from a root, kept up to date at the cost of the edges that come and go."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

N = TypeVar("N", bound=Hashable)


class Reachable(Generic[N]):
    """A node may point to another more than once."""

    def __init__(self, root: N) -> None:
        self.root = root
        #: How often each of its holders points to a node.
        self.holders: dict[N, dict[N, int]] = {root: {}}

    def came(self, node: N) -> Iterable[N]:
        """A node can now be reached. Gives what it points to."""
        raise NotImplementedError

    def went(self, node: N) -> Iterable[N]:
        """A node can no longer be reached. Gives what it pointed to."""
        raise NotImplementedError

    def link(self, edges: list[tuple[N, N]]) -> None:
        """Each edge is a holder and a node."""
        while edges:
            holder, node = edges.pop()
            if (holders := self.holders.get(node)) is None:
                self.holders[node] = {holder: 1}
                edges += [(node, child) for child in self.came(node)]
            else:
                holders[holder] = holders.get(holder, 0) + 1

    def unlink(self, edges: list[tuple[N, N]]) -> None:
        survivors: dict[N, None] = {}
        while edges or survivors:
            if edges:
                holder, node = edges.pop()
                if holder not in (holders := self.holders.get(node, {})):
                    continue
                holders[holder] -= 1
                if holders[holder]:
                    continue
                del holders[holder]
                if holders:
                    survivors[node] = None
                    continue
            elif (node := survivors.popitem()[0]) not in self.holders or self.way_to(node):
                continue
            del self.holders[node]  # nothing holds it, or only a cycle that has been cut off
            edges += [(node, child) for child in self.went(node)]

    def way_to(self, node: N) -> list[N]:
        """The nodes from the root to it. Empty if there is no way."""
        way, seen = [(node, iter(self.holders[node]))], {node}
        while way and way[-1][0] != self.root:
            holder = next((found for found in way[-1][1] if found not in seen), None)
            if holder is None:
                way.pop()
            else:
                seen.add(holder)
                way.append((holder, iter(self.holders.get(holder, ()))))
        return [found for found, _ in reversed(way)]
