"""SplFixedArray."""

from __future__ import annotations

import itertools
from typing import Self

from zdbg.vm.constants import E_ERROR, IS_DOUBLE, IS_UNDEF, ZEND_ACC_STATIC, ZEND_LONG_MAX
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error_noreturn, zend_throw_exception
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry
from zdbg.vm.runtime.objects.accessors import discard, take_truth
from zdbg.vm.runtime.objects.properties import properties_of
from zdbg.vm.runtime.operations.conversions import zend_is_true
from zdbg.vm.stdlib.arrays.elements import (
    cells_of_type,
    copy_cells,
    entries,
    key_cell,
    packed_array,
)
from zdbg.vm.stdlib.builtin import alias, builtin_class, method
from zdbg.vm.stdlib.spl.containers import (
    Container,
    CursorIterator,
    call_with_offset,
    container_handlers,
    new_container,
    offset_number,
    read_overridden,
    refuse_by_reference,
    thrown,
)
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import Key, ZendArray, release_elements
from zdbg.vm.values.hash import zend_hash_clean, zend_hash_index_del
from zdbg.vm.values.heap import efree_size, emalloc, heap
from zdbg.vm.values.native import array_set, assign
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, new_zval


class FixedArray(Container):
    #: An element that was never set is IS_UNDEF.
    elements: list[Zval]
    #: False until the constructor, or something like it, has run.
    sized: bool
    position: int
    __slots__ = tuple(__annotations__)

    struct_size = 104

    def start_empty(self) -> None:
        self.elements, self.sized, self.position = [], False, 0

    def copy_contents(self, original: Self) -> None:
        if not original.sized:
            zend_throw_exception("RuntimeException", "The instance wasn't initialized properly")
        self.fill(original.elements)

    def contents(self) -> list[Zval]:
        return self.elements

    def free_contents(self) -> None:
        self.resize(0)

    def size(self) -> int:
        return len(self.elements)

    def resize(self, size: int) -> None:
        self.sized = True
        growth = size - len(self.elements)
        if growth > 0:
            if size >= 1 << 60:
                message = f"Possible integer overflow in memory allocation ({size} * 16 + 0)"
                zend_error_noreturn(E_ERROR, message)
            heap.require(16 * growth)
            emalloc(16 * growth)
            self.elements += cells_of_type(IS_UNDEF, itertools.repeat(0, growth))
        else:
            efree_size(-16 * growth)
            self.elements, dropped = self.elements[:size], self.elements[size:]
            release_elements(dropped, None)

    def fill(self, cells: list[Zval]) -> None:
        self.resize(len(cells))
        self.elements = copy_cells(cells)

    def values(self) -> list[Zval]:
        return [cell if cell.type else EG.uninitialized_zval for cell in self.elements]

    def element(self, index: int) -> Zval | None:
        """None if it threw."""
        if 0 <= index < len(self.elements):
            return self.elements[index]
        zend_throw_exception("RuntimeException", "Index invalid or out of range")
        return None

    def read(self, index: int) -> Zval:
        cell = self.element(index)
        return cell if cell is not None and cell.type else EG.uninitialized_zval

    def write(self, index: int, value: Zval) -> None:
        if (cell := self.element(index)) is not None:
            if cell.type > IS_DOUBLE or value.type > IS_DOUBLE:
                assign(cell, ZVAL_DEREF(value))
            else:
                cell.type, cell.value = value.type, value.value

    def is_set(self, index: int) -> bool:
        return 0 <= index < len(self.elements) and self.elements[index].type != IS_UNDEF

    def rewind(self) -> None:
        self.position = 0

    def valid(self) -> bool:
        return self.position < len(self.elements)

    def current(self) -> Zval:
        return self.read(self.position)

    def key(self) -> Zval:
        return key_cell(self.position)

    def advance(self) -> None:
        self.position += 1


def _read_dimension(z: Zval, offset: Zval | None, type: int, rv: Zval) -> Zval | None:
    if offset_get := z.value.overridden(b"offsetget"):
        return read_overridden(z.value, offset_get, offset, rv)
    cell = z.value.element(offset_number(offset) if offset else -1)
    return cell if cell is not None and cell.type else None


def _write_dimension(z: Zval, offset: Zval | None, value: Zval) -> None:
    if offset_set := z.value.overridden(b"offsetset"):
        discard(call_with_offset(z.value, offset_set, offset, value))
    else:
        z.value.write(offset_number(offset) if offset else -1, value)


