"""The function behind each operator's opcode."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm import opcodes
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
    boolean_not_function,
    boolean_xor_function,
    shift_left_function,
    shift_right_function,
)
from zdbg.vm.runtime.operations.comparison import (
    compare_function,
    is_equal_function,
    is_identical_function,
    is_not_equal_function,
    is_not_identical_function,
    is_smaller_function,
    is_smaller_or_equal_function,
)
from zdbg.vm.runtime.operations.concat import concat_function
from zdbg.vm.values.zval import Zval

BINARY_OPERATORS: dict[int, Callable[[Zval, Zval, Zval], int]] = {
    opcodes.ZEND_ADD: add_function,
    opcodes.ZEND_SUB: sub_function,
    opcodes.ZEND_MUL: mul_function,
    opcodes.ZEND_DIV: div_function,
    opcodes.ZEND_MOD: mod_function,
    opcodes.ZEND_POW: pow_function,
    opcodes.ZEND_SL: shift_left_function,
    opcodes.ZEND_SR: shift_right_function,
    opcodes.ZEND_CONCAT: concat_function,
    opcodes.ZEND_BW_OR: bitwise_or_function,
    opcodes.ZEND_BW_AND: bitwise_and_function,
    opcodes.ZEND_BW_XOR: bitwise_xor_function,
    opcodes.ZEND_ASSIGN_ADD: add_function,
    opcodes.ZEND_ASSIGN_SUB: sub_function,
    opcodes.ZEND_ASSIGN_MUL: mul_function,
    opcodes.ZEND_ASSIGN_DIV: div_function,
    opcodes.ZEND_ASSIGN_MOD: mod_function,
    opcodes.ZEND_ASSIGN_POW: pow_function,
    opcodes.ZEND_ASSIGN_SL: shift_left_function,
    opcodes.ZEND_ASSIGN_SR: shift_right_function,
    opcodes.ZEND_ASSIGN_CONCAT: concat_function,
    opcodes.ZEND_ASSIGN_BW_OR: bitwise_or_function,
    opcodes.ZEND_ASSIGN_BW_AND: bitwise_and_function,
    opcodes.ZEND_ASSIGN_BW_XOR: bitwise_xor_function,
    opcodes.ZEND_FAST_CONCAT: concat_function,
    opcodes.ZEND_BOOL_XOR: boolean_xor_function,
    opcodes.ZEND_IS_IDENTICAL: is_identical_function,
    opcodes.ZEND_IS_NOT_IDENTICAL: is_not_identical_function,
    opcodes.ZEND_IS_EQUAL: is_equal_function,
    opcodes.ZEND_IS_NOT_EQUAL: is_not_equal_function,
    opcodes.ZEND_IS_SMALLER: is_smaller_function,
    opcodes.ZEND_IS_SMALLER_OR_EQUAL: is_smaller_or_equal_function,
    opcodes.ZEND_SPACESHIP: compare_function,
}

UNARY_OPERATORS: dict[int, Callable[[Zval, Zval], int]] = {
    opcodes.ZEND_BW_NOT: bitwise_not_function,
    opcodes.ZEND_BOOL_NOT: boolean_not_function,
}
