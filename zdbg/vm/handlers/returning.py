"""Returning a value, and leaving a frame."""

from __future__ import annotations

from typing import cast

from zdbg.vm.constants import (
    _IS_BOOL,
    BP_VAR_W,
    E_NOTICE,
    IS_CALLABLE,
    IS_CONST,
    IS_FALSE,
    IS_INDIRECT,
    IS_OBJECT,
    IS_TMP_VAR,
    IS_TRUE,
    IS_UNUSED,
    IS_VAR,
    IS_VAR_RET_REF,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_CALL_CLOSURE,
    ZEND_CALL_CODE,
    ZEND_CALL_FREE_EXTRA_ARGS,
    ZEND_CALL_RELEASE_THIS,
    ZEND_CALL_TOP,
    ZEND_RETURNS_VALUE,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.assignments import is_plain_result
from zdbg.vm.handlers.operands import (
    FREE,
    FREE_PTR,
    GET,
    GET_PTR,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    THROW,
    opline,
)
from zdbg.vm.macro import USUALLY_SAME, macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.exceptions import zend_throw_exception_internal
from zdbg.vm.runtime.core.frames import (
    innermost_php_frame,
    zend_free_compiled_variables,
    zend_vm_stack_free_call_frame,
    zend_vm_stack_free_extra_args,
)
from zdbg.vm.runtime.core.op_arrays import destroy_op_array
from zdbg.vm.runtime.core.symbol_tables import zend_attach_symbol_table, zend_detach_symbol_table
from zdbg.vm.runtime.core.unwinding import release_this
from zdbg.vm.runtime.execution.type_checks import plainly_fits, zend_verify_return_type
from zdbg.vm.runtime.operations.assignment import ZVAL_TAKE
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import ArgInfo, OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    ZVAL_COPY,
    ZVAL_DEREF,
    ZVAL_MAKE_REF,
    ZVAL_UNREF,
    Zval,
    i_zval_ptr_dtor,
    zval_ptr_dtor_nogc,
)

_ANY = "CONST|TMP|VAR|CV"
_NOT_A_VARIABLE = "Only variable references should be returned by reference"
#: Tell execute_ex to go on in the caller's frame, or to return itself.
ZEND_VM_LEAVE = 2
ZEND_VM_RETURN = -1


@handler(_ANY)
def ZEND_RETURN_HANDLER(execute_data: ExecuteData) -> int:
    """`return op1`. The value goes straight to the caller's zval, if the caller wants it."""
    retval_ptr = GET(OP1)
    return_value = execute_data.return_value
    if return_value is None:
        FREE(OP1)
    else:
        ZVAL_TAKE(return_value, retval_ptr, OP1.kind)
    return zend_leave_helper_SPEC(execute_data)


@handler(_ANY)
def ZEND_RETURN_BY_REF_HANDLER(execute_data: ExecuteData) -> int:
    """`return op1` in a `function &f()`: the variable becomes a reference for the caller."""
    return_value = execute_data.return_value
    if return_value is not None:
        return_value.u2 = IS_VAR_RET_REF
    if OP1.kind & (IS_CONST | IS_TMP_VAR) or (
        OP1.kind == IS_VAR and opline.extended_value == ZEND_RETURNS_VALUE
    ):
        zend_error(E_NOTICE, _NOT_A_VARIABLE)
        return ZEND_RETURN_HANDLER(execute_data)
    retval_ptr = GET_PTR(OP1, BP_VAR_W)
    if retval_ptr is None:
        return THROW("Cannot return string offsets by reference")
    if is_plain_result(OP1, retval_ptr):
        zend_error(E_NOTICE, _NOT_A_VARIABLE)
        if return_value is not None:
            ZVAL_COPY(return_value, retval_ptr)
            ZVAL_MAKE_REF(return_value)
    elif return_value is not None:
        ZVAL_MAKE_REF(retval_ptr)
        ZVAL_COPY(return_value, retval_ptr)
    FREE_PTR(OP1)
    return zend_leave_helper_SPEC(execute_data)


