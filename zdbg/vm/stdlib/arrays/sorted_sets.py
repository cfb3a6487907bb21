"""Differences and intersections found by sorting arrays and going through them side by side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from zdbg.vm.stdlib.arrays.elements import key_cell, require_arrays
from zdbg.vm.stdlib.arrays.ordering import Compare, order_by
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.hash import zend_hash_key_del
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.zval import Zval


class _Entry(NamedTuple):
    key: Key
    value: Zval
    #: The key or the value.
    sorted_by: Zval


def without_keys(ht: ZendArray, keys: Iterable[Key]) -> ZendArray:
    result = zend_array_dup(ht)
    for key in keys:
        zend_hash_key_del(result, key)
    return result


def _sorted_entries(ht: ZendArray, order: Compare, by_key: bool) -> list[_Entry]:
    items = [_Entry(key, cell, key_cell(key) if by_key else cell) for key, cell in ht.items()]
    return [items[rank] for rank in order_by([item.sorted_by for item in items], order)]


class SortedArrays:
    """`order` sorts by key or by value. If by key, `values` may have to agree as well."""

    def __init__(
        self, args: Sequence[Zval], order: Compare, by_key: bool, values: Compare | None = None
    ) -> None:
        self.order, self.by_key, self.values = order, by_key, values
        self.first, *self.others = [
            _sorted_entries(require_arrays([arg], number)[0], order, by_key)
            for number, arg in enumerate(args, 1)
        ]
        self.array = args[0].value
        #: How far each of the other arrays has been passed.
        self.places = [0] * len(self.others)

    def compare(self, a: _Entry, b: _Entry) -> int:
        return self.order(a.sorted_by, b.sorted_by)

    def catch_up(self, entry: _Entry, number: int) -> int:
        """Passes the smaller entries of another array. Gives 1 if none is left."""
        other = self.others[number]
        while self.places[number] < len(other):
            if (result := self.compare(entry, other[self.places[number]])) <= 0:
                return result
            self.places[number] += 1
        return 1

    def values_differ(self, a: _Entry, b: _Entry) -> bool:
        return self.values is not None and self.values(a.value, b.value) != 0

    def end_of_run(self, start: int) -> int:
        """Equal values share their fate."""
        first, end = self.first, start + 1
        while not self.by_key and end < len(first) and not self.compare(first[end - 1], first[end]):
            end += 1
        return end

    def is_in_other(self, entry: _Entry, number: int) -> bool:
        if self.by_key:
            for match in self.others[number]:
                if not self.compare(entry, match):
                    return not self.values_differ(entry, match)
            return False
        if self.catch_up(entry, number):
            return False
        self.places[number] += 1
        return True

    def difference(self) -> ZendArray:
        dropped, start = [], 0
        while start < len(self.first):
            found = any(self.is_in_other(self.first[start], n) for n in range(len(self.others)))
            end = self.end_of_run(start)
            if found:
                dropped += self.first[start:end]
            start = end
        return without_keys(self.array, [entry.key for entry in dropped])

    def end_of_missing(self, start: int) -> int:
        """The end of the entries from `start` on that some other array lacks; `start` if none."""
        first, entry = self.first, self.first[start]
        for number, other in enumerate(self.others):
            result = self.catch_up(entry, number)
            if result > 0:
                return len(first)
            match, end = other[self.places[number]], start + 1
            if result or self.values_differ(entry, match):
                while not self.by_key and end < len(first) and self.compare(first[end], match) < 0:
                    end += 1
                return end
            self.places[number] += 1
        return start

    def intersection(self) -> ZendArray:
        dropped, start = [], 0
        while start < len(self.first):
            end = self.end_of_missing(start)
            dropped += self.first[start:end]
            start = end if end > start else self.end_of_run(start)
        return without_keys(self.array, [entry.key for entry in dropped])
