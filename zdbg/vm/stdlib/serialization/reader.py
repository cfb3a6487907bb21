"""unserialize(). Scripts see the offset at which it gives up, so that is PHP's in every case."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from zdbg.vm.constants import (
    E_NOTICE,
    E_WARNING,
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_OBJ_DESTRUCTOR_CALLED,
    IS_REFERENCE,
    IS_STRING,
    IS_UNDEF,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref, zend_error, zend_throw_exception
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.execution.callables import resolve_callable
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry, zend_lookup_class
from zdbg.vm.runtime.objects.accessors import discard
from zdbg.vm.runtime.objects.creation import object_init_ex
from zdbg.vm.runtime.operations.conversions import (
    convert_to_string,
    hash_of,
    zend_is_true,
    zval_get_bytes,
)
from zdbg.vm.runtime.operations.numeric import wrap_long, zend_strtod
from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.arrays.elements import require_buckets
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.stdlib.serialization.incomplete_class import INCOMPLETE_CLASS, MAGIC_MEMBER
from zdbg.vm.stdlib.serialization.numbering import Numbering, separate_numbering, shared_numbering
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.array import Key, ZendArray, array_init
from zdbg.vm.values.buckets import zend_hash_real_init
from zdbg.vm.values.hash import (
    symtable_key,
    zend_hash_key_del,
    zend_hash_key_find,
    zend_hash_key_update,
    zend_hash_str_find,
)
from zdbg.vm.values.native import array_set, store, to_zval
from zdbg.vm.values.string import cstr, zend_string_init, zend_string_release
from zdbg.vm.values.zval import (
    ZVAL_ARR,
    ZVAL_COPY,
    ZVAL_DEREF,
    ZVAL_DOUBLE,
    ZVAL_LONG,
    ZVAL_MAKE_REF,
    ZVAL_NULL,
    ZVAL_STRING,
    ZVAL_UNREF,
    Zval,
    new_zval,
    zval_ptr_dtor,
)

_TOKEN = re.compile(
    rb"""N; | b:([01]); | [iRr]:([+-]?\d+); | [sSOC]:(\+?\d+):" | o:([+-]?\d+):" | a:(\+?\d+):{
    | d:(NAN | -?INF | [+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]{0,2}\d+)?);""",
    re.VERBOSE,
).match
_PLAIN_TOKEN = re.compile(rb'i:(-?\d{1,18});|s:(\d{1,18}):"').match
_COUNT = re.compile(rb"[+-]?\d*").match
_CLASS_NAME = re.compile(rb"[\w\x7f-\xff\\]*").match
_ESCAPED_CHARACTER = re.compile(rb"\\([0-9a-fA-F]{2})|[^\\]").match


class _Malformed(Exception):
    """The reader's position says where."""


@builtin(failure=False)
def zif_unserialize(data: bytes, options: ZendArray | None = None, *, return_value: Zval) -> None:
    """The value that serialize turned into `data`."""
    if not data:
        raise Refusal("")
    with unserializing(data) as reader:
        reader.allowed = _allowed_classes(options)
        result = reader.read()
        if result is not None:
            ZVAL_COPY(return_value, result)
    if result is None:
        message = f"Error at offset {reader.position} of {len(data)} bytes"
        raise Refusal("" if EG.exception else message, False, E_NOTICE)
    if return_value.type == IS_REFERENCE:
        ZVAL_UNREF(return_value)


def _allowed_classes(options: ZendArray | None) -> set[bytes] | None:
    classes = zend_hash_str_find(options, b"allowed_classes") if options else None
    if classes and classes.type == IS_ARRAY:
        return {zval_get_bytes(name).lower() for name in classes.value.values()}
    return None if not classes or zend_is_true(classes) else set()


@contextmanager
def unserializing(data: bytes) -> Iterator[Reader]:
    with shared_numbering("unserialize") as numbering:
        yield Reader(data, numbering)


def _integer(digits: bytes) -> int:
    """Overflow wraps around, so only the last 64 digits matter."""
    if len(digits) < 19 and digits.isdigit():
        return int(digits)
    number = int(digits.lstrip(b"+-")[-64:] or b"0")
    return wrap_long(-number if digits.startswith(b"-") else number)


