"""The state of an ArrayObject or ArrayIterator: its table, and its place in that table."""

from __future__ import annotations

from typing import Self

from zdbg.vm.constants import E_WARNING, IS_ARRAY, IS_OBJECT, IS_UNDEF
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.objects.properties import properties_of
from zdbg.vm.stdlib.arrays.elements import key_cell
from zdbg.vm.stdlib.arrays.pointer import element_at
from zdbg.vm.stdlib.spl.containers import Container
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.array import GlobalSymbolTable, HashIterator, Key, ZendArray, zend_new_array
from zdbg.vm.values.native import assign
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.zval import Zval, new_zval, zval_ptr_dtor_nogc

STD_PROP_LIST = 1
ARRAY_AS_PROPS = 2
PUBLIC_FLAGS = 0xFFFF


class ArrayStorage(Container):
    #: An array, any object for its properties, or another ArrayStorage for its table.
    #: IS_UNDEF stands for the object's own properties.
    array: Zval
    ar_flags: int
    place: HashIterator | None
    iterator_class: ClassEntry | None
    #: How many sorts are running.
    sorting: int
    __slots__ = tuple(__annotations__)

    struct_size = 112

    def start_empty(self) -> None:
        self.array = new_zval(IS_ARRAY, zend_new_array())
        self.ar_flags = self.sorting = 0
        self.place = self.iterator_class = None

    def copy_contents(self, original: Self) -> None:
        """A clone of an iterator goes on using the original's table."""
        self.ar_flags, self.iterator_class = original.ar_flags, original.iterator_class
        if not original.array.type:
            self.wrap(new_zval(IS_OBJECT, self))
        elif instance_of(self.ce, "ArrayIterator"):
            self.wrap(new_zval(IS_OBJECT, original))
        else:
            assign(self.array, zend_array_dup(original.table()))

    def contents(self) -> list[Zval]:
        return [self.array]

    def free_contents(self) -> None:
        self.forget_place()
        super().free_contents()

    def wrap(self, source: Zval) -> None:
        """Takes a copy of an array, or works on an object."""
        self.forget_place()
        if source.value is self:
            assign(self.array, None)
            self.array.type = IS_UNDEF
        elif source.type == IS_ARRAY and not isinstance(source.value, GlobalSymbolTable):
            assign(self.array, zend_array_dup(source.value))
        else:
            assign(self.array, source)

    def chain(self) -> list[ArrayStorage]:
        """This storage and those that it leads to."""
        links = [self]
        while (cell := links[-1].array).type == IS_OBJECT and isinstance(cell.value, ArrayStorage):
            links.append(cell.value)
        return links

    def wrapped_object(self) -> ZendObject | None:
        """The object whose properties are the table; None if an array is."""
        if self.array.type == IS_ARRAY:
            return None
        inner = self.array.value if self.array.type else self
        return inner.wrapped_object() if inner is not self and type(inner) is type(self) else inner

    def table(self) -> ZendArray:
        if self.array.type == IS_ARRAY:
            return self.array.value
        obj = self.wrapped_object()
        if obj is None:
            return self.chain()[-1].array.value
        table = properties_of(obj)
        if table.refcount > 1 and not self.sorting and not isinstance(obj, ArrayStorage):
            table.refcount -= 1
            table = obj.properties = zend_array_dup(table)
        return table

    def replace_table(self, table: ZendArray) -> None:
        obj = self.wrapped_object()
        if obj is None:
            assign(self.chain()[-1].array, table)
        else:
            old, obj.properties = properties_of(obj), table
            zval_ptr_dtor_nogc(new_zval(IS_ARRAY, old))

    def size(self) -> int:
        table = self.table()
        if self.wrapped_object() is None:
            return table.count
        return sum(_is_public(key) for key, _ in table.items())

    def may_change(self) -> bool:
        if self.sorting:
            zend_error(E_WARNING, "Modification of ArrayObject during sorting is prohibited")
        return not self.sorting

    # The cursor

    def forget_place(self) -> None:
        if self.place is not None:
            self.place.detach()
            self.place = None

    def _settled(self) -> HashIterator:
        """The place, on an element or at the end. In a table that is new, it keeps its number."""
        table, place = self.table(), self.place
        if place is None or place.ht is not table:
            self.forget_place()
            place = self.place = HashIterator(table, place.position if place else 0)
        place.position = table.element_from(place.position)
        if table.keys is not None and self.wrapped_object() is not None:
            while (cell := element_at(table, place.position)) and not (
                cell.type and _is_public(table.keys[place.position])
            ):
                place.position += 1
        return place

    def rewind(self) -> None:
        self._settled().position = 0

    def valid(self) -> bool:
        return self.current() is not None

    def current(self) -> Zval | None:
        place = self._settled()
        return element_at(place.ht, place.position)

    def key(self) -> Zval:
        place = self._settled()
        at_end = place.position == len(place.ht.data)
        return EG.uninitialized_zval if at_end else key_cell(place.ht.key_at(place.position))

    def advance(self) -> None:
        place = self._settled()
        place.position = min(place.position + 1, len(place.ht.data))


def _is_public(key: Key) -> bool:
    return isinstance(key, int) or not key.val.startswith(b"\0")
