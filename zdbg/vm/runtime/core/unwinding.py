"""What a frame holds in the middle of a statement, and how an exception releases it."""

from __future__ import annotations

from typing import cast

from zdbg.vm import opcodes as o
from zdbg.vm.annotations import uint32_t
from zdbg.vm.constants import (
    IS_ARRAY,
    IS_OBJ_DESTRUCTOR_CALLED,
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_CALL_CLOSURE,
    ZEND_CALL_CTOR,
    ZEND_CALL_CTOR_RESULT_UNUSED,
    ZEND_CALL_RELEASE_THIS,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.frames import zend_vm_stack_free_args, zend_vm_stack_free_call_frame
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.iterators import zend_hash_iterator_del
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, zend_string_release
from zdbg.vm.values.zval import OBJ_RELEASE, Zval, zval_ptr_dtor_nogc

_BEGINS_CALL = {
    o.ZEND_INIT_FCALL,
    o.ZEND_INIT_FCALL_BY_NAME,
    o.ZEND_INIT_NS_FCALL_BY_NAME,
    o.ZEND_INIT_DYNAMIC_CALL,
    o.ZEND_INIT_USER_CALL,
    o.ZEND_INIT_METHOD_CALL,
    o.ZEND_INIT_STATIC_METHOD_CALL,
    o.ZEND_NEW,
}
_MAKES_CALL = {o.ZEND_DO_FCALL, o.ZEND_DO_ICALL, o.ZEND_DO_UCALL, o.ZEND_DO_FCALL_BY_NAME}
_SENDS_ONE = {
    o.ZEND_SEND_VAL,
    o.ZEND_SEND_VAL_EX,
    o.ZEND_SEND_VAR,
    o.ZEND_SEND_VAR_EX,
    o.ZEND_SEND_REF,
    o.ZEND_SEND_VAR_NO_REF,
    o.ZEND_SEND_USER,
}
_SENDS_MANY = {o.ZEND_SEND_ARRAY, o.ZEND_SEND_UNPACK}


def _sent_arguments(execute_data: ExecuteData, last: int) -> list[tuple[ExecuteData, int]]:
    """Reads the oplines backwards from `last`, since a frame does not count what it was sent."""
    calls: list[tuple[ExecuteData, int]] = []
    call, opcodes = execute_data.call, execute_data.op_array.opcodes
    sent, finished_calls = None, 0
    while call is not None and last >= 0:
        op = opcodes[last]
        last -= 1
        if op.opcode in _MAKES_CALL:
            finished_calls += 1
        elif op.opcode in _BEGINS_CALL and finished_calls:
            finished_calls -= 1
        elif op.opcode in _BEGINS_CALL:
            calls.append((call, sent or 0))
            call, sent = call.prev_execute_data, None
        elif sent is None and not finished_calls and op.opcode in _SENDS_ONE:
            sent = op.op2
        elif sent is None and not finished_calls and op.opcode in _SENDS_MANY:
            sent = call.num_args
    return calls


def pending_arguments(execute_data: ExecuteData) -> list[tuple[ExecuteData, int]]:
    """The calls being prepared, innermost first, and how many arguments each has been sent."""
    if execute_data.call is None:
        return []
    op = current_opline(execute_data)
    return _sent_arguments(execute_data, op.index - (not _has_changed_calls(execute_data, op)))


def current_opline(execute_data: ExecuteData) -> Op:
    """The frame's opline; while it handles an exception, the one that threw."""
    op = execute_data.opline
    return (EG.opline_before_exception or op) if op is EG.exception_op else op


def cleanup_unfinished_calls(execute_data: ExecuteData, op_num: uint32_t) -> None:
    """Takes the calls that will never be made off the stack."""
    if execute_data.call is None:
        return
    op = execute_data.op_array.opcodes[op_num]
    done = op.opcode in _SENDS_ONE | _SENDS_MANY or _has_changed_calls(execute_data, op)
    for call, sent in _sent_arguments(execute_data, op_num - (not done)):
        call.num_args = sent
        zend_vm_stack_free_args(call)
        if call.call_info & ZEND_CALL_RELEASE_THIS:
            release_this(call, True)
        if call.call_info & ZEND_CALL_CLOSURE:
            OBJ_RELEASE(cast(ZendObject, call.common.closure))
        elif call.common.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE:
            zend_string_release(cast(ZendString, call.common.function_name))
        execute_data.call = call.prev_execute_data
        zend_vm_stack_free_call_frame(call)


def _has_changed_calls(execute_data: ExecuteData, op: Op) -> bool:
    """Whether an opline that begins or makes a call has got as far as to push or take its frame."""
    if op.opcode not in _BEGINS_CALL and op.opcode not in _MAKES_CALL:
        return False
    pending, call = 0, execute_data.call
    while call is not None:
        pending, call = pending + 1, call.prev_execute_data
    before = [earlier.opcode for earlier in execute_data.op_array.opcodes[: op.index]]
    return pending != sum((opcode in _BEGINS_CALL) - (opcode in _MAKES_CALL) for opcode in before)


def release_this(call: ExecuteData, failed: object) -> None:
    """Lets go of a call's object. If its constructor failed, its destructor will not run."""
    this = call.this
    assert this is not None
    if failed and call.call_info & ZEND_CALL_CTOR:
        if not call.call_info & ZEND_CALL_CTOR_RESULT_UNUSED:
            this.refcount -= 1  # NEW's result, which nothing will read
        if this.refcount == 1:
            this.flags |= IS_OBJ_DESTRUCTOR_CALLED
    OBJ_RELEASE(this)


def cleanup_live_vars(execute_data: ExecuteData, op_num: uint32_t, catch_op_num: uint32_t) -> None:
    """Ends the loops, switches, ropes and `@`s that are around `op_num` but not the catch."""
    op_array = execute_data.op_array
    for span in op_array.brk_cont_array:
        if 0 <= span.start <= op_num < span.brk and not 0 < catch_op_num < span.brk:
            end = op_array.opcodes[span.brk]
            if end.opcode == o.ZEND_FREE:
                zval_ptr_dtor_nogc(execute_data.slots[end.op1_slot])
            elif end.opcode == o.ZEND_FE_FREE:
                end_foreach(execute_data.slots[end.op1_slot])
            elif end.opcode == o.ZEND_ROPE_END:
                release_rope(execute_data.slots[end.op1_slot].value)
            elif end.opcode == o.ZEND_END_SILENCE:
                end_silence(execute_data.slots[end.op1_slot])


@macro
def end_foreach(var: Zval) -> None:
    if var.type != IS_ARRAY and var.u2 != -1:
        zend_hash_iterator_del(var.u2)
    zval_ptr_dtor_nogc(var)


@macro
def release_rope(rope: list[ZendString]) -> None:
    for part in rope:
        zend_string_release(part)


@macro
def end_silence(saved: Zval) -> None:
    """A level that the silenced code has set stays."""
    if not EG.error_reporting:
        EG.error_reporting = saved.value


def zend_cleanup_unfinished_execution(
    execute_data: ExecuteData, op_num: uint32_t, catch_op_num: uint32_t
) -> None:
    cleanup_unfinished_calls(execute_data, op_num)
    cleanup_live_vars(execute_data, op_num, catch_op_num)
