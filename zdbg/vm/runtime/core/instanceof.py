"""Subtype checks: a walk over a class's interfaces and parents."""

from __future__ import annotations

from zdbg.vm.constants import ZEND_ACC_INTERFACE
from zdbg.vm.globals import EG
from zdbg.vm.macro import build, macro
from zdbg.vm.structures.class_entry import ClassEntry


def instanceof_function(instance_ce: ClassEntry, ce: ClassEntry) -> bool:
    """Whether `instance_ce` is `ce`, extends it or implements it."""
    if ce.ce_flags & ZEND_ACC_INTERFACE:
        return instanceof_interface(instance_ce, ce)
    return instanceof_class(instance_ce, ce)


def instanceof_interface(instance_ce: ClassEntry, ce: ClassEntry) -> bool:
    """Tries each interface of the class, inherited ones included, and then the class itself."""
    for interface in instance_ce.interfaces:
        if instanceof_interface(interface, ce):
            return True
    return instanceof_class(instance_ce, ce)


def instanceof_class(instance_ce: ClassEntry | None, ce: ClassEntry) -> bool:
    """Climbs from a class through its parents until it meets `ce`."""
    while instance_ce is not None:
        if instance_ce is ce:
            return True
        instance_ce = instance_ce.parent
    return False


def instanceof_function_ex(instance_ce: ClassEntry, ce: ClassEntry, interfaces_only: bool) -> bool:
    """Looks only at interfaces, or, despite the parameter's name, only at parents."""
    if interfaces_only:
        return bool(ce.ce_flags & ZEND_ACC_INTERFACE) and instanceof_interface(instance_ce, ce)
    return instanceof_class(instance_ce, ce)


@macro
def instance_of(ce: ClassEntry, builtin_name: str) -> bool:
    """A built-in class that has not been loaded yet has no subtypes."""
    builtin = EG.class_table.get(builtin_name.lower().encode())
    if build.exact and builtin is not None:
        return instanceof_function(ce, builtin)
    return builtin in ce.interfaces or builtin is ce or is_derived_class(ce, builtin)


def is_derived_class(child_class: ClassEntry, parent_class: ClassEntry | None) -> bool:
    """Whether `parent_class` is a proper ancestor."""
    ancestor = child_class.parent
    while ancestor is not None:
        if ancestor is parent_class:
            return True
        ancestor = ancestor.parent
    return False