@handler("CONST|TMP|VAR|UNUSED|CV", "UNUSED")
def ZEND_VERIFY_RETURN_TYPE_HANDLER(execute_data: ExecuteData) -> int:
    """Checks op1 against the declared return type, and may convert it."""
    if OP1.kind == IS_UNUSED:
        zend_verify_return_type(execute_data, None, OP2.num >> 3)
        return NEXT_OPCODE()
    retval_ref = GET(OP1)
    if OP1.kind == IS_CONST:
        ZVAL_COPY(RESULT(), retval_ref)
        retval_ref = RESULT()
    elif OP1.kind == IS_VAR and retval_ref.type == IS_INDIRECT:
        retval_ref = retval_ref.value
    if not plainly_fits(
        cast(ArgInfo, execute_data.op_array.return_info),
        retval_ref,
        execute_data.run_time_cache,
        OP2.num >> 3,
    ):
        zend_verify_return_type(
            execute_data, _value_to_check(execute_data.op_array, retval_ref), OP2.num >> 3
        )
        if EG.exception is not None:
            if OP1.kind == IS_CONST:
                zval_ptr_dtor_nogc(retval_ref)
            return THROW(None)
    return NEXT_OPCODE()


def _value_to_check(function: OpArray, returned: Zval) -> Zval:
    """A conversion must not reach a variable that is only read through a reference."""
    assert function.return_info is not None
    hint, value = function.return_info.type_hint, ZVAL_DEREF(returned)
    fits = hint in (IS_OBJECT, IS_CALLABLE, value.type) or (
        hint == _IS_BOOL and value.type in (IS_FALSE, IS_TRUE)
    )
    if fits or value is returned or function.fn_flags & ZEND_ACC_RETURN_REFERENCE:
        return value
    ZVAL_UNREF(returned)
    return returned


def zend_leave_helper_SPEC(execute_data: ExecuteData) -> int:
    """Lets go of everything that a frame holds, and goes back to its caller."""
    call_info = USUALLY_SAME(execute_data.call_info)
    if call_info & ZEND_CALL_CODE:
        return _leave_code(execute_data)
    zend_free_compiled_variables(execute_data)
    if execute_data.symbol_table is not None:
        execute_data.symbol_table.refcount = 0
        execute_data.symbol_table.destroy()
    if call_info & ZEND_CALL_FREE_EXTRA_ARGS:
        zend_vm_stack_free_extra_args(execute_data)
    EG.current_execute_data = execute_data.prev_execute_data
    if call_info & ZEND_CALL_CLOSURE:
        OBJ_RELEASE(cast(ZendObject, execute_data.op_array.closure))
    if call_info & ZEND_CALL_TOP:
        return ZEND_VM_RETURN
    return return_to_caller(execute_data, call_info)


@macro
def return_to_caller(call: ExecuteData, call_info: int) -> int:
    caller = cast(ExecuteData, call.prev_execute_data)
    if call_info & ZEND_CALL_RELEASE_THIS:
        release_this(call, EG.exception)
    EG.scope = caller.op_array.scope
    zend_vm_stack_free_call_frame(call)
    if EG.exception is None:
        caller.opline = caller.opline.next
    else:
        rethrow_after_call(caller, caller.opline)
    return ZEND_VM_LEAVE


def rethrow_after_call(caller: ExecuteData, op: Op) -> int:
    """The exception that ended a call is now the caller's, and the call's result is dropped."""
    zend_throw_exception_internal(None)
    if op is not EG.exception_op and op.result_used:
        i_zval_ptr_dtor(caller.slots[op.result_slot])
    return 0


def _leave_code(execute_data: ExecuteData) -> int:
    """A script's variables outlive it, in the table that it shares with whatever included it."""
    zend_detach_symbol_table(execute_data)
    caller = EG.current_execute_data = execute_data.prev_execute_data
    outer = innermost_php_frame()
    if outer is not None and outer.symbol_table is execute_data.symbol_table:
        zend_attach_symbol_table(outer)
    if execute_data.call_info & ZEND_CALL_TOP:
        return ZEND_VM_RETURN
    assert caller is not None
    destroy_op_array(execute_data.op_array)
    zend_vm_stack_free_call_frame(execute_data)
    if EG.exception is not None:
        zend_throw_exception_internal(None)
    caller.opline = caller.opline.next
    return ZEND_VM_LEAVE
