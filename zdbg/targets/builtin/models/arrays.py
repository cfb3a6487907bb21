"""zend_array, with its hash slots and buckets."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from zdbg.cview.datatypes.ctype import signed
from zdbg.targets.builtin.memory.blocks import (
    ITSELF,
    Block,
    Field,
    Model,
    Part,
    Record,
    Row,
    writable,
)
from zdbg.targets.builtin.memory.space import Views, space
from zdbg.targets.builtin.models.chains import hash_chains, key_hash
from zdbg.targets.builtin.models.counted import GC_INFO, Counted, header
from zdbg.targets.builtin.models.strings import name_string
from zdbg.targets.builtin.models.zvals import ZVAL, CellWithU2
from zdbg.targets.builtin.symbols.functions import code_address
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.specialiser.routing import router
from zdbg.vm.values.array import HT_DATA_SIZE, Key, ZendArray
from zdbg.vm.values.object import objects_store
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval, new_zval

#: Where arData points until an array has buckets: past two empty hash slots.
NO_BUCKETS = 0x555555A3C4F0


class StandInTable(ZendArray):
    """A table that the engine keeps in a dict, such as a class's methods, laid out as Zend's."""

    def __init__(
        self,
        name: str,
        owner: int,
        entries: Callable[[], dict[Any, Any]],
        destructor: str | None,
        flags: int = 0,
        first_size: int = c.HT_MIN_SIZE,
    ) -> None:
        """An entry's value is a cell, or what an IS_PTR cell points to."""
        self._key, self._entries, self._first_size = (name, owner), entries, first_size
        self.destructor, self.own_flags = destructor, flags
        self.refcount = 1
        self.address = self.gc_info = self.position = self.apply_count = 0
        self.iterators, self.has_empty_indirect = None, False
        self._shown: list[tuple[Any, Any]] | None = None
        self.refresh()

    def refresh(self) -> None:
        entries = self._entries()
        if list(entries.items()) == self._shown:
            return
        self._shown = list(entries.items())
        cells = {
            key: value if isinstance(value, Zval) else new_zval(c.IS_PTR, value)
            for key, value in entries.items()
        }
        self.count = len(cells)
        if cells and all(isinstance(key, int) for key in cells):
            self.keys = self.index = None
            self.data = [cells.get(h) or new_zval() for h in range(max(cells) + 1)]
        else:
            self.keys = [name_string(it) if type(it) is bytes else it for it in cells] or None
            by_bytes = {getattr(key, "val", key): cell for key, cell in cells.items()}
            self.index, self.data = by_bytes or None, list(cells.values())
        self.next_free = len(self.data) if self.keys is None else 0
        self.size = max(self._first_size, 1 << max(len(self.data) - 1, 0).bit_length())
        slots = 8 if self.keys is None else 4 * self.size
        self.data_address = space.reserve(self._key, slots + 32 * self.size) + slots if cells else 0


def _flags(ht: ZendArray) -> int:
    flags = ht.own_flags if isinstance(ht, StandInTable) else c.HASH_FLAG_APPLY_PROTECTION
    if ht.data_address:
        flags |= c.HASH_FLAG_INITIALIZED | (c.HASH_FLAG_PACKED if ht.keys is None else 0)
    if ht.keys is None or _has_static_keys(ht, ht.keys):
        flags |= c.HASH_FLAG_STATIC_KEYS
    return flags | (c.HASH_FLAG_HAS_EMPTY_IND if ht.has_empty_indirect else 0)


def _has_static_keys(ht: ZendArray, keys: list[Key]) -> bool:
    """Zend enters `argv` and static variables before it interns their names."""
    if ht is EG.symbol_table or not all(isinstance(key, int) or key.interned for key in keys):
        return False
    closures = [getattr(obj, "func", None) for obj in objects_store.object_buckets]
    tables = EG.function_table, *(ce.function_table for ce in EG.class_table.values())
    functions = chain(router.op_arrays, closures, *(table.values() for table in tables))
    return not any(getattr(code, "static_variables", None) is ht for code in functions)


