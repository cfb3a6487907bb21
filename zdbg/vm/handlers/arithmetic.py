"""Arithmetic and bitwise operators. Plain numbers are handled here, the rest by a function."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import IS_DOUBLE, IS_LONG, ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.handlers.operands import DEFINED, FREE, GET, GET_UNDEF, NEXT_OPCODE, OP1, OP2, RESULT
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_throw_exception
from zdbg.vm.runtime.operations.arithmetic import (
    add_function,
    div_function,
    mod_function,
    mul_function,
    pow_function,
    sub_function,
)
from zdbg.vm.runtime.operations.bitwise import (
    bitwise_and_function,
    bitwise_not_function,
    bitwise_or_function,
    bitwise_xor_function,
    boolean_xor_function,
    shift_left_function,
    shift_right_function,
)
from zdbg.vm.runtime.operations.comparison import compare_function
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import ZVAL_DOUBLE, ZVAL_LONG, Zval

_ANY = "CONST|TMPVAR|CV"


@macro
def are_longs(op1: Zval, op2: Zval) -> bool:
    return op1.type == IS_LONG and op2.type == IS_LONG


@macro
def are_numbers(op1: Zval, op2: Zval) -> bool:
    return (op1.type == IS_DOUBLE or op1.type == IS_LONG) and (
        op2.type == IS_DOUBLE or op2.type == IS_LONG
    )


@macro
def AS_DOUBLE(number: Zval) -> float:
    """Quicker than a call of `float`."""
    return 1.0 * number.value


@macro
def call_operator(function: Callable[[Zval, Zval, Zval], int], op1: Zval, op2: Zval) -> None:
    """Leaves the work to the operator's function, and frees the operands."""
    function(RESULT(), DEFINED(OP1, op1), DEFINED(OP2, op2))
    FREE(OP1)
    FREE(OP2)


@handler(_ANY, _ANY)
def ZEND_ADD_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 + op2`. Two numbers are added here; add_function converts anything else first."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    result = RESULT()
    if are_longs(op1, op2) and ZEND_LONG_MIN <= (lval := op1.value + op2.value) <= ZEND_LONG_MAX:
        ZVAL_LONG(result, lval)
    elif are_numbers(op1, op2):
        ZVAL_DOUBLE(result, AS_DOUBLE(op1) + op2.value)
    else:
        call_operator(add_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_SUB_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 - op2`. An integer result that does not fit in 64 bits becomes a float."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    result = RESULT()
    if are_longs(op1, op2) and ZEND_LONG_MIN <= (lval := op1.value - op2.value) <= ZEND_LONG_MAX:
        ZVAL_LONG(result, lval)
    elif are_numbers(op1, op2):
        ZVAL_DOUBLE(result, AS_DOUBLE(op1) - op2.value)
    else:
        call_operator(sub_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_MUL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 * op2`. An integer result that does not fit in 64 bits becomes a float."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    result = RESULT()
    if are_longs(op1, op2) and ZEND_LONG_MIN <= (lval := op1.value * op2.value) <= ZEND_LONG_MAX:
        ZVAL_LONG(result, lval)
    elif are_numbers(op1, op2):
        ZVAL_DOUBLE(result, AS_DOUBLE(op1) * op2.value)
    else:
        call_operator(mul_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_MOD_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 % op2`, on integers. The result has the sign of op1."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    result = RESULT()
    if not are_longs(op1, op2):
        call_operator(mod_function, op1, op2)
    elif op1.value >= 0 and op2.value > 0:
        ZVAL_LONG(result, op1.value % op2.value)
    elif op2.value == 0:
        zend_throw_exception("DivisionByZeroError", "Modulo by zero")
    else:
        ZVAL_LONG(result, op1.value % (-abs(op2.value) if op1.value < 0 else abs(op2.value)))
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_DIV_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 / op2`: an integer if two integers divide exactly, else a float."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(div_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_POW_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 ** op2`."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(pow_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_SL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 << op2`."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(shift_left_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_SR_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 >> op2`."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(shift_right_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_BW_OR_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 | op2`, on integers or byte by byte on two strings."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(bitwise_or_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_BW_AND_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 & op2`, on integers or byte by byte on two strings."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(bitwise_and_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_BW_XOR_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 ^ op2`, on integers or byte by byte on two strings."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(bitwise_xor_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_BOOL_XOR_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 xor op2`."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(boolean_xor_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_SPACESHIP_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 <=> op2`: -1, 0 or 1."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    call_operator(compare_function, op1, op2)
    return NEXT_OPCODE()


@handler(_ANY)
def ZEND_BW_NOT_HANDLER(execute_data: ExecuteData) -> int:
    """`~op1`."""
    op1 = GET(OP1)
    bitwise_not_function(RESULT(), op1)
    FREE(OP1)
    return NEXT_OPCODE()
