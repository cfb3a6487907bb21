"""ArrayObject and ArrayIterator, which differ only in how they are iterated."""

from __future__ import annotations

from contextlib import suppress
from typing import cast

from zdbg.vm.constants import (
    BP_VAR_R,
    E_COMPILE_ERROR,
    E_ERROR,
    E_RECOVERABLE_ERROR,
    IS_ARRAY,
    IS_LONG,
    IS_OBJECT,
    ZEND_LONG_MAX,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import (
    active_function_name,
    zend_error_noreturn,
    zend_internal_type_error,
)
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry, zend_lookup_class
from zdbg.vm.runtime.objects.properties import zend_std_get_properties
from zdbg.vm.runtime.operations.conversions import convert_to_string
from zdbg.vm.stdlib.builtin import Refusal, alias, builtin_class, method
from zdbg.vm.stdlib.serialization.reader import unserializing
from zdbg.vm.stdlib.serialization.writer import serializing
from zdbg.vm.stdlib.spl.array_handlers import (
    array_handlers,
    fetch_element,
    find_element,
    spl_array_write_dimension,
    unset_element,
    write_element,
)
from zdbg.vm.stdlib.spl.array_storage import (
    ARRAY_AS_PROPS,
    PUBLIC_FLAGS,
    STD_PROP_LIST,
    ArrayStorage,
)
from zdbg.vm.stdlib.spl.containers import CursorIterator, new_container, thrown
from zdbg.vm.stdlib.spl.serialized import malformed, read_members, read_value, write_members
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import Native, assign, to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.string import ZendString, zend_string_copy
from zdbg.vm.values.zval import (
    ZVAL_ARR,
    ZVAL_DEREF,
    ZVAL_MAKE_REF,
    Zval,
    new_zval,
    zval_ptr_dtor_nogc,
)

_CONSTANTS = {b"STD_PROP_LIST": STD_PROP_LIST, b"ARRAY_AS_PROPS": ARRAY_AS_PROPS}
#: In the serialized flags: the object's own properties are its table.
_IS_SELF = 1 << 24


def _get_iterator(ce: ClassEntry, z: Zval, by_ref: bool) -> ObjectIterator:
    if by_ref and z.value.overridden(b"current"):
        zend_error_noreturn(E_ERROR, "An iterator cannot be used with foreach by reference")
    return CursorIterator.of(z)


def _create(ce: ClassEntry) -> ArrayStorage:
    if instance_of(ce, "ArrayIterator"):
        ce.get_iterator = _get_iterator
    return new_container(ArrayStorage, array_handlers, ce)


def _set_up(ce: ClassEntry) -> None:
    ce.create_object = _create


def _wrap(this: ArrayStorage, source: Zval, inherit_flags: bool = False) -> None:
    if source.type not in (IS_ARRAY, IS_OBJECT):
        message = "Passed variable is not an array or object, using empty array instead"
        raise thrown("InvalidArgumentException", message)
    other = source.value
    if isinstance(other, ArrayStorage):
        usable = other is this or this not in other.chain()
        this.ar_flags |= other.ar_flags * inherit_flags
    else:
        usable = source.type == IS_ARRAY or other.handlers.get_properties is zend_std_get_properties
    if not usable:
        message = f"Overloaded object of type {other.ce.name} is not compatible with {this.ce.name}"
        raise thrown("InvalidArgumentException", message)
    this.wrap(source)


def _iterator_class(name: Zval, number: int, throw: bool) -> ClassEntry:
    convert_to_string(name)
    ce = zend_lookup_class(name.value)
    if ce is None or not instance_of(ce, "Iterator"):
        wanted = f"a class name derived from Iterator, '{name.value}' given"
        message = f"{active_function_name()}() expects parameter {number} to be {wanted}"
        zend_internal_type_error(throw, message)
        raise Refusal("", None)
    return ce


def _sort(this: ArrayStorage, execute_data: ExecuteData, counts: range, complaint: str) -> Native:
    """Calls the function that has the method's name, on the table by reference."""
    if execute_data.num_args not in counts:
        raise thrown("BadMethodCallException", f"Function expects {complaint}")
    function = EG.function_table.find(cast(ZendString, execute_data.common.function_name).val)
    assert function is not None
    table = this.table()
    table.refcount += 1
    argument = new_zval(IS_ARRAY, table)
    ZVAL_MAKE_REF(argument)
    this.sorting += 1
    args = execute_data.arguments()[: len(function.arg_info) - 1]
    result = Callback(function).call([argument, *args])
    if (sorted_table := ZVAL_DEREF(argument).value) is not table:
        sorted_table.refcount += 1
        this.replace_table(sorted_table)
    this.sorting -= 1
    zval_ptr_dtor_nogc(argument)
    return result


@method(throws="TypeError")
def _construct(
    this: ArrayStorage,
    array: Zval | None = None,
    ar_flags: int | None = None,
    iterator_class: Zval | None = None,
) -> None:
    """Takes a copy of an array, or works on the properties of an object."""
    if iterator_class is not None:
        this.iterator_class = _iterator_class(iterator_class, 3, throw=True)
    if array is not None:
        _wrap(this, array, inherit_flags=ar_flags is None)
        this.ar_flags |= (ar_flags or 0) & PUBLIC_FLAGS


@builtin_class(
    "ArrayObject",
    implements=["IteratorAggregate", "ArrayAccess", "Serializable", "Countable"],
    constants=_CONSTANTS,
    setup=_set_up,
)
class ArrayObjectMethods:
    __construct = alias(_construct)

    @method
    def offsetExists(this: ArrayStorage, index: Zval) -> bool:
        return find_element(this, index) is not None

    @method
    def offsetGet(this: ArrayStorage, index: Zval) -> Zval:
        return ZVAL_DEREF(fetch_element(this, index, BP_VAR_R))

    @method
    def offsetSet(this: ArrayStorage, index: Zval, newval: Zval) -> None:
        write_element(this, index, newval)

    @method
    def offsetUnset(this: ArrayStorage, index: Zval) -> None:
        unset_element(this, index)

    @method
    def append(this: ArrayStorage, value: Zval) -> None:
        if this.wrapped_object() is not None:
            message = (
                f"Cannot append properties to objects, use {this.ce.name}::offsetSet() instead"
            )
            raise Refusal(message, None, E_RECOVERABLE_ERROR)
        spl_array_write_dimension(new_zval(IS_OBJECT, this), None, value)

    @method
    def getArrayCopy(this: ArrayStorage, *_: Zval) -> ZendArray:
        return zend_array_dup(this.table())

    @method
    def count(this: ArrayStorage) -> int:
        return this.size()

    @method
    def getFlags(this: ArrayStorage) -> int:
        return this.ar_flags

    @method
    def setFlags(this: ArrayStorage, flags: int) -> None:
        this.ar_flags = flags & PUBLIC_FLAGS

    @method
    def asort(this: ArrayStorage, *_: Zval, execute_data: ExecuteData) -> Native:
        return _sort(this, execute_data, range(2), "one argument at most")

    ksort = alias(asort)

    @method
    def uasort(
        this: ArrayStorage, cmp_function: Zval | None = None, *_: Zval, execute_data: ExecuteData
    ) -> Native:
        return _sort(this, execute_data, range(1, 2), "exactly one argument")

    uksort = alias(uasort)

    @method
    def natsort(this: ArrayStorage, *_: Zval, execute_data: ExecuteData) -> Native:
        return _sort(this, execute_data, range(ZEND_LONG_MAX), "no arguments")

    natcasesort = alias(natsort)

    @method
    def unserialize(this: ArrayStorage, serialized: bytes) -> None:
        if not serialized or not this.may_change():
            return
        with unserializing(serialized) as reader:
            flags = read_value(reader, b"x:", IS_LONG).value
            if reader.peek() == b"m":
                reader.position -= 1  # the semicolon of the flags also starts the members
                source = new_zval(IS_OBJECT, this)
            elif reader.peek() in (b"a", b"O", b"C", b"r"):
                source = read_value(reader, b"", IS_ARRAY, IS_OBJECT)
            else:
                raise malformed(reader)
            this.ar_flags = flags & PUBLIC_FLAGS
            if source.type == IS_ARRAY:  # not a copy: it may be an array that is still being read
                this.forget_place()
                assign(this.array, source)
            else:
                _wrap(this, source)
            read_members(reader, this)

    @method
    def serialize(this: ArrayStorage) -> bytes:
        with serializing() as writer:
            writer.out += b"x:"
            writer.value(to_zval(this.ar_flags | (0 if this.array.type else _IS_SELF)))
            if this.array.type:
                writer.value(this.array)
                writer.out += b";"
            return write_members(writer, this)

    @method
    def getIterator(this: ArrayStorage) -> ZendObject:
        ce = this.iterator_class or builtin_class_entry("ArrayIterator")
        if not instance_of(ce, "ArrayIterator"):
            message = "Internal compiler error, Class is not child of ArrayObject or ArrayIterator"
            raise Refusal(message, None, E_COMPILE_ERROR)
        iterator = _create(ce)
        iterator.ar_flags, iterator.iterator_class = this.ar_flags, this.iterator_class
        iterator.wrap(new_zval(IS_OBJECT, this))
        return iterator

    @method
    def exchangeArray(this: ArrayStorage, array: Zval, *, return_value: Zval) -> None:
        if this.may_change():
            ZVAL_ARR(return_value, zend_array_dup(this.table()))
            with suppress(Refusal):  # the engine frees the result of a call that threw
                _wrap(this, array, inherit_flags=True)

    @method
    def setIteratorClass(this: ArrayStorage, iteratorClass: Zval) -> None:
        this.iterator_class = _iterator_class(iteratorClass, 1, throw=False)

    @method
    def getIteratorClass(this: ArrayStorage) -> ZendString:
        return zend_string_copy((this.iterator_class or builtin_class_entry("ArrayIterator")).name)


@builtin_class(
    "ArrayIterator",
    implements=["Iterator", "ArrayAccess", "SeekableIterator", "Serializable", "Countable"],
    constants=_CONSTANTS,
    setup=_set_up,
)
class ArrayIteratorMethods:
    __construct = alias(_construct)
    offsetExists = alias(ArrayObjectMethods.offsetExists)
    offsetGet = alias(ArrayObjectMethods.offsetGet)
    offsetSet = alias(ArrayObjectMethods.offsetSet)
    offsetUnset = alias(ArrayObjectMethods.offsetUnset)
    append = alias(ArrayObjectMethods.append)
    getArrayCopy = alias(ArrayObjectMethods.getArrayCopy)
    count = alias(ArrayObjectMethods.count)
    getFlags = alias(ArrayObjectMethods.getFlags)
    setFlags = alias(ArrayObjectMethods.setFlags)
    asort = alias(ArrayObjectMethods.asort)
    ksort = alias(ArrayObjectMethods.asort)
    uasort = alias(ArrayObjectMethods.uasort)
    uksort = alias(ArrayObjectMethods.uasort)
    natsort = alias(ArrayObjectMethods.natsort)
    natcasesort = alias(ArrayObjectMethods.natsort)
    unserialize = alias(ArrayObjectMethods.unserialize)
    serialize = alias(ArrayObjectMethods.serialize)

    @method
    def rewind(this: ArrayStorage) -> None:
        this.rewind()

    @method
    def current(this: ArrayStorage) -> Zval | None:
        cell = this.current()
        return cell and ZVAL_DEREF(cell)

    @method
    def key(this: ArrayStorage) -> Zval:
        return this.key()

    @method
    def next(this: ArrayStorage) -> None:
        this.advance()

    @method
    def valid(this: ArrayStorage) -> bool:
        return this.valid()

    @method
    def seek(this: ArrayStorage, position: int) -> None:
        if position >= 0:
            this.rewind()
            for _ in range(min(position, this.size())):
                this.advance()
        if position < 0 or not this.valid():
            raise thrown("OutOfBoundsException", f"Seek position {position} is out of range")
