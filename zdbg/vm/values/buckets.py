"""How an array gets its buckets, grows, closes its holes and turns from packed to hashed."""

from __future__ import annotations

from bisect import bisect_left

from zdbg.vm.macro import macro
from zdbg.vm.values.array import HT_DATA_SIZE, HashTable, Key, ZendArray
from zdbg.vm.values.heap import efree, efree_size, emalloc, take_memory
from zdbg.vm.values.zval import Zval


@macro
def allocate_buckets(ht: ZendArray) -> None:
    """The hash slots lie before arData: two for a packed array, else one for each bucket."""
    if ht.keys is None:
        ht.data_address = emalloc(ht.size * 32 + 8) + 8
    else:
        ht.data_address = emalloc(ht.size * 36) + ht.size * 4


@macro
def free_buckets(ht: ZendArray) -> None:
    efree(ht.data_address - (8 if ht.keys is None else ht.size * 4), HT_DATA_SIZE(ht))


def number_cells(ht: ZendArray) -> None:
    """A cell with a string key knows its bucket, so that deleting it finds the key to release."""
    for position, cell in enumerate(ht.data):
        cell.u2 = position


def zend_hash_real_init(ht: HashTable, packed: bool) -> None:
    """Gives an array its buckets ahead of its first element."""
    zend_hash_real_init_ex(ht, packed)


def zend_hash_real_init_ex(ht: HashTable, packed: bool) -> None:
    """Gives an empty array its buckets."""
    if not packed:
        ht.keys = []
        ht.index = {}
    allocate_buckets(ht)


def zend_hash_packed_grow(ht: HashTable) -> None:
    """Doubles a packed array."""
    efree_size(HT_DATA_SIZE(ht))
    ht.size *= 2
    ht.data_address = take_memory(HT_DATA_SIZE(ht)) + 8


def zend_hash_extend(ht: HashTable, size: int, packed: bool) -> None:
    """Makes room at once for the elements to come, in a table that is still empty."""
    ht.size = max(ht.size, 1 << (size - 1).bit_length())
    zend_hash_real_init_ex(ht, packed)


def zend_hash_packed_to_hash(ht: HashTable) -> None:
    """Gives a packed array the hash slots that a string key or a key out of order needs."""
    free_buckets(ht)
    ht.keys = list(range(len(ht.data)))
    ht.index = {h: cell for h, cell in enumerate(ht.data) if cell.type}
    allocate_buckets(ht)
    zend_hash_rehash(ht)


def zend_hash_do_resize(ht: HashTable) -> None:
    """Makes room in a full table: by closing its holes if it has enough, else by doubling."""
    if len(ht.data) <= ht.count + (ht.count >> 5):
        free_buckets(ht)
        ht.size *= 2
        allocate_buckets(ht)
    zend_hash_rehash(ht)


def zend_hash_rehash(ht: HashTable) -> None:
    """Moves the elements of a hashed array together."""
    if ht.count == len(ht.data) or ht.keys is None:
        return
    kept = [position for position, cell in enumerate(ht.data) if cell.type]
    ht.data = [ht.data[position] for position in kept]
    ht.keys = [ht.keys[position] for position in kept]
    number_cells(ht)
    ht.position = bisect_left(kept, ht.position)
    for iterator in ht.iterators or ():
        iterator.position = bisect_left(kept, iterator.position)


def zend_hash_refill(ht: HashTable, cells: list[Zval], keys: list[Key] | None = None) -> None:
    """Replaces all buckets at once, as sorting does. Without keys the array is a packed list.

    The array takes over the cells and the keys, and releases nothing. Its pointer is reset.
    """
    old_shape, old_bytes = (ht.size, ht.keys is None), HT_DATA_SIZE(ht)
    ht.data, ht.keys, ht.count, ht.position = cells, keys, len(cells), 0
    if len(cells) > ht.size:
        ht.size = 1 << (len(cells) - 1).bit_length()
    if keys is None:
        ht.index, ht.next_free = None, len(cells)
    else:
        index: dict[int | bytes, Zval] = {}
        ht.index = index
        for position, cell in enumerate(cells):
            key, cell.u2 = keys[position], position
            index[key if isinstance(key, int) else key.val] = cell
    if not old_bytes or old_shape != (ht.size, keys is None):
        efree_size(old_bytes)
        allocate_buckets(ht)
