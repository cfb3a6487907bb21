"""The last step of a call. An op array's frame becomes the running one; a built-in is called."""

from __future__ import annotations

from typing import cast

from zdbg.vm.constants import (
    IS_NULL,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_GENERATOR,
    ZEND_ACC_HAS_TYPE_HINTS,
    ZEND_ACC_STATIC,
    ZEND_CALL_CLOSURE,
    ZEND_CALL_RELEASE_THIS,
    ZEND_CALL_TOP,
    ZEND_INTERNAL_FUNCTION,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import NEXT_OPCODE, RESULT, execute_data, opline
from zdbg.vm.handlers.returning import ZEND_VM_RETURN, rethrow_after_call, return_to_caller
from zdbg.vm.handlers.sending import PENDING_CALL
from zdbg.vm.macro import USUALLY_SAME, macro
from zdbg.vm.runtime.core.errors import qualified_name, zend_throw_error
from zdbg.vm.runtime.core.frames import (
    init_func_execute_data,
    zend_vm_stack_free_args,
    zend_vm_stack_free_call_frame,
)
from zdbg.vm.runtime.core.unwinding import release_this
from zdbg.vm.runtime.execution.generators import zend_generator_create_zval
from zdbg.vm.runtime.execution.type_checks import verify_internal_arguments
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import InternalFunction, OpArray
from zdbg.vm.values.array import zend_new_array
from zdbg.vm.values.buckets import zend_hash_refill
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    ZVAL_ARR,
    ZVAL_NULL,
    ZVAL_STR,
    Zval,
    i_zval_ptr_dtor,
    new_zval,
)

#: Tells execute_ex to go on in EG.current_execute_data.
ZEND_VM_ENTER = 1


@macro
def blank_result() -> Zval:
    ret = RESULT()
    ZVAL_NULL(ret)
    ret.u2 = 0  # not IS_VAR_RET_REF
    return ret


@macro
def enter_function(call: ExecuteData, fbc: OpArray) -> int:
    EG.scope = fbc.scope
    if opline.result_used:
        ret = RESULT()
        ZVAL_NULL(ret)
        ret.u2 = 0  # not IS_VAR_RET_REF
        init_func_execute_data(call, fbc, ret)
    else:
        init_func_execute_data(call, fbc, None)
    return ZEND_VM_ENTER


@macro
def CALL_HANDLER(fbc: InternalFunction, call: ExecuteData, ret: Zval) -> None:
    """Python calls a function in a variable quicker than one in an attribute."""
    builtin = fbc.handler
    builtin(call, ret)


@macro
def leave_builtin(call: ExecuteData, ret: Zval) -> None:
    EG.current_execute_data = execute_data
    zend_vm_stack_free_args(call)
    if not opline.result_used:
        i_zval_ptr_dtor(ret)


@macro
def finish_call(call: ExecuteData) -> int:
    zend_vm_stack_free_call_frame(call)
    if EG.exception is not None:
        return rethrow_after_call(execute_data, opline)
    return NEXT_OPCODE()


@handler()
def ZEND_DO_ICALL_HANDLER(execute_data: ExecuteData) -> int:
    """Calls a built-in function that the compiler knew, with the frame and the result's zval."""
    call = PENDING_CALL()
    fbc = USUALLY_SAME(call.internal_function)
    execute_data.call = call.prev_execute_data
    call.prev_execute_data = execute_data
    EG.current_execute_data = call
    ret = RESULT()
    ZVAL_NULL(ret)
    ret.u2 = 0  # not IS_VAR_RET_REF
    CALL_HANDLER(fbc, call, ret)
    leave_builtin(call, ret)
    return finish_call(call)


@handler()
def ZEND_DO_UCALL_HANDLER(execute_data: ExecuteData) -> int:
    """Enters a function of the script that the compiler knew. execute_ex goes on in its frame."""
    call = PENDING_CALL()
    fbc = USUALLY_SAME(call.op_array)
    execute_data.call = call.prev_execute_data
    call.prev_execute_data = execute_data
    return enter_function(call, fbc)


