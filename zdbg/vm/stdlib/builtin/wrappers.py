"""Generates `zif_NAME(execute_data, return_value)`, which reads the arguments and calls a body."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
)
from zdbg.vm.macro import build, macro
from zdbg.vm.specialiser.exact import generated
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin.declarations import Refusal
from zdbg.vm.stdlib.builtin.parameters import (
    read_argument,
    zend_parse_parameters,
    zend_wrong_parameters_count_error,
)
from zdbg.vm.stdlib.builtin.signature import Parameter, Signature
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import store
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import ZVAL_STRING, Zval

_REFERENCE = f"arg.type == {IS_REFERENCE} and (val := arg.value.val).type"
_UNSHARED_ARRAY = f"{_REFERENCE} == {IS_ARRAY} and val.value.refcount == 1"
_UNSHARED = f"{_REFERENCE} and (val.type <= {IS_DOUBLE} or val.value.refcount == 1)"

#: By annotation: the test that an argument is plainly of that type, and how it is then read.
_FAST_ARGUMENTS = {
    "bool": (f"{IS_FALSE} <= arg.type <= {IS_TRUE}", f"arg.type == {IS_TRUE}"),
    "int": (f"arg.type == {IS_LONG}", "arg.value"),
    "ClampedInt": (f"arg.type == {IS_LONG}", "arg.value"),
    "float": (f"{IS_LONG} <= arg.type <= {IS_DOUBLE}", "float(arg.value)"),
    "bytes": (f"arg.type == {IS_STRING}", "arg.value.val"),
    "ZendString": (f"arg.type == {IS_STRING}", "arg.value"),
    "ZendArray": (f"arg.type == {IS_ARRAY}", "arg.value"),
    "ArrayZval": (f"arg.type == {IS_ARRAY}", "arg"),
    "ArrayOrObject": (f"arg.type == {IS_ARRAY}", "arg"),
    "SharedArrayRef": (f"{_REFERENCE} == {IS_ARRAY}", "val"),
    "ArrayRef": (_UNSHARED_ARRAY, "val.value"),
    "ArrayOrObjectRef": (_UNSHARED_ARRAY, "val"),
    "Ref": (_UNSHARED, "val"),
    "Resource": (f"arg.type == {IS_RESOURCE}", "arg.value"),
    "Zval": (f"arg.type != {IS_REFERENCE}", "arg"),
}

#: By Python type: how a result is stored.
_FAST_RESULTS = {
    "bytes": "return_bytes(return_value, result)",
    "int": f"return_value.value = result; return_value.type = {IS_LONG}",
    "float": f"return_value.value = result; return_value.type = {IS_DOUBLE}",
    "bool": f"return_value.type = {IS_TRUE} if result else {IS_FALSE}",
    "ZendString": f"return_value.value = result; return_value.type = {IS_STRING}",
    "ZendArray": f"return_value.value = result; return_value.type = {IS_ARRAY}",
    "Zval": (
        "return_value.value = result.value; return_value.type = result.type\n"
        f"        if result.type > {IS_DOUBLE}: result.value.refcount += 1"
    ),
}


@hot
@macro
def _return_bytes(return_value: Zval, val: bytes) -> None:
    ZVAL_STRING(return_value, val)


_HELPERS = {
    "Refusal": Refusal,
    "ZendArray": ZendArray,
    "ZendString": ZendString,
    "Zval": Zval,
    "parse": read_argument,
    "parse_all": zend_parse_parameters,
    "store": store,
    "wrong_count": zend_wrong_parameters_count_error,
    "return_bytes": _return_bytes,
}

#: The functions that read their arguments with macros in C, and not with zend_parse_parameters.
_FAST_ZPP = """
    abs acos acosh addslashes array_fill array_key_exists array_keys array_map array_merge
    array_merge_recursive array_pop array_replace array_replace_recursive array_search array_shift
    array_slice array_values array_walk asin asinh atan atan2 atanh call_user_func
    call_user_func_array ceil chr class_exists cos cosh count current define defined deg2rad end
    error_reporting exp explode expm1 extract floor fmod function_exists get_object_vars
    html_entity_decode hypot implode in_array interface_exists intval is_array is_bool is_finite
    is_float is_infinite is_int is_nan is_null is_numeric is_object is_resource is_scalar is_string
    key krsort ksort log log10 log1p ltrim method_exists next nl2br number_format ord preg_filter
    preg_grep preg_last_error preg_match preg_match_all preg_quote preg_replace
    preg_replace_callback preg_replace_callback_array preg_split prev printf rad2deg rawurldecode
    rawurlencode realpath reset rtrim sin sinh sprintf sqrt str_ireplace str_replace strlen strpos
    strrpos strtok strtolower strtoupper strtr strval substr tan tanh trait_exists trim ucfirst
    ucwords urldecode urlencode vprintf vsprintf
