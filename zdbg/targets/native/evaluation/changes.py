"""Tells whether code has changed any value of the script.

Even reading writes to the heap: counts, caches, hashes and tables that are built on first use. So
each block that has changed is judged by what it is, and one that cannot be excused is a change.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from zdbg.php.values import IS_ARRAY, IS_OBJECT, IS_REFERENCE, IS_STRING
from zdbg.system.signals import signals
from zdbg.targets.native.evaluation.bookkeeping import Bookkeeping
from zdbg.targets.native.evaluation.sameness import (
    dynamic_properties,
    same,
    same_array,
    same_items,
    same_variables,
)
from zdbg.targets.native.evaluation.writes import Writes
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Object, find_object
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.functions import OpArray
from zdbg.targets.native.values.memory import PAGE
from zdbg.targets.native.values.zvals import Counted, Reference, String, Zval, counted_at

#: A built-in class's own struct comes before the object, and is never longer than this.
_LONGEST_PREFIX = 1024
_TYPE_FLAGS = 0x300
_STRUCTS = {IS_ARRAY: "zend_array", IS_REFERENCE: "zend_reference"}


class Changes:
    def __init__(self, writes: Writes, books: Bookkeeping, selected: int) -> None:
        self._writes, self._books = writes, books
        self._before, self._after = writes.before, writes.after
        tables = [self._before.executor.inner("symbol_table", Array)]
        if selected and (own := Frame(self._before, selected).symbol_table):
            tables.append(own)
        self._variables = set(tables)

    def exist(self) -> bool:
        if not all(same_variables(it, Array(self._after, it.address)) for it in self._variables):
            return True
        return not all(self._is_harmless(block, words) for block, words in self._suspects())

    def touch_counts(self) -> bool:
        """Whether any value's refcount differs."""
        for block, _ in self._suspects():
            value = self._value_in(block)
            if value and value.refcount != type(value)(self._after, value.address).refcount:
                return True
        return False

    def touch_anything(self) -> bool:
        return any(self._suspects())

    def _suspects(self) -> Iterator[tuple[range, list[int]]]:
        judged = {self._block(at) for it in self._variables for at in (it.address, _data(it))}
        stack = self._before.executor
        unused = range(stack.get("vm_stack_top"), stack.get("vm_stack_end"))
        for block, words in self._writes.blocks.items():
            signals.check()
            if block.start == stack.get("vm_stack"):
                words = [word for word in words if word not in unused and word != block.start]
            if words and block not in judged and block not in self._books.blocks:
                yield block, words

    def _block(self, address: int) -> range | None:
        return self._writes.heap.block_at(address)

    def _value_in(self, block: range) -> Counted | None:
        """The block has no type of its own, so the value that it seems to be must fit it."""
        memory = self._before
        value = counted_at(memory, block.start)
        if isinstance(value, String) and value.place("val") + value.length in block:
            return value
        if value and memory.layout[_STRUCTS.get(value.gc_type, "zend_resource")].size == len(block):
            if value.gc_type not in (IS_STRING, IS_OBJECT):
                return value
        words = memory.words(block.start, min(len(block), _LONGEST_PREFIX) // 8)
        for index, word in enumerate(words):
            if word >> 32 & memory.layout.type_mask == IS_OBJECT:
                candidate = Object(memory, block.start + 8 * index)
                if find_object(memory, candidate.handle) == candidate:
                    return candidate
        return None

    def _is_harmless(self, block: range, words: list[int]) -> bool:
        value = self._value_in(block)
        if value is None:
            return self._is_same_data(block, words)
        later = counted_at(self._after, value.address)
        if later != value:
            return False
        if words == [value.address]:  # only the count and the flags
            return True
        if isinstance(value, String) and isinstance(later, String):
            return value.length == later.length and value.val == later.val
        if isinstance(value, Reference) and isinstance(later, Reference):
            return same(value.val, later.val)
        if isinstance(value, Array) and isinstance(later, Array):
            return self._books.is_cache(value) or same_array(value, later)
        if isinstance(value, Object) and isinstance(later, Object):
            return self._is_same_object(value, later, words)
        return False

    def _is_same_object(self, old: Object, new: Object, words: list[int]) -> bool:
        if old.is_of("zend_ce_closure"):
            offset = self._before.layout["zend_closure"].offset("func")
            first, second = (OpArray(it.memory, it.address + offset) for it in (old, new))
            is_builtin = first.get("type") == self._before.layout.internal_function
            return is_builtin or same_variables(first.static_variables, second.static_variables)
        if old.ce != new.ce or not all(map(same, old.properties_table, new.properties_table)):
            return False
        if old.properties != new.properties and not self._books.invents_properties(old):
            if not same_items(
                dynamic_properties(old.properties), dynamic_properties(new.properties)
            ):
                return False
        slots = len(old.properties_table) + old.ce.flagged("ce_flags", "ZEND_ACC_USE_GUARDS")
        end = old.place("properties_table") + slots * self._before.layout.zval_size
        return all(old.address <= word < end or self._is_same_zval(word) for word in words)

    def _is_same_data(self, block: range, words: list[int]) -> bool:
        """Buckets, frames, static properties, or whatever a built-in class keeps."""
        if not (words := [word for word in words if not self._is_same_zval(word)]):
            return True
        if owner := self._owners.get(block):
            return self._books.is_cache(owner) or self._has_same_elements(owner, words)
        if block in self._books.caches:
            return True
        return self._books.is_global(block.start) and not any(map(self._is_in_zval, words))

    def _has_same_elements(self, old: Array, words: list[int]) -> bool:
        """The buckets that were written to come first, since the array may be a long one."""
        new, data, stride = Array(self._after, old.address), _data(old), old.stride
        if counted_at(self._after, old.address) != new:
            return False
        if data == _data(new) and old.count == old.used == new.count == new.used:
            indexes = {(word - data) // stride for word in words}
            written = (index for index in indexes if 0 <= index < old.used)
            if not all(same(old.bucket(index), new.bucket(index)) for index in written):
                return False
        return same_array(old, new)

    def _is_same_zval(self, word: int) -> bool:
        """Nothing says where zvals start, so only a pointer that leads to a value is trusted."""
        for at in word, word - 8:
            old, new = Zval(self._before, at), Zval(self._after, at)
            if any(isinstance(z.value, Counted) for z in (old, new)) and same(old, new):
                if (old.type, old.pointer) != (new.type, new.pointer):
                    return True
        return False

    def _is_in_zval(self, word: int) -> bool:
        """It seems so by a type, with or without the flags for counting and collecting."""
        return any(
            0 < Zval(memory, at).get("u1.type_info") & ~_TYPE_FLAGS <= IS_REFERENCE
            for memory in (self._before, self._after)
            for at in (word, word - 8)
        )

    @cached_property
    def _owners(self) -> dict[range | None, Array]:
        """By their buckets, the arrays that were written to, if only to count them."""
        memory, writes, owners = self._before, self._writes, {}
        size = memory.layout["zend_array"].size
        for page in writes.pages:
            if (first := self._block(page * PAGE)) and len(first) == size:
                for at in range(first.start, (page + 1) * PAGE, size):
                    array = counted_at(memory, at)
                    if isinstance(array, Array) and not writes.was_free(range(at, at + size)):
                        owners[self._block(_data(array))] = array
        return owners


def _data(array: Array) -> int:
    return array.get("arData")
