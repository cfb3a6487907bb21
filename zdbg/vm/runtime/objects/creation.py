"""Creating objects, and what built-ins and shutdown do with them."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_IS,
    IS_NULL,
    IS_OBJ_DESTRUCTOR_CALLED,
    IS_OBJECT,
    ZEND_ACC_CONSTANTS_UPDATED,
    ZEND_ACC_EXPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_IMPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_TRAIT,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import inline, macro
from zdbg.vm.runtime.core.errors import zend_throw_error
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry
from zdbg.vm.runtime.objects.constant_expressions import zend_update_class_constants
from zdbg.vm.runtime.objects.handlers import zend_objects_new
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.object import ZendObject, objects_store
from zdbg.vm.values.zval import ZVAL_COPY, Zval, new_zval, zval_ptr_dtor

_UNINSTANTIABLE = (
    ZEND_ACC_INTERFACE
    | ZEND_ACC_TRAIT
    | ZEND_ACC_IMPLICIT_ABSTRACT_CLASS
    | ZEND_ACC_EXPLICIT_ABSTRACT_CLASS
)


def zend_get_object_type(ce: ClassEntry) -> str:
    if ce.ce_flags & ZEND_ACC_TRAIT:
        return "trait"
    return "interface" if ce.ce_flags & ZEND_ACC_INTERFACE else "class"


@inline
def object_init_ex(arg: Zval, ce: ClassEntry) -> bool:
    """Puts a new object with its default properties in `arg`. No constructor runs."""
    obj = new_object(ce)
    if obj is None:
        arg.type = IS_NULL
        return False
    arg.value = obj
    arg.type = IS_OBJECT
    return True


def object_init(arg: Zval) -> None:
    """Puts a new stdClass in `arg`."""
    object_init_ex(arg, builtin_class_entry("stdClass"))


@inline
def new_object(ce: ClassEntry) -> ZendObject | None:
    """None if it threw."""
    if ce.ce_flags & (_UNINSTANTIABLE | ZEND_ACC_CONSTANTS_UPDATED) != ZEND_ACC_CONSTANTS_UPDATED:
        if not _prepare_class(ce):
            return None
    if ce.create_object is not None:
        return ce.create_object(ce)
    return create_std_object(ce)


def _prepare_class(ce: ClassEntry) -> bool:
    if ce.ce_flags & _UNINSTANTIABLE:
        kind = zend_get_object_type(ce).replace("class", "abstract class")
        zend_throw_error(f"Cannot instantiate {kind} {ce.name}")
        return False
    return zend_update_class_constants(ce)


@hot
def create_std_object(ce: ClassEntry) -> ZendObject:
    obj = zend_objects_new(ce)
    object_properties_init(obj, ce)
    return obj


@hot
def object_properties_init(object: ZendObject, class_type: ClassEntry) -> None:
    """Fills the object's slots. Each shares its value with the class's default."""
    slots = object.properties_table
    for default in class_type.default_properties_table:
        slot = Zval()
        ZVAL_COPY(slot, default)
        slots.append(slot)


def read_property(scope: ClassEntry | None, obj: ZendObject, name: bytes) -> Zval:
    """A borrowed cell, as code in `scope` would see it. A missing property is null, silently."""
    old_scope, EG.scope = EG.scope, scope
    member, rv = to_zval(name), new_zval()
    value = obj.handlers.read_property(new_zval(IS_OBJECT, obj), member, BP_VAR_IS, None, rv)
    zval_ptr_dtor(member)
    EG.scope = old_scope
    return value


def zend_objects_store_call_destructors() -> None:
    """At shutdown, destructs the objects that are left, by handle, without freeing them."""
    for obj in objects_store.object_buckets:
        if obj is not None:
            call_destructor_once(obj)


@macro
def call_destructor_once(obj: ZendObject) -> None:
    if not obj.flags & IS_OBJ_DESTRUCTOR_CALLED:
        obj.flags |= IS_OBJ_DESTRUCTOR_CALLED
        obj.refcount += 1
        obj.handlers.dtor_obj(obj)
        obj.refcount -= 1


def zend_objects_store_mark_destructed() -> None:
    """After a fatal error no destructor runs."""
    for obj in objects_store.object_buckets:
        if obj is not None:
            obj.flags |= IS_OBJ_DESTRUCTOR_CALLED
