"""SplObjectStorage: a map from objects to values."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Self

from zdbg.vm.constants import IS_LONG, IS_NULL, IS_OBJECT, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_throw_exception
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.operations.comparison import zend_compare
from zdbg.vm.stdlib.builtin import alias, builtin_class, method
from zdbg.vm.stdlib.classes.members import zif_spl_object_hash
from zdbg.vm.stdlib.serialization.reader import unserializing
from zdbg.vm.stdlib.serialization.writer import serializing
from zdbg.vm.stdlib.spl.chain import Chain, Node
from zdbg.vm.stdlib.spl.containers import (
    Container,
    container_handlers,
    debug_info,
    new_container,
    thrown,
)
from zdbg.vm.stdlib.spl.serialized import malformed, read_members, read_value, write_members
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.array import ZendArray, release_elements
from zdbg.vm.values.native import assign, new_map, to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, new_zval, zval_ptr_dtor


class _Member(Node):
    """`data` is the object."""

    __slots__ = ("info",)

    def __init__(self, obj: ZendObject) -> None:
        super().__init__(new_zval(IS_OBJECT, obj))
        self.info = new_zval(IS_NULL)


class ObjectStorage(Container):
    chain: Chain[_Member]
    #: By handle, or by what a subclass's getHash gives.
    members: dict[int | bytes | None, _Member]
    member: _Member | None
    position: int
    __slots__ = tuple(__annotations__)

    struct_size = 144

    def start_empty(self) -> None:
        self.chain, self.members, self.member, self.position = Chain(), {}, None, 0

    def copy_contents(self, original: Self) -> None:
        for key, member in original.members.items():
            self._attach_as(key, member.data.value, member.info)

    def contents(self) -> list[Zval]:
        return [cell for member in self.chain for cell in (member.data, member.info)]

    def free_contents(self) -> None:
        for key in list(self.members):
            self._drop(key)

    def size(self) -> int:
        return self.chain.count

    def hash(self, obj: ZendObject) -> int | bytes | None:
        """None, which is never a key, if it threw."""
        get_hash = self.overridden(b"gethash")
        if get_hash is None:
            return obj.handle
        result = call_method(self, get_hash, new_zval(IS_OBJECT, obj))
        if result is None:
            return None
        key = result.value.val if result.type == IS_STRING else None
        if key is None:
            zend_throw_exception("RuntimeException", "Hash needs to be a string")
        zval_ptr_dtor(result)
        return key

    def attach(self, obj: ZendObject, info: Zval | None) -> None:
        if (key := self.hash(obj)) is not None:
            self._attach_as(key, obj, info)

    def _attach_as(self, key: int | bytes | None, obj: ZendObject, info: Zval | None) -> None:
        member = self.members.get(key)
        if member is None:
            member = self.members[key] = _Member(obj)
            self.chain.insert(member, None)
        assign(member.info, info)

    def detach(self, objects: Iterable[ZendObject]) -> int:
        """Also rewinds, and gives the number of objects that are left."""
        for obj in objects:
            self._drop(self.hash(obj))
        self.rewind()
        return self.size()

    def _drop(self, key: int | bytes | None) -> None:
        if member := self.members.pop(key, None):
            self.chain.remove(member)
            if member is self.member:
                self.member = None
            release_elements([member.data, member.info], None)

    def objects(self) -> list[ZendObject]:
        return [member.data.value for member in self.chain]

    def rewind(self) -> None:
        self.member, self.position = self.chain.head, 0


def _get_debug_info(z: Zval) -> tuple[ZendArray, bool]:
    storage = {
        zif_spl_object_hash(member.data.value): new_map({b"obj": member.data, b"inf": member.info})
        for member in z.value.chain
    }
    return debug_info(z.value, b"SplObjectStorage", {b"storage": new_map(storage)})


def _compare(o1: Zval, o2: Zval) -> int:
    """Only two of the class itself, and of no subclass, can be equal."""
    if o1.value.ce.parent or o1.value.ce is not o2.value.ce:
        return 1
    first, second = o1.value.members, o2.value.members
    if len(first) != len(second):
        return 1 if len(first) > len(second) else -1
    for key, member in first.items():
        if result := zend_compare(member.info, second[key].info) if key in second else 1:
            return result
    return 0


_handlers = container_handlers.derive(
    get_debug_info=_get_debug_info, compare_objects=_compare, count_elements=None
)


def _set_up(ce: ClassEntry) -> None:
    ce.create_object = partial(new_container, ObjectStorage, _handlers)


@builtin_class(
    "SplObjectStorage",
    implements=["Countable", "Iterator", "Serializable", "ArrayAccess"],
    setup=_set_up,
)
class SplObjectStorageMethods:
    @method
    def attach(this: ObjectStorage, object: ZendObject, inf: Zval | None = None) -> None:
        this.attach(object, inf)

    @method
    def detach(this: ObjectStorage, object: ZendObject) -> None:
        this.detach([object])

    @method
    def contains(this: ObjectStorage, object: ZendObject) -> bool:
        return this.hash(object) in this.members

    @method
    def addAll(this: ObjectStorage, object: Annotated[ObjectStorage, "SplObjectStorage"]) -> int:
        for member in list(object.chain):
            this.attach(member.data.value, member.info)
        this.position = 0
        return this.size()

    @method
    def removeAll(this: ObjectStorage, object: Annotated[ObjectStorage, "SplObjectStorage"]) -> int:
        return this.detach(object.objects())

    @method
    def removeAllExcept(
        this: ObjectStorage, object: Annotated[ObjectStorage, "SplObjectStorage"]
    ) -> int:
        return this.detach(obj for obj in this.objects() if object.hash(obj) not in object.members)

    @method
    def getInfo(this: ObjectStorage) -> Zval | None:
        return this.member.info if this.member else None

    @method
    def setInfo(this: ObjectStorage, info: Zval) -> None:
        if this.member is not None:
            assign(this.member.info, info)

    @method
    def getHash(this: ObjectStorage, object: ZendObject) -> bytes:
        return zif_spl_object_hash(object)

    @method
    def count(this: ObjectStorage, *_: Zval) -> int:
        return this.size()

    @method
    def rewind(this: ObjectStorage) -> None:
        this.rewind()

    @method
    def valid(this: ObjectStorage) -> bool:
        return this.member is not None

    @method
    def key(this: ObjectStorage) -> int:
        return this.position

    @method
    def current(this: ObjectStorage) -> Zval | None:
        return this.member.data if this.member else None

    @method
    def next(this: ObjectStorage) -> None:
        this.member = this.member and this.member.next
        this.position += 1

    @method
    def unserialize(this: ObjectStorage, serialized: bytes) -> None:
        if not serialized:
            return
        with unserializing(serialized) as reader:
            count = read_value(reader, b"x:", IS_LONG).value
            reader.position -= 1  # the semicolon of the count also starts what follows
            for _ in range(count):
                if not reader.skip(b";") or reader.peek() not in (b"O", b"C", b"r"):
                    raise malformed(reader)
                obj = read_value(reader)
                info = ZVAL_DEREF(read_value(reader, b",")) if reader.peek() == b"," else None
                if obj.type != IS_OBJECT:
                    raise malformed(reader)
                this.attach(obj.value, info)
            read_members(reader, this)

    @method
    def serialize(this: ObjectStorage) -> bytes:
        with serializing() as writer:
            writer.out += b"x:"
            writer.value(to_zval(this.size()))
            for member in this.chain:
                writer.value(member.data)
                writer.out += b","
                writer.value(member.info)
                writer.out += b";"
            return write_members(writer, this)

    offsetExists = alias(contains)
    offsetSet = alias(attach)
    offsetUnset = alias(detach)

    @method
    def offsetGet(this: ObjectStorage, object: ZendObject) -> Zval | None:
        member = this.members.get(this.hash(object))
        if member is None and EG.exception is None:
            raise thrown("UnexpectedValueException", "Object not found")
        return member.info if member else None
