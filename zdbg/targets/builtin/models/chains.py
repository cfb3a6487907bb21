"""The hash slots and collision chains that Zend would have, worked out from an array's keys."""

from __future__ import annotations

from zdbg.vm.constants import HT_INVALID_IDX
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.string import zend_string_hash


def key_hash(key: Key) -> int:
    return key & 0xFFFFFFFFFFFFFFFF if isinstance(key, int) else zend_string_hash(key.val)


class Chains:
    """A new bucket goes to the head of its chain, and a rehash adds them in order again."""

    def __init__(self, ht: ZendArray) -> None:
        self._keys = list(ht.keys or ())
        self._state = _state(ht)
        #: The first bucket of each slot, the one at the lowest address first.
        self.slots = [HT_INVALID_IDX] * (2 if ht.keys is None else ht.size)
        #: Each bucket's `u2.next`.
        self.next = [HT_INVALID_IDX] * len(self._keys)
        for position, key in enumerate(self._keys):
            if ht.data[position].type:
                slot = key_hash(key) & ht.size - 1
                self.next[position], self.slots[slot] = self.slots[slot], position

    def chain(self, slot: int) -> list[int]:
        """The buckets that a lookup in this slot goes through."""
        buckets, position = [], self.slots[slot]
        while position != HT_INVALID_IDX:
            buckets.append(position)
            position = self.next[position]
        return buckets

    def fits(self, ht: ZendArray) -> bool:
        return self._state == _state(ht) and self._keys == (ht.keys or [])


def _state(ht: ZendArray) -> tuple[int, ...]:
    return ht.data_address, ht.size, ht.count


_latest: list[Chains] = []


def hash_chains(ht: ZendArray) -> Chains:
    """The last answer is kept, since a large table takes a while."""
    if not (_latest and _latest[0].fits(ht)):
        _latest[:] = [Chains(ht)]
    return _latest[0]
