"""Copying the methods and properties of traits into the class that uses them."""

from __future__ import annotations

from zdbg.vm.classes.declare import (
    set_magic_method,
    zend_check_deprecated_constructor,
    zend_declare_property_ex,
)
from zdbg.vm.classes.inheritance import zend_verify_abstract_class
from zdbg.vm.classes.overriding import (
    do_inheritance_check_on_method,
    duplicate_function,
    incompatibility,
    refuse_class,
)
from zdbg.vm.classes.signatures import scope_of, zend_do_perform_implementation_check
from zdbg.vm.classes.trait_rules import (
    check_unclaimed_aliases,
    claim_aliases,
    excluded_methods,
    resolve_rules,
)
from zdbg.vm.constants import (
    IS_ARRAY,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_ARENA_ALLOCATED,
    ZEND_ACC_CHANGED,
    ZEND_ACC_CLONE,
    ZEND_ACC_CTOR,
    ZEND_ACC_DTOR,
    ZEND_ACC_FINAL,
    ZEND_ACC_IMPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_PPP_MASK,
    ZEND_ACC_SHADOW,
    ZEND_ACC_STATIC,
    ZEND_ACC_TRAIT,
    ZEND_HAS_STATIC_IN_METHODS,
)
from zdbg.vm.runtime.objects.constant_expressions import Z_CONSTANT
from zdbg.vm.runtime.objects.property_lookup import default_value
from zdbg.vm.runtime.operations.comparison import zend_compare
from zdbg.vm.structures.class_entry import ClassEntry, PropertyInfo, TraitAlias
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import cstr, intern, zend_string_copy
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, new_zval, zval_ptr_dtor_nogc

_ROLE_FLAGS = {b"__clone": ZEND_ACC_CLONE, b"__destruct": ZEND_ACC_DTOR}


def zend_do_implement_trait(ce: ClassEntry, trait: ClassEntry) -> None:
    """Notes that a class uses a trait. Nothing is copied until all of them are known."""
    # Zend skips a repeated trait only among the first as many as the parent uses.
    if ce.parent is None or trait not in ce.traits[: len(ce.parent.traits)]:
        ce.traits.append(trait)


def zend_do_bind_traits(ce: ClassEntry) -> None:
    """Flattens all the traits of a class into it."""
    resolve_rules(ce)
    _bind_methods(ce)
    check_unclaimed_aliases(ce)
    for trait in ce.traits:
        for name, info in list(trait.properties_info.items()):
            _bind_property(ce, trait, name, info)
    zend_verify_abstract_class(ce)
    zend_check_deprecated_constructor(ce)
    ce.ce_flags &= ~ZEND_ACC_IMPLICIT_ABSTRACT_CLASS


def _bind_methods(ce: ClassEntry) -> None:
    overridden: dict[bytes, Function] = {}
    for trait in ce.traits:
        excluded = excluded_methods(ce, trait)
        for key, fn in list(trait.function_table.items()):
            for alias in claim_aliases(ce, key, fn, renaming=True):
                assert alias.alias is not None
                copy = _with_modifiers(fn, [alias])
                zend_add_trait_method(
                    ce, str(alias.alias), alias.alias.val.lower(), copy, overridden
                )
            if key not in excluded:
                copy = _with_modifiers(fn, claim_aliases(ce, key, fn, renaming=False))
                zend_add_trait_method(ce, str(fn.function_name), key, copy, overridden)
    for fn in ce.function_table.values():
        if scope_of(fn).ce_flags & ZEND_ACC_TRAIT:
            _adopt(ce, fn)


def _with_modifiers(fn: Function, aliases: list[TraitAlias]) -> Function:
    copy = fn.copy()
    for alias in aliases:
        if alias.modifiers:
            copy.fn_flags = fn.fn_flags & ~ZEND_ACC_PPP_MASK | alias.modifiers
    return copy


def _adopt(ce: ClassEntry, fn: Function) -> None:
    """Until now a copied method kept its trait as scope, which showed where it came from."""
    fn.scope = ce
    if fn.fn_flags & ZEND_ACC_ABSTRACT:
        ce.ce_flags |= ZEND_ACC_IMPLICIT_ABSTRACT_CLASS
    if isinstance(fn, OpArray) and fn.static_variables is not None:
        ce.ce_flags |= ZEND_HAS_STATIC_IN_METHODS


