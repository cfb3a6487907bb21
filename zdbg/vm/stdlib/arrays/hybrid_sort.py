"""PHP 7.0's sorting algorithms.

They are not stable, and a script sees both the order of equal elements and each call of its
comparison. So every comparison here is one that PHP makes, with its operands in PHP's order.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")

#: Whether the first item belongs after the second.
Greater: TypeAlias = Callable[[T, T], bool]

_INSERTION_LIMIT = 16
_MEDIAN_OF_FIVE_FROM = 1024


def zend_sort(items: list[T], start: int, end: int, greater: Greater[T]) -> None:
    """Quicksort down to sixteen items, then insertion sort."""
    while end - start > _INSERTION_LIMIT:
        pivot = _partition(items, start, end, greater)
        if pivot - start < end - pivot - 1:
            zend_sort(items, start, pivot, greater)
            start = pivot + 1
        else:
            zend_sort(items, pivot + 1, end, greater)
            end = pivot
    zend_insert_sort(items, start, end, greater)


def _partition(items: list[T], start: int, end: int, greater: Greater[T]) -> int:
    """Splits the items around a median of samples, and gives the place where that ends up."""
    half = (end - start) // 2
    middle = start + half
    if end - start < _MEDIAN_OF_FIVE_FROM:
        _sort_places(items, (start, middle, end - 1), greater)
    else:
        _sort_places(
            items, (start, start + half // 2, middle, middle + half // 2, end - 1), greater
        )
    pivot, items[middle] = items[middle], items[start + 1]
    low, high = start + 2, end - 1
    while low < high:
        if greater(pivot, items[low]):
            low += 1
            continue
        high -= 1
        while low < high and greater(items[high], pivot):
            high -= 1
        if low < high:
            items[low], items[high] = items[high], items[low]
            low += 1
    items[start + 1] = items[low - 1]
    items[low - 1] = pivot
    return low - 1


def _sort_places(items: list[T], places: Sequence[int], greater: Greater[T]) -> None:
    """Sorts the items at up to five places."""
    if len(places) > 2:
        a, b, c = places[:3]
        items[a], items[b], items[c] = _sorted_three(items[a], items[b], items[c], greater)
    for newest in range(3 if len(places) > 2 else 1, len(places)):
        for rank in range(newest, 0, -1):
            left, right = places[rank - 1], places[rank]
            if not greater(items[left], items[right]):
                break
            items[left], items[right] = items[right], items[left]


def _sorted_three(a: T, b: T, c: T, greater: Greater[T]) -> tuple[T, T, T]:
    if not greater(a, b):
        if not greater(b, c):
            return a, b, c
        return (c, a, b) if greater(a, c) else (a, c, b)
    if not greater(c, b):
        return c, b, a
    return (b, c, a) if greater(a, c) else (b, a, c)


def zend_insert_sort(items: list[T], start: int, end: int, greater: Greater[T]) -> None:
    """Insertion sort, which from the seventh item on looks back two places at a time."""
    if end - start <= 5:
        _sort_places(items, range(start, end), greater)
        return
    for newest in range(start + 1, end):
        item = items[newest]
        place = newest - 1
        if not greater(items[place], item):
            continue
        if newest - start < 6:
            while place > start and greater(items[place - 1], item):
                place -= 1
        else:
            place = _stride_back(items, start, place, item, greater)
        items[place : newest + 1] = item, *items[place:newest]


def _stride_back(items: list[T], start: int, place: int, item: T, greater: Greater[T]) -> int:
    """Where `item` belongs, given that the one at `place` is greater."""
    while place > start + 1:
        if not greater(items[place - 2], item):
            return place - 1 if greater(items[place - 1], item) else place
        place -= 2
    return place if place > start and greater(item, items[start]) else start


def zend_qsort(items: list[T], start: int, end: int, greater: Greater[T]) -> None:
    """PHP 5's quicksort, which array_multisort still uses. The smaller side is sorted first."""
    while end - start > 1:
        pivot = _split_at_middle(items, start, end, greater)
        if pivot - start <= end - 1 - pivot:
            zend_qsort(items, start, pivot, greater)
            start = pivot + 1
        else:
            zend_qsort(items, pivot + 1, end, greater)
            end = pivot


def _split_at_middle(items: list[T], start: int, end: int, greater: Greater[T]) -> int:
    middle = (start + end - 1) // 2
    pivot, items[middle] = items[middle], items[start]
    low, high = start + 1, end - 1
    while True:
        while low < high and greater(pivot, items[low]):
            low += 1
        while high >= low and greater(items[high], pivot):
            high -= 1
        if low >= high:
            break
        items[low], items[high] = items[high], items[low]
        low, high = low + 1, high - 1
    items[start] = items[high]
    items[high] = pivot
    return high
