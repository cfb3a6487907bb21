"""What `$name(...)` calls. Its rules and messages are not those of a callback."""

from __future__ import annotations

from typing import TypeAlias

from zdbg.vm.constants import (
    E_DEPRECATED,
    IS_ARRAY,
    IS_OBJECT,
    IS_STRING,
    ZEND_ACC_ALLOW_STATIC,
    ZEND_ACC_STATIC,
    ZEND_FETCH_CLASS_EXCEPTION,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import note_missing, qualified_name, zend_error, zend_throw_error
from zdbg.vm.runtime.execution.class_lookup import zend_fetch_class_by_name
from zdbg.vm.runtime.execution.methods import zend_std_get_static_method
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function, InternalFunction
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.hash import zend_hash_index_find
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import (
    EMPTY_STRING,
    ZendString,
    cstr,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

Target: TypeAlias = "tuple[Function, ClassEntry | None, ZendObject | None]"


def zif_pass(execute_data: ExecuteData, return_value: Zval) -> None:
    """Stands in for a function that turns out not to be callable, once its frame is pushed."""


zend_pass_function = InternalFunction(EMPTY_STRING, zif_pass)
zend_pass_function.function_name = None


def undefined_function(name: bytes) -> None:
    note_missing("function", name)
    zend_throw_error(f"Call to undefined function {cstr(name)}()")


def undefined_method(ce: ClassEntry, name: ZendString) -> str:
    return f"Call to undefined method {ce.name}::{name}()"


def find_static_method(ce: ClassEntry, name: ZendString, key: Zval | None) -> Function | None:
    fbc = zend_std_get_static_method(ce, name, key)
    if fbc is None and EG.exception is None:
        zend_throw_error(undefined_method(ce, name))
    return fbc


def may_call_statically(fbc: Function) -> bool:
    """A method of a script may be called without an object, with a warning. A built-in may not."""
    if fbc.fn_flags & ZEND_ACC_ALLOW_STATIC:
        message = f"Non-static method {qualified_name(fbc)}() should not be called statically"
        zend_error(E_DEPRECATED, message)
    else:
        zend_throw_error(f"Non-static method {qualified_name(fbc)}() cannot be called statically")
    return EG.exception is None


def resolve_dynamic_call(callee: Zval) -> Target | None:
    """For anything but an object that can be called. None if something has thrown."""
    if callee.type == IS_STRING:
        return _by_name(callee.value.val)
    if callee.type == IS_ARRAY and callee.value.count == 2:
        return _by_pair(callee.value)
    if EG.exception is None:
        zend_throw_error("Function name must be a string")
    return None


def _by_name(name: bytes) -> Target | None:
    class_name, separator, method_name = name.rpartition(b"::")
    if separator and b":" not in method_name:
        strings = zend_string_init(class_name), zend_string_init(method_name)
        target = _static(*strings)
        for string in strings:
            zend_string_release(string)
        return target
    fbc = EG.function_table.find(name.removeprefix(b"\\").lower())
    if fbc is None:
        undefined_function(name)
        return None
    return fbc, None, None


def _by_pair(pair: ZendArray) -> Target | None:
    first, second = zend_hash_index_find(pair, 0), zend_hash_index_find(pair, 1)
    if first is None or second is None:
        zend_throw_error("Array callback has to contain indices 0 and 1")
    elif (owner := ZVAL_DEREF(first)).type not in (IS_STRING, IS_OBJECT):
        zend_throw_error("First array member is not a valid class name or object")
    elif (method := ZVAL_DEREF(second)).type != IS_STRING:
        zend_throw_error("Second array member is not a valid method")
    elif owner.type == IS_STRING:
        return _static(owner.value, method.value)
    elif fbc := owner.value.handlers.get_method(owner.value, method.value, None):
        return fbc, owner.value.ce, None if fbc.fn_flags & ZEND_ACC_STATIC else owner.value
    elif EG.exception is None:
        zend_throw_error(undefined_method(owner.value.ce, method.value))
    return None


def _static(class_name: ZendString, method_name: ZendString) -> Target | None:
    ce = zend_fetch_class_by_name(class_name, None, ZEND_FETCH_CLASS_EXCEPTION)
    fbc = None if ce is None else find_static_method(ce, method_name, None)
    if fbc is None or not (fbc.fn_flags & ZEND_ACC_STATIC or may_call_statically(fbc)):
        return None
    return fbc, ce, None
