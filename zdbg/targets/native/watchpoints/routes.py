"""The memory that decides where a PHP path leads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

from zdbg.php.paths import Path, Step, Trail, find_class
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.values.arrays import Array, string_hash
from zdbg.targets.native.values.classes import Class
from zdbg.targets.native.values.frames import Frame
from zdbg.targets.native.values.memory import Memory, Record, View
from zdbg.targets.native.watchpoints.shapes import buckets_of

#: An address and a size.
Span: TypeAlias = tuple[int, int]
_SLOT_SIZE = 4


def cell_spans(memory: Memory, address: int) -> list[Span]:
    return [(address, 8), (address + memory.layout.zval_type, 1)]


def route_spans(engine: NativeEngine, frame: Frame | None, path: Path, trail: Trail) -> list[Span]:
    """All but the cell at its end."""
    memory, spans = engine.memory, []
    cells: list[Any] = trail.cells
    containers: set[Any] = set(trail.containers)
    for step in _starts(path):
        if step.kind == "object":
            spans += _in_store(memory, step)
        elif step.kind == "static property":
            spans += _in_class(engine, step, trail.awaits_class)
        elif frame is None or step.key in engine.superglobals:
            containers.add(engine.globals)
        else:  # a variable moves to the frame of a file that is included
            spans.append((frame.place("This.u1.type_info"), 4))
            containers.update(filter(None, [frame.symbol_table]))
    is_at_end = trail.zval is not None and cells[-1:] == [trail.zval]
    for cell in cells[: len(cells) - is_at_end]:
        spans += cell_spans(memory, cell.address)
    for container in containers:
        if isinstance(container, Array):
            spans += _in_table(container, [cell.address for cell in cells])
        else:
            spans += _words(container, "properties")
    lookups: list[Any] = trail.lookups
    for table, key in lookups:  # while a table is sorted by a callback, its keys cannot be found
        if table.form == "hashed":
            slot = table.slot_of(key if isinstance(key, int) else string_hash(key))
            spans.append((table.get("arData") + _SLOT_SIZE * slot, _SLOT_SIZE))
    return spans


def _starts(path: Path) -> Iterator[Step]:
    yield path.steps[0]
    for step in path.steps:
        if isinstance(step.key, Path):
            yield from _starts(step.key)


def _words(view: View, *members: str) -> list[Span]:
    return [(view.place(member), 8) for member in members]


def _in_table(table: Array, cells: list[int]) -> Iterator[Span]:
    """A bucket that has moved may be left as it was, but then the table's size or place differs."""
    yield from _words(table, "arData")
    yield from ((table.place(member), 4) for member in ("nNumUsed", "nNumOfElements"))
    buckets = buckets_of(table)
    for address in cells if table.form == "hashed" else ():
        if buckets.start <= address < buckets.end:
            bucket = Record(table.memory, address, "Bucket")
            yield from _words(bucket, "key", *["h"] * (not bucket.get("key")))


def _in_store(memory: Memory, step: Step) -> list[Span]:
    assert isinstance(step.key, int)
    executor, member = memory.executor, "objects_store.object_buckets"
    return [*_words(executor, member), (executor.get(member) + 8 * step.key, 8)]


def _in_class(engine: NativeEngine, step: Step, is_awaited: bool) -> Iterator[Span]:
    """A class gets its name by a write to the table of classes, and its statics on first use."""
    memory = engine.memory
    if is_awaited:
        table = Array(memory, memory.executor.get("class_table"))
        buckets = buckets_of(table)
        yield from _words(memory.executor, "class_table")
        yield from [*_in_table(table, []), (buckets.start, buckets.end - buckets.start)]
    ce: Any = find_class(engine, None, step.owner)
    while isinstance(ce, Class):
        yield from _words(ce, "static_members_table__ptr", "default_static_members_table")
        yield from ((word, 8) for word in memory.map_words(ce.get("static_members_table__ptr")))
        if is_awaited:
            yield ce.place("ce_flags"), 4
        ce = ce.parent
