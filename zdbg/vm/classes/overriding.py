"""Inheriting a method, and the rules for overriding one."""

from __future__ import annotations

from typing import NoReturn

from zdbg.vm.classes.signatures import (
    keeps_return_type,
    scope_of,
    zend_do_perform_implementation_check,
    zend_get_function_declaration,
)
from zdbg.vm.constants import (
    E_COMPILE_ERROR,
    E_WARNING,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_ARENA_ALLOCATED,
    ZEND_ACC_CHANGED,
    ZEND_ACC_CTOR,
    ZEND_ACC_FINAL,
    ZEND_ACC_IMPLEMENTED_ABSTRACT,
    ZEND_ACC_IMPLICIT_ABSTRACT_CLASS,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_PPP_MASK,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_STATIC,
    ZEND_USER_CLASS,
)
from zdbg.vm.runtime.core.errors import zend_error, zend_error_noreturn
from zdbg.vm.runtime.execution.methods import zend_visibility_string
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function, OpArray


def refuse_class(message: str) -> NoReturn:
    zend_error_noreturn(E_COMPILE_ERROR, message)


def inherit_methods(ce: ClassEntry, source: ClassEntry) -> None:
    """Gives a class the methods of its parent or of an interface, and checks those that it has."""
    for key, parent in list(source.function_table.items()):
        child = ce.function_table.get(key)
        if child is None:
            if parent.fn_flags & ZEND_ACC_ABSTRACT:
                ce.ce_flags |= ZEND_ACC_IMPLICIT_ABSTRACT_CLASS
            ce.function_table[key] = _inherited_copy(parent, ce)
            continue
        old_prototype = child.prototype
        do_inheritance_check_on_method(child, parent)
        if child.prototype is not old_prototype and child.scope is not ce and _is_shared(child):
            ce.function_table[key] = child.copy()
            child.prototype = old_prototype


def _is_shared(method: Function) -> bool:
    """Parent and child use one op array, unless each needs static variables of its own."""
    return isinstance(method, OpArray) and method.static_variables is None


def _inherited_copy(method: Function, ce: ClassEntry) -> Function:
    if _is_shared(method):
        return method
    copy = duplicate_function(method)
    if not isinstance(copy, OpArray) and ce.type == ZEND_USER_CLASS:
        copy.fn_flags |= ZEND_ACC_ARENA_ALLOCATED
    return copy


def duplicate_function(function: Function) -> Function:
    """A copy that shares the static variables until one of the two writes them."""
    if isinstance(function, OpArray) and function.static_variables is not None:
        function.static_variables.refcount += 1
    return function.copy()


def do_inheritance_check_on_method(child: Function, parent: Function) -> None:
    """Checks that `child` may override `parent`, and notes the method that it implements."""
    _check_modifiers(child, parent)
    _check_visibility(child, parent)
    _link_prototype(child, parent)
    binding = child.prototype is not None and child.prototype.fn_flags & ZEND_ACC_ABSTRACT
    model = child.prototype if binding and child.prototype else parent
    if not zend_do_perform_implementation_check(child, model):
        if binding or not keeps_return_type(child, model):
            refuse_class(incompatibility(child, "must", model))
        zend_error(E_WARNING, incompatibility(child, "should", model))


def incompatibility(method: Function, verb: str, model: Function) -> str:
    return (
        f"Declaration of {zend_get_function_declaration(method)} {verb} be compatible "
        f"with {zend_get_function_declaration(model)}"
    )


def _check_modifiers(child: Function, parent: Function) -> None:
    parent_scope, first_scope = scope_of(parent), scope_of(child.prototype or child)
    method = f"{parent_scope.name}::{child.function_name}()"
    in_class = f"in class {scope_of(child).name}"
    if (
        not parent_scope.ce_flags & ZEND_ACC_INTERFACE
        and parent.fn_flags & ZEND_ACC_ABSTRACT
        and parent_scope is not first_scope
        and child.fn_flags & (ZEND_ACC_ABSTRACT | ZEND_ACC_IMPLEMENTED_ABSTRACT)
    ):
        refuse_class(
            f"Can't inherit abstract function {method} "
            f"(previously declared abstract in {first_scope.name})"
        )
    if parent.fn_flags & ZEND_ACC_FINAL:
        refuse_class(f"Cannot override final method {method}")
    gained, lost = child.fn_flags & ~parent.fn_flags, parent.fn_flags & ~child.fn_flags
    if gained & ZEND_ACC_STATIC:
        refuse_class(f"Cannot make non static method {method} static {in_class}")
    if lost & ZEND_ACC_STATIC:
        refuse_class(f"Cannot make static method {method} non static {in_class}")
    if gained & ZEND_ACC_ABSTRACT:
        refuse_class(f"Cannot make non abstract method {method} abstract {in_class}")


def _check_visibility(child: Function, parent: Function) -> None:
    """ZEND_ACC_CHANGED marks a method that has a private namesake among its ancestors."""
    if parent.fn_flags & ZEND_ACC_CHANGED:
        child.fn_flags |= ZEND_ACC_CHANGED
        return
    member = f"{scope_of(child).name}::{child.function_name}()"
    check_access_level(member, child.fn_flags, parent.fn_flags, scope_of(parent))
    if parent.fn_flags & ~child.fn_flags & ZEND_ACC_PRIVATE:
        child.fn_flags |= ZEND_ACC_CHANGED


def check_access_level(member: str, flags: int, parent_flags: int, parent: ClassEntry) -> None:
    if flags & ZEND_ACC_PPP_MASK > parent_flags & ZEND_ACC_PPP_MASK:
        leeway = "" if parent_flags & ZEND_ACC_PUBLIC else " or weaker"
        refuse_class(
            f"Access level to {member} must be {zend_visibility_string(parent_flags)} "
            f"(as in class {parent.name}){leeway}"
        )


def _link_prototype(child: Function, parent: Function) -> None:
    if parent.fn_flags & ZEND_ACC_PRIVATE:
        child.prototype = None
    elif parent.fn_flags & ZEND_ACC_ABSTRACT:
        child.fn_flags |= ZEND_ACC_IMPLEMENTED_ABSTRACT
        child.prototype = parent
    elif not parent.fn_flags & ZEND_ACC_CTOR:
        child.prototype = parent.prototype or parent
    elif parent.prototype and scope_of(parent.prototype).ce_flags & ZEND_ACC_INTERFACE:
        child.prototype = parent.prototype  # only an interface binds a constructor