def _internal_pointer(ht: ZendArray) -> int:
    position = ht.element_from(ht.position)
    return position if position < len(ht.data) else c.HT_INVALID_IDX


def _destructor(ht: ZendArray) -> int:
    name = ht.destructor if isinstance(ht, StandInTable) else "_zval_ptr_dtor_wrapper"
    return code_address(name) if name else 0


class BucketAt:
    """One bucket of an array."""

    __slots__ = ("ht", "position")

    def __init__(self, ht: ZendArray, position: int) -> None:
        self.ht, self.position = ht, position

    def cell(self) -> Block:
        cell = self.ht.data[self.position]
        if self.ht.keys is None:
            return Record(ZVAL, cell)
        return CellWithU2(cell, _NEXT, self)

    def key(self) -> ZendString | None:
        key = self.ht.key_at(self.position)
        return None if isinstance(key, int) else key


_NEXT = Field(lambda at: hash_chains(at.ht).next[at.position])
BUCKET = Model(
    "Bucket",
    {
        "val": BucketAt.cell,
        "h": lambda at: key_hash(at.ht.key_at(at.position)),
        "key": BucketAt.key,
    },
)


class Buckets(Block):
    """What arData points into: the hash slots lie before it."""

    def __init__(self, ht: ZendArray) -> None:
        self.ht, self.data_address = ht, ht.data_address
        self.address = self.start_of(ht)
        self._slots_size = ht.data_address - self.address
        self.size = HT_DATA_SIZE(ht)
        self._buckets = Row(
            "Bucket", lambda: len(ht.data), lambda n: Record(BUCKET, BucketAt(ht, n))
        )
        self._slots = Row(
            "uint32_t", lambda: self._slots_size // 4, lambda n: hash_chains(ht).slots[n]
        )

    @staticmethod
    def start_of(ht: ZendArray) -> int:
        return ht.data_address - (8 if ht.keys is None else 4 * ht.size)

    def parts(self, start: int, end: int) -> Iterable[Part]:
        parts = [(0, self._slots_size, True, ITSELF, self._slots)] * (start < self._slots_size)
        return parts + [(self._slots_size, self.size, True, ITSELF, self._buckets)] * (
            end > self._slots_size
        )

    def gone(self, offset: int) -> str | None:
        if isinstance(self.ht, StandInTable):
            self.ht.refresh()
        if self.ht.is_freed:
            return "the array that had these buckets has been freed"
        if self.ht.data_address != self.data_address:
            return f"these buckets have been freed: arData is {self.ht.data_address:#x} now"
        return None

    def shape(self) -> object:
        return id(self.ht.data), len(self.ht.data), self.ht.data_address


def bucket_address(ht: ZendArray, position: int = 0) -> int:
    if not ht.data_address:
        return NO_BUCKETS
    space.place(Buckets(ht))
    return ht.data_address + 32 * position


def _put_position(ht: ZendArray, bits: int) -> None:
    ht.position = min(bits, len(ht.data))


ARRAY = Model(
    "zend_array",
    header(c.IS_ARRAY, info=GC_INFO)
    | {
        "u.v.flags": _flags,
        "u.v.nApplyCount": "apply_count",
        "u.v.nIteratorsCount": lambda ht: min(len(ht.iterators or ()), 255),
        "u.v.reserve": 0,
        "nTableMask": lambda ht: c.HT_MIN_MASK if ht.keys is None else -ht.size,
        "arData": Field(bucket_address, stored=True),
        "nNumUsed": lambda ht: len(ht.data),
        "nNumOfElements": writable("count"),
        "nTableSize": "size",
        "nInternalPointer": Field(_internal_pointer, _put_position),
        "nNextFreeElement": writable("next_free", signed),
        "pDestructor": _destructor,
    },
)


def _stand_in_block(table: StandInTable) -> Block:
    table.refresh()
    return Record(ARRAY, table)


VIEWS: Views = {ZendArray: lambda ht: Counted(ARRAY, ht, "array"), StandInTable: _stand_in_block}
