"""Changes to what an extension's object keeps in a C library, such as a DOM tree or a database."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from zdbg.targets.native.evaluation.writes import Writes
from zdbg.targets.native.process.memory import Mapping
from zdbg.targets.native.values.classes import Class, all_classes, all_objects
from zdbg.targets.native.values.memory import PAGE, Memory, Record

#: Their objects keep everything in Zend's heap.
_SELF_CONTAINED = b"Core", b"SPL", b"Reflection", b"date", b"standard", b"random", b"hash"
#: Beyond so many blocks, an object that seems to have been used is taken to have changed.
_MOST_BLOCKS, _LONGEST_BLOCK = 200_000, 1 << 26
_FIRST_HOPS = 3


def changes_libraries(writes: Writes, mappings: list[Mapping]) -> bool:
    pools = [range(it.start, it.end) for it in mappings if it.path == "[heap]"]
    changed = {word for page in writes.written_pages(pools) for word in writes.changed_words(page)}
    if not changed:
        return False
    memory, is_foreign = writes.before, cache(_is_foreign)
    structs = [
        range(block.start, obj.address)
        for obj in all_objects(memory)
        if is_foreign(obj.ce) and (block := writes.heap.block_at(obj.address))
    ]
    pages = {word // PAGE for word in changed}
    for count, span in enumerate(_reached(writes, structs, range(pools[0].start, pools[-1].stop))):
        if not pages.isdisjoint(range(span.start // PAGE, span.stop // PAGE + 1)):
            if not changed.isdisjoint(span[::8]):
                return True
        if count > _MOST_BLOCKS:
            return any(struct.start // PAGE in writes.pages for struct in structs)
    return False


def _reached(writes: Writes, structs: list[range], pool: range) -> Iterator[range]:
    """It follows whatever looks like a pointer, but only a short way through Zend's own heap."""
    memory, waiting = writes.before, [(struct, 0) for struct in structs]
    seen = {ce.address for ce in all_classes(memory)} if structs else set()
    while waiting:
        span, hops = waiting.pop()
        yield span
        for pointer in set(memory.words(span.start, len(span) // 8)) - seen:
            if pointer in pool and (block := _malloc_block(memory, pointer)):
                seen.add(pointer)
                waiting.append((block, _FIRST_HOPS))
            elif hops < _FIRST_HOPS and (block := writes.heap.block_at(pointer)):
                seen.add(pointer)
                if block.start == pointer and len(block) < PAGE:
                    waiting.append((block, hops + 1))


def _is_foreign(ce: Class | None) -> bool:
    while ce and not ce.is_internal:
        ce = ce.parent
    if ce is None:
        return False
    module = Record(ce.memory, ce.get("info.internal.module"), "zend_module_entry")
    return ce.memory.c_string(module.get("name")) not in _SELF_CONTAINED


def _malloc_block(memory: Memory, pointer: int) -> range | None:
    """Its size lies before it, and the next block says that it is in use. SQLite adds a word."""
    start = pointer & -16
    size = memory.word(start - 8) & -8
    is_sound = pointer - start in (0, 8) and 32 <= size < _LONGEST_BLOCK and not size & 8
    return (
        range(start, start + size - 8) if is_sound and memory.word(start + size - 8) & 1 else None
    )
