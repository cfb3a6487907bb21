"""The bits of memory that something depends on, and what they held when it last looked."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from itertools import compress

from zdbg.targets.native.process.memory import PAGE
from zdbg.targets.native.process.x86 import ENTRY_SIZE

#: Gives a page by its number, or nothing if it cannot be read.
PageReader = Callable[[int], bytes]
_MANY_WORDS = 128


def as_bits(data: bytes) -> int:
    return int.from_bytes(data, "little")


def ones(size: int) -> int:
    return (1 << 8 * size) - 1


def pieces(start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each page that a range lies in, with the offsets of its start and end there."""
    while start < end:
        page, offset = divmod(start, PAGE)
        yield page, offset, min(offset + end - start, PAGE)
        start += PAGE - offset


class Footprint:
    """A mask is a whole page as one little-endian number. It belongs to no process."""

    def __init__(self) -> None:
        self.masks: dict[int, int] = {}
        self.copies: dict[int, bytes] = {}
        #: The pages that may have been written since the last look.
        self.suspects: set[int] = set()
        #: The pages that it has gained, lost or copied anew, which the barrier has yet to learn of.
        self.news: set[int] = set()
        self._entries: dict[int, bytes] = {}

    def differences(self, read: PageReader) -> dict[int, int]:
        """The watched bits that differ, in each page that has any."""
        found = {}
        for page in self.suspects:
            old, new = self.copies[page], read(page)
            if len(old) != len(new):
                found[page] = self.masks[page]
            elif old != new and (bits := (as_bits(old) ^ as_bits(new)) & self.masks[page]):
                found[page] = bits
        self.suspects.clear()
        return found

    def set_page(self, page: int, mask: int, copy: bytes) -> None:
        self.masks[page], self.copies[page] = mask, copy
        self._entries.pop(page, None)
        self.news.add(page)

    def drop_page(self, page: int) -> None:
        del self.masks[page], self.copies[page]
        self._entries.pop(page, None)
        self.suspects.discard(page)
        self.news.add(page)

    def set_spans(self, spans: list[tuple[int, int]], read: PageReader) -> None:
        """In place of all that it had: each an address and a size."""
        masks: dict[int, int] = {}
        for address, size in spans:
            for page, start, end in pieces(address, address + size):
                masks[page] = masks.get(page, 0) | ones(end - start) << 8 * start
        for page in self.masks.keys() - masks.keys():
            self.drop_page(page)
        for page, mask in masks.items():
            self.set_page(page, mask, read(page))

    def copy_again(self, read: PageReader) -> None:
        for page, mask in self.masks.items():
            self.set_page(page, mask, read(page))

    def entries(self, page: int) -> bytes:
        """For `x86.comparison`: each watched word's address, content and mask."""
        if page not in self._entries:
            mask = self.masks[page] if self.copies[page] else 0
            first = max((mask & -mask).bit_length() - 1, 0) // 64
            end = (mask.bit_length() + 63) // 64
            masks = array("Q", (mask >> 64 * first).to_bytes(8 * (end - first), "little"))
            addresses = range(page * PAGE, (page + 1) * PAGE, 8)[first:end]
            columns = addresses, array("Q", self.copies[page][8 * first : 8 * end]), masks
            # To leave out the words between takes long, and saves little where most are watched.
            is_sparse = len(masks) < _MANY_WORDS or mask.bit_count() < 32 * len(masks)
            table = array("Q", bytes(ENTRY_SIZE * (len(masks) - (is_sparse and masks.count(0)))))
            for place, column in enumerate(columns):
                table[place::3] = array("Q", compress(column, masks) if is_sparse else column)
            self._entries[page] = table.tobytes()
        return self._entries[page]
