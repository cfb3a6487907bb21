"""Finding the method that a call means, and whether the running scope may call it."""

from __future__ import annotations

from zdbg.vm.constants import (
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_ACC_CHANGED,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PROTECTED,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_STATIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_throw_error
from zdbg.vm.runtime.core.instanceof import instanceof_function, is_derived_class
from zdbg.vm.runtime.execution.class_lookup import zend_get_this_object
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import EMPTY_STRING, ZendString, zend_string_copy, zend_string_init
from zdbg.vm.values.zval import Zval


def zend_visibility_string(flags: int) -> str:
    if flags & ZEND_ACC_PRIVATE:
        return "private"
    if flags & ZEND_ACC_PROTECTED:
        return "protected"
    return "public" if flags & ZEND_ACC_PUBLIC else ""


def class_name_or_empty(ce: ClassEntry | None) -> str:
    return "" if ce is None else str(ce.name)


def zend_get_function_root_class(fbc: Function) -> ClassEntry | None:
    """The class that first declared a method."""
    return (fbc.prototype or fbc).scope


def zend_check_protected(ce: ClassEntry | None, scope: ClassEntry | None) -> bool:
    """A protected member of `ce` is open to its ancestors as well as to its descendants."""
    if ce is None or scope is None:
        return False
    return ce is scope or is_derived_class(scope, ce) or is_derived_class(ce, scope)


def is_trusted() -> bool:
    """Whether the running code may use any member. What it calls may not."""
    frame = EG.current_execute_data
    return EG.trusted_code is not None and frame is not None and frame.func is EG.trusted_code


def zend_check_private(fbc: Function, ce: ClassEntry | None, lc_name: bytes) -> Function | None:
    """The private method of this name that the running scope may call on a `ce`, if any."""
    if ce is None:
        return None
    if fbc.scope is ce and EG.scope is ce:
        return fbc
    return private_method_of_scope(ce, lc_name)


def private_method_of_scope(ce: ClassEntry | None, lc_name: bytes) -> Function | None:
    """Code in an ancestor of `ce` calls its own private method, whatever overrides it."""
    if EG.scope is None or ce is None or not is_derived_class(ce, EG.scope):
        return None
    fbc = EG.scope.function_table.get(lc_name)
    if fbc is not None and fbc.fn_flags & ZEND_ACC_PRIVATE and fbc.scope is EG.scope:
        return fbc
    return None


def may_call_protected(fbc: Function) -> bool:
    return zend_check_protected(zend_get_function_root_class(fbc), EG.scope)


def zend_std_get_method(
    zobj: ZendObject, method_name: ZendString, key: Zval | None
) -> Function | None:
    """Finds `$object->method`. A missing or hidden one goes to `__call`, if there is that."""
    ce = zobj.ce
    lc_name = method_name.val.lower() if key is None else key.value.val
    fbc = ce.function_table.get(lc_name)
    if fbc is not None:
        if not fbc.fn_flags & (ZEND_ACC_PRIVATE | ZEND_ACC_PROTECTED | ZEND_ACC_CHANGED):
            return fbc
        if fbc.fn_flags & ZEND_ACC_CHANGED and not fbc.fn_flags & ZEND_ACC_PRIVATE:
            if (private := private_method_of_scope(fbc.scope, lc_name)) is not None:
                return private
        if (visible := _visible_method(fbc, ce, lc_name)) is not None:
            return visible
    if ce.magic_call is not None:
        return zend_get_call_trampoline_func(ce, method_name, False)
    if fbc is not None:
        _refuse_call(fbc, method_name)
    return None


def zend_std_get_static_method(
    ce: ClassEntry, function_name: ZendString, key: Zval | None
) -> Function | None:
    """Finds `Class::method`, which need not be static: `parent::method()` comes here too."""
    lc_name = function_name.val.lower() if key is None else key.value.val
    fbc = _old_style_constructor(ce, lc_name) or ce.function_table.get(lc_name)
    if fbc is not None:
        if (visible := _visible_method(fbc, EG.scope, lc_name)) is not None:
            return visible
    elif ce.magic_call is not None:
        this = zend_get_this_object(EG.current_execute_data)
        if this is not None and instanceof_function(this.ce, ce):
            return zend_get_call_trampoline_func(this.ce, function_name, False)
    if ce.magic_callstatic is not None:
        return zend_get_call_trampoline_func(ce, function_name, True)
    if fbc is not None:
        _refuse_call(fbc, function_name)
    return None


def _old_style_constructor(ce: ClassEntry, lc_name: bytes) -> Function | None:
    """`A::A()` means the constructor, even an inherited one that is named after its own class."""
    constructor = ce.constructor
    if constructor is None or lc_name != ce.name.val.lower():
        return None
    return None if str(constructor.function_name).startswith("__") else constructor


def _visible_method(fbc: Function, ce: ClassEntry | None, lc_name: bytes) -> Function | None:
    if fbc.fn_flags & ZEND_ACC_PRIVATE:
        return zend_check_private(fbc, ce, lc_name) or (fbc if is_trusted() else None)
    is_hidden = fbc.fn_flags & ZEND_ACC_PROTECTED and not may_call_protected(fbc)
    return None if is_hidden and not is_trusted() else fbc


def _refuse_call(fbc: Function, name: ZendString) -> None:
    zend_throw_error(
        f"Call to {zend_visibility_string(fbc.fn_flags)} method "
        f"{class_name_or_empty(fbc.scope)}::{name}() from context '{class_name_or_empty(EG.scope)}'"
    )


def zend_std_get_constructor(zobj: ZendObject) -> Function | None:
    """The constructor, if the class has one and the running scope may call it."""
    constructor = zobj.ce.constructor
    if constructor is None or constructor.fn_flags & ZEND_ACC_PUBLIC:
        return constructor
    private = constructor.fn_flags & ZEND_ACC_PRIVATE
    if constructor.scope is EG.scope if private else may_call_protected(constructor):
        return constructor
    context = "invalid context" if EG.scope is None else f"context '{EG.scope.name}'"
    zend_throw_error(
        f"Call to {zend_visibility_string(constructor.fn_flags)} "
        f"{class_name_or_empty(constructor.scope)}::{constructor.function_name}() from {context}"
    )
    return None


def zend_std_get_closure(obj: Zval) -> tuple[Function, ClassEntry, ZendObject | None] | None:
    """Calling an object calls its `__invoke`."""
    ce = obj.value.ce
    invoke = ce.function_table.get(b"__invoke")
    if invoke is None:
        return None
    return invoke, ce, None if invoke.fn_flags & ZEND_ACC_STATIC else obj.value


def zend_get_call_trampoline_func(
    ce: ClassEntry, method_name: ZendString, is_static: bool
) -> OpArray:
    """A stand-in for a missing method, whose one opline calls `__call` or `__callStatic`."""
    fbc = ce.magic_callstatic if is_static else ce.magic_call
    assert fbc is not None
    func = OpArray(EMPTY_STRING)
    func.fn_flags = ZEND_ACC_CALL_VIA_TRAMPOLINE | ZEND_ACC_PUBLIC
    if is_static:
        func.fn_flags |= ZEND_ACC_STATIC
    func.opcodes = [EG.call_trampoline_op]
    func.prototype, func.scope = fbc, fbc.scope
    func.T = func.slot_count = 2
    if isinstance(fbc, OpArray):  # the magic method runs in the stand-in's frame
        func.T = func.slot_count = max(fbc.slot_count, 2)
        func.filename, func.line_start, func.line_end = fbc.filename, fbc.line_start, fbc.line_end
    name, nul, _ = method_name.val.partition(b"\0")
    func.function_name = zend_string_init(name) if nul else zend_string_copy(method_name)
    return func
