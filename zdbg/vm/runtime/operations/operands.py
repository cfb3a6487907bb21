"""What the operators share: reading their operands, and failing."""

from __future__ import annotations

from zdbg.vm.constants import E_ERROR, FAILURE, IS_DOUBLE, IS_LONG, IS_REFERENCE, IS_UNDEF
from zdbg.vm.globals import CG, EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import (
    zend_error_noreturn,
    zend_throw_error,
    zend_throw_exception_ex,
)
from zdbg.vm.runtime.operations.conversions import (
    convert_scalar_to_number,
    convert_to_null,
    zval_get_long,
    zval_get_number,
)
from zdbg.vm.values.zval import Zval


@macro
def zendi_convert_scalar_to_number(op: Zval, result: Zval) -> int | float | None:
    """An operand as a number, or None for an array. One that is also the result is converted."""
    if op.type == IS_REFERENCE:
        op = op.value.val
    if IS_LONG <= op.type <= IS_DOUBLE:
        return op.value
    if op is result:
        convert_scalar_to_number(op)
    return zval_get_number(op)


def long_operands(result: Zval, op1: Zval, op2: Zval) -> tuple[int, int]:
    """Both operands as integers. If the first is also the result, its old value is released."""
    if op1.type == IS_LONG and op2.type == IS_LONG:
        return op1.value, op2.value
    operands = zval_get_long(op1), zval_get_long(op2)
    if result is op1:
        convert_to_null(result)
    return operands


def unsupported_operands(result: Zval, op1: Zval) -> int:
    zend_throw_error("Unsupported operand types")
    if result is not op1:
        result.type = IS_UNDEF
    return FAILURE


def arithmetic_error(result: Zval, class_name: str, message: str) -> int:
    """Throws, unless the compiler is folding constants: nothing could catch it then."""
    if EG.current_execute_data is None or CG.in_compilation:
        zend_error_noreturn(E_ERROR, message)
    zend_throw_exception_ex(class_name, message)
    result.type = IS_UNDEF
    return FAILURE