def zend_add_trait_method(
    ce: ClassEntry, name: str, key: bytes, fn: Function, overridden: dict[bytes, Function]
) -> None:
    """Adds one method. A class's own method wins over it, and it wins over an inherited one."""
    existing = ce.function_table.get(key)
    if existing is not None and existing.scope is ce:
        _note_overridden(key, fn, overridden)
        return
    if existing is not None and not _replaces(ce, name, fn, existing):
        return
    fn = duplicate_function(fn)
    fn.fn_flags |= ZEND_ACC_ARENA_ALLOCATED
    if isinstance(fn, OpArray):
        fn.run_time_cache = None
    if existing is not None:
        _release_static_variables(existing)
    ce.function_table[key] = fn
    _add_magic_method(ce, key, fn)


def _release_static_variables(fn: Function) -> None:
    if isinstance(fn, OpArray) and fn.static_variables is not None:
        zval_ptr_dtor_nogc(new_zval(IS_ARRAY, fn.static_variables))


def _note_overridden(key: bytes, fn: Function, overridden: dict[bytes, Function]) -> None:
    """Traits' methods that the class overrides must still agree with each other."""
    earlier = overridden.get(key)
    if earlier is not None and earlier.fn_flags & ZEND_ACC_ABSTRACT:
        _require(_compatible(fn, earlier), fn, earlier)
    elif earlier is not None and fn.fn_flags & ZEND_ACC_ABSTRACT:
        _require(_compatible(earlier, fn), fn, earlier)
        return
    overridden[key] = fn


def _replaces(ce: ClassEntry, name: str, fn: Function, existing: Function) -> bool:
    origin = scope_of(existing).ce_flags
    if existing.fn_flags & ZEND_ACC_ABSTRACT and not origin & ZEND_ACC_INTERFACE:
        _require(_compatible(fn, existing), fn, existing)
    elif fn.fn_flags & ZEND_ACC_ABSTRACT:
        _require(_compatible(existing, fn), fn, existing)
        return False
    elif origin & ZEND_ACC_TRAIT:
        refuse_class(
            f"Trait method {name} has not been applied, because there are collisions "
            f"with other trait methods on {ce.name}"
        )
    else:
        do_inheritance_check_on_method(fn, existing)
        fn.prototype = None
    return True


def _compatible(fn: Function, other: Function) -> bool:
    """Both ways round. Zend means to compare `final` too, but reads it from the two classes."""
    other_flags = scope_of(other).ce_flags
    return (
        zend_do_perform_implementation_check(fn, other)
        and bool(
            other_flags & ZEND_ACC_INTERFACE or zend_do_perform_implementation_check(other, fn)
        )
        and not (scope_of(fn).ce_flags ^ other_flags) & ZEND_ACC_FINAL
    )


def _require(compatible: bool, fn: Function, existing: Function) -> None:
    if not compatible:
        refuse_class(incompatibility(fn, "must", existing))


def _add_magic_method(ce: ClassEntry, key: bytes, fn: Function) -> None:
    if key in (b"__construct", ce.name.val.lower()):
        if ce.constructor not in (None, ce.parent and ce.parent.constructor):
            refuse_class(f"{ce.name} has colliding constructor definitions coming from traits")
        ce.constructor = fn
        fn.fn_flags |= ZEND_ACC_CTOR
    else:
        set_magic_method(ce, key, fn)
        fn.fn_flags |= _ROLE_FLAGS.get(key, 0)


def _bind_property(ce: ClassEntry, trait: ClassEntry, name: bytes, info: PropertyInfo) -> None:
    flags = info.flags
    colliding = ce.properties_info.get(name)
    if colliding is not None:
        if not colliding.flags & ZEND_ACC_SHADOW:
            _check_same_property(ce, trait, name, colliding)
            return
        del ce.properties_info[name]
        flags |= ZEND_ACC_CHANGED
    comment = info.doc_comment and zend_string_copy(info.doc_comment)
    zend_declare_property_ex(ce, intern(name), to_zval(default_value(trait, info)), flags, comment)


def _check_same_property(
    ce: ClassEntry, trait: ClassEntry, name: bytes, colliding: PropertyInfo
) -> None:
    info = trait.properties_info[name]
    if not (colliding.flags ^ info.flags) & (ZEND_ACC_PPP_MASK | ZEND_ACC_STATIC):
        if _same_default(default_value(ce, colliding), default_value(trait, info)):
            return
    first = colliding.ce
    if first is ce:
        earlier = ce.traits[: ce.traits.index(trait)]
        first = next((other for other in earlier if name in other.properties_info), ce)
    refuse_class(
        f"{first.name} and {trait.name} define the same property (${cstr(name)}) in the "
        f"composition of {ce.name}. However, the definition differs and is considered "
        "incompatible. Class was composed"
    )


def _same_default(value: Zval, other: Zval) -> bool:
    """Zend cannot compare a default that still waits for a constant."""
    if Z_CONSTANT(ZVAL_DEREF(value)) or Z_CONSTANT(ZVAL_DEREF(other)):
        return False
    return zend_compare(value, other) == 0
