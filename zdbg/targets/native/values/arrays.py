"""Hash tables: PHP's arrays, and the engine's own tables of pointers."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cache

from zdbg.cview.facts.table import Facts
from zdbg.php.values import IS_ARRAY
from zdbg.targets.native.values.layout import layout_of
from zdbg.targets.native.values.memory import Memory, Record
from zdbg.targets.native.values.zvals import Counted, String, Zval

_FIRST_CHUNK, _LARGEST_CHUNK = 16, 2048
_SLOT = struct.Struct("<I")
_WORD_MASK = (1 << 64) - 1


class Array(Counted):
    __slots__ = ()
    struct = "zend_array"
    gc_type = IS_ARRAY

    @property
    def is_counted(self) -> bool:
        """PHP 7's $GLOBALS points to the table of global variables without counting."""
        return super().is_counted and self.address != _symbol_table(self.memory)

    @property
    def count(self) -> int:
        return self.get("nNumOfElements")

    @property
    def used(self) -> int:
        return self.get("nNumUsed")

    @property
    def size(self) -> int:
        return self.get("nTableSize")

    @property
    def form(self) -> str:
        flags, numbers = self.get("u.flags"), self.memory.layout.constants
        if flags & numbers["HASH_FLAG_UNINITIALIZED"]:
            return "no buckets"
        return "packed" if flags & numbers["HASH_FLAG_PACKED"] else "hashed"

    @property
    def stride(self) -> int:
        layout = self.memory.layout
        holds_zvals = self.has("arPacked") and self.form == "packed"
        return layout.zval_size if holds_zvals else layout["Bucket"].size

    def buckets(self) -> Iterator[tuple[int | String, Zval]]:
        """Buckets that cannot be read are given as one, which is unreadable."""
        memory, data, stride, used = self.memory, self.get("arData"), self.stride, self.used
        if not used:
            return
        if used > self.size or not memory.can_read(data + used * stride - 1):
            yield 0, Zval(memory, 0)
        elif self.form == "packed":
            for index in range(used):
                yield index, Zval(memory, data + index * stride)
        else:
            for address, _, type, h, key in self._rows(0):
                yield String(memory, key) if key and type else h, Zval(memory, address)

    def items(self) -> Iterator[tuple[int | String, Zval]]:
        for key, z in self.buckets():
            if (z := z.indirect or z).type:
                yield key, z

    def pointers(self, start: int = 0) -> Iterator[tuple[int, int, int]]:
        """Of one of the engine's tables: each entry's index, its key's address and its pointer."""
        if self.used > self.size:
            return
        if self.form == "packed":
            yield from ((n, 0, z.pointer) for n, z in self.items() if isinstance(n, int))
            return
        for index, (_, pointer, type, _, key) in enumerate(self._rows(start), start):
            if type:
                yield index, key, pointer

    def bucket(self, index: int) -> Zval:
        return Zval(self.memory, self.get("arData") + index * self.stride)

    def _rows(self, start: int) -> Iterator[tuple[int, int, int, int, int]]:
        """Each bucket's address, value, type, h and key, read in ever larger chunks."""
        row, data, used = _bucket_row(self.memory.layout.facts), self.get("arData"), self.used
        chunk = _FIRST_CHUNK
        while start < used:
            address, size = data + start * row.size, min(chunk, used - start) * row.size
            if len(read := self.memory.read(address, size)) < size:
                return
            for value, type, h, key in row.iter_unpack(read):
                yield address, value, type, h, key
                address += row.size
            start, chunk = start + chunk, min(4 * chunk, _LARGEST_CHUNK)

    def find(self, key: int | bytes) -> Zval | None:
        memory, form = self.memory, self.form
        if form == "packed":
            z = self.bucket(key) if isinstance(key, int) and 0 <= key < self.used else None
            return z if z and z.type else None
        if form == "no buckets":
            return None
        h = key & _WORD_MASK if isinstance(key, int) else string_hash(key)
        for index in self.chain(self.slot_of(h)):
            z = self.bucket(index)
            bucket = Record(memory, z.address, "Bucket")
            if bucket.get("h") == h:
                name = bucket.follow("key", String)
                if not name if isinstance(key, int) else name and name.read(0, len(key) + 1) == key:
                    return z
        return None

    def slot_of(self, h: int) -> int:
        """An index from arData into the slots before it, so negative."""
        return ((h | self.get("nTableMask")) & 0xFFFFFFFF) - (1 << 32)

    def chain(self, slot: int) -> Iterator[int]:
        head = self.memory.read(self.get("arData") + _SLOT.size * slot, _SLOT.size)
        index, used = _SLOT.unpack(head)[0] if len(head) == _SLOT.size else -1, self.used
        seen = set()
        while 0 <= index < used and index not in seen:
            seen.add(index)
            yield index
            index = self.bucket(index).get("u2.next")


def string_hash(key: bytes) -> int:
    """Times 33 and add, of signed chars, with the top bit set so that it is never 0."""
    h = 5381
    for char in memoryview(key).cast("b"):
        h = (h * 33 + char) & _WORD_MASK
    return h | 1 << 63


def _symbol_table(memory: Memory) -> int:
    offset = memory.layout["zend_executor_globals"].offset("symbol_table")
    return memory.symbol("executor_globals") + offset


@cache
def _bucket_row(facts: Facts) -> struct.Struct:
    shape, form = layout_of(facts)["Bucket"], "<"
    for path, code in ("val.value", "Q"), ("val.u1.v.type", "B"), ("h", "q"), ("key", "Q"):
        form += "x" * (shape.offset(path) - struct.calcsize(form)) + code
    return struct.Struct(form + "x" * (shape.size - struct.calcsize(form)))
