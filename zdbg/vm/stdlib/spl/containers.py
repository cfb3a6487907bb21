"""What SPL's containers have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol, Self, TypeVar

from zdbg.vm.constants import (
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
    ZEND_ACC_INTERFACE,
    ZEND_INTERNAL_FUNCTION,
    ZEND_LONG_MIN,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_throw_exception
from zdbg.vm.runtime.core.mangling import mangle_property_name
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.objects.creation import object_properties_init
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.runtime.objects.iterators import UserIterator, new_iterator
from zdbg.vm.runtime.objects.lifetime import zend_object_std_dtor, zend_objects_clone_members
from zdbg.vm.runtime.objects.properties import properties_of
from zdbg.vm.stdlib.arrays.elements import take_long
from zdbg.vm.stdlib.builtin import Refusal, builtin_class, method
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function
from zdbg.vm.structures.object_handlers import ObjectHandlers
from zdbg.vm.values.array import ZendArray, release_elements, zend_new_array
from zdbg.vm.values.hash import numeric_key
from zdbg.vm.values.native import Native, array_set, to_zval
from zdbg.vm.values.object import ZendObject, zend_object_std_init
from zdbg.vm.values.separation import zend_hash_copy
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    Zval,
    new_zval,
    zval_ptr_dtor,
)

C = TypeVar("C", bound="Container")


class Container(ZendObject):
    """An object with contents besides its properties."""

    __slots__ = ()

    def start_empty(self) -> None:
        raise NotImplementedError

    def copy_contents(self, original: Self) -> None:
        raise NotImplementedError

    def contents(self) -> list[Zval]:
        raise NotImplementedError

    def free_contents(self) -> None:
        release_elements(self.contents(), None)

    def size(self) -> int:
        raise NotImplementedError

    def overridden(self, lcname: bytes) -> Function | None:
        """The method, if a script's subclass has replaced SPL's own."""
        function = self.ce.function_table[lcname]
        return None if function.type == ZEND_INTERNAL_FUNCTION else function

    def counted(self) -> int | None:
        """What count() gives."""
        if function := self.overridden(b"count"):
            return take_long(call_method(self, function))
        return self.size()


def _free(obj: Container) -> None:
    zend_object_std_dtor(obj)
    obj.free_contents()


def _clone(z: Zval) -> Container:
    clone: Container = z.value.ce.create_object(z.value.ce)
    clone.copy_contents(z.value)
    zend_objects_clone_members(clone, z.value)
    return clone


container_handlers = std_object_handlers.derive(
    free_obj=_free,
    clone_obj=_clone,
    get_gc=lambda obj: obj.properties_table + obj.contents(),
    count_elements=lambda z: z.value.counted(),
)


def new_container(kind: type[C], handlers: ObjectHandlers, ce: ClassEntry) -> C:
    obj = zend_object_std_init(kind(), ce, handlers)
    object_properties_init(obj, ce)
    obj.start_empty()
    return obj


def thrown(class_name: str, message: str) -> Refusal:
    """Throws in PHP. Raising the result ends the method."""
    zend_throw_exception(class_name, message)
    return Refusal("", None)


def refuse_by_reference() -> None:
    message = "An iterator cannot be used with foreach by reference"
    zend_throw_exception("RuntimeException", message)


def offset_number(offset: Zval) -> int:
    """An offset as an index; -1 if it is none."""
    if offset.type == IS_LONG:
        return offset.value
    if offset.type == IS_REFERENCE:
        return offset_number(offset.value.val)
    if offset.type == IS_STRING:
        number = numeric_key(offset.value.val)
        return -1 if number is None else number
    if offset.type == IS_DOUBLE:
        return int(offset.value) if abs(offset.value) < 2**63 else ZEND_LONG_MIN
    if offset.type == IS_RESOURCE:
        return offset.value.handle
    return {IS_FALSE: 0, IS_TRUE: 1}.get(offset.type, -1)


def call_with_offset(
    obj: ZendObject, function: Function, offset: Zval | None, *rest: Zval
) -> Zval | None:
    """Calls a subclass's method of ArrayAccess. `$object[]` has a null offset."""
    argument = to_zval(offset and ZVAL_DEREF(offset))
    result = call_method(obj, function, argument, *rest)
    zval_ptr_dtor(argument)
    return result


def read_overridden(obj: ZendObject, offset_get: Function, offset: Zval | None, rv: Zval) -> Zval:
    result = call_with_offset(obj, offset_get, offset)
    if result is None:
        return EG.uninitialized_zval
    ZVAL_COPY_VALUE(rv, result)
    return rv


def debug_info(
    obj: ZendObject, class_name: bytes, hidden: Mapping[bytes, Native]
) -> tuple[ZendArray, bool]:
    """For var_dump: the properties, and then the contents as if they were private properties."""
    table = zend_new_array()
    zend_hash_copy(table, properties_of(obj))
    for name, value in hidden.items():
        array_set(table, mangle_property_name(class_name, name), value)
    return table, True


@builtin_class("SeekableIterator", implements=["Iterator"], flags=ZEND_ACC_INTERFACE)
class SeekableIteratorMethods:
    @method
    def seek(position: Zval) -> None: ...


class Cursor(Protocol):
    """A container that is its own iterator."""

    def rewind(self) -> None: ...
    def valid(self) -> bool: ...
    def current(self) -> Zval | None: ...
    def key(self) -> Zval: ...
    def advance(self) -> None: ...
    def overridden(self, lcname: bytes) -> Function | None: ...


class CursorIterator(UserIterator):
    """Moves a container's own cursor, and calls only the methods that a subclass has replaced."""

    cursor: Cursor
    __slots__ = tuple(__annotations__)

    @classmethod
    def of(cls, z: Zval) -> Self:
        iterator = new_iterator(cls(), z)
        iterator.cursor, iterator.value = z.value, new_zval()
        return iterator

    def rewind(self) -> None:
        if self.cursor.overridden(b"rewind"):
            super().rewind()
        else:
            self._invalidate_current()
            self.cursor.rewind()

    def valid(self) -> bool:
        return super().valid() if self.cursor.overridden(b"valid") else self.cursor.valid()

    def current(self) -> Zval | None:
        return super().current() if self.cursor.overridden(b"current") else self.cursor.current()

    def key(self, result: Zval) -> None:
        if self.cursor.overridden(b"key"):
            super().key(result)
        else:
            ZVAL_COPY(result, self.cursor.key())

    def move_forward(self) -> None:
        if self.cursor.overridden(b"next"):
            super().move_forward()
        else:
            self._invalidate_current()
            self.cursor.advance()
