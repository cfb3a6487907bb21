"""SplDoublyLinkedList, SplQueue and SplStack."""

from __future__ import annotations

from functools import partial
from typing import Self

from zdbg.vm.constants import IS_LONG, IS_NULL, IS_UNDEF
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.objects.iterators import new_iterator
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.arrays.elements import copy_cells, packed_array
from zdbg.vm.stdlib.builtin import alias, builtin_class, method
from zdbg.vm.stdlib.serialization.reader import unserializing
from zdbg.vm.stdlib.serialization.writer import serializing
from zdbg.vm.stdlib.spl.chain import Chain, Node
from zdbg.vm.stdlib.spl.containers import (
    Container,
    container_handlers,
    debug_info,
    new_container,
    offset_number,
    refuse_by_reference,
    thrown,
)
from zdbg.vm.stdlib.spl.serialized import malformed, read_value
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import assign, to_zval
from zdbg.vm.values.zval import (
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    ZVAL_LONG,
    Zval,
    new_zval,
    zval_ptr_dtor,
)

IT_MODE_DELETE = 1
IT_MODE_LIFO = 2
#: A queue or a stack, whose direction cannot be changed.
_FROZEN = 4


class _Traversal:
    """A place in a list. The list has one for its methods, and each `foreach` another."""

    def __init__(self) -> None:
        self.node: Node | None = None
        self.position = 0

    def rewind(self, owner: LinkedList) -> None:
        if owner.mode & IT_MODE_LIFO:
            self.node, self.position = owner.chain.tail, owner.chain.count - 1
        else:
            self.node, self.position = owner.chain.head, 0

    def current(self) -> Zval | None:
        return self.node.data if self.node and self.node.data.type else None

    def advance(self, owner: LinkedList, mode: int) -> None:
        if self.node is None:
            return
        if mode & IT_MODE_LIFO:
            self.node, self.position, end = self.node.prev, self.position - 1, owner.chain.tail
        else:
            self.node, end = self.node.next, owner.chain.head
            self.position += not mode & IT_MODE_DELETE
        if mode & IT_MODE_DELETE and end is not None:
            zval_ptr_dtor(owner.take(end))


class LinkedList(Container):
    chain: Chain[Node]
    mode: int
    traversal: _Traversal
    __slots__ = tuple(__annotations__)

    struct_size = 136

    def start_empty(self) -> None:
        self.chain, self.traversal, self.mode = Chain(), _Traversal(), 0
        if instance_of(self.ce, "SplStack"):
            self.mode = _FROZEN | IT_MODE_LIFO
        elif instance_of(self.ce, "SplQueue"):
            self.mode = _FROZEN

    def copy_contents(self, original: Self) -> None:
        for node in original.chain:
            self.chain.insert(Node(node.data), None)
        self.traversal.node = self.chain.head
        self.mode |= original.mode

    def contents(self) -> list[Zval]:
        return [node.data for node in self.chain]

    def free_contents(self) -> None:
        while self.chain.tail is not None:
            zval_ptr_dtor(self.take(self.chain.tail))

    def size(self) -> int:
        return self.chain.count

    @hot
    def take(self, node: Node) -> Zval:
        """Removes a node. The caller owns its value."""
        self.chain.remove(node)
        value = new_zval(node.data.type, node.data.value)
        node.data.type = IS_UNDEF
        return value

    def node_at(self, offset: Zval, complaint: str = "Offset invalid or out of range") -> Node:
        """A stack counts from its top."""
        index, count = offset_number(offset), self.chain.count
        if not 0 <= index < count:
            raise thrown("OutOfRangeException", complaint)
        return self.chain.at(count - 1 - index if self.mode & IT_MODE_LIFO else index)


class _ListIterator(ObjectIterator):
    traversal: _Traversal
    __slots__ = tuple(__annotations__)

    def rewind(self) -> None:
        self.traversal.rewind(self.data.value)

    def valid(self) -> bool:
        return self.traversal.node is not None

    def current(self) -> Zval | None:
        return self.traversal.current()

    def key(self, result: Zval) -> None:
        ZVAL_LONG(result, self.traversal.position)

    def move_forward(self) -> None:
        self.traversal.advance(self.data.value, self.data.value.mode)


def _get_iterator(ce: ClassEntry, z: Zval, by_ref: bool) -> ObjectIterator | None:
    if by_ref:
        refuse_by_reference()
        return None
    iterator = new_iterator(_ListIterator(), z)
    iterator.traversal = _Traversal()
    return iterator


def _get_debug_info(z: Zval) -> tuple[ZendArray, bool]:
    values = packed_array(copy_cells(z.value.contents()))
    return debug_info(z.value, b"SplDoublyLinkedList", {b"flags": z.value.mode, b"dllist": values})


_handlers = container_handlers.derive(get_debug_info=_get_debug_info)


