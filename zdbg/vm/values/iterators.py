"""EG(ht_iterators): the places of the running `foreach` loops that must see changes."""

from __future__ import annotations

from zdbg.vm.values.array import HashIterator, ZendArray

ht_iterators: list[HashIterator | None] = []


def zend_hash_iterator_add(ht: ZendArray, position: int) -> int:
    if None not in ht_iterators:
        ht_iterators.append(None)
    idx = ht_iterators.index(None)
    ht_iterators[idx] = HashIterator(ht, position)
    return idx


def zend_hash_iterator(idx: int, ht: ZendArray) -> HashIterator:
    """The iterator, moved to the internal pointer of `ht` if its loop's array is another now."""
    iterator = ht_iterators[idx]
    assert iterator is not None
    if iterator.ht is not ht:
        finished = iterator.finished
        iterator.detach()
        iterator = ht_iterators[idx] = HashIterator(ht, len(ht.data) if finished else ht.position)
    return iterator


def zend_hash_iterator_del(idx: int) -> None:
    if iterator := ht_iterators[idx]:
        iterator.detach()
    ht_iterators[idx] = None
    while ht_iterators and ht_iterators[-1] is None:
        ht_iterators.pop()
