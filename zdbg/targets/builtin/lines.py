"""The line that a Python frame of the engine is on."""

from __future__ import annotations

from types import CodeType, FrameType

#: By `id`, since hashing code is slow. The code is kept, so that its id is not used again.
_tables: dict[int, tuple[CodeType, dict[int, int]]] = {}


def line_of(frame: FrameType) -> int:
    """A macro's lines may lie above its handler's first, where a traced `f_lineno` wraps around."""
    code = frame.f_code
    if id(code) not in _tables:
        ranges = ((range(start, end, 2), line) for start, end, line in code.co_lines() if line)
        _tables[id(code)] = code, {at: line for offsets, line in ranges for at in offsets}
    return _tables[id(code)][1].get(frame.f_lasti) or frame.f_lineno or 0
