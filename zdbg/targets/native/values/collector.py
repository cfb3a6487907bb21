"""The cycle collector's buffer of possible roots."""

from __future__ import annotations

from zdbg.targets.native.values.classes import all_objects
from zdbg.targets.native.values.memory import Memory, Record, per_run
from zdbg.targets.native.values.unexported import mentioned
from zdbg.targets.native.values.zvals import Counted, counted_at

_TAG_MASK, _UNUSED = 3, 1
_FLAGS = "gc_enabled", "gc_active", "gc_protected", "gc_full"


def root_buffer(memory: Memory) -> list[Counted]:
    values = (counted_at(memory, address) for address in root_addresses(memory))
    return [value for value in values if value and value.in_root_buffer]


def root_addresses(memory: Memory) -> list[int]:
    """If the buffer cannot be found, only objects can be asked whether they are in it."""
    state = Record(memory, _gc_globals(memory), "zend_gc_globals")
    if not _fits(state):
        return [it.address for it in all_objects(memory) if it.in_root_buffer]
    entries = memory.words(state.get("buf"), state.get("first_unused"))[1:]
    return [entry & ~_TAG_MASK for entry in entries if not entry & _UNUSED]


def _fits(state: Record) -> bool:
    size, end = state.get("buf_size"), state.get("first_unused")
    return (
        max(map(state.get, _FLAGS)) <= 1
        and max(state.get("unused"), state.get("num_roots")) < end <= size
        and state.memory.can_read(state.get("buf") + 8 * size - 1)
    )


@per_run
def _gc_globals(memory: Memory) -> int:
    offset = memory.layout["zend_gc_globals"].offset("gc_enabled")
    flag = mentioned(
        memory,
        memory.symbol("gc_enabled"),
        lambda at: _fits(Record(memory, at - offset, "zend_gc_globals")),
    )
    return flag and flag - offset
