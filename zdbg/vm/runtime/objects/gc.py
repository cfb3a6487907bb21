"""The cycle collector: frees the values that only hold each other.

Starting from the root buffer, it takes away the counts that come from inside the reachable values
(grey), keeps whatever still has a holder and all that this leads to (black), and frees the rest
(white). Each phase walks depth first, and goes on to a value's last child without a call, so that
a long list needs no deep stack.
"""

from __future__ import annotations

from zdbg.vm.constants import (
    GC_BLACK,
    GC_COLOR,
    GC_GREY,
    GC_PURPLE,
    GC_WHITE,
    IS_OBJ_DESTRUCTOR_CALLED,
)
from zdbg.vm.runtime.objects.creation import call_destructor_once
from zdbg.vm.runtime.objects.gc_graph import (
    children_of,
    colour_of,
    count_uncounted,
    forget_graph,
    paint,
    unreachable,
)
from zdbg.vm.runtime.objects.lifetime import zend_objects_destroy_object
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import ZendArray, zend_hash_destroy
from zdbg.vm.values.counted import Collectable, Refcounted
from zdbg.vm.values.object import ZendObject, free_object, objects_store
from zdbg.vm.values.roots import (
    GC_G,
    GC_ROOT_BUFFER_MAX_ENTRIES,
    leave_buffer,
)
from zdbg.vm.values.zval import Reference


def zend_gc_collect_cycles() -> int:
    """Frees the garbage cycles that the root buffer leads to, and gives the number of values."""
    if not GC_G.roots or GC_G.gc_active:
        return 0
    GC_G.gc_runs += 1
    GC_G.gc_active = True
    gc_mark_roots()
    gc_scan_roots()
    garbage: list[Collectable] = []
    count = gc_collect_roots(garbage)
    GC_G.gc_active = False
    if any(isinstance(ref, ZendObject) and _has_destructor(ref) for ref in garbage):
        garbage = _call_destructors(garbage)
    _free(garbage)
    GC_G.collected += count
    return count


def gc_mark_roots() -> None:
    """Phase 1: tries what would be left if the roots, and all that they lead to, were gone."""
    for root in reversed(GC_G.roots.values()):
        if root.gc_info & GC_COLOR == GC_PURPLE:
            gc_mark_grey(root)


@hot
def gc_mark_grey(ref: Refcounted) -> None:
    """Greys a value and all that it leads to, and takes away the counts that they hold."""
    while True:
        if colour_of(ref) == GC_GREY:
            break
        paint(ref, GC_GREY)
        children = children_of(ref)
        if not children:
            break
        for child in children[:-1]:
            child.refcount -= 1
            gc_mark_grey(child)
        ref = children[-1]
        ref.refcount -= 1


def gc_scan_roots() -> None:
    """Phase 2: a grey value with a count left is held from outside; the rest may be garbage."""
    for root in reversed(GC_G.roots.values()):
        gc_scan(root)


@hot
def gc_scan(ref: Refcounted) -> None:
    """Whitens the grey values that have no count left, and saves those that have."""
    while True:
        if colour_of(ref) != GC_GREY:
            break
        if ref.refcount > 0:
            gc_scan_black(ref)
            break
        paint(ref, GC_WHITE)
        children = children_of(ref)
        if not children:
            break
        for child in children[:-1]:
            gc_scan(child)
        ref = children[-1]


@hot
def gc_scan_black(ref: Refcounted) -> None:
    """Blackens a live value and all that it leads to, and gives back the counts that they hold."""
    while True:
        paint(ref, GC_BLACK)
        children = children_of(ref)
        if not children:
            break
        for child in children[:-1]:
            child.refcount += 1
            if colour_of(child) != GC_BLACK:
                gc_scan_black(child)
        ref = children[-1]
        ref.refcount += 1
        if colour_of(ref) == GC_BLACK:
            break


def gc_collect_roots(garbage: list[Collectable]) -> int:
    """Phase 3: empties the buffer, and lists the white values in the order of their freeing."""
    white_roots = []
    for root in list(reversed(GC_G.roots.values())):
        if root.gc_info & GC_COLOR == GC_WHITE:
            white_roots.append(root)
        else:
            leave_buffer(root)
    count = 0
    for root in white_roots:
        root.refcount += 1
        if root.gc_info & GC_COLOR == GC_WHITE:
            count += gc_collect_white(root, garbage)
    garbage[:] = garbage[::-1] + white_roots
    GC_G.roots.clear()
    forget_graph()
    return count


@hot
def gc_collect_white(ref: Refcounted, garbage: list[Collectable]) -> int:
    """Gives back the counts that garbage holds, and takes one more, so that nothing goes early."""
    count = 0
    while colour_of(ref) == GC_WHITE:
        paint(ref, GC_BLACK)
        if not isinstance(ref, Reference):
            count += 1 + count_uncounted(ref)
        if isinstance(ref, Collectable) and not ref.gc_info and not isinstance(ref, ObjectIterator):
            ref.gc_info = _take_place()
            ref.refcount += 1
            garbage.append(ref)
        children = children_of(ref)
        if not children:
            break
        for child in children[:-1]:
            child.refcount += 1
            count += gc_collect_white(child, garbage)
        ref = children[-1]
        ref.refcount += 1
    return count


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
    tally: dict[Refcounted, int] = {
        ref: ref.refcount - (ref.refcount <= count)
        for ref, count in zip(garbage, before, strict=True)
    }
    white = unreachable(tally)
    for ref in garbage:
        if ref not in white:
            _give_back_place(ref.gc_info)
            ref.gc_info = 0
            ref.refcount -= 1
    return [ref for ref in garbage if ref in white]


@hot
def _free(garbage: list[Collectable]) -> None:
    """The collector's own count keeps each value from being freed by another's release."""
    GC_G.gc_active = True
    for ref in garbage:
        if isinstance(ref, ZendArray):
            zend_hash_destroy(ref)
        elif isinstance(ref, ZendObject) and objects_store.object_buckets[ref.handle] is ref:
            ref.flags |= IS_OBJ_DESTRUCTOR_CALLED
            free_object(ref)
    for ref in garbage:
        _give_back_place(ref.gc_info)
        ref.refcount = ref.gc_info = 0
    GC_G.gc_active = False
