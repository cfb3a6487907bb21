"""PHP 7.0's sorting algorithms.

They are not stable, and a script sees both the order of equal elements and each call of its
comparison. So every comparison here is one that PHP makes, with its operands in PHP's order.

PHP derives its hybrid sort from `std::sort` in LLVM's libc++, so that is the algorithm whose
comparisons are reproduced here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")

#: Positive if the first item belongs after the second.
Comparison: TypeAlias = Callable[[T, T], int]

_INSERTION_LIMIT = 16
_MEDIAN_OF_FIVE_FROM = 1024


def zend_sort(items: list[T], start: int, end: int, cmp: Comparison[T]) -> None:
    """Quicksort down to sixteen items, then insertion sort."""
    while end - start > _INSERTION_LIMIT:
        pivot = _partition(items, start, end, cmp)
        if pivot - start < end - pivot - 1:
            zend_sort(items, start, pivot, cmp)
            start = pivot + 1
        else:
            zend_sort(items, pivot + 1, end, cmp)
            end = pivot
    zend_insert_sort(items, start, end, cmp)


def _partition(items: list[T], start: int, end: int, cmp: Comparison[T]) -> int:
    """Splits the items around a median of samples, and gives the place where that ends up."""
    half = (end - start) // 2
    middle = start + half
    if end - start < _MEDIAN_OF_FIVE_FROM:
        _sort_places(items, (start, middle, end - 1), cmp)
    else:
        _sort_places(items, (start, start + half // 2, middle, middle + half // 2, end - 1), cmp)
    pivot, items[middle] = items[middle], items[start + 1]
    low, high = start + 2, end - 1
    while low < high:
        if cmp(pivot, items[low]) > 0:
            low += 1
            continue
        high -= 1
        while low < high and cmp(items[high], pivot) > 0:
            high -= 1
        if low < high:
            items[low], items[high] = items[high], items[low]
            low += 1
    items[start + 1] = items[low - 1]
    items[low - 1] = pivot
    return low - 1


def _sort_places(items: list[T], places: Sequence[int], cmp: Comparison[T]) -> None:
    """Sorts the items at up to five places."""
    if len(places) > 1:
        (zend_sort_2, zend_sort_3, zend_sort_4, zend_sort_5)[len(places) - 2](items, places, cmp)


def zend_sort_2(items: list[T], places: Sequence[int], cmp: Comparison[T]) -> None:
    _sink(items, places, 1, cmp)


def zend_sort_3(items: list[T], places: Sequence[int], cmp: Comparison[T]) -> None:
    a, b, c = places[:3]
    items[a], items[b], items[c] = _sorted_three(items[a], items[b], items[c], cmp)


def zend_sort_4(items: list[T], places: Sequence[int], cmp: Comparison[T]) -> None:
    zend_sort_3(items, places, cmp)
    _sink(items, places, 3, cmp)


def zend_sort_5(items: list[T], places: Sequence[int], cmp: Comparison[T]) -> None:
    zend_sort_4(items, places, cmp)
    _sink(items, places, 4, cmp)


def _sink(items: list[T], places: Sequence[int], newest: int, cmp: Comparison[T]) -> None:
    """Moves one item down among the sorted ones before it."""
    for rank in range(newest, 0, -1):
        left, right = places[rank - 1], places[rank]
        if cmp(items[left], items[right]) <= 0:
            break
        items[left], items[right] = items[right], items[left]


def _sorted_three(a: T, b: T, c: T, cmp: Comparison[T]) -> tuple[T, T, T]:
    if cmp(a, b) <= 0:
        if cmp(b, c) <= 0:
            return a, b, c
        return (c, a, b) if cmp(a, c) > 0 else (a, c, b)
    if cmp(c, b) <= 0:
        return c, b, a
    return (b, c, a) if cmp(a, c) > 0 else (b, a, c)


def zend_insert_sort(items: list[T], start: int, end: int, cmp: Comparison[T]) -> None:
    """Insertion sort, which from the seventh item on looks back two places at a time."""
    if end - start <= 5:
        _sort_places(items, range(start, end), cmp)
        return
    for newest in range(start + 1, end):
        item = items[newest]
        place = newest - 1
        if cmp(items[place], item) <= 0:
            continue
        if newest - start < 6:
            while place > start and cmp(items[place - 1], item) > 0:
                place -= 1
        else:
            place = _stride_back(items, start, place, item, cmp)
        items[place : newest + 1] = item, *items[place:newest]


def _stride_back(items: list[T], start: int, place: int, item: T, cmp: Comparison[T]) -> int:
    """Where `item` belongs, given that the one at `place` is greater."""
    while place > start + 1:
        if cmp(items[place - 2], item) <= 0:
            return place - 1 if cmp(items[place - 1], item) > 0 else place
        place -= 2
    return place if place > start and cmp(item, items[start]) > 0 else start


def zend_qsort(items: list[T], start: int, end: int, cmp: Comparison[T]) -> None:
    """PHP 5's quicksort, which array_multisort still uses. The smaller side is sorted first."""
    while end - start > 1:
        pivot = _split_at_middle(items, start, end, cmp)
        if pivot - start <= end - 1 - pivot:
            zend_qsort(items, start, pivot, cmp)
            start = pivot + 1
        else:
            zend_qsort(items, pivot + 1, end, cmp)
            end = pivot


def _split_at_middle(items: list[T], start: int, end: int, cmp: Comparison[T]) -> int:
    middle = (start + end - 1) // 2
    pivot, items[middle] = items[middle], items[start]
    low, high = start + 1, end - 1
    while True:
        while low < high and cmp(pivot, items[low]) > 0:
            low += 1
        while high >= low and cmp(items[high], pivot) > 0:
            high -= 1
        if low >= high:
            break
        items[low], items[high] = items[high], items[low]
        low, high = low + 1, high - 1
    items[start] = items[high]
    items[high] = pivot
    return high
