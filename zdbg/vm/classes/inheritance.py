"""Extending a class and implementing an interface."""

from __future__ import annotations

from zdbg.vm.classes.declare import MAGIC_FIELDS
from zdbg.vm.classes.overriding import check_access_level, inherit_methods, refuse_class
from zdbg.vm.classes.signatures import scope_of
from zdbg.vm.constants import (
    E_CORE_ERROR,
    E_ERROR,
    IS_REFERENCE,
    IS_UNDEF,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_CHANGED,
    ZEND_ACC_CONSTANTS_UPDATED,
    ZEND_ACC_CTOR,
    ZEND_ACC_EXPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_FINAL,
    ZEND_ACC_IMPLEMENT_INTERFACES,
    ZEND_ACC_IMPLEMENT_TRAITS,
    ZEND_ACC_IMPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_SHADOW,
    ZEND_ACC_STATIC,
    ZEND_ACC_TRAIT,
    ZEND_ACC_USE_GUARDS,
    ZEND_HAS_STATIC_IN_METHODS,
    ZEND_INTERNAL_CLASS,
)
from zdbg.vm.runtime.core.errors import zend_error_noreturn
from zdbg.vm.runtime.objects.constant_expressions import Z_CONSTANT
from zdbg.vm.runtime.objects.creation import zend_get_object_type
from zdbg.vm.structures.class_entry import ClassEntry, PropertyInfo
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import ZVAL_COPY_VALUE, ZVAL_DEREF, ZVAL_MAKE_REF, Zval, zval_ptr_dtor_nogc

_MAX_ABSTRACT_NAMES = 3


def zend_do_inheritance(ce: ClassEntry, parent_ce: ClassEntry) -> None:
    """Copies the parent's interfaces, properties, constants and methods into a class."""
    _check_parent(ce, parent_ce)
    ce.parent = parent_ce
    zend_do_inherit_interfaces(ce, parent_ce)
    _inherit_slots(ce, parent_ce)
    for name, parent_info in parent_ce.properties_info.items():
        do_inherit_property(parent_info, name, ce, parent_ce)
    for name, value in parent_ce.constants_table.items():
        if name not in ce.constants_table:
            ce.constants_table[name] = _share_by_reference(ce, value)
    inherit_methods(ce, parent_ce)
    _inherit_magic_methods(ce, parent_ce)
    if ce.ce_flags & ZEND_ACC_IMPLICIT_ABSTRACT_CLASS and ce.type == ZEND_INTERNAL_CLASS:
        ce.ce_flags |= ZEND_ACC_EXPLICIT_ABSTRACT_CLASS
    else:
        verify_unless_incomplete(ce)
    ce.ce_flags |= parent_ce.ce_flags & (ZEND_HAS_STATIC_IN_METHODS | ZEND_ACC_USE_GUARDS)


def _check_parent(ce: ClassEntry, parent: ClassEntry) -> None:
    if parent.ce_flags & (ZEND_ACC_INTERFACE | ZEND_ACC_TRAIT):
        kind = zend_get_object_type(parent)
        refuse_class(f"Class {ce.name} cannot extend from {kind} {parent.name}")
    if parent.ce_flags & ZEND_ACC_FINAL:
        refuse_class(f"Class {ce.name} may not inherit from final class ({parent.name})")


def _share(ce: ClassEntry, value: Zval) -> Zval:
    if Z_CONSTANT(ZVAL_DEREF(value)):
        ce.ce_flags &= ~ZEND_ACC_CONSTANTS_UPDATED
    return to_zval(value)


def _share_by_reference(ce: ClassEntry, value: Zval) -> Zval:
    ZVAL_MAKE_REF(value)
    return _share(ce, value)


def _inherit_slots(ce: ClassEntry, parent: ClassEntry) -> None:
    """The parent's slots come first, so that its code finds them in any descendant."""
    defaults = [_share(ce, value) for value in parent.default_properties_table]
    statics = [_share_by_reference(ce, value) for value in parent.static_members_table]
    ce.default_properties_table[:0] = defaults
    ce.static_members_table[:0] = statics
    for info in ce.properties_info.values():
        info.slot += len(statics if info.flags & ZEND_ACC_STATIC else defaults)


def do_inherit_property(
    parent_info: PropertyInfo, key: bytes, ce: ClassEntry, parent: ClassEntry
) -> None:
    """Inherits one property. Of a private one the child gets only a shadow, which it cannot use."""
    hidden = parent_info.flags & (ZEND_ACC_PRIVATE | ZEND_ACC_SHADOW)
    child_info = ce.properties_info.get(key)
    if child_info is None:
        ce.properties_info[key] = _shadow(parent_info) if hidden else parent_info
    elif hidden:
        child_info.flags |= ZEND_ACC_CHANGED
    else:
        _check_redeclaration(cstr(key), child_info, parent_info, parent)
        child_info.flags |= parent_info.flags & ZEND_ACC_CHANGED
        if not child_info.flags & ZEND_ACC_STATIC:  # it takes the parent's slot, and leaves a gap
            table = ce.default_properties_table
            zval_ptr_dtor_nogc(table[parent_info.slot])
            ZVAL_COPY_VALUE(table[parent_info.slot], table[child_info.slot])
            table[child_info.slot].type = IS_UNDEF
            child_info.slot = parent_info.slot


