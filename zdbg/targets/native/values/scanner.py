"""A real PHP's values in bulk, straight from the pages. Sizes come from the allocator's map."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress
from typing import Any

from zdbg.php.names import class_name
from zdbg.php.scanner import NO_VALUE, Look, block_size
from zdbg.php.values import IS_ARRAY, IS_DOUBLE, IS_OBJECT, IS_REFERENCE, IS_STRING, kind_of
from zdbg.targets.native.values import collector, containers
from zdbg.targets.native.values.allocator import Allocator
from zdbg.targets.native.values.classes import Object
from zdbg.targets.native.values.internals import has_internals
from zdbg.targets.native.values.layout import Shape
from zdbg.targets.native.values.memory import PAGE, WORD, Memory, Record
from zdbg.targets.native.values.zvals import Counted, String, counted_at, decode

#: No header of a value is longer.
_HEADER_SIZE = 64
_HEADER = struct.Struct("<II").unpack_from
_WORDS_AT_ONCE = 1 << 16


class _BlockSizes(dict[int, int]):
    """By page, all of whose blocks have one size. 0 outside Zend's allocator."""

    def __init__(self, allocator: Allocator) -> None:
        self._allocator = allocator

    def __missing__(self, page: int) -> int:
        block = self._allocator.is_in_use and self._allocator.block_at(page * PAGE)
        self[page] = size = len(block) if block else 0
        return size


