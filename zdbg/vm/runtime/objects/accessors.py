"""Calling `__get`, `__set`, `__isset` and `__unset`.

A guard marks an accessor as running for one property of one object. Inside it, the same access
goes to the real property instead of recursing.
"""

from __future__ import annotations

from zdbg.vm.constants import IS_LONG, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.macro import build, macro
from zdbg.vm.runtime.execution.calls import Callback, call_method
from zdbg.vm.runtime.operations.conversions import i_zend_is_true
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import zend_new_array
from zdbg.vm.values.hash import zend_hash_add_new, zend_hash_find
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, zend_string_copy, zend_string_release
from zdbg.vm.values.zval import OBJ_RELEASE, Zval, new_zval, zval_ptr_dtor

IN_GET = 1
IN_SET = 2
IN_UNSET = 4
IN_ISSET = 8


@macro
def zend_get_property_guard(zobj: ZendObject, name: ZendString) -> Zval:
    """The cell with a property's guard flags. It holds the name until the object goes."""
    if zobj.guards is None:
        zobj.guards = zend_new_array()
    return zend_hash_find(zobj.guards, name) or zend_hash_add_new(
        zobj.guards, name, new_zval(IS_LONG, 0)
    )


@macro
def is_guarded(zobj: ZendObject, name: ZendString, flag: int) -> bool:
    return zend_get_property_guard(zobj, name).value & flag != 0


@macro
def _call_guarded(
    zobj: ZendObject, accessor: Function | None, flag: int, args: list[Zval]
) -> Zval | None:
    assert accessor is not None
    guard = zend_get_property_guard(zobj, args[0].value)
    guard.value |= flag
    if build.exact:
        retval = call_method(zobj, accessor, *args)
    else:
        retval = Callback(accessor, zobj, zobj.ce, zobj.ce).call(args)
    guard.value &= ~flag
    return retval


@macro
def take_truth(retval: Zval | None) -> bool:
    """Whether a call gave something true. Its result is released."""
    if retval is None:
        return False
    truth = i_zend_is_true(retval)
    zval_ptr_dtor(retval)
    return truth


@macro
def discard(retval: Zval | None) -> None:
    if retval is not None:
        zval_ptr_dtor(retval)


@hot
def zend_std_call_getter(zobj: ZendObject, name: ZendString) -> Zval | None:
    """Calls `__get`. The caller holds the object, and owns the result."""
    return _call_guarded(zobj, zobj.ce.magic_get, IN_GET, [new_zval(IS_STRING, name)])


@hot
def zend_std_call_setter(zobj: ZendObject, name: ZendString, value: Zval) -> None:
    """Calls `__set`."""
    zobj.refcount += 1
    discard(_call_guarded(zobj, zobj.ce.magic_set, IN_SET, [new_zval(IS_STRING, name), value]))
    OBJ_RELEASE(zobj)


def zend_std_call_unsetter(zobj: ZendObject, name: ZendString) -> None:
    """Calls `__unset`."""
    zobj.refcount += 1
    discard(_call_holding_name(zobj, zobj.ce.magic_unset, IN_UNSET, name))
    OBJ_RELEASE(zobj)


def zend_std_call_issetter(zobj: ZendObject, name: ZendString, check_empty: bool) -> bool:
    """Calls `__isset`, and for `empty()` also `__get`."""
    zobj.refcount += 1
    result = take_truth(_call_holding_name(zobj, zobj.ce.magic_isset, IN_ISSET, name))
    if result and check_empty:
        result = False
        if EG.exception is None and zobj.ce.magic_get and not is_guarded(zobj, name, IN_GET):
            member = new_zval(IS_STRING, name)
            result = take_truth(_call_guarded(zobj, zobj.ce.magic_get, IN_GET | IN_ISSET, [member]))
    OBJ_RELEASE(zobj)
    return result


@macro
def _call_holding_name(
    zobj: ZendObject, accessor: Function | None, flag: int, name: ZendString
) -> Zval | None:
    retval = _call_guarded(zobj, accessor, flag, [new_zval(IS_STRING, zend_string_copy(name))])
    zend_string_release(name)
    return retval
