"""The standard handlers for properties: declared, dynamic, magic and static."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    BP_VAR_RW,
    BP_VAR_UNSET,
    BP_VAR_W,
    E_NOTICE,
    IS_CV,
    IS_INDIRECT,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_UNDEF,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_STATIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.core.mangling import unmangle_property_name
from zdbg.vm.runtime.execution.methods import is_trusted
from zdbg.vm.runtime.objects.accessors import (
    IN_GET,
    IN_ISSET,
    IN_SET,
    IN_UNSET,
    is_guarded,
    zend_std_call_getter,
    zend_std_call_issetter,
    zend_std_call_setter,
    zend_std_call_unsetter,
)
from zdbg.vm.runtime.objects.constant_expressions import zend_update_class_constants
from zdbg.vm.runtime.objects.property_lookup import (
    WRONG_PROPERTY,
    find_property_info,
    refuse_property,
    refuse_property_name,
    zend_get_property_offset,
    zend_verify_property_access,
)
from zdbg.vm.runtime.operations.assignment import zend_assign_to_variable
from zdbg.vm.runtime.operations.conversions import zend_is_true, zval_get_string
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_handlers import DYNAMIC_PROPERTY, CacheSlot
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.hash import (
    find_bytes,
    zend_hash_add_new,
    zend_hash_append,
    zend_hash_del_ind,
    zend_hash_key_find,
    zend_hash_update,
)
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import SEPARATE_ZVAL_NOREF, zend_array_dup
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    Z_TRY_ADDREF,
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    Zval,
    new_zval,
    zval_ptr_dtor,
)

T = TypeVar("T")


@macro
def properties_of(zobj: ZendObject) -> ZendArray:
    return zobj.properties or rebuild_object_properties(zobj)


@hot
def rebuild_object_properties(zobj: ZendObject) -> ZendArray:
    """Gives an object its table of properties, whose declared ones point at the object's slots."""
    table = zobj.properties = zend_new_array(len(zobj.properties_table))
    if not zobj.properties_table:
        return table
    infos = list(zobj.ce.properties_info.values())
    ce = zobj.ce.parent
    while ce is not None:
        infos += [info for info in ce.properties_info.values() if info.flags & ZEND_ACC_PRIVATE]
        ce = ce.parent
    for info in infos:
        if not info.flags & ZEND_ACC_STATIC and find_bytes(table, info.name.val) is None:
            slot = zobj.properties_table[info.slot]
            table.has_empty_indirect |= slot.type == IS_UNDEF
            zend_hash_append(table, info.name, new_zval(IS_INDIRECT, slot))
    return table


def zend_std_get_properties(object: Zval) -> ZendArray:
    """All the properties of an object, by mangled name."""
    return properties_of(object.value)


def zend_check_property_access(zobj: ZendObject, prop_info_name: ZendString) -> bool:
    """Whether the running scope sees the property with this key, as in a `foreach`."""
    class_name, name = unmangle_property_name(prop_info_name.val)
    if name < b"\1":
        return False
    info = find_property_info(zobj.ce, name)
    if class_name is not None and not class_name.startswith(b"*"):
        if info is None or info.name.val != prop_info_name.val:
            return False
    return info is None or zend_verify_property_access(info, zobj.ce)


@macro
def _find_property(zobj: ZendObject, name: ZendString, slot: int) -> Zval | None:
    if slot >= 0:
        cell = zobj.properties_table[slot]
        return cell if cell.type else None
    if slot == DYNAMIC_PROPERTY and zobj.properties is not None:
        return zend_hash_key_find(zobj.properties, name)
    return None


@macro
def _find_property_to_write(zobj: ZendObject, name: ZendString, slot: int) -> Zval | None:
    """A clone or an array cast may share the table of dynamic properties."""
    if slot == DYNAMIC_PROPERTY and zobj.properties is not None and zobj.properties.refcount > 1:
        zobj.properties.refcount -= 1
        zobj.properties = zend_array_dup(zobj.properties)
    return _find_property(zobj, name, slot)


