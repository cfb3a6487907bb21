"""Which words a sandbox has changed since a fork of it was made.

The cost follows what was written and not the size of the heap: the kernel knows which pages the
two no longer share.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from zdbg.system.signals import signals
from zdbg.targets.native.values.allocator import Allocator
from zdbg.targets.native.values.memory import PAGE, Memory

#: In the last byte of a page's entry in pagemap: mapped by this process alone, or swapped out.
_UNSHARED = re.compile(b"[%b]" % re.escape(bytes(n for n in range(256) if n & 0x41)))


class Writes:
    def __init__(self, pid: int, before: Memory, after: Memory) -> None:
        self._pid, self.before, self.after = pid, before, after
        self.heap, self.later_heap = Allocator(before), Allocator(after)

    def written_pages(self, spans: Iterable[range]) -> set[int]:
        """By number. What they hold may be the same again."""
        pages: set[int] = set()
        with open(f"/proc/{self._pid}/pagemap", "rb", buffering=0) as pagemap:
            for span in spans:
                first, end = span.start // PAGE, -(-span.stop // PAGE)
                pagemap.seek(8 * first)
                flags = pagemap.read(8 * (end - first))[7::8]
                pages.update(first + found.start() for found in _UNSHARED.finditer(flags))
        return pages

    def changed_words(self, page: int) -> Iterator[int]:
        signals.check()
        old, new = self.before.pages[page], self.after.pages[page]
        if old != new:
            pairs = zip(memoryview(old).cast("Q"), memoryview(new).cast("Q"), strict=True)
            yield from (page * PAGE + 8 * n for n, (a, b) in enumerate(pairs) if a != b)

    @cached_property
    def pages(self) -> set[int]:
        """Those of Zend's heap, as far as they were in use before."""
        written = self.written_pages(self.heap.spans())
        return {page for page in written if self.heap.block_at(page * PAGE)}

    @cached_property
    def _free_before(self) -> set[int]:
        return self.heap.free_blocks(self.pages)

    @cached_property
    def _free_after(self) -> set[int]:
        return self.later_heap.free_blocks(self.written_pages(self.later_heap.spans()))

    def was_free(self, block: range) -> bool:
        return block.start in self._free_before

    def is_free(self, block: range) -> bool:
        later = self.later_heap.block_at(block.start)
        return later is None or later.start != block.start or block.start in self._free_after

    @cached_property
    def blocks(self) -> dict[range, list[int]]:
        """The changed words of each block that was in use before, and still is.

        What is new or gone shows in whatever points to it.
        """
        changed: dict[range, list[int]] = {}
        for page in self.pages:
            for word in self.changed_words(page):
                if block := self.heap.block_at(word):
                    changed.setdefault(block, []).append(word)
        return {
            block: words
            for block, words in changed.items()
            if not self.was_free(block) and not self.is_free(block)
        }