@handler()
def ZEND_DO_FCALL_BY_NAME_HANDLER(execute_data: ExecuteData) -> int:
    """Calls a function, of the script or built in, that was looked up by name."""
    return ZEND_DO_FCALL_HANDLER(execute_data)


@handler()
def ZEND_DO_FCALL_HANDLER(execute_data: ExecuteData) -> int:
    """Calls anything: a function, a method or a closure. A generator's function only makes one."""
    call = PENDING_CALL()
    fbc = USUALLY_SAME(call.common)
    execute_data.call = call.prev_execute_data
    call.prev_execute_data = execute_data
    if fbc.type != ZEND_INTERNAL_FUNCTION and not fbc.fn_flags & (
        ZEND_ACC_GENERATOR | ZEND_ACC_ABSTRACT
    ):
        return enter_function(call, cast(OpArray, fbc))
    if fbc.scope is not None or fbc.type != ZEND_INTERNAL_FUNCTION:
        EG.scope = fbc.scope
    if fbc.fn_flags & ZEND_ACC_ABSTRACT:
        blank_result()
        _refuse_abstract(call)
    elif fbc.type == ZEND_INTERNAL_FUNCTION:
        EG.current_execute_data = call
        ret = blank_result()
        if not fbc.fn_flags & ZEND_ACC_HAS_TYPE_HINTS or verify_internal_arguments(call):
            CALL_HANDLER(cast(InternalFunction, fbc), call, ret)
        leave_builtin(call, ret)
    elif opline.result_used:
        ret = blank_result()
        zend_generator_create_zval(call, cast(OpArray, fbc), ret)
    else:
        _drop_call(call)
    if call.call_info & ZEND_CALL_RELEASE_THIS:
        release_this(call, EG.exception)
    EG.scope = execute_data.op_array.scope
    return finish_call(call)


def _refuse_abstract(call: ExecuteData) -> None:
    zend_throw_error(f"Cannot call abstract method {qualified_name(call.common)}()")
    _drop_call(call)


def _drop_call(call: ExecuteData) -> None:
    if call.call_info & ZEND_CALL_CLOSURE:
        OBJ_RELEASE(cast(ZendObject, call.common.closure))
    zend_vm_stack_free_args(call)


@handler()
def ZEND_CALL_TRAMPOLINE_HANDLER(execute_data: ExecuteData) -> int:
    """The whole body of a missing method: turns its frame into `__call($name, $arguments)`."""
    fbc = execute_data.op_array
    assert fbc.prototype and fbc.function_name
    args = zend_new_array(execute_data.num_args)
    if execute_data.num_args:
        zend_hash_refill(
            args,
            [new_zval(arg.type, arg.value) for arg in execute_data.slots[: execute_data.num_args]],
        )
    magic = execute_data.func = fbc.prototype
    execute_data.num_args = 2
    ZVAL_STR(execute_data.slots[0], fbc.function_name)
    ZVAL_ARR(execute_data.slots[1], args)
    if magic.type == ZEND_INTERNAL_FUNCTION:
        return _call_builtin_magic(execute_data)
    this = execute_data.this
    if magic.fn_flags & ZEND_ACC_STATIC:
        execute_data.this = None  # the frame keeps its object, but `$this` is not filled
    init_func_execute_data(execute_data, cast(OpArray, magic), execute_data.return_value)
    execute_data.this = this
    return ZEND_VM_ENTER


def _call_builtin_magic(call: ExecuteData) -> int:
    ret = call.return_value or new_zval(IS_NULL)
    call.internal_function.handler(call, ret)
    zend_vm_stack_free_args(call)
    if ret is not call.return_value:
        i_zval_ptr_dtor(ret)
    EG.current_execute_data = call.prev_execute_data
    return (
        ZEND_VM_RETURN if call.call_info & ZEND_CALL_TOP else return_to_caller(call, call.call_info)
    )
