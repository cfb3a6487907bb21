"""How the engine reads and writes an ArrayObject or an ArrayIterator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    BP_VAR_RW,
    BP_VAR_UNSET,
    BP_VAR_W,
    E_NOTICE,
    E_WARNING,
    IS_ARRAY,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_RESOURCE,
    IS_STRING,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.objects.accessors import discard, take_truth
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.runtime.objects.properties import properties_of
from zdbg.vm.runtime.operations.comparison import zend_compare_symbol_tables
from zdbg.vm.runtime.operations.conversions import zend_is_true
from zdbg.vm.stdlib.spl.array_storage import ARRAY_AS_PROPS, STD_PROP_LIST, ArrayStorage
from zdbg.vm.stdlib.spl.containers import (
    call_with_offset,
    container_handlers,
    debug_info,
    offset_number,
    read_overridden,
)
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.hash import symtable_key, zend_hash_key_del, zend_hash_key_find
from zdbg.vm.values.native import array_append, array_set
from zdbg.vm.values.string import EMPTY_STRING
from zdbg.vm.values.zval import ZVAL_DEREF, ZVAL_MAKE_REF, Zval


def _offset_key(offset: Zval) -> Key | None:
    """None, after a warning, for an offset that cannot be a key."""
    if offset.type == IS_LONG:
        return offset.value
    offset = ZVAL_DEREF(offset)
    if offset.type == IS_STRING:
        return symtable_key(offset.value)
    if offset.type in (IS_NULL, IS_ARRAY, IS_OBJECT):
        zend_error(E_WARNING, "Illegal offset type")
        return None
    return offset_number(offset)


def _notice_missing(offset: Zval, key: Key) -> None:
    """A numeric string is still reported as an index."""
    word = "index" if ZVAL_DEREF(offset).type in (IS_STRING, IS_NULL) else "offset"
    zend_error(E_NOTICE, f"Undefined {word}: {key}")


def fetch_element(this: ArrayStorage, offset: Zval | None, type: int) -> Zval:
    """The cell at an offset. It is made if it is missing and is to be written."""
    if offset is None:
        return EG.uninitialized_zval
    writes, offset = type in (BP_VAR_W, BP_VAR_RW), ZVAL_DEREF(offset)
    if writes and not this.may_change():
        return EG.error_zval
    if offset.type == IS_RESOURCE:
        handle = offset.value.handle
        zend_error(E_NOTICE, f"Resource ID#{handle} used as offset, casting to integer ({handle})")
    key = EMPTY_STRING if offset.type == IS_NULL else _offset_key(offset)
    if key is None:
        return EG.error_zval if writes else EG.uninitialized_zval
    if cell := zend_hash_key_find(this.table(), key):
        return cell
    if type in (BP_VAR_R, BP_VAR_RW):
        _notice_missing(offset, key)
    return array_set(this.table(), key, None) if writes else EG.uninitialized_zval


def write_element(this: ArrayStorage, offset: Zval | None, value: Zval) -> None:
    if not this.may_change():
        return
    if offset is None or ZVAL_DEREF(offset).type == IS_NULL:
        array_append(this.table(), value)
    elif (key := _offset_key(offset)) is not None:
        array_set(this.table(), key, value)


def unset_element(this: ArrayStorage, offset: Zval) -> None:
    if this.may_change() and (key := _offset_key(offset)) is not None:
        if not zend_hash_key_del(this.table(), key):
            _notice_missing(offset, key)


def find_element(this: ArrayStorage, offset: Zval) -> Zval | None:
    key = _offset_key(offset)
    return None if key is None else zend_hash_key_find(this.table(), key)


def spl_array_read_dimension(object: Zval, offset: Zval | None, type: int, rv: Zval) -> Zval:
    """Reads `$object[offset]`. An element to be written becomes a reference, which lets it be."""
    this = object.value
    offset_get = this.overridden(b"offsetget")
    if type == BP_VAR_IS and offset and (offset_get or this.overridden(b"offsetexists")):
        if not spl_array_has_dimension(object, offset, 0):
            return EG.uninitialized_zval
    if offset_get:
        return read_overridden(this, offset_get, offset, rv)
    cell = fetch_element(this, offset, type)
    if type in (BP_VAR_W, BP_VAR_RW, BP_VAR_UNSET):
        if cell is not EG.uninitialized_zval and cell is not EG.error_zval:
            ZVAL_MAKE_REF(cell)
    return cell


def spl_array_write_dimension(object: Zval, offset: Zval | None, value: Zval) -> None:
    """Assigns to `$object[offset]`."""
    if offset_set := object.value.overridden(b"offsetset"):
        discard(call_with_offset(object.value, offset_set, offset, value))
    else:
        write_element(object.value, offset, value)


def spl_array_unset_dimension(object: Zval, offset: Zval) -> None:
    """Unsets `$object[offset]`."""
    if offset_unset := object.value.overridden(b"offsetunset"):
        discard(call_with_offset(object.value, offset_unset, offset))
    else:
        unset_element(object.value, offset)


def spl_array_has_dimension(object: Zval, offset: Zval, check_empty: int) -> bool:
    """Whether an element is set (0), is true (1) or exists (2)."""
    this = object.value
    offset_get = this.overridden(b"offsetget")
    if offset_exists := this.overridden(b"offsetexists"):
        exists = take_truth(call_with_offset(this, offset_exists, offset))
        if not exists or check_empty != 1:
            return exists
    if not (offset_exists and offset_get):
        cell = find_element(this, offset)
        if cell is None or check_empty != 1:
            return cell is not None and (check_empty == 2 or cell.type != IS_NULL)
        if not offset_get:
            return zend_is_true(cell)
    return take_truth(call_with_offset(this, offset_get, offset))


def _element_or_property(name: str, on_element: Callable[..., Any]) -> Callable[..., Any]:
    """With ARRAY_AS_PROPS, a name that is no real property stands for an element."""
    on_property = getattr(std_object_handlers, name)

    def handler(object: Zval, member: Zval, *rest: Any) -> Any:
        if object.value.ar_flags & ARRAY_AS_PROPS:
            if not std_object_handlers.has_property(object, member, 2, None):
                return on_element(object, member, *rest)
        return on_property(object, member, *rest)

    return handler


_ON_ELEMENTS: dict[str, Callable[..., Any]] = {
    "read_property": lambda z, name, type, _, rv: spl_array_read_dimension(z, name, type, rv),
    "write_property": lambda z, name, value, _: spl_array_write_dimension(z, name, value),
    "get_property_ptr_ptr": lambda z, name, type, _: fetch_element(z.value, name, type),
    "has_property": lambda z, name, check, _: spl_array_has_dimension(z, name, check),
    "unset_property": lambda z, name, _: spl_array_unset_dimension(z, name),
}


def _get_properties(z: Zval) -> ZendArray:
    this = z.value
    return properties_of(this) if this.ar_flags & STD_PROP_LIST else this.table()


def _get_debug_info(z: Zval) -> tuple[ZendArray, bool]:
    this = z.value
    if not this.array.type:
        return properties_of(this), False
    base = b"ArrayIterator" if instance_of(this.ce, "ArrayIterator") else b"ArrayObject"
    return debug_info(this, base, {b"storage": this.array})


def _compare(o1: Zval, o2: Zval) -> int:
    if not isinstance(o1.value, ArrayStorage) or not isinstance(o2.value, ArrayStorage):
        return 1
    ht1, ht2 = o1.value.table(), o2.value.table()
    result = zend_compare_symbol_tables(ht1, ht2)
    if result or (ht1 is o1.value.properties and ht2 is o2.value.properties):
        return result
    return std_object_handlers.compare_objects(o1, o2)


array_handlers = container_handlers.derive(
    read_dimension=spl_array_read_dimension,
    write_dimension=spl_array_write_dimension,
    unset_dimension=spl_array_unset_dimension,
    has_dimension=spl_array_has_dimension,
    get_properties=_get_properties,
    get_debug_info=_get_debug_info,
    compare_objects=_compare,
    **{name: _element_or_property(name, handler) for name, handler in _ON_ELEMENTS.items()},
)
