"""The way from an engine object to its address, and back. Looking changes nothing in the engine."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from zdbg.targets.builtin.memory.blocks import Block, BlockKey

T = TypeVar("T")
Views: TypeAlias = dict[type, Callable[[Any], Block]]
Locators: TypeAlias = dict[type, Callable[[Any], int]]

#: Where malloc would put things: what the engine gives no address gets one from here on.
_SIDE_START = 0x555555C00010
#: The C stack: temporaries that lie in no frame, array or object take its places in turn.
_STACK_TOP = 0x7FFFFFFFA780
_STACK_PLACES = 4096
_STACK_STRIDE = 96


class ByClass(dict[type, T]):
    """A table by class that also serves subclasses, such as those that watchpoints make."""

    def __missing__(self, kind: type) -> T:
        return self.setdefault(kind, self[kind.__mro__[1]])


class Space:
    def __init__(self) -> None:
        #: How each kind of object is seen as a block; None if it is not.
        self.views: ByClass[Callable[[Any], Block] | None] = ByClass({object: None})
        #: How the address of each kind is found, if it is not the start of its own block.
        self.locators: ByClass[Callable[[Any], int] | None] = ByClass({object: None})
        #: Tries to make the block at an address known, when no pointer to it has been read.
        self.discover: Callable[[int], None] = lambda address: None
        #: The addresses handed out, by key and capacity. They hold in every fork and run.
        self.side: dict[tuple[BlockKey, int], int] = {}
        self.side_top = _SIDE_START
        #: What the user should know about the writes just made.
        self.remarks: list[str] = []
        self.forget()

    def forget(self) -> None:
        self._blocks: dict[int, Block] = {}
        #: Negated, since the heap grows downwards and so new blocks come last.
        self._starts: list[int] = []
        self._nameless: dict[int, Block] = {}
        self._temporaries = 0

    def view(self, thing: Any) -> Block | None:
        if isinstance(thing, Block):
            return thing
        make = self.views[type(thing)]
        return make(thing) if make else None

    def address_of(self, thing: Any) -> int | None:
        """The pointer to a thing, which from now on can be followed. None if it has no C form."""
        if locate := self.locators[type(thing)]:
            return locate(thing)
        block = self.view(thing)
        return None if block is None else self.place(block)

    def place(self, block: Block, address: int = 0) -> int:
        """Makes a block known: at the address given, at its own, or else at one of zdbg's."""
        block.address = address = address or block.address or self._side_address(block)
        if address not in self._blocks:
            insort(self._starts, -address)
        self._blocks[address] = block
        return address

    def _side_address(self, block: Block) -> int:
        if block.key is not None:
            return self.reserve(block.key, block.size)
        known = self._nameless.get(id(block.thing))
        if known is None or known.size < block.size:
            self._nameless[id(block.thing)] = block
            return self._take(_capacity(block.size))
        return known.address

    def reserve(self, key: BlockKey, size: int) -> int:
        """The same address for the same key, until what it stands for outgrows its room."""
        capacity = _capacity(size)
        if (key, capacity) not in self.side:
            self.side[key, capacity] = self._take(capacity)
        return self.side[key, capacity]

    def _take(self, size: int) -> int:
        self.side_top += size
        return self.side_top - size

    def place_temporary(self, block: Block) -> int:
        known = self._nameless.get(id(block.thing))
        if known is not None and self._blocks[known.address].thing is block.thing:
            return self.place(block, known.address)
        address = _STACK_TOP - _STACK_STRIDE * (self._temporaries % _STACK_PLACES)
        self._temporaries += 1
        if address in self._blocks:
            self._nameless.pop(id(self._blocks[address].thing), None)
        self._nameless[id(block.thing)] = block
        return self.place(block, address)

    def known_block(self, address: int) -> Block | None:
        position = bisect_left(self._starts, -address)
        if position == len(self._starts):
            return None
        block = self._blocks[-self._starts[position]]
        return block if address < block.address + block.size else None

    def find_block(self, address: int) -> Block | None:
        """The block that holds an address, even if it has been freed."""
        if (block := self.known_block(address)) is None:
            self.discover(address)
            return self.known_block(address)
        return block

    def side_owner(self, address: int) -> int | None:
        """The address of what points to a block that was placed in another fork."""
        for (key, capacity), start in self.side.items():
            if start <= address < start + capacity:
                return key[1]
        return None


def _capacity(size: int) -> int:
    return max(1 << size.bit_length(), 32)


space = Space()
