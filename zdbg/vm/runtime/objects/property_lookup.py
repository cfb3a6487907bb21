"""Which declared property a name means in the running scope."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_NOTICE,
    ZEND_ACC_CHANGED,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PROTECTED,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_SHADOW,
    ZEND_ACC_STATIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.core.instanceof import is_derived_class
from zdbg.vm.runtime.execution.methods import (
    is_trusted,
    zend_check_protected,
    zend_visibility_string,
)
from zdbg.vm.structures.class_entry import ClassEntry, PropertyInfo
from zdbg.vm.structures.object_handlers import DYNAMIC_PROPERTY, CacheSlot
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval

#: The slot of a property that the running scope may not use.
WRONG_PROPERTY = -2


def default_value(ce: ClassEntry, info: PropertyInfo) -> Zval:
    """The cell with a property's default, or with a static property's value."""
    if info.flags & ZEND_ACC_STATIC:
        return ce.static_members_table[info.slot]
    return ce.default_properties_table[info.slot]


def zend_verify_property_access(property_info: PropertyInfo, ce: ClassEntry) -> bool:
    if property_info.flags & ZEND_ACC_PUBLIC:
        return True
    if property_info.flags & ZEND_ACC_PRIVATE:
        return ce is EG.scope or property_info.ce is EG.scope
    if property_info.flags & ZEND_ACC_PROTECTED:
        return zend_check_protected(property_info.ce, EG.scope)
    return False


def find_property_info(ce: ClassEntry, name: bytes) -> PropertyInfo | None:
    """The declaration that a name means, accessible or not. None if the property is dynamic."""
    info = ce.properties_info.get(name)
    if info is not None:
        if info.flags & ZEND_ACC_SHADOW:  # an ancestor's private property
            info = None
        elif not info.flags & ZEND_ACC_CHANGED or info.flags & ZEND_ACC_PRIVATE:
            if zend_verify_property_access(info, ce):
                return info
    # Code in an ancestor sees its own private property, whatever the object's class declares.
    if EG.scope is not None and is_derived_class(ce, EG.scope):
        private = EG.scope.properties_info.get(name)
        if private is not None and private.flags & ZEND_ACC_PRIVATE:
            return private
    if info is None and EG.trusted_code is not None and name in ce.properties_info:
        return ce.properties_info[name].ce.properties_info.get(name) if is_trusted() else None
    return info


def zend_get_property_offset(
    ce: ClassEntry, member: ZendString, silent: bool, cache_slot: CacheSlot
) -> int:
    """A property's slot in the object, DYNAMIC_PROPERTY or WRONG_PROPERTY."""
    if cache_slot is not None:
        cache, place = cache_slot
        if cache[place] is ce:
            return cache[place + 1]
    if member.val < b"\1":
        if not silent:
            refuse_property_name(member)
        return WRONG_PROPERTY
    info = find_property_info(ce, member.val) if ce.properties_info else None
    if info is None:
        slot = DYNAMIC_PROPERTY
    elif not (
        info.flags & ZEND_ACC_PUBLIC or zend_verify_property_access(info, ce) or is_trusted()
    ):
        if not silent:
            refuse_property(ce, info, member)
        return WRONG_PROPERTY
    elif info.flags & ZEND_ACC_STATIC:
        if not silent and info is ce.properties_info.get(member.val):
            zend_error(E_NOTICE, f"Accessing static property {ce.name}::${member} as non static")
        return DYNAMIC_PROPERTY
    else:
        slot = info.slot
    if cache_slot is not None:
        cache[place], cache[place + 1] = ce, slot
    return slot


def refuse_property(ce: ClassEntry, info: PropertyInfo, name: ZendString) -> None:
    visibility = zend_visibility_string(info.flags)
    zend_throw_error(f"Cannot access {visibility} property {ce.name}::${name}")


def refuse_property_name(name: ZendString) -> bool:
    """Throws if the name is empty or looks mangled, and says whether it did."""
    if not name.val:
        zend_throw_error("Cannot access empty property")
    elif name.val.startswith(b"\0"):
        zend_throw_error("Cannot access property started with '\\0'")
    return name.val < b"\1"
