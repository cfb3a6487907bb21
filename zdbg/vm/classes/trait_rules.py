"""The `insteadof` and `as` rules in the block of a `use` statement."""

from __future__ import annotations

from zdbg.vm.classes.overriding import refuse_class
from zdbg.vm.constants import ZEND_ACC_TRAIT
from zdbg.vm.runtime.execution.class_lookup import zend_lookup_class_ex
from zdbg.vm.structures.class_entry import ClassEntry, TraitAlias, TraitMethod
from zdbg.vm.structures.function import Function
from zdbg.vm.values.string import ZendString


def resolve_rules(ce: ClassEntry) -> None:
    """Finds the traits that the rules name, and checks that they have the methods."""
    for precedence in ce.trait_precedences:
        method = precedence.trait_method
        _resolve_method(ce, method, "A precedence rule")
        for name in precedence.excluded:
            if (trait := _used_trait(ce, name)) is method.ce:
                refuse_class(
                    f"Inconsistent insteadof definition. The method {method.method_name} is to be "
                    f"used from {trait.name}, but {trait.name} is also on the exclude list"
                )
    for alias in ce.trait_aliases:
        _resolve_method(ce, alias.trait_method, "An alias")


def _resolve_method(ce: ClassEntry, method: TraitMethod, rule: str) -> None:
    if method.class_name is None:
        return
    trait = method.ce = _used_trait(ce, method.class_name)
    if method.method_name.val.lower() not in trait.function_table:
        refuse_class(
            f"{rule} was defined for {trait.name}::{method.method_name} "
            "but this method does not exist"
        )


def _used_trait(ce: ClassEntry, name: ZendString) -> ClassEntry:
    trait = zend_lookup_class_ex(name, None, False)
    if trait is None:
        refuse_class(f"Could not find trait {name}")
    if not trait.ce_flags & ZEND_ACC_TRAIT:
        refuse_class(
            f"Class {trait.name} is not a trait, Only traits may be used in 'as' and 'insteadof' "
            "statements"
        )
    if trait not in ce.traits:
        refuse_class(f"Required Trait {trait.name} wasn't added to {ce.name}")
    return trait


def excluded_methods(ce: ClassEntry, trait: ClassEntry) -> list[bytes]:
    """The lower-case names of the trait's methods that give way to another trait's."""
    excluded = []
    for precedence in ce.trait_precedences:
        method_name = precedence.trait_method.method_name
        for name in precedence.excluded:
            if _used_trait(ce, name) is not trait:
                continue
            if method_name.val.lower() in excluded:
                refuse_class(
                    f"Failed to evaluate a trait precedence ({method_name}). Method of trait "
                    f"{trait.name} was defined to be excluded multiple times"
                )
            excluded.append(method_name.val.lower())
    return excluded


def claim_aliases(ce: ClassEntry, key: bytes, fn: Function, renaming: bool) -> list[TraitAlias]:
    """The `as` rules for a method. One that names no trait belongs to the first that matches."""
    claimed = []
    for alias in ce.trait_aliases:
        method = alias.trait_method
        if (alias.alias is not None) == renaming and method.method_name.val.lower() == key:
            if method.ce in (None, fn.scope):
                method.ce = fn.scope
                claimed.append(alias)
    return claimed


def check_unclaimed_aliases(ce: ClassEntry) -> None:
    for alias in ce.trait_aliases:
        if alias.trait_method.ce is not None:
            continue
        name = alias.trait_method.method_name
        if alias.alias is not None:
            refuse_class(
                f"An alias ({alias.alias}) was defined for method {name}(), "
                "but this method does not exist"
            )
        if name.val.lower() in ce.function_table:
            refuse_class(
                f"The modifiers for the trait alias {name}() need to be changed in the same "
                "statement in which the alias is defined. Error"
            )
        refuse_class(
            f"The modifiers of the trait method {name}() are changed, "
            "but this method does not exist. Error"
        )
