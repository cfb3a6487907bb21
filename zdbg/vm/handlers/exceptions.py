"""`throw`, `catch` and `finally`."""

from __future__ import annotations

from zdbg.vm.constants import (
    IS_OBJECT,
    IS_UNDEF,
    ZEND_ACC_GENERATOR,
    ZEND_FAST_CALL_FROM_FINALLY,
    ZEND_FAST_RET_TO_FINALLY,
    ZEND_FETCH_CLASS_NO_AUTOLOAD,
    ZEND_FREE_ON_RETURN,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    CLASS_OPERAND,
    EX_VAR,
    FREE,
    GET_DEREF,
    GOTO,
    HANDLE_EXCEPTION,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    THROW,
    opline,
)
from zdbg.vm.handlers.returning import ZEND_VM_RETURN, zend_leave_helper_SPEC
from zdbg.vm.macro import macro
from zdbg.vm.opcodes import ZEND_FE_FREE, ZEND_FREE
from zdbg.vm.runtime.core.exceptions import (
    zend_exception_restore,
    zend_exception_save,
    zend_exception_set_previous,
    zend_throw_exception_internal,
    zend_throw_exception_object,
)
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.core.unwinding import cleanup_live_vars, cleanup_unfinished_calls
from zdbg.vm.runtime.execution.generators import zend_generator_close, zend_get_running_generator
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    ZVAL_DEREF,
    ZVAL_OBJ,
    Zval,
    i_zval_ptr_dtor,
)

#: In a finally block's temporary, where the opline to go back to would be: there is none.
_NOT_CALLED = -1


@handler("CONST|TMP|VAR|CV")
def ZEND_THROW_HANDLER(execute_data: ExecuteData) -> int:
    """`throw op1`. The object waits in EG(exception), and the frame goes to HANDLE_EXCEPTION."""
    value = GET_DEREF(OP1)
    if value.type != IS_OBJECT:
        return THROW("Can only throw objects")
    zend_exception_save()
    value.value.refcount += 1
    zend_throw_exception_object(value)
    zend_exception_restore()
    FREE(OP1)
    return HANDLE_EXCEPTION()


@handler()
def ZEND_HANDLE_EXCEPTION_HANDLER(execute_data: ExecuteData) -> int:
    """Looks for a `catch` or `finally` around the opline that threw, or else leaves the frame."""
    op_array = execute_data.op_array
    op_num = _thrown_at(op_array)
    catch_op_num, finally_op_num, finally_op_end, in_finally = _surrounding_try(op_array, op_num)
    cleanup_unfinished_calls(execute_data, op_num)
    runs_finally = finally_op_num and (not catch_op_num or catch_op_num >= finally_op_num)
    cleanup_live_vars(execute_data, op_num, finally_op_num if runs_finally else catch_op_num)
    if in_finally or runs_finally:
        fast_call = execute_data.slots[op_array.opcodes[finally_op_end].op1_slot]
        if in_finally and isinstance(fast_call.value, ZendObject) and EG.exception is not None:
            zend_exception_set_previous(EG.exception, fast_call.value)
            fast_call.value = None
    if runs_finally:
        _enter_finally(fast_call, EG.exception, _NOT_CALLED)
        EG.exception = None
        return GOTO(op_array.opcodes[finally_op_num])
    if catch_op_num:
        return GOTO(op_array.opcodes[catch_op_num])
    return _leave_by_exception(execute_data)


def _thrown_at(op_array: OpArray) -> int:
    """A loop's variable that is freed on the way out of a `return` counts as past the loop."""
    op = EG.opline_before_exception
    assert op is not None
    if op.opcode in (ZEND_FREE, ZEND_FE_FREE) and op.extended_value & ZEND_FREE_ON_RETURN:
        return op_array.brk_cont_array[op.op2].brk
    return op.index


