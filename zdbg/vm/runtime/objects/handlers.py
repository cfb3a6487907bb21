"""std_object_handlers: how the objects of a user's class behave."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import (
    _IS_BOOL,
    E_ERROR,
    E_NOTICE,
    E_RECOVERABLE_ERROR,
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_NULL,
    IS_OBJ_APPLY_COUNT,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import inline
from zdbg.vm.runtime.core.errors import zend_error, zend_error_noreturn
from zdbg.vm.runtime.execution import methods
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.objects import array_access, properties
from zdbg.vm.runtime.objects.accessors import discard
from zdbg.vm.runtime.objects.lifetime import (
    zend_object_std_dtor,
    zend_objects_clone_members,
    zend_objects_destroy_object,
)
from zdbg.vm.runtime.operations.comparison import zend_compare, zend_compare_symbol_tables
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_handlers import ObjectHandlers
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.native import Native, assign, store
from zdbg.vm.values.object import ZendObject, zend_object_std_init
from zdbg.vm.values.string import EMPTY_STRING, zend_string_copy
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

_MAX_COMPARE_DEPTH = 3


@inline
def zend_objects_new(ce: ClassEntry, kind: type[ZendObject] = ZendObject) -> Any:
    """A plain object, which has no properties yet."""
    return zend_object_std_init(kind(), ce, std_object_handlers)


def zend_objects_clone_obj(zobject: Zval) -> ZendObject:
    """Makes a shallow copy of an object."""
    new_object = zend_objects_new(zobject.value.ce)
    zend_objects_clone_members(new_object, zobject.value)
    return new_object


def zend_std_compare_objects(o1: Zval, o2: Zval) -> int:
    """Compares property by property. Objects of different classes give 1 in either order."""
    zobj1, zobj2 = o1.value, o2.value
    if zobj1.ce is not zobj2.ce:
        return 1
    if zobj1.properties is not None or zobj2.properties is not None:
        return zend_compare_symbol_tables(
            properties.properties_of(zobj1), properties.properties_of(zobj2)
        )
    for zobj in zobj1, zobj2:
        if zobj.flags & IS_OBJ_APPLY_COUNT >= _MAX_COMPARE_DEPTH:
            zend_error_noreturn(E_ERROR, "Nesting level too deep - recursive dependency?")
        zobj.flags += 1
    result = _compare_slots(zobj1.properties_table, zobj2.properties_table)
    zobj1.flags -= 1
    zobj2.flags -= 1
    return result


def _compare_slots(slots1: list[Zval], slots2: list[Zval]) -> int:
    for p1, p2 in zip(slots1, slots2, strict=True):
        if IS_UNDEF in (p1.type, p2.type):
            if p1.type != p2.type:
                return 1
        elif result := zend_compare(p1, p2):
            return result
    return 0


def zend_std_cast_object_tostring(readobj: Zval, writeobj: Zval, type: int) -> bool:
    """Converts an object to a scalar: true, 1 with a notice, or what `__toString` gives."""
    ce = readobj.value.ce
    if type == IS_STRING:
        return _cast_to_string(readobj, writeobj)
    if type == _IS_BOOL:
        writeobj.type = IS_TRUE
        return True
    if type not in (IS_LONG, IS_DOUBLE):
        writeobj.type = IS_NULL
        return False
    name, one = ("int", 1) if type == IS_LONG else ("float", 1.0)
    zend_error(E_NOTICE, f"Object of class {ce.name} could not be converted to {name}")
    _write_cast(readobj, writeobj, one)
    return True


def _write_cast(readobj: Zval, writeobj: Zval, value: Native) -> None:
    if readobj is writeobj:
        assign(writeobj, value)
    else:
        store(writeobj, value)


def _cast_to_string(readobj: Zval, writeobj: Zval) -> bool:
    ce = readobj.value.ce
    if ce.magic_tostring is None:
        return False
    retval = call_method(readobj.value, ce.magic_tostring)
    if EG.exception is not None:
        exception, EG.exception = EG.exception, None
        message = ZVAL_DEREF(
            exception.properties_table[exception.ce.properties_info[b"message"].slot]
        )
        zend_error_noreturn(
            E_ERROR,
            f"Method {ce.name}::__toString() must not throw an exception, "
            f"caught {exception.ce.name}: {message.value if message.type == IS_STRING else ''}",
        )
    if retval is not None and retval.type == IS_STRING:
        _write_cast(readobj, writeobj, retval.value)
    else:
        discard(retval)
        _write_cast(readobj, writeobj, zend_string_copy(EMPTY_STRING))
        zend_error(
            E_RECOVERABLE_ERROR, f"Method {ce.name}::__toString() must return a string value"
        )
    return True


def zend_std_get_debug_info(object: Zval) -> tuple[ZendArray, bool]:
    """What `var_dump` shows: the properties, or what `__debugInfo` gives."""
    zobj = object.value
    if zobj.ce.magic_debuginfo is None:
        return zobj.handlers.get_properties(object), False
    retval = call_method(zobj, zobj.ce.magic_debuginfo)
    if retval is None or retval.type not in (IS_NULL, IS_ARRAY):
        zend_error_noreturn(E_ERROR, "__debuginfo() must return an array")
    return (retval.value if retval.type == IS_ARRAY else zend_new_array()), True


def zend_std_get_gc(object: ZendObject) -> list[Zval]:
    """The cells that the cycle collector follows."""
    return object.properties_table


std_object_handlers: ObjectHandlers = ObjectHandlers(
    free_obj=zend_object_std_dtor,
    dtor_obj=zend_objects_destroy_object,
    clone_obj=zend_objects_clone_obj,
    read_property=properties.zend_std_read_property,
    write_property=properties.zend_std_write_property,
    read_dimension=array_access.zend_std_read_dimension,
    write_dimension=array_access.zend_std_write_dimension,
    get_property_ptr_ptr=properties.zend_std_get_property_ptr_ptr,
    has_property=properties.zend_std_has_property,
    unset_property=properties.zend_std_unset_property,
    has_dimension=array_access.zend_std_has_dimension,
    unset_dimension=array_access.zend_std_unset_dimension,
    get_properties=properties.zend_std_get_properties,
    get_method=methods.zend_std_get_method,
    get_constructor=methods.zend_std_get_constructor,
    compare_objects=zend_std_compare_objects,
    cast_object=zend_std_cast_object_tostring,
    count_elements=None,
    get_debug_info=zend_std_get_debug_info,
    get_closure=methods.zend_std_get_closure,
    get_gc=zend_std_get_gc,
)
