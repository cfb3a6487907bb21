"""The standard handlers for `$object[offset]`, which call the methods of ArrayAccess."""

from __future__ import annotations

from zdbg.vm.constants import BP_VAR_IS
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_throw_error
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.objects.accessors import discard, take_truth
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_COPY_VALUE, ZVAL_DEREF, Zval, zval_ptr_dtor


@macro
def _hold_offset(zobj: ZendObject, offset: Zval | None) -> Zval | None:
    """The offset as an argument that the caller owns. None if the object is no ArrayAccess."""
    if EG.class_table.get(b"arrayaccess") not in zobj.ce.interfaces:
        zend_throw_error(f"Cannot use object of type {zobj.ce.name} as array")
        return None
    argument = Zval()
    ZVAL_COPY(argument, EG.uninitialized_zval if offset is None else ZVAL_DEREF(offset))
    return argument


@hot
def zend_std_read_dimension(object: Zval, offset: Zval | None, type: int, rv: Zval) -> Zval | None:
    """Calls `offsetGet`. For `isset` and `??`, `offsetExists` is asked first."""
    zobj = object.value
    if (argument := _hold_offset(zobj, offset)) is None:
        return None
    if type == BP_VAR_IS and not take_truth(call_method(zobj, b"offsetexists", argument)):
        zval_ptr_dtor(argument)
        return EG.uninitialized_zval if EG.exception is None else None
    retval = call_method(zobj, b"offsetget", argument)
    zval_ptr_dtor(argument)
    if retval is None:
        if EG.exception is None:
            zend_throw_error(f"Undefined offset for object of type {zobj.ce.name} used as array")
        return None
    ZVAL_COPY_VALUE(rv, retval)
    return rv


@hot
def zend_std_write_dimension(object: Zval, offset: Zval | None, value: Zval) -> None:
    """Calls `offsetSet`, with a null offset for `$object[]`."""
    if (argument := _hold_offset(object.value, offset)) is not None:
        discard(call_method(object.value, b"offsetset", argument, value))
        zval_ptr_dtor(argument)


@hot
def zend_std_has_dimension(object: Zval, offset: Zval, check_empty: int) -> bool:
    """Calls `offsetExists`, and for `empty()` also `offsetGet`."""
    zobj = object.value
    if (argument := _hold_offset(zobj, offset)) is None:
        return False
    result = take_truth(call_method(zobj, b"offsetexists", argument))
    if result and check_empty and EG.exception is None:
        result = take_truth(call_method(zobj, b"offsetget", argument))
    zval_ptr_dtor(argument)
    return result


def zend_std_unset_dimension(object: Zval, offset: Zval) -> None:
    """Calls `offsetUnset`."""
    if (argument := _hold_offset(object.value, offset)) is not None:
        discard(call_method(object.value, b"offsetunset", argument))
        zval_ptr_dtor(argument)