class NativeScanner:
    """A value's handle is its address."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._allocator = memory, Allocator(memory)
        self._sizes = _BlockSizes(self._allocator)
        self.look = self._looker()

    def handle(self, value: Any) -> int:
        return value.address

    def value(self, handle: int) -> Counted:
        return counted_at(self._memory, handle) or String(self._memory, handle)

    def strays(self) -> Iterator[int]:
        store = self._memory.executor
        buckets, top = store.get("objects_store.object_buckets"), store.get("objects_store.top")
        for first in range(1, top, _WORDS_AT_ONCE):
            if not (
                words := self._memory.words(buckets + 8 * first, min(_WORDS_AT_ONCE, top - first))
            ):
                break
            yield from [word for word in words if word and not word & 1]  # a free one is odd
        yield from collector.root_addresses(self._memory)

    def object_table(self) -> int:
        return self._sizes[self._memory.executor.get("objects_store.object_buckets") >> 12]

    def request_time(self) -> float:
        memory = self._memory
        server = Record(memory, memory.symbol("sapi_globals"), "sapi_globals_struct")
        return decode(memory, IS_DOUBLE, WORD.pack(server.get("global_request_time")), 0)

    def memory_usage(self) -> int | None:
        return self._allocator.bytes_in_use if self._allocator.is_in_use else None

    def _looker(self) -> Callable[[int], Look]:
        """A closure, since its variables are the quickest to reach."""
        memory, layout, sizes = self._memory, self._memory.layout, self._sizes
        pages, read, numbers = memory.pages, memory.read, layout.constants
        type_mask, immutable, zval_size = layout.type_mask, layout.immutable, layout.zval_size
        counted_flag, last_header = layout["zval"].offset("u1.v.type_flags"), PAGE - _HEADER_SIZE
        array, bucket, zobj = layout["zend_array"], layout["Bucket"], layout["zend_object"]
        array_members = _members(array, "u.flags", "arData", "nNumUsed", "nTableSize")
        object_members = _members(zobj, "ce", "handlers", "properties")
        slots_at, value_at = zobj.offset("properties_table"), layout["zend_reference"].offset("val")
        is_packed, is_empty = numbers["HASH_FLAG_PACKED"], numbers["HASH_FLAG_UNINITIALIZED"]
        has_no_counted_keys = is_packed | numbers["HASH_FLAG_STATIC_KEYS"]
        array_size, bucket_size, key_word = array.size, bucket.size, bucket.offset("key") >> 3
        packed_size = zval_size if array.has("arPacked") else bucket_size
        is_being_freed = numbers["IS_OBJ_FREE_CALLED"]
        extra_flags = zobj.offset("extra_flags") if zobj.has("extra_flags") else 0
        classes: dict[tuple[int, int], tuple[str, int, bool]] = {}
        type_at = layout.zval_type
        is_counted_key = _CountedKeys(memory).__getitem__

        def counted_in(start: int, length: int, stride: int, keyed: bool) -> list[int]:
            data, offset = pages[start >> 12], start & 4095
            if (end := offset + length) > PAGE:
                data, offset, end = read(start, length), 0, length
                if len(data) < length:
                    return []
            flags = data[offset + counted_flag : end : stride]
            if not (keyed or any(flags)):
                return []
            words = _words(length)(data, offset) if length <= PAGE else memoryview(data).cast("Q")
            held = [*compress(words[:: stride >> 3], flags)]
            if keyed:
                types = data[offset + type_at : end : stride]
                held += filter(is_counted_key, compress(words[key_word :: stride >> 3], types))
            return held

        def look(address: int) -> Look:
            page, offset = pages[address >> 12], address & 4095
            if offset > last_header:
                page, offset = read(address, _HEADER_SIZE).ljust(_HEADER_SIZE, b"\0"), 0
            refcount, info = _HEADER(page, offset)
            if not refcount or info == address >> 32 or address & 7:
                return NO_VALUE
            kind, size = info & type_mask, sizes[address >> 12]
            if kind == IS_STRING:
                return "string", size or self._string_size(address), refcount, ()
            if kind == IS_ARRAY:
                flags, data, used, room = array_members(page, offset)
                if flags & is_empty or used > room or info & immutable:
                    return "array", array_size, refcount, ()
                stride = packed_size if flags & is_packed else bucket_size
                size = array_size + (sizes[data >> 12] or block_size(room * stride + 8))
                keyed = not flags & has_no_counted_keys
                return "array", size, refcount, counted_in(data, used * stride, stride, keyed)
            if kind == IS_OBJECT:
                ce, handlers, properties = object_members(page, offset)
                if (known := classes.get((ce, handlers))) is None:
                    known = classes[ce, handlers] = self._class_of(Object(memory, address))
                name, length, is_plain = known
                size = size or block_size(slots_at + length)
                if not is_plain or info & is_being_freed:
                    return self._unusual(Object(memory, address), name, size)
                if extra_flags and _HEADER(page, offset + extra_flags)[0]:
                    return name, size, refcount, None
                held = counted_in(address + slots_at, length, zval_size, False) if length else []
                if properties:
                    held.append(properties)
                return name, size, refcount, held
            if kind == IS_REFERENCE:
                held = counted_in(address + value_at, zval_size, zval_size, False)
                return "reference", size or layout["zend_reference"].size, refcount, held
            value = counted_at(memory, address)
            return (kind_of(value), size, refcount, None) if value else NO_VALUE

        return look

    def _string_size(self, address: int) -> int:
        string = String.at(self._memory, address)
        return block_size(self._memory.layout.string_text + string.length + 1) if string else 0

    def _class_of(self, obj: Object) -> tuple[str, int, bool]:
        """Its name, the bytes of its declared properties, and whether those are all that it has."""
        length = len(obj.properties_table) * self._memory.layout.zval_size
        return class_name(obj.ce), length, not has_internals(obj)

    def _unusual(self, obj: Object, name: str, size: int) -> Look:
        if not obj.refcount:
            return NO_VALUE
        blocks = containers.blocks(obj)
        if obj.is_of("zend_ce_generator"):
            blocks = [Record(obj.memory, obj.address, "zend_generator").get("execute_data")]
        return name, size + sum(self._sizes[at >> 12] for at in blocks), obj.refcount, None


class _CountedKeys(dict[int, bool]):
    """Rows share their keys, so the latest answers are kept."""

    def __init__(self, memory: Memory) -> None:
        self._word, self._immutable = memory.word, memory.layout.immutable

    def __missing__(self, key: int) -> bool:
        if len(self) > _WORDS_AT_ONCE:
            self.clear()
        self[key] = answer = bool(key) and not self._word(key) >> 32 & self._immutable
        return answer


@cache
def _words(length: int) -> Callable[[bytes, int], tuple[int, ...]]:
    return struct.Struct(f"<{length >> 3}Q").unpack_from


def _members(shape: Shape, *paths: str) -> Callable[[bytes, int], tuple[Any, ...]]:
    """Reads several at once. They are given in the order in which they lie."""
    form = "<"
    for path in paths:
        offset, unpack = shape[path]
        code = unpack.__self__.format[1:]  # type: ignore[attr-defined]
        form += "x" * (offset - struct.calcsize(form)) + code
    return struct.Struct(form).unpack_from