def _surrounding_try(op_array: OpArray, op_num: int) -> tuple[int, int, int, bool]:
    """The innermost catch and finally ahead, that finally's end, and whether one is running."""
    catch_op = finally_op = finally_end = 0
    in_finally = False
    for region in op_array.try_catch_array:
        if region.try_op > op_num:
            break
        if op_num < region.catch_op:
            catch_op = region.catch_op
        if op_num < region.finally_op:
            finally_op = region.finally_op
        if op_num < region.finally_end:
            finally_end = region.finally_end
        in_finally = region.finally_op <= op_num < region.finally_end
    return catch_op, finally_op, finally_end, in_finally


@macro
def _enter_finally(fast_call: Zval, delayed: ZendObject | None, called_at: int) -> None:
    fast_call.type = IS_UNDEF
    fast_call.value = delayed
    fast_call.u2 = called_at


@macro
def _leave_by_exception(frame: ExecuteData) -> int:
    if frame.op_array.fn_flags & ZEND_ACC_GENERATOR:
        zend_generator_close(zend_get_running_generator(frame), True)
        return ZEND_VM_RETURN
    return zend_leave_helper_SPEC(frame)


@handler("CONST", "CV")
def ZEND_CATCH_HANDLER(execute_data: ExecuteData) -> int:
    """`catch (op1 $op2)`. If the class does not fit, the next catch is tried, or it flies on."""
    zend_exception_restore()
    exception = EG.exception
    if exception is None:
        return GOTO(opline.target)
    catch_ce = CLASS_OPERAND(OP1, ZEND_FETCH_CLASS_NO_AUTOLOAD)
    if exception.ce is not catch_ce and (
        catch_ce is None or not instanceof_function(exception.ce, catch_ce)
    ):
        if not opline.result:  # more catches follow
            return GOTO(opline.target)
        zend_throw_exception_internal(None)
        return HANDLE_EXCEPTION()
    ex = ZVAL_DEREF(EX_VAR(OP2))
    i_zval_ptr_dtor(ex)
    assert EG.exception is not None
    ZVAL_OBJ(ex, EG.exception)
    if EG.exception is not exception:  # the old value's destructor has thrown
        EG.exception.refcount += 1
        return HANDLE_EXCEPTION()
    EG.exception = None
    return GOTO(opline.next)


@handler()
def ZEND_FAST_CALL_HANDLER(execute_data: ExecuteData) -> int:
    """Runs a finally block, and notes in the result where to come back to."""
    fast_call = RESULT()
    if opline.extended_value == ZEND_FAST_CALL_FROM_FINALLY and isinstance(
        fast_call.value, ZendObject
    ):
        fast_call.u2 = _NOT_CALLED
    else:
        _enter_finally(fast_call, None, opline.index)
    return GOTO(opline.target)


@handler()
def ZEND_FAST_RET_HANDLER(execute_data: ExecuteData) -> int:
    """Ends a finally block: back to its FAST_CALL, or on with the exception that was delayed."""
    fast_call = EX_VAR(OP1)
    opcodes = execute_data.op_array.opcodes
    if fast_call.u2 != _NOT_CALLED:
        caller = opcodes[fast_call.u2]
        if caller.extended_value & ZEND_FAST_CALL_FROM_FINALLY:
            fast_call.u2 = caller.op2 if caller.op2 < len(opcodes) else _NOT_CALLED
        return GOTO(caller.next)
    if opline.extended_value != ZEND_FAST_RET_TO_FINALLY:
        EG.exception = fast_call.value
        fast_call.value = None
    cleanup_live_vars(execute_data, opline.index, OP2.num if opline.extended_value else 0)
    if opline.extended_value:
        return GOTO(opcodes[OP2.num])
    return _leave_by_exception(execute_data)


@handler()
def ZEND_DISCARD_EXCEPTION_HANDLER(execute_data: ExecuteData) -> int:
    """A `return` in a finally block drops the exception that was waiting for the block to end."""
    fast_call = EX_VAR(OP1)
    delayed = fast_call.value
    fast_call.value = None
    if delayed is not None:
        OBJ_RELEASE(delayed)
    return NEXT_OPCODE()
