"""Checks arguments and return values against their declared types."""

from __future__ import annotations

from typing import Any

from zdbg.vm.annotations import uint32_t
from zdbg.vm.constants import (
    _IS_BOOL,
    E_WARNING,
    IS_ARRAY,
    IS_CALLABLE,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_TRUE,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_STRICT_TYPES,
    ZEND_FETCH_CLASS_AUTO,
    ZEND_FETCH_CLASS_NO_AUTOLOAD,
)
from zdbg.vm.hooks import hooks
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import qualified_name, zend_error, zend_type_error
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.execution.callables import zend_is_callable
from zdbg.vm.runtime.execution.class_lookup import zend_fetch_class
from zdbg.vm.runtime.operations.coercion import zend_verify_weak_scalar_type_hint
from zdbg.vm.runtime.operations.conversions import zend_get_type_by_const, zend_zval_type_name
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import ArgInfo
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import ZVAL_DEREF, Zval


@macro
def plainly_fits(info: ArgInfo, value: Zval, cache: list[Any], cache_slot: int) -> bool:
    """The usual cases, which need no conversion and no search."""
    if not info.type_hint:
        return True
    if info.type_hint != value.type:
        return info.type_hint == _IS_BOOL and IS_FALSE <= value.type <= IS_TRUE
    if info.class_name is None or cache[cache_slot] is value.value.ce:
        return True
    return cache[cache_slot] is not None and instanceof_function(value.value.ce, cache[cache_slot])


def _mismatch(
    info: ArgInfo, value: Zval | None, strict: bool, cache: list[Any], cache_slot: int
) -> str | None:
    """What is wrong, as in "be of the type integer, string". A scalar may be converted instead."""
    if value is not None and value.type == IS_NULL and info.allow_null:
        return None
    if info.class_name is not None:
        return _class_mismatch(info.class_name, value, cache, cache_slot)
    if value is not None and _fits(info.type_hint, value, strict):
        return None
    given = "none" if value is None else zend_zval_type_name(value)
    if info.type_hint == IS_CALLABLE:
        return f"be callable, {given}"
    return f"be of the type {zend_get_type_by_const(info.type_hint)}, {given}"


def _class_mismatch(
    name: ZendString, value: Zval | None, cache: list[Any], cache_slot: int
) -> str | None:
    ce = cache[cache_slot] = cache[cache_slot] or zend_fetch_class(
        name, ZEND_FETCH_CLASS_AUTO | ZEND_FETCH_CLASS_NO_AUTOLOAD
    )
    if value is None:
        given = "none"
    elif value.type != IS_OBJECT:
        given = zend_zval_type_name(value)
    elif ce is not None and instanceof_function(value.value.ce, ce):
        return None
    else:
        given = f"instance of {value.value.ce.name}"
    if ce is not None and ce.ce_flags & ZEND_ACC_INTERFACE:
        return f"implement interface {ce.name}, {given}"
    return f"be an instance of {ce.name if ce else name}, {given}"


def _fits(type_hint: int, value: Zval, strict: bool) -> bool:
    if type_hint in (0, value.type) or (
        type_hint == _IS_BOOL and IS_FALSE <= value.type <= IS_TRUE
    ):
        return True
    if type_hint == IS_CALLABLE:
        return zend_is_callable(value)
    if type_hint == IS_ARRAY or value.type == IS_NULL:
        return False
    if strict and (type_hint, value.type) != (IS_DOUBLE, IS_LONG):
        return False
    return zend_verify_weak_scalar_type_hint(type_hint, value)


def uses_strict_types(frame: ExecuteData | None) -> bool:
    return bool(frame and frame.func and frame.func.fn_flags & ZEND_ACC_STRICT_TYPES)


def _throw(message: str) -> None:
    """`void`, `object` and the like are only class names to PHP 7.0, which deserves a note."""
    from zdbg.vm.syntax.newer import note_for_compile_error

    if note := note_for_compile_error(message):
        hooks.note(note)
    zend_type_error(message)


def _call_site(execute_data: ExecuteData) -> str:
    caller = execute_data.prev_execute_data
    if caller is None or not caller.runs_php:
        return ""
    return f", called in {caller.op_array.filename} on line {caller.opline.lineno}"


def zend_verify_arg_type(
    execute_data: ExecuteData, arg_num: uint32_t, arg: Zval | None, cache_slot: int
) -> bool:
    """Throws a TypeError unless the argument fits. It is the caller's file that may be strict."""
    return _check_argument(execute_data, arg_num, arg, cache_slot)


def _check_argument(
    execute_data: ExecuteData, arg_num: int, arg: Zval | None, cache_slot: int
) -> bool:
    function = execute_data.common
    info = function.arg_info[min(arg_num, len(function.arg_info)) - 1]
    strict = uses_strict_types(execute_data.prev_execute_data)
    value = arg and ZVAL_DEREF(arg)
    problem = info.type_hint and _mismatch(
        info, value, strict, execute_data.run_time_cache, cache_slot
    )
    if problem:
        name, site = qualified_name(function), _call_site(execute_data)
        _throw(f"Argument {arg_num} passed to {name}() must {problem} given{site}")
    return not problem


def verify_internal_arguments(call: ExecuteData) -> bool:
    """The few built-ins that declare types are checked like a script's functions."""
    name, strict = qualified_name(call.common), uses_strict_types(call.prev_execute_data)
    for number, (info, arg) in enumerate(
        zip(call.common.arg_info, call.arguments(), strict=False), 1
    ):
        if info.type_hint and (problem := _mismatch(info, ZVAL_DEREF(arg), strict, [None], 0)):
            zend_type_error(f"Argument {number} passed to {name}() must {problem} given")
            return False
    return True


def zend_verify_missing_arg(execute_data: ExecuteData, arg_num: uint32_t, cache_slot: int) -> None:
    """Only a parameter with a type makes a missing argument more than a warning."""
    if _check_argument(execute_data, arg_num, None, cache_slot):
        name, site = qualified_name(execute_data.common), _call_site(execute_data)
        defined = site and " and defined"
        zend_error(E_WARNING, f"Missing argument {arg_num} for {name}(){site}{defined}")


def zend_verify_return_type(execute_data: ExecuteData, ret: Zval | None, cache_slot: int) -> None:
    function, strict = execute_data.common, uses_strict_types(execute_data)
    assert function.return_info is not None
    cache = execute_data.run_time_cache
    if problem := _mismatch(function.return_info, ret, strict, cache, cache_slot):
        _throw(f"Return value of {qualified_name(function)}() must {problem} returned")
