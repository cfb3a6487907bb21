"""Calling `__get`, `__set`, `__isset` and `__unset`.

A guard marks an accessor as running for one property of one object. Inside it, the same access
goes to the real property instead of recursing.
"""

from __future__ import annotations

from zdbg.vm.constants import IS_OBJ_HAS_GUARDS, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.calls import call_method
from zdbg.vm.runtime.conversions import zend_is_true
from zdbg.vm.structures.function import Function
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, zend_string_copy, zend_string_release
from zdbg.vm.values.zval import OBJ_RELEASE, Zval, new_zval, zval_ptr_dtor

IN_GET = 1
IN_SET = 2
IN_UNSET = 4
IN_ISSET = 8


@macro
def is_guarded(zobj: ZendObject, name: ZendString, guard: int) -> bool:
    return zobj.guards is not None and bool(zobj.guards.get(name.val, 0) & guard)


def flip_guard(zobj: ZendObject, name: ZendString, guard: int) -> None:
    if zobj.guards is None:
        zobj.guards = {}
        zobj.flags |= IS_OBJ_HAS_GUARDS
    zobj.guards[name.val] = zobj.guards.get(name.val, 0) ^ guard


def take_truth(retval: Zval | None) -> bool:
    """Whether a call gave something true. Its result is released."""
    if retval is None:
        return False
    truth = zend_is_true(retval)
    zval_ptr_dtor(retval)
    return truth


def discard(retval: Zval | None) -> None:
    if retval is not None:
        zval_ptr_dtor(retval)


def zend_std_call_getter(zobj: ZendObject, name: ZendString) -> Zval | None:
    """Calls `__get`. The caller holds the object, and owns the result."""
    assert zobj.ce.magic_get is not None
    flip_guard(zobj, name, IN_GET)
    retval = call_method(zobj, zobj.ce.magic_get, new_zval(IS_STRING, name))
    flip_guard(zobj, name, IN_GET)
    return retval


def zend_std_call_setter(zobj: ZendObject, name: ZendString, value: Zval) -> None:
    """Calls `__set`."""
    assert zobj.ce.magic_set is not None
    zobj.refcount += 1
    flip_guard(zobj, name, IN_SET)
    discard(call_method(zobj, zobj.ce.magic_set, new_zval(IS_STRING, name), value))
    flip_guard(zobj, name, IN_SET)
    OBJ_RELEASE(zobj)


def zend_std_call_unsetter(zobj: ZendObject, name: ZendString) -> None:
    """Calls `__unset`."""
    assert zobj.ce.magic_unset is not None
    zobj.refcount += 1
    flip_guard(zobj, name, IN_UNSET)
    discard(_call_holding_name(zobj, zobj.ce.magic_unset, name))
    flip_guard(zobj, name, IN_UNSET)
    OBJ_RELEASE(zobj)


def zend_std_call_issetter(zobj: ZendObject, name: ZendString, check_empty: bool) -> bool:
    """Calls `__isset`, and for `empty()` also `__get`."""
    assert zobj.ce.magic_isset is not None
    zobj.refcount += 1
    flip_guard(zobj, name, IN_ISSET)
    result = take_truth(_call_holding_name(zobj, zobj.ce.magic_isset, name))
    if result and check_empty:
        result = (
            EG.exception is None
            and zobj.ce.magic_get is not None
            and not is_guarded(zobj, name, IN_GET)
            and take_truth(zend_std_call_getter(zobj, name))
        )
    flip_guard(zobj, name, IN_ISSET)
    OBJ_RELEASE(zobj)
    return result


@macro
def _call_holding_name(zobj: ZendObject, accessor: Function, name: ZendString) -> Zval | None:
    retval = call_method(zobj, accessor, new_zval(IS_STRING, zend_string_copy(name)))
    zend_string_release(name)
    return retval