class Reader:
    def __init__(self, data: bytes, numbering: Numbering) -> None:
        self.data, self.numbering = data, numbering
        self.position = 0
        #: The lower-case names of the classes that may be made; None for all.
        self.allowed: set[bytes] | None = None

    def read(self) -> Zval | None:
        """The next value, which lives as long as the numbering. None if it is malformed."""
        cells, z = self.numbering.cells, new_zval()
        first = len(cells)
        try:
            self._value(z)
        except _Malformed:
            cells[first:] = [None] * (len(cells) - first)
            return None
        finally:
            self.numbering.own(z)
        if not z.type:
            ZVAL_NULL(z)
        return z

    def skip(self, text: bytes) -> bool:
        """Passes as much of `text` as comes next, and says whether that was all of it."""
        if self.data.startswith(text, self.position):
            self.position += len(text)
            return True
        for char in text:
            if self.peek() != bytes([char]):
                break
            self.position += 1
        return False

    def peek(self) -> bytes:
        return self.data[self.position : self.position + 1]

    def _fail(self, position: int) -> NoReturn:
        self.position = position
        raise _Malformed

    @hot
    def _value(self, z: Zval, is_key: bool = False) -> None:
        start = self.position
        kind = self.data[start : start + 1]
        if kind != b"R" and not is_key:
            self.numbering.cells.append(z)
        token = _TOKEN(self.data, start)
        if token is None or (is_key and kind in b"oOC"):
            if kind == b"}":
                php_error_docref(E_NOTICE, "Unexpected end of serialized data")
            raise _Malformed
        self.position, text = token.end(), token[token.lastindex or 0]
        if kind == b"i":
            ZVAL_LONG(z, _integer(text))
        elif kind in b"sS":
            ZVAL_STRING(z, self._string(start, _integer(text), kind == b"S"))
        elif kind == b"d":
            ZVAL_DOUBLE(z, float(text) if text[-1] in b"NF" else zend_strtod(text))
        elif kind in b"Nb":
            store(z, None if kind == b"N" else text == b"1")
        elif is_key:
            raise _Malformed
        elif kind == b"a":
            self._array(z, _integer(text))
        elif kind in b"Rr":
            self._back_reference(z, _integer(text), kind == b"R")
        elif kind == b"o":
            self.position = start
            self._plain_object(z, builtin_class_entry("stdClass"), None)
        else:
            self._object(z, start, _integer(text), kind == b"C")

    def _counted_bytes(self, start: int, length: int) -> bytes:
        if not 0 <= length <= len(self.data) - self.position:
            self._fail(start + 2)
        self.position += length
        return self.data[self.position - length : self.position]

    def _string(self, start: int, length: int, escaped: bool) -> bytes:
        val = self._counted_bytes(start, length)
        if escaped:
            self.position -= length
            val = bytes(self._escaped_character(start) for _ in range(length))
        if not self.skip(b'";'):
            raise _Malformed
        return val

    def _escaped_character(self, start: int) -> int:
        match = _ESCAPED_CHARACTER(self.data, self.position) or self._fail(start)
        self.position = match.end()
        return int(match[1], 16) if match[1] else match[0][0]

    def _back_reference(self, z: Zval, number: int, by_reference: bool) -> None:
        cells = self.numbering.cells
        target = cells[number - 1] if 0 < number <= len(cells) else None
        if target is None or (target is z and not by_reference):
            raise _Malformed
        if ZVAL_DEREF(target).type:
            if by_reference:
                ZVAL_MAKE_REF(target)
            ZVAL_COPY(z, target)
        else:  # __wakeup has unset it
            z.type = IS_UNDEF

    @hot
    def _array(self, z: Zval, count: int) -> None:
        if count < 0:
            raise _Malformed
        if count > len(self.data):
            require_buckets(count)
        ht = array_init(count)
        ZVAL_ARR(z, ht)
        if count:
            zend_hash_real_init(ht, False)
        self._elements(ht, count, are_properties=False)
        self._close()

    def _close(self) -> None:
        self.position += 1
        if self.data[self.position - 1 : self.position] != b"}":
            raise _Malformed

    @hot
    def _elements(self, ht: ZendArray, count: int, are_properties: bool) -> None:
        for _ in range(count):
            key = self._key(are_properties)
            try:
                self._element(
                    ht, key if are_properties or isinstance(key, int) else symtable_key(key)
                )
            finally:
                if not isinstance(key, int):
                    zend_string_release(key)

    @hot
    def _key(self, is_property: bool) -> Key:
        """The caller owns it."""
        if (plain := self._plain_scalar()) is not None:
            if isinstance(plain, bytes):
                return zend_string_init(plain)
            return zend_string_init(b"%d" % plain) if is_property else plain
        key = new_zval()
        self._value(key, is_key=True)
        if key.type not in (IS_LONG, IS_STRING):
            raise _Malformed
        if is_property:
            convert_to_string(key)
        return key.value

    def _plain_scalar(self) -> int | bytes | None:
        """Most keys and values are integers or strings as serialize writes them."""
        token = _PLAIN_TOKEN(self.data, self.position)
        if token is None:
            return None
        start = token.end()
        if token[1]:
            self.position = start
            return int(token[1])
        end = start + int(token[2])
        if self.data[end : end + 2] != b'";':
            return None
        self.position = end + 2
        return self.data[start:end]

    @hot
    def _element(self, ht: ZendArray, key: Key) -> None:
        if old := zend_hash_key_find(ht, key):
            self.numbering.hold(old)
        # Null stands in until the value is read: an undefined cell would pass for a hole.
        cell = zend_hash_key_update(ht, key, EG.uninitialized_zval)
        if (plain := self._plain_scalar()) is not None:
            self.numbering.cells.append(cell)
            store(cell, plain)
        else:
            self._value(cell)
        if cell.type > IS_DOUBLE:
            self.numbering.hold(cell)
        elif not cell.type:
            ZVAL_NULL(cell)
            zend_hash_key_del(ht, key)

    def _object(self, z: Zval, start: int, length: int, custom: bool) -> None:
        name = self._counted_bytes(start, length or -1)
        if not self.data.startswith(b'":', self.position):
            self._fail(self.position + (self.peek() == b'"'))
        valid = _CLASS_NAME(name)
        if valid and valid.end() < length:
            self._fail(self.position - length + valid.end())
        ce = self._find_class(name)
        if EG.exception:
            self._fail(start)
        missing_name = None if ce else name
        ce = ce or builtin_class_entry(INCOMPLETE_CLASS.decode())
        (self._custom_object if custom else self._plain_object)(z, ce, missing_name)

    def _find_class(self, name: bytes) -> ClassEntry | None:
        if self.allowed is not None and name.lower() not in self.allowed:
            return None
        name_cell = to_zval(name)
        with separate_numbering():
            ce = zend_lookup_class(name_cell.value)
            if not ce and not EG.exception and (loader := ini_get("unserialize_callback_func")):
                ce = _load_class(loader, name_cell)
        zval_ptr_dtor(name_cell)
        return ce

    def _count(self) -> int:
        """The number after a class name. PHP does not look at the two bytes on either side."""
        digits = _COUNT(self.data, self.position + 2)
        text = digits[0] if digits else b""
        self.position += len(text) + 4
        return _integer(text)

    def _instantiate(self, z: Zval, ce: ClassEntry, missing_name: bytes | None) -> None:
        if not object_init_ex(z, ce):
            raise _Malformed
        if missing_name:
            array_set(hash_of(z), MAGIC_MEMBER, missing_name)

    def _plain_object(self, z: Zval, ce: ClassEntry, missing_name: bytes | None) -> None:
        count = self._count()
        if not ce.serializable or instance_of(ce, "Serializable"):
            zend_error(E_WARNING, f"Erroneous data format for unserializing '{ce.name}'")
            raise _Malformed
        self._instantiate(z, ce, missing_name)
        obj, wakes_up = z.value, b"__wakeup" in ce.function_table
        # An object that never woke up properly is not destructed either.
        obj.flags |= IS_OBJ_DESTRUCTOR_CALLED * wakes_up
        self._elements(hash_of(z), count, are_properties=True)
        if wakes_up:
            with separate_numbering():
                result = call_method(obj, b"__wakeup")
            if result is None:
                raise _Malformed
            zval_ptr_dtor(result)
            obj.flags &= ~IS_OBJ_DESTRUCTOR_CALLED
        self._close()

    def _custom_object(self, z: Zval, ce: ClassEntry, missing_name: bytes | None) -> None:
        length = self._count()
        present = len(self.data) - self.position
        if not 0 <= length < present:
            message = f"Insufficient data for unserializing - {length} required, {present} present"
            zend_error(E_WARNING, message)
            raise _Malformed
        if not ce.serializable:
            zend_throw_exception("Exception", f"Unserialization of '{ce.name}' is not allowed")
        elif instance_of(ce, "Serializable"):
            self._instantiate(z, ce, None)
            payload = to_zval(self.data[self.position : self.position + length])
            result = call_method(z.value, b"unserialize", payload)
            discard(result)
            zval_ptr_dtor(payload)
        else:
            zend_error(E_WARNING, f"Class {ce.name} has no unserializer")
            self._instantiate(z, ce, missing_name)
        if EG.exception:
            raise _Malformed
        self.position += length
        self._close()


def _load_class(loader: bytes, name: Zval) -> ClassEntry | None:
    """Gives `unserialize_callback_func` its chance."""
    function = to_zval(loader)
    callback = resolve_callable(function)[0]
    if callback is not None:
        discard(callback.call([name]))
    zval_ptr_dtor(function)
    if EG.exception:
        return None
    if callback is None:
        php_error_docref(E_WARNING, f"defined ({cstr(loader)}) but not found")
        return None
    ce = zend_lookup_class(name.value)
    if ce is None:
        message = f"Function {cstr(loader)}() hasn't defined the class it was called for"
        php_error_docref(E_WARNING, message)
    return ce