def _set_up(ce: ClassEntry) -> None:
    ce.create_object = partial(new_container, LinkedList, _handlers)
    ce.get_iterator = _get_iterator


def _required(node: Node | None, action: str) -> Node:
    if node is None:
        raise thrown("RuntimeException", f"Can't {action} an empty datastructure")
    return node


@builtin_class(
    "SplDoublyLinkedList",
    implements=["Iterator", "Countable", "ArrayAccess", "Serializable"],
    constants={
        b"IT_MODE_LIFO": IT_MODE_LIFO,
        b"IT_MODE_FIFO": 0,
        b"IT_MODE_DELETE": IT_MODE_DELETE,
        b"IT_MODE_KEEP": 0,
    },
    setup=_set_up,
)
class SplDoublyLinkedListMethods:
    @method
    def pop(this: LinkedList, *, return_value: Zval) -> None:
        ZVAL_COPY_VALUE(return_value, this.take(_required(this.chain.tail, "pop from")))

    @method
    def shift(this: LinkedList, *, return_value: Zval) -> None:
        ZVAL_COPY_VALUE(return_value, this.take(_required(this.chain.head, "shift from")))

    @method
    def push(this: LinkedList, value: Zval) -> bool:
        this.chain.insert(Node(value), None)
        return True

    @method
    def unshift(this: LinkedList, value: Zval) -> bool:
        this.chain.insert(Node(value), this.chain.head)
        return True

    @method
    def top(this: LinkedList) -> Zval:
        return _required(this.chain.tail, "peek at").data

    @method
    def bottom(this: LinkedList) -> Zval:
        return _required(this.chain.head, "peek at").data

    @method
    def isEmpty(this: LinkedList) -> bool:
        return not this.counted()

    @method
    def setIteratorMode(this: LinkedList, flags: int) -> int:
        if this.mode & _FROZEN and (this.mode ^ flags) & IT_MODE_LIFO:
            message = "Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen"
            raise thrown("RuntimeException", message)
        this.mode = flags & (IT_MODE_LIFO | IT_MODE_DELETE)  # which thaws it, as in PHP 7.0
        return this.mode

    @method
    def getIteratorMode(this: LinkedList) -> int:
        return this.mode

    @method
    def count(this: LinkedList) -> int:
        return this.chain.count

    @method
    def offsetExists(this: LinkedList, index: Zval) -> bool:
        return 0 <= offset_number(index) < this.chain.count

    @method
    def offsetGet(this: LinkedList, index: Zval) -> Zval:
        return this.node_at(index).data

    @method
    def offsetSet(this: LinkedList, index: Zval, newval: Zval) -> None:
        if index.type == IS_NULL:
            this.chain.insert(Node(newval), None)
        else:
            assign(this.node_at(index).data, newval)

    @method
    def offsetUnset(this: LinkedList, index: Zval) -> None:
        node = this.node_at(index, "Offset out of range")
        if this.traversal.node is node:
            this.traversal.node = None
        zval_ptr_dtor(this.take(node))

    @method
    def add(this: LinkedList, index: Zval, newval: Zval) -> None:
        before = None if offset_number(index) == this.chain.count else this.node_at(index)
        this.chain.insert(Node(newval), before)

    @method
    def rewind(this: LinkedList) -> None:
        this.traversal.rewind(this)

    @method
    def current(this: LinkedList) -> Zval | None:
        return this.traversal.current()

    @method
    def key(this: LinkedList) -> int:
        return this.traversal.position

    @method
    def next(this: LinkedList) -> None:
        this.traversal.advance(this, this.mode)

    @method
    def prev(this: LinkedList) -> None:
        this.traversal.advance(this, this.mode ^ IT_MODE_LIFO)

    @method
    def valid(this: LinkedList) -> bool:
        return this.traversal.node is not None

    @method
    def unserialize(this: LinkedList, serialized: bytes) -> None:
        if serialized:
            with unserializing(serialized) as reader:
                this.mode = read_value(reader, b"", IS_LONG).value
                while reader.peek() == b":":
                    this.chain.insert(Node(ZVAL_DEREF(read_value(reader, b":"))), None)
                if reader.peek() not in (b"", b"\0"):
                    raise malformed(reader)

    @method
    def serialize(this: LinkedList) -> bytes:
        with serializing() as writer:
            writer.value(to_zval(this.mode))
            for node in this.chain:
                writer.out += b":"
                writer.value(node.data)
        return bytes(writer.out)


@builtin_class("SplQueue", extends="SplDoublyLinkedList", setup=_set_up)
class SplQueueMethods:
    enqueue = alias(SplDoublyLinkedListMethods.push)
    dequeue = alias(SplDoublyLinkedListMethods.shift)


@builtin_class("SplStack", extends="SplDoublyLinkedList", setup=_set_up)
class SplStackMethods:
    pass
