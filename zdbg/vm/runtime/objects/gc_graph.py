"""What the cycle collector sees of a value: the counted values that it holds."""

from __future__ import annotations

from collections.abc import Iterable

from zdbg.vm.constants import GC_BLACK, GC_COLOR, IS_ARRAY, IS_DOUBLE, IS_OBJECT, IS_UNDEF
from zdbg.vm.macro import macro
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Collectable, Refcounted, colours
from zdbg.vm.values.object import ZendObject, objects_store
from zdbg.vm.values.typeinfo import is_refcounted
from zdbg.vm.values.zval import Reference, Zval, new_zval

#: During a collection, what each value held when it was first met. Counts change meanwhile, and
#: they decide whether a table of properties is a value of its own.
_met: dict[Refcounted, list[Refcounted]] = {}


@macro
def colour_of(ref: Refcounted) -> int:
    return ref.gc_info & GC_COLOR if isinstance(ref, Collectable) else colours.get(ref, GC_BLACK)


@macro
def paint(ref: Refcounted, colour: int) -> None:
    if isinstance(ref, Collectable):
        ref.gc_info = ref.gc_info & ~GC_COLOR | colour
    else:
        colours[ref] = colour


@macro
def children_of(ref: Refcounted) -> list[Refcounted]:
    children = _met.get(ref)
    if children is None:
        children = _met[ref] = _children(_cells(ref))
    return children


def forget_graph() -> None:
    _met.clear()
    colours.clear()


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
    if obj.properties.refcount > 1 or obj.properties.gc_info:  # shared, so a value of its own
        return [*cells, new_zval(IS_ARRAY, obj.properties)]
    listed = obj.properties.values()
    seen = set(listed)
    return [cell for cell in cells if cell.type and cell not in seen] + listed


def _is_counted(cell: Zval) -> bool:
    return cell.type == IS_OBJECT or (cell.type > IS_DOUBLE and is_refcounted(cell))


def _children(cells: Iterable[Zval]) -> list[Refcounted]:
    return [cell.value for cell in cells if _is_counted(cell)]


def count_uncounted(ref: Refcounted) -> int:
    """Zend also counts the scalars and interned strings inside garbage."""
    cells = _cells(ref)
    counted = [_is_counted(cell) for cell in cells]
    tail = 0
    if isinstance(ref, ZendObject) and ref.properties is None and cells:
        # For the slots after the last counted one, Zend looks at the first slot's type instead.
        while counted and not counted[-1]:
            counted.pop()
            tail += cells[0].type != IS_UNDEF
    pairs = zip(cells, counted, strict=False)
    return tail + sum(cell.type != IS_UNDEF and not is_counted for cell, is_counted in pairs)


def unreachable(outside: dict[Refcounted, int]) -> set[Refcounted]:
    """Those of some values, and of all that they lead to, that only the others hold.

    Each comes with its count, of which the holders among them are taken away here.
    """
    pending = list(outside)
    while pending:
        for child in children_of(pending.pop()):
            if child not in outside:
                outside[child] = child.refcount
                pending.append(child)
            outside[child] -= 1
    pending = [ref for ref, count in outside.items() if count]
    found = set(outside).difference(pending)
    while pending and found:
        for child in children_of(pending.pop()):
            if child in found:
                found.remove(child)
                pending.append(child)
    forget_graph()
    return found