def _shadow(info: PropertyInfo) -> PropertyInfo:
    flags = info.flags & ~ZEND_ACC_PRIVATE | ZEND_ACC_SHADOW
    return PropertyInfo(info.name, flags, info.slot, info.ce)


def _check_redeclaration(
    name: str, info: PropertyInfo, parent_info: PropertyInfo, parent: ClassEntry
) -> None:
    member = f"{info.ce.name}::${name}"
    if (info.flags ^ parent_info.flags) & ZEND_ACC_STATIC:
        old, new = ("non ", "") if info.flags & ZEND_ACC_STATIC else ("", "non ")
        refuse_class(f"Cannot redeclare {old}static {parent.name}::${name} as {new}static {member}")
    check_access_level(member, info.flags, parent_info.flags, parent)


def _inherit_magic_methods(ce: ClassEntry, parent: ClassEntry) -> None:
    own, inherited = ce.constructor, parent.constructor
    if own is not None and inherited is not None and inherited.fn_flags & ZEND_ACC_FINAL:
        zend_error_noreturn(
            E_ERROR,
            f"Cannot override final {parent.name}::{inherited.function_name}() "
            f"with {ce.name}::{own.function_name}()",
        )
    for field in (*MAGIC_FIELDS.values(), "get_iterator", "create_object"):
        setattr(ce, field, getattr(ce, field) or getattr(parent, field))
    ce.serializable &= parent.serializable


def zend_do_implement_interface(ce: ClassEntry, iface: ClassEntry) -> None:
    """Adds an interface to a class, with its constants, its methods and its own interfaces."""
    inherited = iface in ce.interfaces
    if inherited and (ce.parent is None or iface not in ce.parent.interfaces):
        refuse_class(
            f"Class {ce.name} cannot implement previously implemented interface {iface.name}"
        )
    for name, value in iface.constants_table.items():
        _inherit_interface_constant(ce, iface, name, value)
    if not inherited:
        ce.interfaces.append(iface)
        inherit_methods(ce, iface)
        do_implement_interface(ce, iface)
        zend_do_inherit_interfaces(ce, iface)


def _inherit_interface_constant(
    ce: ClassEntry, iface: ClassEntry, name: bytes, value: Zval
) -> None:
    own = ce.constants_table.get(name)
    if own is None:
        ce.constants_table[name] = _share_by_reference(ce, value)
    elif own.type != IS_REFERENCE or ZVAL_DEREF(own) is not ZVAL_DEREF(value):
        refuse_class(
            f"Cannot inherit previously-inherited or override constant {cstr(name)} "
            f"from interface {iface.name}"
        )


def zend_do_inherit_interfaces(ce: ClassEntry, source: ClassEntry) -> None:
    """Adds the interfaces of a parent or of an interface, the last first."""
    added = [iface for iface in reversed(source.interfaces) if iface not in ce.interfaces]
    ce.interfaces += added
    for iface in added:
        do_implement_interface(ce, iface)


def do_implement_interface(ce: ClassEntry, iface: ClassEntry) -> None:
    """Lets a built-in interface hook into the class, or refuse it."""
    hook = iface.interface_gets_implemented
    if hook is not None and not ce.ce_flags & ZEND_ACC_INTERFACE and not hook(iface, ce):
        zend_error_noreturn(
            E_CORE_ERROR, f"Class {ce.name} could not implement interface {iface.name}"
        )
    if ce is iface:
        zend_error_noreturn(E_ERROR, f"Interface {ce.name} cannot implement itself")


def verify_unless_incomplete(ce: ClassEntry) -> None:
    """A class that still waits for interfaces or traits is verified by a later opline."""
    waiting = ZEND_ACC_INTERFACE | ZEND_ACC_IMPLEMENT_INTERFACES | ZEND_ACC_IMPLEMENT_TRAITS
    if not ce.ce_flags & waiting:
        zend_verify_abstract_class(ce)


def zend_verify_abstract_class(ce: ClassEntry) -> None:
    """A class with abstract methods must be declared abstract."""
    if ce.ce_flags & (ZEND_ACC_TRAIT | ZEND_ACC_EXPLICIT_ABSTRACT_CLASS):
        return
    abstract = [fn for fn in ce.function_table.values() if fn.fn_flags & ZEND_ACC_ABSTRACT]
    further_constructors = [fn for fn in abstract if fn.fn_flags & ZEND_ACC_CTOR][1:]
    names = [
        f"{scope_of(fn).name}::{fn.function_name}"
        for fn in abstract
        if fn not in further_constructors
    ]
    if names:
        shown = (
            names if len(names) <= _MAX_ABSTRACT_NAMES else [*names[:_MAX_ABSTRACT_NAMES], "..."]
        )
        zend_error_noreturn(
            E_ERROR,
            f"Class {ce.name} contains {len(names)} abstract method{'s' if names[1:] else ''} and "
            "must therefore be declared abstract or implement the remaining methods "
            f"({', '.join(shown)})",
        )
