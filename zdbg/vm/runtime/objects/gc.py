"""The cycle collector: frees the values that only hold each other.

Starting from the root buffer, it takes away the counts that come from inside the reachable values
(grey), keeps whatever still has a holder and all that this leads to (black), and frees the rest
(white). The counts are taken from a tally, so the values keep their true ones throughout.
"""

from __future__ import annotations

from collections.abc import Iterable

from zdbg.vm.constants import (
    GC_COLOR,
    IS_ARRAY,
    IS_DOUBLE,
    IS_OBJ_DESTRUCTOR_CALLED,
    IS_OBJECT,
    IS_UNDEF,
)
from zdbg.vm.runtime.objects.creation import call_destructor_once
from zdbg.vm.runtime.objects.lifetime import zend_objects_destroy_object
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Collectable, Refcounted
from zdbg.vm.values.object import ZendObject, objects_store
from zdbg.vm.values.roots import GC_G, GC_ROOT_BUFFER_MAX_ENTRIES, gc_remove_from_buffer
from zdbg.vm.values.typeinfo import is_refcounted
from zdbg.vm.values.zval import Reference, Zval, new_zval

#: By value, the count that is left without the holders inside the grey values.
Tally = dict[Refcounted, int]


def zend_gc_collect_cycles() -> int:
    """Frees the garbage cycles that the root buffer leads to, and gives the number of values."""
    if not GC_G.roots or GC_G.gc_active:
        return 0
    GC_G.gc_runs += 1
    roots = list(reversed(GC_G.roots.values()))
    white = gc_scan_roots(gc_mark_roots({root: root.refcount for root in roots}))
    garbage, count = gc_collect_roots(roots, white)
    if any(isinstance(ref, ZendObject) and _has_destructor(ref) for ref in garbage):
        garbage = _call_destructors(garbage)
    _free(garbage)
    GC_G.collected += count
    return count


def _cells(ref: Refcounted) -> list[Zval]:
    if isinstance(ref, ZendObject):
        return _object_cells(ref)
    if isinstance(ref, ZendArray):
        return ref.values()
    return [ref.val] if isinstance(ref, Reference) else []


def _object_cells(obj: ZendObject) -> list[Zval]:
    if isinstance(obj, ObjectIterator) or objects_store.object_buckets[obj.handle] is not obj:
        return []
    cells = list(obj.handlers.get_gc(obj))
    if obj.properties is None:
        return cells
    if obj.properties.refcount > 1:  # a shared table is a holder in its own right
        return [*cells, new_zval(IS_ARRAY, obj.properties)]
    listed = obj.properties.values()
    seen = set(listed)
    return [cell for cell in cells if cell.type and cell not in seen] + listed


def _is_counted(cell: Zval) -> bool:
    return cell.type == IS_OBJECT or (cell.type > IS_DOUBLE and is_refcounted(cell))


def _children(cells: Iterable[Zval]) -> list[Refcounted]:
    return [cell.value for cell in cells if _is_counted(cell)]


def gc_mark_roots(tally: Tally) -> Tally:
    """Greys all that the roots lead to, and takes away the counts that grey values hold."""
    pending = list(tally)
    while pending:
        for child in _children(_cells(pending.pop())):
            if child not in tally:
                tally[child] = child.refcount
                pending.append(child)
            tally[child] -= 1
    return tally


def gc_scan_roots(tally: Tally) -> set[Refcounted]:
    """The white values: those that nothing with a count left leads to."""
    pending = [ref for ref, count in tally.items() if count]
    white = set(tally).difference(pending)
    while pending and white:
        for child in _children(_cells(pending.pop())):
            if child in white:
                white.remove(child)
                pending.append(child)
    return white


def gc_collect_roots(
    roots: list[Collectable], white: set[Refcounted]
) -> tuple[list[Collectable], int]:
    """Empties the buffer. Gives the garbage, held and in the order of freeing, and its count."""
    white_roots = [root for root in roots if root in white]
    for root in roots:
        if root not in white:
            gc_remove_from_buffer(root)
    GC_G.roots.clear()
    found: list[Collectable] = []
    count = sum(gc_collect_white(root, white, found) for root in white_roots)
    garbage = found[::-1] + white_roots
    for ref in garbage:
        ref.gc_info &= ~GC_COLOR
        ref.refcount += 1
    return garbage, count


def gc_collect_white(root: Collectable, white: set[Refcounted], found: list[Collectable]) -> int:
    """Walks the garbage depth first, and adds the arrays and objects that were not roots."""
    count = 0
    pending: list[Refcounted] = [root]
    while pending:
        ref = pending.pop()
        if ref not in white:
            continue
        white.remove(ref)
        cells = _cells(ref)
        children = _children(cells)
        pending += reversed(children)
        if not isinstance(ref, Reference):
            count += 1 + _count_uncounted(ref, cells)
        if isinstance(ref, Collectable) and not ref.gc_info and not isinstance(ref, ObjectIterator):
            ref.gc_info = _take_place()
            found.append(ref)
    return count


def _count_uncounted(ref: Refcounted, cells: list[Zval]) -> int:
    """Zend also counts the scalars and interned strings inside garbage."""
    counted = [_is_counted(cell) for cell in cells]
    tail = 0
    if isinstance(ref, ZendObject) and ref.properties is None and cells:
        # For the slots after the last counted one, Zend looks at the first slot's type instead.
        while counted and not counted[-1]:
            counted.pop()
            tail += cells[0].type != IS_UNDEF
    pairs = zip(cells, counted, strict=False)
    return tail + sum(cell.type != IS_UNDEF and not is_counted for cell, is_counted in pairs)


def _take_place() -> int:
    """Garbage takes a place in the buffer too, or a mark if that is full."""
    if GC_G.unused:
        return GC_G.unused.pop()
    place = GC_G.first_unused
    GC_G.first_unused = min(place + 1, GC_ROOT_BUFFER_MAX_ENTRIES)
    return place


def _give_back_place(place: int) -> None:
    if place < GC_ROOT_BUFFER_MAX_ENTRIES:
        GC_G.unused.append(place)


def _has_destructor(obj: ZendObject) -> bool:
    return obj.ce.destructor is not None or obj.handlers.dtor_obj is not zend_objects_destroy_object


def _call_destructors(garbage: list[Collectable]) -> list[Collectable]:
    """Gives what is still garbage afterwards: a destructor may store a value somewhere."""
    before = [ref.refcount for ref in garbage]
    for ref in garbage:
        if isinstance(ref, ZendObject):
            call_destructor_once(ref)
    # Zend spares whatever gained a holder, even one inside the garbage.
    tally: Tally = {
        ref: ref.refcount - (ref.refcount <= count)
        for ref, count in zip(garbage, before, strict=True)
    }
    white = gc_scan_roots(gc_mark_roots(tally))
    for ref in garbage:
        if ref not in white:
            _give_back_place(ref.gc_info)
            ref.gc_info = 0
            ref.refcount -= 1
    return [ref for ref in garbage if ref in white]


def _free(garbage: list[Collectable]) -> None:
    """The collector's own count keeps each value from being freed by another's release."""
    places = [ref.gc_info for ref in garbage]
    GC_G.gc_active = True
    for ref in garbage:
        if isinstance(ref, ZendObject):
            ref.flags |= IS_OBJ_DESTRUCTOR_CALLED
        ref.destroy()
    for ref, place in zip(garbage, places, strict=True):
        ref.refcount = 0
        _give_back_place(place)
    GC_G.gc_active = False