def _unset_dimension(z: Zval, offset: Zval) -> None:
    if offset_unset := z.value.overridden(b"offsetunset"):
        discard(call_with_offset(z.value, offset_unset, offset))
    else:
        z.value.write(offset_number(offset), new_zval())


def _has_dimension(z: Zval, offset: Zval, check_empty: int) -> bool:
    this, index = z.value, offset_number(offset)
    if this.overridden(b"offsetget"):  # not offsetExists, oddly
        return take_truth(call_with_offset(this, this.ce.function_table[b"offsetexists"], offset))
    return this.is_set(index) and (not check_empty or zend_is_true(this.read(index)))


def _get_properties(z: Zval) -> ZendArray:
    """The elements are copied into the real properties whenever those are asked for."""
    table, this = properties_of(z.value), z.value
    if this.sized:
        stale = range(this.size(), table.count)
        for index, cell in enumerate(this.values()):
            array_set(table, index, cell)
        for index in stale:
            zend_hash_index_del(table, index)
    return table


def _get_iterator(ce: ClassEntry, z: Zval, by_ref: bool) -> ObjectIterator | None:
    if by_ref:
        refuse_by_reference()
        return None
    return CursorIterator.of(z)


_handlers = container_handlers.derive(
    read_dimension=_read_dimension,
    write_dimension=_write_dimension,
    unset_dimension=_unset_dimension,
    has_dimension=_has_dimension,
    get_properties=_get_properties,
)


def _create(ce: ClassEntry) -> FixedArray:
    ce.get_iterator = _get_iterator
    return new_container(FixedArray, _handlers, ce)


def _set_up(ce: ClassEntry) -> None:
    ce.create_object = _create


def _checked_size(size: int) -> int:
    if size < 0:
        raise thrown("InvalidArgumentException", "array size cannot be less than zero")
    return size


def _indexes(keys: list[Key]) -> list[int]:
    indexes = [key for key in keys if isinstance(key, int) and key >= 0]
    if len(indexes) < len(keys):
        raise thrown("InvalidArgumentException", "array must contain only positive integer keys")
    if ZEND_LONG_MAX in indexes:
        raise thrown("InvalidArgumentException", "integer overflow detected")
    return indexes


@builtin_class("SplFixedArray", implements=["Iterator", "ArrayAccess", "Countable"], setup=_set_up)
class SplFixedArrayMethods:
    @method(throws="TypeError")
    def __construct(this: FixedArray, size: int = 0) -> None:
        _checked_size(size)
        if not this.sized:
            this.resize(size)

    @method
    def __wakeup(this: FixedArray) -> None:
        if not this.sized:
            properties = properties_of(this)
            this.fill([ZVAL_DEREF(cell) for cell in properties.values()])
            zend_hash_clean(properties)

    @method
    def count(this: FixedArray) -> int:
        return this.size()

    @method
    def toArray(this: FixedArray) -> ZendArray:
        return packed_array(copy_cells(this.values()))

    @method(ZEND_ACC_STATIC)
    def fromArray(data: ZendArray, save_indexes: bool = True) -> ZendObject:
        keys, cells = entries(data)
        indexes = _indexes(keys) if save_indexes else range(len(cells))
        array = _create(builtin_class_entry("SplFixedArray"))
        array.resize(max(indexes, default=-1) + 1)
        for index, cell in zip(indexes, cells, strict=True):
            array.write(index, cell)
        return array

    getSize = alias(count)

    @method
    def setSize(this: FixedArray, value: int) -> bool:
        this.resize(_checked_size(value))
        return True

    @method
    def offsetExists(this: FixedArray, index: Zval) -> bool:
        return this.is_set(offset_number(index))

    @method
    def offsetGet(this: FixedArray, index: Zval) -> Zval:
        return this.read(offset_number(index))

    @method
    def offsetSet(this: FixedArray, index: Zval, newval: Zval) -> None:
        this.write(offset_number(index), newval)

    @method
    def offsetUnset(this: FixedArray, index: Zval) -> None:
        this.write(offset_number(index), new_zval())

    @method
    def rewind(this: FixedArray) -> None:
        this.rewind()

    @method
    def current(this: FixedArray) -> Zval:
        return this.current()

    @method
    def key(this: FixedArray) -> int:
        return this.position

    @method
    def next(this: FixedArray) -> None:
        this.advance()

    @method
    def valid(this: FixedArray) -> bool:
        return this.valid()
