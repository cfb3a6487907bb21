"""The cycle collector's buffer of possible roots."""

from __future__ import annotations

import struct

from zdbg.targets.native.values.classes import all_objects
from zdbg.targets.native.values.memory import Memory, per_run
from zdbg.targets.native.values.unexported import mentioned
from zdbg.targets.native.values.zvals import Counted, counted_at

#: gc_globals: buf, four flags, unused, first_unused, gc_threshold, buf_size, num_roots.
_GLOBALS = struct.Struct("<Q4sIIIII")
_FLAGS_OFFSET = 8
_TAG_MASK, _UNUSED = 3, 1


def root_entries(memory: Memory) -> dict[Counted, int] | None:
    """The address of each value's entry. None if the buffer cannot be found."""
    if not (address := _gc_globals(memory)) or not _fits(memory, address):
        return None
    buffer, _, _, end, *_ = _GLOBALS.unpack(memory.read(address, _GLOBALS.size))
    entries = enumerate(memory.words(buffer, end))
    values = ((n, counted_at(memory, it & ~_TAG_MASK)) for n, it in entries if not it & _UNUSED)
    return {value: buffer + 8 * n for n, value in values if n and value and value.in_root_buffer}


def root_buffer(memory: Memory) -> list[Counted]:
    """Without the buffer, only objects can be asked whether they are in it."""
    entries = root_entries(memory)
    return (
        [it for it in all_objects(memory) if it.in_root_buffer] if entries is None else [*entries]
    )


def _fits(memory: Memory, address: int) -> bool:
    data = memory.read(address, _GLOBALS.size).ljust(_GLOBALS.size, b"\xff")
    buffer, flags, unused, end, threshold, size, count = _GLOBALS.unpack(data)
    is_ordered = max(unused, count) < end <= size and threshold > 0
    return max(flags) <= 1 and is_ordered and memory.can_read(buffer + 8 * size - 1)


@per_run
def _gc_globals(memory: Memory) -> int:
    function = memory.symbol("gc_enabled")
    flag = mentioned(memory, function, lambda at: _fits(memory, at - _FLAGS_OFFSET))
    return flag and flag - _FLAGS_OFFSET
