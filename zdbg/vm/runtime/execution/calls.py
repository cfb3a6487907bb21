"""Calls that the engine and built-ins make: callbacks, magic methods and destructors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from zdbg.vm.constants import (
    E_CORE_ERROR,
    E_DEPRECATED,
    E_WARNING,
    IS_NULL,
    IS_REFERENCE,
    IS_UNDEF,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_ACC_DEPRECATED,
    ZEND_ACC_GENERATOR,
    ZEND_ACC_STATIC,
    ZEND_CALL_CLOSURE,
    ZEND_CALL_TOP,
    ZEND_INTERNAL_FUNCTION,
    ZEND_SEND_BY_REF,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.opcodes import ZEND_DO_FCALL, ZEND_DO_FCALL_BY_NAME, ZEND_DO_ICALL, ZEND_DO_UCALL
from zdbg.vm.runtime.core.errors import (
    qualified_name,
    zend_error,
    zend_error_noreturn,
    zend_throw_error,
)
from zdbg.vm.runtime.core.exceptions import zend_throw_exception_internal
from zdbg.vm.runtime.core.frames import (
    i_init_execute_data,
    zend_vm_stack_free_args,
    zend_vm_stack_free_call_frame,
    zend_vm_stack_push_call_frame,
)
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData, VmStack
from zdbg.vm.structures.function import SEND_MODE, Function
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import cstr, zend_string_copy, zend_string_init
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_MAKE_REF,
    Zval,
    zval_ptr_dtor,
)

CALL_OPCODES = frozenset((ZEND_DO_FCALL, ZEND_DO_ICALL, ZEND_DO_UCALL, ZEND_DO_FCALL_BY_NAME))
_UNUSUAL = ZEND_ACC_ABSTRACT | ZEND_ACC_DEPRECATED | ZEND_ACC_CALL_VIA_TRAMPOLINE
#: Zend keeps its dummy frames on the C stack.
_C_STACK = VmStack(0x7FFFFFFFA000)
#: Built-ins can call each other without end, and the executor does not see those calls.
_builtin_calls: list[ExecuteData] = []
_MAX_BUILTIN_CALLS = 20_000


class Callback:
    """zend_fcall_info_cache: what a callable turned out to mean. It holds no counts."""

    __slots__ = ("called_scope", "calling_scope", "function", "object", "zval")

    def __init__(
        self,
        function: Function,
        object: ZendObject | None = None,
        called_scope: ClassEntry | None = None,
        calling_scope: ClassEntry | None = None,
        zval: Zval = EG.uninitialized_zval,
    ) -> None:
        self.function = function
        self.object = object
        self.called_scope = called_scope
        self.calling_scope = calling_scope
        #: The callable that it came from.
        self.zval = zval

    def call(self, args: Sequence[Zval], no_separation: bool = True) -> Zval | None:
        """Borrows the arguments. The caller owns the result; None if the call failed or threw.

        Without `no_separation`, an argument that is wanted by reference becomes one in place.
        """
        retval = Zval()
        retval.value = 0
        zend_call_function(self, args, retval, no_separation)
        if EG.exception is None:
            return retval if retval.type else None
        zval_ptr_dtor(retval)
        return None

    def function_for_call(self) -> Function:
        """A call uses up a trampoline to __call and its name, so each gets one of its own."""
        if not self.function.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE:
            return self.function
        trampoline = self.function.copy()
        name = trampoline.function_name
        assert name is not None
        trampoline.function_name = (
            zend_string_copy(name) if name.refcount else zend_string_init(name.val)
        )
        return trampoline


def call_method(obj: ZendObject, method: bytes | Function, *args: Zval) -> Zval | None:
    """Calls a method that the class has, whatever its visibility. A name is in lower case."""
    function = obj.ce.function_table.get(method) if isinstance(method, bytes) else method
    if function is None:
        assert isinstance(method, bytes)
        message = f"Couldn't find implementation for method {obj.ce.name}::{cstr(method)}"
        zend_error_noreturn(E_CORE_ERROR, message)
    return Callback(function, obj, obj.ce, obj.ce).call(args)


@hot
def zend_call_function(
    callback: Callback, params: Sequence[Zval], retval: Zval, no_separation: bool
) -> bool:
    """Calls a function from inside the engine, and waits for it to return."""
    retval.type = IS_UNDEF
    if EG.exception is not None or not EG.active:
        return False
    caller = EG.current_execute_data
    if caller is None or (caller.runs_php and caller.opline.opcode not in CALL_OPCODES):
        push_dummy_frame(caller)
    func: Any = callback.function
    if func.fn_flags & _UNUSUAL:
        func = _unusual_function(callback)
    call = None
    if func is not None:
        call = _push_call(callback, func, params, no_separation)
    if call is not None:
        scope = EG.scope
        if func.type == ZEND_INTERNAL_FUNCTION:
            _call_builtin(call, callback, retval)
        elif func.fn_flags & ZEND_ACC_GENERATOR:
            upcalls.create_generator(call, func, retval)
        else:
            EG.scope = func.scope
            i_init_execute_data(call, func, retval)
            upcalls.execute_ex(call)
        EG.scope = scope
        call.stack.top = call.base
    EG.current_execute_data = caller
    if EG.exception is not None:
        zend_throw_exception_internal(None)
    return call is not None


@macro
def push_dummy_frame(caller: ExecuteData | None) -> None:
    """A frame without a function marks a call that no opline made, as backtraces need."""
    dummy = EG.current_execute_data = ExecuteData()
    dummy.func = dummy.call = dummy.return_value = dummy.symbol_table = None
    dummy.prev_execute_data = caller
    dummy.this = None if caller is None else caller.this
    dummy.called_scope = None if caller is None else caller.called_scope
    dummy.call_info = dummy.num_args = dummy.base = 0
    dummy.stack = _C_STACK
    dummy.slots = []


def _unusual_function(callback: Callback) -> Function | None:
    name = qualified_name(callback.function)
    if callback.function.fn_flags & ZEND_ACC_ABSTRACT:
        zend_throw_error(f"Cannot call abstract method {name}()")
        return None
    if callback.function.fn_flags & ZEND_ACC_DEPRECATED:
        zend_error(E_DEPRECATED, f"Function {name}() is deprecated")
    return callback.function_for_call()


@macro
def _push_call(
    callback: Callback, func: Any, params: Sequence[Zval], no_separation: bool
) -> ExecuteData | None:
    """The frame of the call, ready to enter. None if an argument is refused."""
    this = None if func.fn_flags & ZEND_ACC_STATIC else callback.object
    count = len(params)
    call = zend_vm_stack_push_call_frame(ZEND_CALL_TOP, func, count, callback.called_scope, this)
    call.prev_execute_data = EG.current_execute_data
    sent = 0
    for arg in params:
        slot = call.slots[sent]
        mode = SEND_MODE(func, sent + 1)
        if not mode and arg.type != IS_REFERENCE:
            ZVAL_COPY(slot, arg)
        elif not _send_with_reference(slot, arg, func, mode, no_separation):
            break
        sent += 1
    if sent < count:
        _refuse_value(call, sent)
        return None
    if func.closure is not None:
        func.closure.refcount += 1
        call.call_info |= ZEND_CALL_CLOSURE
    return call


def _send_with_reference(
    slot: Zval, arg: Zval, func: Function, mode: int, no_separation: bool
) -> bool:
    """Sends an argument that is a reference, or that is wanted as one."""
    if not mode:  # __call is handed references as they are
        ZVAL_COPY(slot, arg if func.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE else arg.value.val)
        return True
    if not no_separation:
        ZVAL_MAKE_REF(arg)
    if arg.type != IS_REFERENCE and mode == ZEND_SEND_BY_REF:
        return False
    ZVAL_COPY(slot, arg)
    ZVAL_MAKE_REF(slot)
    return True


def _refuse_value(call: ExecuteData, sent: int) -> None:
    call.num_args = sent
    zend_vm_stack_free_args(call)
    zend_vm_stack_free_call_frame(call)
    name = qualified_name(call.common)
    zend_error(
        E_WARNING, f"Parameter {sent + 1} to {name}() expected to be a reference, value given"
    )


@macro
def _call_builtin(call: ExecuteData, callback: Callback, retval: Zval) -> None:
    EG.scope = call.common.scope or callback.calling_scope
    retval.type = IS_NULL
    call.return_value = None
    EG.current_execute_data = call
    _builtin_calls.append(call)
    if len(_builtin_calls) > _MAX_BUILTIN_CALLS:
        _builtin_calls.clear()
        raise RecursionError
    call.internal_function.handler(call, retval)
    del _builtin_calls[-1:]
    EG.current_execute_data = call.prev_execute_data
    zend_vm_stack_free_args(call)
    if EG.exception is not None:
        zval_ptr_dtor(retval)
        retval.type = IS_UNDEF


def call_into(return_value: Zval, callback: Callback, args: Sequence[Zval]) -> None:
    """Makes a call's result that of the running built-in, which stays null if the call fails."""
    result = callback.call(args)
    if result is not None:
        ZVAL_COPY_VALUE(return_value, result)
