"""serialize()."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from zdbg.vm.constants import (
    E_NOTICE,
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_INDIRECT,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_TRUE,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref, zend_throw_exception
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.core.mangling import mangle_property_name
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.operations.conversions import hash_of, zval_get_bytes
from zdbg.vm.runtime.operations.numeric import format_double
from zdbg.vm.runtime.request.ini import ini_int
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.stdlib.serialization.incomplete_class import (
    MAGIC_MEMBER,
    is_incomplete,
    original_class_name,
)
from zdbg.vm.stdlib.serialization.numbering import Numbering, separate_numbering, shared_numbering
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.hash import zend_hash_str_find
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, zval_ptr_dtor

_KEYWORDS = {IS_NULL: b"N;", IS_FALSE: b"b:0;", IS_TRUE: b"b:1;"}
_BAD_SLEEP = (
    "__sleep should return an array only containing the names of instance-variables to serialize"
)


@builtin
def zif_serialize(value: Zval) -> bytes | bool:
    """A string from which unserialize can make the value again."""
    with serializing() as writer:
        writer.value(value)
    return False if EG.exception else bytes(writer.out)


@contextmanager
def serializing() -> Iterator[Writer]:
    with shared_numbering("serialize") as numbering:
        yield Writer(numbering)


class Writer:
    def __init__(self, numbering: Numbering) -> None:
        self.numbering = numbering
        self.out = bytearray()

    def value(self, z: Zval) -> None:
        if EG.exception:
            return
        self.numbering.count += 1
        if z.type in (IS_OBJECT, IS_REFERENCE):
            if self._refer_back(z):
                return
            z = ZVAL_DEREF(z)
        if z.type == IS_STRING:
            self._string(z.value.val)
        elif z.type == IS_LONG:
            self.out += b"i:%d;" % z.value
        elif z.type == IS_DOUBLE:
            self.out += b"d:%b;" % format_double(z.value, ini_int("serialize_precision"))
        elif z.type == IS_ARRAY:
            self.out += b"a:"
            self._elements(list(z.value.items()), z.value)
        elif z.type == IS_OBJECT:
            self._object(z)
        else:
            self.out += _KEYWORDS.get(z.type, b"i:0;")

    def _refer_back(self, z: Zval) -> bool:
        """Writes the number of a value seen before. A reference to an object counts as that."""
        numbering = self.numbering
        identity = ZVAL_DEREF(z) if ZVAL_DEREF(z).type == IS_OBJECT else z
        number = numbering.numbers.get(identity.value.address)
        if number is None:
            numbering.numbers[identity.value.address] = numbering.count
            numbering.hold(identity)
        elif z.type == IS_REFERENCE:
            numbering.count -= 1
            self.out += b"R:%d;" % number
        else:
            self.out += b"r:%d;" % number
        return number is not None

    def _string(self, val: bytes) -> None:
        self.out += b's:%d:"%b";' % (len(val), val)

    def _elements(self, items: list[tuple[Key, Zval]], parent: ZendArray | None) -> None:
        self.out += b"%d:{" % len(items)
        for key, cell in items:
            if isinstance(key, int):
                self.out += b"i:%d;" % key
            else:
                self._string(key.val)
            if cell.type == IS_REFERENCE and cell.value.refcount == 1:
                cell = cell.value.val
            if cell.type != IS_ARRAY:
                self.value(cell)
            elif (inner := cell.value) is parent or inner.apply_count > 1:
                self.out += b"N;"
            else:
                inner.apply_count += 1
                self.value(cell)
                inner.apply_count -= 1
        self.out += b"}"

    def _object(self, z: Zval) -> None:
        ce = z.value.ce
        if not ce.serializable:
            zend_throw_exception("Exception", f"Serialization of '{ce.name}' is not allowed")
        elif instance_of(ce, "Serializable"):
            self._serializable(z.value)
        elif b"__sleep" in ce.function_table:
            self._sleeper(z)
        else:
            name, items = ce.name.val, list(hash_of(z).items())
            if is_incomplete(z.value):
                name = original_class_name(z) or name
                items = [(k, v) for k, v in items if isinstance(k, int) or k.val != MAGIC_MEMBER]
            self.out += b'O:%d:"%b":' % (len(name), name)
            self._elements(items, None)

    def _serializable(self, obj: ZendObject) -> None:
        result, name = call_method(obj, b"serialize"), obj.ce.name
        if result is None:
            return
        if result.type == IS_STRING:
            data = result.value.val
            self.out += b'C:%d:"%b":%d:{%b}' % (len(name.val), name.val, len(data), data)
        elif result.type == IS_NULL:
            self.out += b"N;"
        else:
            zend_throw_exception("Exception", f"{name}::serialize() must return a string or NULL")
        zval_ptr_dtor(result)

    def _sleeper(self, z: Zval) -> None:
        with separate_numbering():
            result = call_method(z.value, b"__sleep")
        if result is None:
            return
        if result.type in (IS_ARRAY, IS_OBJECT):
            names, class_name = _property_names(hash_of(result)), z.value.ce.name.val
            self.out += b'O:%d:"%b":%d:{' % (len(class_name), class_name, len(names))
            for name in names:
                self._named_property(hash_of(z), class_name, name)
            self.out += b"}"
        else:
            php_error_docref(E_NOTICE, _BAD_SLEEP)
            self.out += b"N;"
        zval_ptr_dtor(result)

    def _named_property(self, properties: ZendArray, class_name: bytes, name: bytes) -> None:
        for key in name, mangle_property_name(class_name, name), mangle_property_name(b"*", name):
            if cell := zend_hash_str_find(properties, key):
                cell = cell.value if cell.type == IS_INDIRECT else cell
                if cell.type:  # PHP counts a property that was unset, and then leaves it out
                    self._string(key)
                    self.value(cell)
                return
        self._string(name)
        self.value(EG.uninitialized_zval)
        message = f'"{cstr(name)}" returned as member variable from __sleep() but does not exist'
        php_error_docref(E_NOTICE, message)


def _property_names(returned: ZendArray) -> list[bytes]:
    names: dict[bytes, None] = {}
    for cell in returned.values():
        if cell.type != IS_STRING:
            php_error_docref(E_NOTICE, f"{_BAD_SLEEP}.")
        name = zval_get_bytes(cell)
        if name in names:
            php_error_docref(E_NOTICE, f'"{cstr(name)}" is returned from __sleep multiple times')
        names[name] = None
    return list(names)