@macro
def _create_property(zobj: ZendObject, name: ZendString, slot: int, value: Zval) -> Zval:
    Z_TRY_ADDREF(value)
    if slot == DYNAMIC_PROPERTY:
        table = properties_of(zobj)
        if find_bytes(table, name.val) is None:
            return zend_hash_add_new(table, name, value)
        return zend_hash_update(table, name, value)
    ZVAL_COPY_VALUE(zobj.properties_table[slot], value)
    return zobj.properties_table[slot]


def _with_string_name(handler: Callable[..., T], object: Zval, member: Zval, *rest: Any) -> T:
    name = new_zval(IS_STRING, zval_get_string(member))
    result = handler(object, name, *rest)
    zval_ptr_dtor(name)
    return result


def _notice_undefined(zobj: ZendObject, name: ZendString) -> None:
    zend_error(E_NOTICE, f"Undefined property: {zobj.ce.name}::${name}")


@hot
def zend_std_read_property(
    object: Zval, member: Zval, type: int, cache_slot: CacheSlot, rv: Zval
) -> Zval:
    """Reads `$object->member`. What `__get` gives arrives in `rv`."""
    if member.type != IS_STRING:
        return _with_string_name(zend_std_read_property, object, member, type, None, rv)
    zobj, name = object.value, member.value
    silent = type == BP_VAR_IS or zobj.ce.magic_get is not None
    slot = zend_get_property_offset(zobj.ce, name, silent, cache_slot)
    retval = _find_property(zobj, name, slot)
    if retval is not None:
        return retval
    if slot == WRONG_PROPERTY and EG.exception is not None:
        return EG.uninitialized_zval
    return _read_missing_property(zobj, name, type, rv)


@hot
def _read_missing_property(zobj: ZendObject, name: ZendString, type: int, rv: Zval) -> Zval:
    if type == BP_VAR_IS and zobj.ce.magic_isset and not is_guarded(zobj, name, IN_ISSET):
        if not zend_std_call_issetter(zobj, name, False) or not zobj.refcount:
            return EG.uninitialized_zval
    if zobj.ce.magic_get is not None:
        if not is_guarded(zobj, name, IN_GET):
            zobj.refcount += 1
            retval = _read_through_getter(zobj, name, type, rv)
            OBJ_RELEASE(zobj)
            return retval
        if refuse_property_name(name):
            return EG.uninitialized_zval
    if type != BP_VAR_IS:
        _notice_undefined(zobj, name)
    return EG.uninitialized_zval


@hot
def _read_through_getter(zobj: ZendObject, name: ZendString, type: int, rv: Zval) -> Zval:
    retval = zend_std_call_getter(zobj, name)
    if retval is None:
        return EG.uninitialized_zval
    ZVAL_COPY_VALUE(rv, retval)
    if type in (BP_VAR_W, BP_VAR_RW, BP_VAR_UNSET) and rv.type not in (IS_REFERENCE, IS_OBJECT):
        SEPARATE_ZVAL_NOREF(rv)
        zend_error(
            E_NOTICE,
            f"Indirect modification of overloaded property {zobj.ce.name}::${name} has no effect",
        )
    return rv


@hot
def zend_std_write_property(object: Zval, member: Zval, value: Zval, cache_slot: CacheSlot) -> None:
    """Assigns to `$object->member`. A missing one goes to `__set`, or else is created."""
    if member.type != IS_STRING:
        _with_string_name(zend_std_write_property, object, member, value, None)
        return
    zobj, name = object.value, member.value
    has_setter = zobj.ce.magic_set is not None
    slot = zend_get_property_offset(zobj.ce, name, has_setter, cache_slot)
    variable_ptr = _find_property_to_write(zobj, name, slot)
    if variable_ptr is not None:
        zend_assign_to_variable(variable_ptr, value, IS_CV)
    elif slot == WRONG_PROPERTY and EG.exception is not None:
        return
    elif has_setter and not is_guarded(zobj, name, IN_SET):
        zend_std_call_setter(zobj, name, value)
    elif slot != WRONG_PROPERTY:
        _create_property(zobj, name, slot, ZVAL_DEREF(value))
    else:
        refuse_property_name(name)


