"""Conversions that the script asks for."""

from __future__ import annotations

from zdbg.vm.constants import (
    _IS_BOOL,
    IS_ARRAY,
    IS_CONST,
    IS_CV,
    IS_DOUBLE,
    IS_LONG,
    IS_NULL,
    IS_STRING,
)
from zdbg.vm.handlers.operands import FREE, GET, IS_TRUTHY, NEXT_OPCODE, OP1, RESULT, opline
from zdbg.vm.runtime.operations.assignment import ZVAL_TAKE
from zdbg.vm.runtime.operations.conversions import (
    convert_to_array,
    convert_to_object,
    i_zend_is_true,
    zval_get_double,
    zval_get_long,
    zval_get_string,
)
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import (
    ZVAL_BOOL,
    ZVAL_DEREF,
    ZVAL_DOUBLE,
    ZVAL_LONG,
    ZVAL_NULL,
    ZVAL_STR,
    Zval,
)


@handler("CONST|TMPVAR|CV")
def ZEND_BOOL_HANDLER(execute_data: ExecuteData) -> int:
    """Whether op1 counts as true."""
    val = GET(OP1)
    ZVAL_BOOL(RESULT(), IS_TRUTHY(val))
    FREE(OP1)
    return NEXT_OPCODE()


@handler("CONST|TMPVAR|CV")
def ZEND_BOOL_NOT_HANDLER(execute_data: ExecuteData) -> int:
    """`!op1`."""
    val = GET(OP1)
    ZVAL_BOOL(RESULT(), not IS_TRUTHY(val))
    FREE(OP1)
    return NEXT_OPCODE()


@handler("CONST|TMP|VAR|CV")
def ZEND_CAST_HANDLER(execute_data: ExecuteData) -> int:
    """`(int) op1` and the other casts. `extended_value` is the type."""
    expr = GET(OP1)
    result = RESULT()
    if opline.extended_value == IS_LONG:
        ZVAL_LONG(result, zval_get_long(expr))
    elif opline.extended_value == IS_DOUBLE:
        ZVAL_DOUBLE(result, zval_get_double(expr))
    elif opline.extended_value == IS_STRING:
        ZVAL_STR(result, zval_get_string(expr))
    elif opline.extended_value == _IS_BOOL:
        ZVAL_BOOL(result, i_zend_is_true(expr))
    elif opline.extended_value == IS_NULL:
        ZVAL_NULL(result)
    else:
        _cast_to_container(result, ZVAL_DEREF(expr), OP1.kind, opline.extended_value)
    FREE(OP1)
    return NEXT_OPCODE()


def _cast_to_container(result: Zval, expr: Zval, expr_type: int, type: int) -> None:
    ZVAL_TAKE(result, expr, IS_CONST if expr_type == IS_CONST else IS_CV)
    if type == IS_ARRAY:
        convert_to_array(result)
    else:
        convert_to_object(result)
