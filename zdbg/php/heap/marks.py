"""What was alive at one moment, as plain data that outlives the stop."""

from __future__ import annotations

from array import array
from itertools import compress, count
from typing import Any, NamedTuple

from zdbg.php.heap.census import GARBAGE, PHPS, SCRIPTS, Census
from zdbg.php.values import IS_OBJECT, IS_RESOURCE, IS_STRING

#: A long string is told from others by its length and by so many bytes at each end.
_SAMPLE = 256


class HeapMark(NamedTuple):
    #: The run and the request that it belongs to.
    run: object
    request_time: float
    fingerprints: array[int]
    sizes: array[int]


class News(NamedTuple):
    #: By node: whether it is new, and the bytes that it has gained.
    flags: bytearray
    sizes: array[int]
    freed: int
    freed_bytes: int


def take_mark(census: Census, run: object) -> HeapMark:
    nodes = _values(census)
    fingerprints = array("q", (_fingerprint(census, node) for node in nodes))
    sizes = array("q", map(census.sizes.__getitem__, nodes))
    return HeapMark(run, census.scanner.request_time(), fingerprints, sizes)


def news_since(mark: HeapMark, census: Census) -> News:
    flags, sizes = bytearray(len(census.sizes)), census.sizes[:]
    if mark.request_time and mark.request_time != census.scanner.request_time():
        # Each request has a heap of its own, though often at the same addresses.
        flags = bytearray(census.owned_by(SCRIPTS, PHPS, GARBAGE))
        return News(flags, sizes, len(mark.sizes), sum(mark.sizes))
    old = dict(zip(mark.fingerprints, mark.sizes, strict=True))
    for node in _values(census):
        if (size := old.pop(_fingerprint(census, node), None)) is None:
            flags[node] = True
        else:
            sizes[node] = max(sizes[node] - size, 0)
    return News(flags, sizes, len(old), sum(old.values()))


def _values(census: Census) -> list[int]:
    return list(compress(count(), census.owned_by(SCRIPTS, PHPS, GARBAGE)))


def _fingerprint(census: Census, node: int) -> int:
    """An address is soon used again, so whatever else never changes in a value is part of it."""
    value: Any = census.scanner.value(census.handles[node])
    lasting: object = None
    if value.gc_type == IS_STRING:
        length = value.length
        end = value.read(max(length - _SAMPLE, _SAMPLE), length) if length > _SAMPLE else b""
        lasting = length, value.read(0, _SAMPLE), end
    elif value.gc_type in (IS_OBJECT, IS_RESOURCE):
        lasting = value.handle
    return hash((value.address, census.kinds[node], lasting or 0))
