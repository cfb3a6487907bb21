"""What SPL's containers hold.

No header declares their structs. So each is read only in the versions in which it was tried, and
only if all that it seems to hold is sound. Otherwise the object counts as hiding what it holds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from zdbg.php.links import Link, link_to, pointer_link
from zdbg.php.values import IS_DOUBLE, pointee
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class, Object
from zdbg.targets.native.values.memory import Memory, Record
from zdbg.targets.native.values.zvals import Zval, zvals

_LAST_VERSION_TRIED = (8, 5)
_DEEPEST_CLASS = 1024


def contents(obj: Object) -> list[Link] | None:
    """None if that is not known."""
    memory, read = obj.memory, _reader(obj.ce)
    if read is None or memory.layout.version > _LAST_VERSION_TRIED:
        return None
    links = []
    for words, held in read(memory, _start(obj)):
        if not isinstance(held, Zval):
            links.append(pointer_link("state", words, held))
        elif held.type > IS_DOUBLE:
            links.append(link_to("state", words, held))
    is_sound = all(it.value if it.zval is None else pointee(it.zval) for it in links)
    return links if is_sound else None


def blocks(obj: Object) -> Iterable[int]:
    """An address in each block that a container has besides its own."""
    memory, read, start = obj.memory, _reader(obj.ce), _start(obj)
    if memory.layout.version > _LAST_VERSION_TRIED:
        return ()
    if read is _fixed_array:
        return [memory.word(start + 8)]
    if read is _heap:
        return [memory.word(start), memory.word(memory.word(start))]
    if read is _linked_list:
        return [z.address for _, z in read(memory, start) if z]
    if read is _object_storage:
        table = Array(memory, start)
        return [table.get("arData"), *(pair for _, _, pair in table.pointers())]
    return ()


def _start(obj: Object) -> int:
    """Its class's struct lies before it."""
    handlers = Record(obj.memory, obj.get("handlers"), "zend_object_handlers")
    return obj.address - handlers.get("offset")


Held = Iterable[tuple[str, Zval | Object | None]]


def _reader(ce: Class | None) -> Callable[[Memory, int], Held] | None:
    for _ in range(_DEEPEST_CLASS):
        if ce is None:
            break
        if ce.is_internal and (reader := _READERS.get(ce.name.val)):
            return reader
        ce = ce.parent
    return None


def _array_object(memory: Memory, start: int) -> Held:
    return [("storage", Zval(memory, start))]


def _object_storage(memory: Memory, start: int) -> Held:
    """A table of pairs. From 8.1 on, the object is a plain pointer."""
    for _, _, pair in Array(memory, start).pointers():
        if memory.layout.version >= (8, 1):
            yield "object", Object.at(memory, memory.word(pair))
            yield "data", Zval(memory, pair + 8)
        else:
            yield from zip(("object", "data"), zvals(memory, pair, 2), strict=False)


def _fixed_array(memory: Memory, start: int) -> Held:
    size, elements = memory.word(start), memory.word(start + 8)
    return ((f"element {n}", z) for n, z in enumerate(zvals(memory, elements, size)))


def _linked_list(memory: Memory, start: int) -> Held:
    """A node is two pointers and a zval, with a count before the zval in PHP 7."""
    data = 24 if memory.layout.version < (8, 0) else 16
    node, seen = memory.word(memory.word(start)), set[int]()
    while node and node not in seen:
        yield f"element {len(seen)}", Zval(memory, node + data)
        seen.add(node)
        node = memory.word(node + 8)


def _heap(memory: Memory, start: int) -> Iterator[tuple[str, Zval]]:
    """Its elements, three functions, count and flags, the capacity, and an element's size."""
    heap = memory.word(start)
    count, size = memory.word(heap + 32) & 0xFFFFFFFF, memory.word(heap + 48)
    held = zvals(memory, memory.word(heap), count * size // memory.layout.zval_size)
    return (("element", z) for z in held)


_READERS: dict[bytes, Callable[[Memory, int], Held]] = {
    b"ArrayObject": _array_object,
    b"ArrayIterator": _array_object,
    b"SplObjectStorage": _object_storage,
    b"MultipleIterator": _object_storage,
    b"SplFixedArray": _fixed_array,
    b"SplDoublyLinkedList": _linked_list,
    b"SplHeap": _heap,
    b"SplPriorityQueue": _heap,
}