"""

_FIRST_CALL = "def first_call(execute_data, return_value): prepare()(execute_data, return_value)"


def new_handler(c_name: str, signature: Signature) -> FunctionType:
    """The handler gets its code when it is first called, so that a class loads quickly."""

    def prepare() -> FunctionType:
        namespace.update(_HELPERS, signature=signature, body=signature.body)
        namespace.update({f"default{n}": value for n, value in enumerate(signature.defaults)})
        handler.__code__ = code()
        generated[handler] = code
        return handler

    def code() -> CodeType:
        has_parameters = signature.parameters or (signature.variadic and signature.variadic.name)
        exact = bool(build.exact and has_parameters and c_name[4:] not in _FAST_ZPP.split())
        source = wrapper_source(signature, exact)
        return _compile(source, "<builtin>").replace(co_name=c_name, co_qualname=c_name)

    namespace: dict[str, Any] = {"prepare": prepare}
    handler = FunctionType(_compile(_FIRST_CALL, "<first call>"), namespace, c_name)
    vars(handler)["body"] = signature.body
    return handler


@lru_cache(None)
def _compile(source: str, filename: str) -> CodeType:
    return next(c for c in compile(source, filename, "exec").co_consts if isinstance(c, CodeType))


def wrapper_source(signature: Signature, exact: bool = False) -> str:
    lines = [
        "count = execute_data.num_args",
        "slots = execute_data.slots",
        "try:",
        *(f"    {line}" for line in _call(signature, exact)),
        "except Refusal as refusal:",
        "    store(return_value, refusal.report())",
        "    return",
        *_result(signature),
    ]
    return "\n    ".join(["def wrapper(execute_data, return_value):", *lines])


def _read(signature: Signature, exact: bool) -> Iterator[str]:
    if signature.options.check_count:
        yield "signature.options.check_count(count)"
    upper_bound = "" if signature.variadic else f" <= {len(signature.parameters)}"
    if exact:
        yield "given = parse_all(signature, count, slots)"
    else:
        yield f"if not {signature.required} <= count{upper_bound}: wrong_count(signature, count)"
    for position, parameter in enumerate(signature.parameters):
        value = f"given[{position}]" if exact else _argument(parameter, position)
        read = f"arg = slots[{position}]; a{position} = {value}"
        if position < signature.required:
            yield read
        else:
            yield f"if count > {position}: {read}"
            yield f"else: a{position} = default{position - signature.required}"


def _call(signature: Signature, exact: bool) -> Iterator[str]:
    fixed, variadic = len(signature.parameters), signature.variadic
    yield from _read(signature, exact)
    arguments = ["execute_data.this"] * signature.takes_this + [f"a{n}" for n in range(fixed)]
    keywords = [f"{name}={name}" for name in signature.keywords]

    def call(*rest: str) -> str:
        return f"result = body({', '.join([*arguments, *rest, *keywords])})"

    if variadic and variadic.kind not in ("Zval", "PreferRef"):
        yield call(f"*[parse(signature, n, slots[n]) for n in range({fixed}, count)]")
    elif variadic and variadic.name:  # a call with a star is slower
        yield f"if count <= {fixed}: {call()}"
        yield f"elif count == {fixed + 1}: {call(f'slots[{fixed}]')}"
        yield f"else: {call(f'*slots[{fixed}:count]')}"
    else:
        yield call()


def _argument(parameter: Parameter, position: int) -> str:
    if parameter.kind == "PreferRef":
        return "arg"
    slow = f"parse(signature, {position}, arg)"
    if parameter.kind not in _FAST_ARGUMENTS:
        return slow
    test, read = _FAST_ARGUMENTS[parameter.kind]
    if parameter.nullable:
        read = f"None if arg.type == {IS_NULL} else {read}"
    return f"{read} if {test} else {slow}"


def _result(signature: Signature) -> Iterator[str]:
    for kind in signature.result.replace("Native", "ZendString | ZendArray").split(" | "):
        if kind in _FAST_RESULTS:
            yield from (f"if type(result) is {kind}:", f"    {_FAST_RESULTS[kind]}", "    return")
    guard = "if result is not None: " if "return_value" in signature.keywords else ""
    yield f"{guard}store(return_value, result)"
