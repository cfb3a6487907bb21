"""The `.` operator."""

from __future__ import annotations

from zdbg.vm.constants import IS_STRING, SUCCESS
from zdbg.vm.macro import macro
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.values.string import zend_string_extend
from zdbg.vm.values.zval import ZVAL_STRING, Zval, new_zval, zval_dtor


@hot
def concat_function(result: Zval, op1: Zval, op2: Zval) -> int:
    """Joins two values as strings. `.=` on a string that nobody shares appends in place."""
    if result is not op1:
        ZVAL_STRING(result, zval_get_bytes(op1) + zval_get_bytes(op2))
        return SUCCESS
    if op1.type != IS_STRING:
        _replace(result, zval_get_bytes(op1))
    tail = op2.value.val if op2.type == IS_STRING else zval_get_bytes(op2)
    if op1.type == IS_STRING and op1.value.refcount == 1:
        zend_string_extend(op1.value, tail)
    else:
        _replace(result, zval_get_bytes(op1) + tail)
    return SUCCESS


@macro
def _replace(result: Zval, val: bytes) -> None:
    old = new_zval(result.type, result.value)
    ZVAL_STRING(result, val)
    zval_dtor(old)
