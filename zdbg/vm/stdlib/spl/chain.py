"""A doubly linked list, whose cursors survive the removal of the node that they are on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.heap import efree_size, emalloc
from zdbg.vm.values.zval import Z_TRY_ADDREF, Zval, new_zval

N = TypeVar("N", bound="Node")
_NODE_SIZE = 40


class Node:
    __slots__ = ("data", "next", "prev")

    def __init__(self, data: Zval) -> None:
        """Holds a copy of `data`."""
        self.data = new_zval(data.type, data.value)
        Z_TRY_ADDREF(data)
        self.prev: Self | None = None
        self.next: Self | None = None


class Chain(Generic[N]):
    __slots__ = ("count", "head", "tail")

    def __init__(self) -> None:
        self.head: N | None = None
        self.tail: N | None = None
        self.count = 0

    def __iter__(self) -> Iterator[N]:
        node = self.head
        while node is not None:
            yield node
            node = node.next

    @hot
    def insert(self, node: N, before: N | None) -> None:
        """Without `before`, the node goes at the end."""
        emalloc(_NODE_SIZE)
        after = self.tail if before is None else before.prev
        self._link(after, node)
        self._link(node, before)
        self.count += 1

    @hot
    def remove(self, node: N) -> None:
        """The node keeps its links, so that a cursor can move on from it."""
        efree_size(_NODE_SIZE)
        self._link(node.prev, node.next)
        self.count -= 1

    def _link(self, left: N | None, right: N | None) -> None:
        if left is None:
            self.head = right
        else:
            left.next = right
        if right is None:
            self.tail = left
        else:
            right.prev = left

    def at(self, index: int) -> N:
        """Walks from the nearer end."""
        backwards = index > self.count // 2
        node: Any = self.tail if backwards else self.head
        for _ in range(self.count - 1 - index if backwards else index):
            node = node.prev if backwards else node.next
        return node