@hot
def zend_std_get_property_ptr_ptr(
    object: Zval, member: Zval, type: int, cache_slot: CacheSlot
) -> Zval | None:
    """The cell of a property that is about to change. None where `__get` has to be asked."""
    if member.type != IS_STRING:
        return _with_string_name(zend_std_get_property_ptr_ptr, object, member, type, None)
    zobj, name = object.value, member.value
    has_getter = zobj.ce.magic_get is not None
    slot = zend_get_property_offset(zobj.ce, name, has_getter, cache_slot)
    retval = _find_property_to_write(zobj, name, slot)
    if retval is not None or slot == WRONG_PROPERTY:
        return retval
    if has_getter and not is_guarded(zobj, name, IN_GET):
        return None
    retval = _create_property(zobj, name, slot, EG.uninitialized_zval)
    if type in (BP_VAR_RW, BP_VAR_R):
        _notice_undefined(zobj, name)
    return retval


@hot
def zend_std_has_property(
    object: Zval, member: Zval, has_set_exists: int, cache_slot: CacheSlot
) -> bool:
    """Whether a property is set (0), is true (1) or exists (2)."""
    if member.type != IS_STRING:
        return _with_string_name(zend_std_has_property, object, member, has_set_exists, None)
    zobj, name = object.value, member.value
    slot = zend_get_property_offset(zobj.ce, name, True, cache_slot)
    value = _find_property(zobj, name, slot)
    if value is not None:
        if has_set_exists == 0:
            return ZVAL_DEREF(value).type != IS_NULL
        return has_set_exists == 2 or zend_is_true(value)
    if has_set_exists == 2 or zobj.ce.magic_isset is None or is_guarded(zobj, name, IN_ISSET):
        return False
    return zend_std_call_issetter(zobj, name, has_set_exists == 1)


def zend_std_unset_property(object: Zval, member: Zval, cache_slot: CacheSlot) -> None:
    """Unsets `$object->member`. A declared property keeps its slot, which becomes IS_UNDEF."""
    if member.type != IS_STRING:
        _with_string_name(zend_std_unset_property, object, member, None)
        return
    zobj, name = object.value, member.value
    has_unsetter = zobj.ce.magic_unset is not None
    slot = zend_get_property_offset(zobj.ce, name, has_unsetter, cache_slot)
    cell = _find_property_to_write(zobj, name, slot)
    if cell is None:
        if has_unsetter and not is_guarded(zobj, name, IN_UNSET):
            zend_std_call_unsetter(zobj, name)
        elif has_unsetter:
            refuse_property_name(name)
    elif slot == DYNAMIC_PROPERTY:
        zend_hash_del_ind(zobj.properties, name)
    else:
        if zobj.properties is not None:
            zobj.properties.has_empty_indirect = True
        old = new_zval(cell.type, cell.value)
        cell.type = IS_UNDEF
        zval_ptr_dtor(old)


def zend_std_get_static_property(
    ce: ClassEntry, property_name: ZendString, silent: bool
) -> Zval | None:
    """The cell of `Class::$name`. One that a child class shares holds a reference."""
    info = ce.properties_info.get(property_name.val)
    if info is not None and not (zend_verify_property_access(info, ce) or is_trusted()):
        if not silent:
            refuse_property(ce, info, property_name)
        return None
    if info is None or not info.flags & ZEND_ACC_STATIC:
        if not silent:
            zend_throw_error(f"Access to undeclared static property: {ce.name}::${property_name}")
        return None
    return ce.static_members_table[info.slot] if zend_update_class_constants(ce) else None


def zend_std_unset_static_property(ce: ClassEntry, property_name: ZendString) -> None:
    """Always an error."""
    zend_throw_error(f"Attempt to unset static property {ce.name}::${property_name}")
