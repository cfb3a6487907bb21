"""Functions about functions: their arguments, their existence, and calling them."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.vm.constants import E_ERROR, E_WARNING, ZEND_CALL_CODE, ZEND_USER_FUNCTION
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import active_function_name, php_error_docref, zend_error
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.execution.backtrace import argument_array
from zdbg.vm.runtime.execution.callables import (
    callable_name,
    looks_callable,
    resolve_callable,
    zend_is_callable,
)
from zdbg.vm.runtime.execution.calls import Callback, call_into
from zdbg.vm.runtime.execution.class_lookup import (
    zend_get_called_scope,
)
from zdbg.vm.runtime.execution.ticks import RegisteredCall, shutdown_functions, tick_functions
from zdbg.vm.runtime.operations.comparison import loose_equals
from zdbg.vm.runtime.request.ini import is_disabled
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.stdlib.builtin import (
    FastCallback,
    Ref,
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.core.evaluation import zend_eval_string
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import Native, assign, new_list, new_map, to_zval
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.string import cstr, intern
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, zval_ptr_dtor

#: The function table's keys for create_function(), which a script's variables share.
_lambda_names: list[Zval] = []
keepers["function table key"] = lambda: _lambda_names


def _calling_function(execute_data: ExecuteData, failure: Native = False) -> ExecuteData:
    caller = execute_data.prev_execute_data
    if caller is None or caller.call_info & ZEND_CALL_CODE:
        raise Refusal(" Called from the global scope - no function context", failure)
    return caller


@builtin
def zif_func_num_args(*_: Zval, execute_data: ExecuteData) -> int:
    return _calling_function(execute_data, -1).num_args


@builtin
def zif_func_get_arg(arg_num: int, *, execute_data: ExecuteData) -> Native:
    if arg_num < 0:
        raise Refusal(" The argument number should be >= 0")
    arguments = _calling_function(execute_data).arguments()
    if arg_num >= len(arguments):
        raise Refusal(f" Argument {arg_num} not passed to function")
    return ZVAL_DEREF(arguments[arg_num]) if arguments[arg_num].type else None


@builtin
def zif_func_get_args(*_: Zval, execute_data: ExecuteData) -> ZendArray:
    return argument_array(
        [ZVAL_DEREF(cell) for cell in _calling_function(execute_data).arguments()]
    )


@builtin
def zif_get_defined_vars(*_: Zval) -> ZendArray | None:
    frame = innermost_php_frame()
    return None if frame is None else zend_array_dup(zend_rebuild_symbol_table(frame))


@builtin
def zif_function_exists(function_name: bytes) -> bool:
    lcname = function_name.removeprefix(b"\\").lower()
    function = EG.function_table.find(lcname)
    return function is not None and (function.type == ZEND_USER_FUNCTION or not is_disabled(lcname))


@builtin
def zif_get_defined_functions() -> ZendArray:
    functions = EG.function_table.items()
    user = [name for name, function in functions if function.type == ZEND_USER_FUNCTION and name[0]]
    internal = upcalls.builtin_names("function")
    return new_map({b"internal": new_list(internal), b"user": new_list(map(intern, user))})


@builtin
def zif_create_function(args: bytes, code: bytes) -> Zval | bool:
    """The name starts with a NUL, so that no declaration can clash with it."""
    result = zend_eval_string(
        b"function __lambda_func(%b){%b}" % (args, code), "runtime-created function"
    )
    function = EG.function_table.pop(b"__lambda_func", None)
    if result is None or function is None:
        return False
    zval_ptr_dtor(result)
    EG.lambda_count += 1
    name = to_zval(b"\0lambda_%d" % EG.lambda_count)
    EG.function_table[name.value.val] = function
    _lambda_names.append(name)
    return name


@builtin
def zif_is_callable(
    var: Zval, syntax_only: bool = False, callable_name_: Ref | None = None
) -> bool:
    found = looks_callable(var) if syntax_only else resolve_callable(var)[0] is not None
    if callable_name_ is not None:
        assign(callable_name_, callable_name(var).partition(b"\0")[0])
    return found


@builtin
def zif_call_user_func(function_name: FastCallback, *parameters: Zval, return_value: Zval) -> None:
    call_into(return_value, function_name, parameters)


@builtin
def zif_call_user_func_array(
    function_name: FastCallback, parameters: ZendArray, *, return_value: Zval
) -> None:
    _call_with_array(return_value, function_name, parameters)


@builtin
def zif_forward_static_call(function_name: Callback, *parameters: Zval, return_value: Zval) -> None:
    frame = EG.current_execute_data
    caller = frame and frame.prev_execute_data
    if not (caller and caller.func and caller.func.scope):
        zend_error(E_ERROR, "Cannot call forward_static_call() when no class scope is active")
    call_into(return_value, _forwarding(function_name), parameters)


@builtin
def zif_forward_static_call_array(
    function_name: Callback, parameters: ZendArray, *, return_value: Zval
) -> None:
    _call_with_array(return_value, _forwarding(function_name), parameters)


def _call_with_array(return_value: Zval, callback: Callback, parameters: ZendArray) -> None:
    """PHP separates the array, and then copies its elements."""
    copies = [to_zval(zend_array_dup(parameters))] if parameters.refcount > 1 else []
    arguments = [to_zval(cell) for cell in (copies[0].value if copies else parameters).values()]
    call_into(return_value, callback, arguments)
    for cell in arguments + copies:
        zval_ptr_dtor(cell)


def _forwarding(callback: Callback) -> Callback:
    """The call keeps the caller's `static`, if that is a subclass of the class it names."""
    called_scope, named = zend_get_called_scope(EG.current_execute_data), callback.calling_scope
    if called_scope and named and instanceof_function(called_scope, named):
        callback.called_scope = called_scope
    return callback


@builtin
def zif_register_shutdown_function(*arguments: Zval) -> bool | None:
    return None if _register(shutdown_functions, "shutdown", arguments) else False


@builtin
def zif_register_tick_function(*arguments: Zval) -> bool:
    return _register(tick_functions, "tick", arguments)


def _register(calls: list[RegisteredCall], kind: str, arguments: Sequence[Zval]) -> bool:
    if not arguments:
        zend_error(E_WARNING, f"Wrong parameter count for {active_function_name()}()")
        raise Refusal("", None)
    if not zend_is_callable(arguments[0]):
        php_error_docref(
            E_WARNING, f"Invalid {kind} callback '{cstr(callable_name(arguments[0]))}' passed"
        )
        return False
    calls.append(RegisteredCall(arguments[0], arguments[1:]))
    return True


@builtin
def zif_unregister_tick_function(function_name: Zval) -> None:
    for call in tick_functions:
        if call.function.type == function_name.type and loose_equals(call.function, function_name):
            if not call.running:
                tick_functions.remove(call)
                call.release()
                return
            php_error_docref(E_WARNING, "Unable to delete tick function executed at the moment")
