"""The blocks of Zend's allocator. Its structs are private: members are found by content."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cached_property

from zdbg.php.scanner import BIN_SIZES
from zdbg.targets.native.values.memory import PAGE, Memory, Record

_ADDRESSES = 1 << 47
_CHUNK, _PAGES = 2 << 20, 512
_HEAP_IN_CHUNK, _USED_IN_HEAP = 64, 16
#: An entry of a chunk's map starts a run of pages: one large block, or many small ones of a bin.
_SMALL, _LARGE, _BIN, _LENGTH = 0x80000000, 0x40000000, 0x1F, 0x3FF
#: The heap's lists of free blocks start at this word, or from 8.4 on at the next.
_FREE_LISTS = 4


class Allocator:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        stack = Record(memory, memory.executor.get("vm_stack"), "struct _zend_vm_stack")
        while earlier := stack.get("prev"):
            stack.address = earlier
        self._heap = memory.word(stack.address & -_CHUNK)
        self._first = self._heap - _HEAP_IN_CHUNK
        #: USE_ZEND_ALLOC=0 leaves everything to malloc.
        self.is_in_use = self._first % _CHUNK == 0 and memory.word(self._first) == self._heap
        self._runs: dict[int, dict[int, tuple[int, int]]] = {}

    @property
    def bytes_in_use(self) -> int:
        return self._memory.word(self._heap + _USED_IN_HEAP)

    @cached_property
    def _members(self) -> list[int]:
        """The heap's words up to `main_chunk`, of which the last is the list of huge blocks."""
        words = self._memory.words(self._heap, 64)
        return words[: words.index(self._first)]

    @cached_property
    def _map_offset(self) -> int:
        """The first entry is for the page that holds the map."""
        start = _HEAP_IN_CHUNK + 8 * len(self._members)
        entries = memoryview(self._memory.read(self._first + start, PAGE - start)).cast("I")
        return start + 4 * entries.tolist().index(_LARGE | 1)

    @cached_property
    def _chunks(self) -> set[int]:
        chunks, chunk = set(), self._first
        while chunk and chunk not in chunks:
            chunks.add(chunk)
            chunk = self._memory.word(chunk + 8)
        return chunks

    @cached_property
    def _huge(self) -> list[range]:
        """A damaged list ends where it turns back on itself, or names no possible block."""
        blocks: dict[int, range] = {}
        node = self._members[-1]
        while node not in blocks and len(words := self._memory.words(node, 3)) == 3:
            start, size, following = words
            if start % _CHUNK or not 0 < size < _ADDRESSES:
                break
            blocks[node], node = range(start, start + size), following
        return list(blocks.values())

    def spans(self) -> Iterator[range]:
        yield from (range(chunk + PAGE, chunk + _CHUNK) for chunk in self._chunks)
        yield from self._huge

    def block_at(self, address: int) -> range | None:
        """A small block may be a free one."""
        chunk = address & -_CHUNK
        if chunk not in self._chunks:
            return next((block for block in self._huge if address in block), None)
        if chunk not in self._runs:
            self._runs[chunk] = self._read_map(chunk)
        if (run := self._runs[chunk].get((address - chunk) // PAGE)) is None:
            return None
        start, size = run
        start = address - (address - start) % size
        return range(start, start + size)

    def _read_map(self, chunk: int) -> dict[int, tuple[int, int]]:
        """For each page in use, the start of its run and the size of the blocks there."""
        at, read = chunk + self._map_offset, self._memory.read
        in_use = int.from_bytes(read(at - _PAGES // 8, _PAGES // 8), "little")
        entries = memoryview(read(at, 4 * _PAGES)).cast("I")
        runs, page = {}, 1
        while page < _PAGES:
            entry, length = entries[page], 1
            if in_use >> page & 1 and entry & _SMALL and entry & _BIN < len(BIN_SIZES):
                first = page - (entry >> 16 & _LENGTH if entry & _LARGE else 0)
                runs[page] = chunk + first * PAGE, BIN_SIZES[entry & _BIN]
            elif in_use >> page & 1:
                length = max(entry & _LENGTH, 1)
                run = chunk + page * PAGE, length * PAGE
                runs |= dict.fromkeys(range(page, page + length), run)
            page += length
        return runs

    def free_blocks(self, pages: Container[int]) -> set[int]:
        """The first of each list, as far as they lie in these pages. The rest were not touched."""
        found, first = set(), _FREE_LISTS + (self._memory.layout.version >= (8, 4))
        for block in self._members[first : first + len(BIN_SIZES)]:
            while block // PAGE in pages and block not in found:
                found.add(block)
                block = self._memory.word(block)
        return found
