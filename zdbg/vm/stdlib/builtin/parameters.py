"""zend_parse_parameters: an argument as the type that a built-in wants, or PHP's complaint."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from zdbg.vm.constants import (
    E_DEPRECATED,
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
    ZEND_ACC_STRICT_TYPES,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import (
    active_function_name,
    zend_error,
    zend_internal_type_error,
    zend_throw_exception,
)
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.execution.callables import resolve_callable
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.execution.class_lookup import zend_lookup_class
from zdbg.vm.runtime.operations.coercion import (
    zend_parse_arg_bool_weak,
    zend_parse_arg_double_weak,
    zend_parse_arg_long_weak,
    zend_parse_arg_str_weak,
)
from zdbg.vm.runtime.operations.conversions import convert_to_string, zend_zval_type_name
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin.declarations import Options, Refusal
from zdbg.vm.stdlib.builtin.signature import Signature
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.native import Native
from zdbg.vm.values.separation import SEPARATE_ZVAL_NOREF
from zdbg.vm.values.zval import Zval


def _path(arg: Zval) -> bytes | None:
    string = zend_parse_arg_str_weak(arg)
    return None if string is None or 0 in string.val else string.val


def _bytes(arg: Zval) -> bytes | None:
    string = zend_parse_arg_str_weak(arg)
    return None if string is None else string.val


def _value(arg: Zval) -> Any:
    return arg.value


def _cell(arg: Zval) -> Zval:
    return arg


_ALL = range(IS_REFERENCE)
_PLAIN = Options()

#: By annotation: its name in a message, the types it takes as they are, and how it is read.
_KINDS: dict[str, tuple[str, Sequence[int], Callable[[Zval], Any]]] = {
    "bool": ("boolean", (IS_FALSE, IS_TRUE), zend_parse_arg_bool_weak),
    "int": ("integer", (IS_LONG,), zend_parse_arg_long_weak),
    "ClampedInt": ("integer", (IS_LONG,), lambda arg: zend_parse_arg_long_weak(arg, True)),
    "float": ("float", (IS_DOUBLE, IS_LONG), zend_parse_arg_double_weak),
    "bytes": ("string", (IS_STRING,), _bytes),
    "ZendString": ("string", (IS_STRING,), zend_parse_arg_str_weak),
    "Path": ("a valid path", (IS_STRING,), _path),
    "ZendArray": ("array", (IS_ARRAY,), _value),
    "ArrayRef": ("array", (IS_ARRAY,), _value),
    "ArrayZval": ("array", (IS_ARRAY,), _cell),
    "SharedArrayRef": ("array", (IS_ARRAY,), _cell),
    "PreferArrayRef": ("array", (IS_ARRAY,), _cell),
    "ArrayOrObject": ("array", (IS_ARRAY, IS_OBJECT), _cell),
    "ArrayOrObjectRef": ("array", (IS_ARRAY, IS_OBJECT), _cell),
    "ZendObject": ("object", (IS_OBJECT,), _value),
    "Resource": ("resource", (IS_RESOURCE,), _value),
    "Zval": ("", _ALL, _cell),
    "Ref": ("", _ALL, _cell),
    "SharedRef": ("", _ALL, _cell),
}


@hot
def zend_parse_parameters(signature: Signature, count: int, slots: list[Zval]) -> list[Any]:
    """Reads a built-in's arguments. Fast code does without: it is made for each signature."""
    return zend_parse_va_args(signature, count, slots)


def zend_parse_va_args(signature: Signature, count: int, slots: list[Zval]) -> list[Any]:
    """Checks their number, and reads those that have a parameter of their own."""
    fixed = len(signature.parameters)
    if count < signature.required or (count > fixed and not signature.variadic):
        zend_wrong_parameters_count_error(signature, count)
    return [zend_parse_arg(signature, number, slots[number]) for number in range(min(count, fixed))]


def zend_parse_arg(signature: Signature, position: int, arg: Zval) -> Any:
    if signature.parameters[position].kind == "PreferRef":
        return arg
    return zend_parse_arg_impl(signature, position, arg)


