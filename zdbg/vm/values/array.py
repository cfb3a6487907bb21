"""zend_array: an ordered table of cells, packed or hashed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from zdbg.vm.constants import HT_MIN_SIZE, IS_ARRAY, IS_INDIRECT
from zdbg.vm.macro import build, inline, macro
from zdbg.vm.values.counted import Collectable
from zdbg.vm.values.heap import efree_size, zend_mm_alloc_small
from zdbg.vm.values.roots import gc_remove_from_buffer
from zdbg.vm.values.string import ZendString, zend_string_release
from zdbg.vm.values.zval import Zval, i_zval_ptr_dtor

Key: TypeAlias = "int | ZendString"

#: The `gc_info` of the global symbol table.
UNCOUNTED = -1


class ZendArray(Collectable):
    """Hash slots and collision chains are not kept: they follow from the keys."""

    #: arData[i].val, up to nNumUsed. A hole is IS_UNDEF.
    data: list[Zval]
    #: Each bucket's key; None while the array is packed or has no buckets.
    keys: list[Key] | None
    #: The cell of each key, in bucket order; None when `keys` is.
    index: dict[int | bytes, Zval] | None
    count: int  # nNumOfElements
    size: int  # nTableSize
    next_free: int  # nNextFreeElement
    #: The internal pointer is the first element at or after this bucket, if there is one.
    position: int
    #: arData; zero until the first element arrives.
    data_address: int
    #: The loops by reference that are going through this array.
    iterators: list[HashIterator] | None
    #: How deep a recursive walk, such as var_dump's, is inside this array.
    apply_count: int
    #: HASH_FLAG_HAS_EMPTY_IND: an IS_INDIRECT cell may lead to an unset variable.
    has_empty_indirect: bool
    __slots__ = tuple(__annotations__)
    gc_type = IS_ARRAY

    @property
    def used(self) -> int:
        return len(self.data)

    @property
    def form(self) -> str:
        return ("packed" if self.keys is None else "hashed") if self.data_address else "no buckets"

    def buckets(self) -> Iterator[tuple[Key, Zval]]:
        """Holes too."""
        return enumerate(self.data) if self.keys is None else zip(self.keys, self.data)  # noqa: B905

    def find(self, key: int | bytes) -> Zval | None:
        if self.index is not None:
            return self.index.get(key)
        is_there = isinstance(key, int) and 0 <= key < len(self.data) and self.data[key].type
        return self.data[int(key)] if is_there else None

    def items(self) -> Iterator[tuple[Key, Zval]]:
        """The elements in order, through IS_INDIRECT. Keys and cells are borrowed."""
        for key, cell in enumerate(self.data) if self.keys is None else zip(self.keys, self.data):  # noqa: B905
            if cell.type == IS_INDIRECT:
                cell = cell.value
            if cell.type:
                yield key, cell

    def values(self) -> list[Zval]:
        """The cells of the elements in order, through IS_INDIRECT."""
        if self.keys is None:
            return [cell for cell in self.data if cell.type]
        cells = [cell.value if cell.type == IS_INDIRECT else cell for cell in self.data]
        return [cell for cell in cells if cell.type]

    def key_at(self, position: int) -> Key:
        return position if self.keys is None else self.keys[position]

    def element_from(self, position: int) -> int:
        """The first bucket at or after `position` that is no hole; `len(data)` if none is."""
        data = self.data
        while position < len(data) and not data[position].type:
            position += 1
        return min(position, len(data))


HashTable: TypeAlias = ZendArray


class GlobalSymbolTable(ZendArray):
    """The array behind `$GLOBALS`, which Zend neither counts nor separates."""

    __slots__ = ()

    @property
    def is_counted(self) -> bool:
        return False

    @property
    def refcount(self) -> int:
        return 1

    @refcount.setter
    def refcount(self, _: int) -> None:
        pass

    @property
    def gc_info(self) -> int:
        """Not zero, so that the table never enters the root buffer."""
        return UNCOUNTED

    @gc_info.setter
    def gc_info(self, _: int) -> None:
        pass


class HashIterator:
    """The place of a `foreach` by reference, which the array keeps right as it changes."""

    __slots__ = ("ht", "position")

    def __init__(self, ht: ZendArray, position: int) -> None:
        self.ht, self.position = ht, position
        ht.iterators = [*(ht.iterators or ()), self]

    @property
    def finished(self) -> bool:
        return self.ht.element_from(self.position) == len(self.ht.data)

    def detach(self) -> None:
        self.ht.iterators = [it for it in self.ht.iterators or () if it is not self] or None


@inline
def zend_hash_init(ht: ZendArray, size: int) -> None:
    """An empty table with a count of one, and room for `size` elements once it gets buckets."""
    make_empty(ht, size)


@macro
def make_empty(ht: ZendArray, size: int) -> None:
    ht.refcount = 1
    ht.data = []
    ht.keys = ht.index = ht.iterators = None
    ht.gc_info = ht.count = ht.next_free = ht.position = ht.data_address = ht.apply_count = 0
    ht.size = HT_MIN_SIZE if size <= HT_MIN_SIZE else 1 << (size - 1).bit_length()
    ht.has_empty_indirect = False


@macro
def allocate_array() -> ZendArray:
    ht = ZendArray()
    ht.address = zend_mm_alloc_small(56)
    if build.exact:
        make_empty(ht, 0)  # a debugger may look at it before it is initialised
    return ht


@macro
def zend_new_array(size: int = 0) -> ZendArray:
    ht = allocate_array()
    zend_hash_init(ht, size)
    return ht


@inline
def array_init(size: int = 0) -> ZendArray:
    """A new array, as built-ins and the compiler ask for one."""
    return zend_new_array(size)


def zend_array_destroy(ht: HashTable) -> None:
    """Frees an array that nobody holds, and lets go of its elements."""
    if ht.gc_info:
        gc_remove_from_buffer(ht)
    efree_size(56 + HT_DATA_SIZE(ht))
    release_elements(ht.data, ht.keys)


def zend_hash_destroy(ht: HashTable) -> None:
    """As zend_array_destroy, for a table that no zval points to: guards, or garbage."""
    efree_size(56 + HT_DATA_SIZE(ht))
    release_elements(ht.data, ht.keys)


ZendArray.destroy = zend_array_destroy  # type: ignore[assignment]


@macro
def HT_DATA_SIZE(ht: ZendArray) -> int:
    """The bytes of the hash slots and the buckets."""
    return (ht.size * 32 + 8 if ht.keys is None else ht.size * 36) if ht.data_address else 0


def zend_array_count(ht: HashTable) -> int:
    if ht.has_empty_indirect or isinstance(ht, GlobalSymbolTable):
        return len(ht.values())
    return ht.count


def release_elements(data: list[Zval], keys: list[Key] | None) -> None:
    """Lets go of the values and keys of buckets that no table holds any more."""
    if keys is None:
        for cell in data:
            i_zval_ptr_dtor(cell)
        return
    for key, cell in zip(keys, data):  # noqa: B905
        if cell.type and not isinstance(key, int):
            zend_string_release(key)
        if cell.type != IS_INDIRECT:
            i_zval_ptr_dtor(cell)
