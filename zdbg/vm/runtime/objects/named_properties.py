"""Declared properties of built-in classes, which C reads and writes by name, as a script would."""

from __future__ import annotations

from zdbg.vm.annotations import zend_long
from zdbg.vm.constants import BP_VAR_R, IS_OBJECT, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.macro import build
from zdbg.vm.runtime.objects.properties import zend_std_write_property
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.heap import Scratch
from zdbg.vm.values.native import Native, assign, to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, intern, zend_string_init
from zdbg.vm.values.zval import Z_RELEASE, ZVAL_DEREF, Zval, new_zval


def zend_update_property(scope: ClassEntry, obj: ZendObject, name: bytes, value: Native) -> None:
    """Sets a property that `scope` declares. The value is taken as `store` takes it."""
    cell = obj.properties_table[scope.properties_info[name].slot]
    if not build.exact or not cell.type:
        assign(ZVAL_DEREF(cell), value)
        return
    outer, EG.scope = EG.scope, scope
    holder = to_zval(value)
    zend_std_write_property(new_zval(IS_OBJECT, obj), _member(name), holder, None)
    Z_RELEASE(holder)
    EG.scope = outer


def zend_update_property_string(
    scope: ClassEntry, obj: ZendObject, name: bytes, value: ZendString
) -> None:
    zend_update_property(scope, obj, name, value)


def zend_update_property_long(
    scope: ClassEntry, obj: ZendObject, name: bytes, value: zend_long
) -> None:
    zend_update_property(scope, obj, name, value)


def zend_read_property(scope: ClassEntry, obj: ZendObject, name: bytes) -> Zval:
    """A borrowed cell. One that has been unset gives a notice, or whatever __get says."""
    cell = obj.properties_table[scope.properties_info[name].slot]
    if cell.type and not build.exact:
        return cell
    outer, EG.scope = EG.scope, scope
    member = _member(name) if cell.type else new_zval(IS_STRING, intern(name))
    cell = obj.handlers.read_property(new_zval(IS_OBJECT, obj), member, BP_VAR_R, None, new_zval())
    EG.scope = outer
    return cell


def _member(name: bytes) -> Zval:
    with Scratch():
        return new_zval(IS_STRING, zend_string_init(name))
