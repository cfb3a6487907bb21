"""A function's first oplines. Its arguments are in their variables already, so little is left."""

from __future__ import annotations

from zdbg.vm.constants import IS_CONSTANT, IS_NULL, ZEND_ACC_HAS_TYPE_HINTS
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import JUMP, NEXT_OPCODE, OP1, OP2, RESULT, opline
from zdbg.vm.macro import USUALLY_SAME, build, macro
from zdbg.vm.opcodes import ZEND_RECV_INIT
from zdbg.vm.runtime.execution.type_checks import (
    plainly_fits,
    zend_verify_arg_type,
    zend_verify_missing_arg,
)
from zdbg.vm.runtime.objects.constant_expressions import zval_update_constant_ex
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.array import zend_new_array
from zdbg.vm.values.buckets import zend_hash_refill
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.zval import ZVAL_ARR, ZVAL_COPY_VALUE, ZVAL_DEREF, Zval, zval_ptr_dtor_nogc


@macro
def check_argument(frame: ExecuteData, arg_num: int, param: Zval, cache_slot: int) -> None:
    info = USUALLY_SAME(frame.op_array.arg_info)[arg_num - 1]
    if build.exact and frame.op_array.fn_flags & ZEND_ACC_HAS_TYPE_HINTS:
        zend_verify_arg_type(frame, arg_num, param, cache_slot)
    elif not plainly_fits(info, param, frame.run_time_cache, cache_slot):
        zend_verify_arg_type(frame, arg_num, param, cache_slot)


@handler()
def ZEND_RECV_HANDLER(execute_data: ExecuteData) -> int:
    """Checks that argument number op1 was passed, and that it has the declared type."""
    arg_num = OP1.num
    if arg_num > execute_data.num_args:
        zend_verify_missing_arg(execute_data, arg_num, OP2.num >> 3)
    else:
        param = RESULT()
        check_argument(execute_data, arg_num, param, OP2.num >> 3)
    return NEXT_OPCODE()


@handler(op2="CONST")
def ZEND_RECV_INIT_HANDLER(execute_data: ExecuteData) -> int:
    """Gives a parameter that was left out its default, op2. Further ones in a row are done too."""
    receive_optional(execute_data, opline)
    if opline.next.opcode == ZEND_RECV_INIT:
        op = opline
        while op.next.opcode == ZEND_RECV_INIT and EG.exception is None:
            op = op.next
            receive_optional(execute_data, op)
        return JUMP(opline.target)
    return NEXT_OPCODE()


@macro
def receive_optional(frame: ExecuteData, op: Op) -> None:
    param = frame.slots[op.result_slot]
    if op.op2_literal.type >= IS_CONSTANT:
        _receive_with_constant_default(frame, op, param)
        return
    if op.op1 > frame.num_args:
        ZVAL_DUP(param, op.op2_literal)
    check_argument(frame, op.op1, param, op.op2_cache)


def _receive_with_constant_default(frame: ExecuteData, op: Op, param: Zval) -> None:
    """A default that turns out to be null also lets null be passed."""
    passed = op.op1 <= frame.num_args
    hinted = frame.op_array.arg_info[op.op1 - 1].type_hint
    if not passed or (hinted and ZVAL_DEREF(param).type == IS_NULL):
        default = to_zval(op.op2_literal)
        if not zval_update_constant_ex(default, None):
            zval_ptr_dtor_nogc(default)
            return
        if passed:
            zval_ptr_dtor_nogc(default)
        else:
            ZVAL_COPY_VALUE(param, default)
        if default.type == IS_NULL:
            return
    check_argument(frame, op.op1, param, op.op2_cache)


@handler()
def ZEND_RECV_VARIADIC_HANDLER(execute_data: ExecuteData) -> int:
    """`...$params`: collects the extra arguments, which lie behind the temporaries, in an array."""
    extra = execute_data.arguments()[OP1.num - 1 :]
    ht = zend_new_array(len(extra))
    ZVAL_ARR(RESULT(), ht)
    if execute_data.op_array.arg_info[-1].type_hint:
        for arg_num, param in enumerate(extra, OP1.num):
            zend_verify_arg_type(execute_data, arg_num, param, OP2.num >> 3)
    if extra:
        zend_hash_refill(ht, [to_zval(arg) for arg in extra])
    return NEXT_OPCODE()