def zend_parse_arg_impl(signature: Signature, position: int, arg: Zval) -> Any:
    return read_argument(signature, position, arg)


def zend_fcall_info_init(callable: Zval) -> tuple[Callback | None, str | None]:
    return resolve_callable(callable)


def read_argument(signature: Signature, position: int, arg: Zval) -> Any:
    """Reads an argument that is not simply of the right type, or refuses the call."""
    parameters = signature.parameters
    parameter = parameters[position] if position < len(parameters) else signature.variadic
    assert parameter is not None
    if arg.type == IS_REFERENCE:
        arg = arg.value.val
    if parameter.separates:
        SEPARATE_ZVAL_NOREF(arg)
    if parameter.nullable and arg.type == IS_NULL:
        return None
    if parameter.kind in ("Callback", "FastCallback"):
        return parse_callback(arg, position + 1, signature.options, parameter.kind != "Callback")
    if parameter.kind == "ClassEntry":
        return _parse_class(signature, position, arg)
    expected, types, read = _KINDS[parameter.kind]
    readable = arg.type in types or (types[0] <= IS_STRING and not caller_is_strict())
    value = read(arg) if readable else None
    if value is None or (parameter.class_name and not instance_of(value.ce, parameter.class_name)):
        wanted = f"{parameter.class_name or expected}, {zend_zval_type_name(arg)} given"
        _refuse(signature.options, _expects(position, wanted))
    return value


def parse_callback(
    arg: Zval, number: int, options: Options = _PLAIN, fast: bool = False
) -> Callback:
    """The callback that an argument, counted from 1, stands for."""
    callback, error = zend_fcall_info_init(arg)
    if error is None and callback is not None:
        return callback
    message = _expects(number - 1, f"a valid callback, {error}")
    if callback is None:
        _refuse(options, message)
    if fast:
        zend_error(E_DEPRECATED, message)
    else:
        _complain(options, message)
    return callback


def _parse_class(signature: Signature, position: int, arg: Zval) -> ClassEntry:
    convert_to_string(arg)
    ce: ClassEntry | None = zend_lookup_class(arg.value)
    if ce is None:
        _refuse(signature.options, _expects(position, f"a valid class name, '{arg.value}' given"))
    return ce


def zend_wrong_parameters_count_error(signature: Signature, count: int) -> NoReturn:
    least = signature.required
    most = None if signature.variadic else len(signature.parameters)
    bound = least if count < least else most
    how = "exactly" if least == most else "at least" if count < least else "at most"
    expected = f"{how} {bound} parameter{'' if bound == 1 else 's'}"
    _refuse(signature.options, f"{active_function_name()}() expects {expected}, {count} given")


def refuse_count(complaint: str = "", result: Native = None) -> NoReturn:
    """For a built-in that counts its own arguments."""
    name = f"{active_function_name()}()"
    message = f"{name} {complaint}" if complaint else f"Wrong parameter count for {name}"
    zend_internal_type_error(caller_is_strict(), message)
    raise Refusal("", result)


def only_counts(*allowed: int, result: Native = None) -> Callable[[int], None]:
    """A `check_count` that gives PHP's "Wrong parameter count"."""
    return lambda count: None if count in allowed else refuse_count(result=result)


def _expects(position: int, wanted: str) -> str:
    return f"{active_function_name()}() expects parameter {position + 1} to be {wanted}"


def _refuse(options: Options, message: str) -> NoReturn:
    _complain(options, message)
    raise Refusal("", options.failure)


def _complain(options: Options, message: str) -> None:
    strict = caller_is_strict()
    if options.throws and not strict:
        zend_throw_exception(options.throws, message)
    else:
        zend_internal_type_error(strict, message)


@macro
def caller_is_strict() -> bool:
    frame = EG.current_execute_data
    caller = frame and frame.prev_execute_data
    return bool(caller and caller.func and caller.func.fn_flags & ZEND_ACC_STRICT_TYPES)
