"""Comparisons and other tests. One that is followed by a conditional jump takes the jump itself."""

from __future__ import annotations

from zdbg.vm.constants import (
    _IS_BOOL,
    IS_ARRAY,
    IS_FALSE,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
    IS_VAR,
    ZEND_FETCH_CLASS_NO_AUTOLOAD,
)
from zdbg.vm.handlers.arithmetic import AS_DOUBLE, are_longs, are_numbers, call_operator
from zdbg.vm.handlers.operands import (
    CLASS_OPERAND,
    DEFINED,
    FREE,
    GET_DEREF,
    GET_UNDEF,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    SMART_BRANCH,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.operations.comparison import (
    compare_function,
    zend_is_identical,
    zendi_smart_strcmp,
)
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import ZVAL_BOOL, ZVAL_UNREF, Zval

_ANY = "CONST|TMPVAR|CV"
_EACH = "CONST|TMP|VAR|CV"


@macro
def compare_slowly(op1: Zval, op2: Zval) -> Zval:
    """Leaves -1, 0 or 1 in the result's slot."""
    result = RESULT()
    call_operator(compare_function, op1, op2)
    return result


@macro
def are_strings(op1: Zval, op2: Zval) -> bool:
    return op1.type == IS_STRING and op2.type == IS_STRING


@macro
def fast_equal_strings(s1: ZendString, s2: ZendString) -> bool:
    """Two strings that both look like numbers are compared as numbers."""
    if s1 is s2:
        return True
    if s1.val > b":" or s2.val > b":":
        return s1.val == s2.val
    return zendi_smart_strcmp(s1, s2) == 0


@macro
def fast_is_identical(op1: Zval, op2: Zval) -> bool:
    if op1.type != op2.type:
        return False
    if op1.type <= IS_TRUE:
        return True
    if op1.type == IS_STRING:
        return op1.value.val == op2.value.val
    if op1.type == IS_ARRAY:
        return zend_is_identical(op1, op2)
    return op1.value == op2.value


@handler(_EACH, _EACH)
def ZEND_IS_IDENTICAL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 === op2`: the same type and the same value."""
    op1 = GET_DEREF(OP1)
    op2 = GET_DEREF(OP2)
    result = fast_is_identical(op1, op2)
    FREE(OP1)
    FREE(OP2)
    return SMART_BRANCH(result)


@handler(_EACH, _EACH)
def ZEND_IS_NOT_IDENTICAL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 !== op2`."""
    op1 = GET_DEREF(OP1)
    op2 = GET_DEREF(OP2)
    result = not fast_is_identical(op1, op2)
    FREE(OP1)
    FREE(OP2)
    return SMART_BRANCH(result)


@handler(_ANY, _ANY)
def ZEND_IS_EQUAL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 == op2`. Values of different types go through compare_function."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    if are_longs(op1, op2):
        return SMART_BRANCH(op1.value == op2.value)
    if are_numbers(op1, op2):
        return SMART_BRANCH(AS_DOUBLE(op1) == AS_DOUBLE(op2))
    if are_strings(op1, op2):
        equal = fast_equal_strings(op1.value, op2.value)
        FREE(OP1)
        FREE(OP2)
        return SMART_BRANCH(equal)
    result = compare_slowly(op1, op2)
    ZVAL_BOOL(result, result.value == 0)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_IS_NOT_EQUAL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 != op2`."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    if are_longs(op1, op2):
        return SMART_BRANCH(op1.value != op2.value)
    if are_numbers(op1, op2):
        return SMART_BRANCH(AS_DOUBLE(op1) != AS_DOUBLE(op2))
    if are_strings(op1, op2):
        equal = fast_equal_strings(op1.value, op2.value)
        FREE(OP1)
        FREE(OP2)
        return SMART_BRANCH(not equal)
    result = compare_slowly(op1, op2)
    ZVAL_BOOL(result, result.value != 0)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_IS_SMALLER_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 < op2`. The compiler swaps the operands of `>`."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    if are_longs(op1, op2):
        return SMART_BRANCH(op1.value < op2.value)
    if are_numbers(op1, op2):
        return SMART_BRANCH(AS_DOUBLE(op1) < AS_DOUBLE(op2))
    result = compare_slowly(op1, op2)
    ZVAL_BOOL(result, result.value < 0)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_IS_SMALLER_OR_EQUAL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 <= op2`. The compiler swaps the operands of `>=`."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    if are_longs(op1, op2):
        return SMART_BRANCH(op1.value <= op2.value)
    if are_numbers(op1, op2):
        return SMART_BRANCH(AS_DOUBLE(op1) <= AS_DOUBLE(op2))
    result = compare_slowly(op1, op2)
    ZVAL_BOOL(result, result.value <= 0)
    return NEXT_OPCODE()


@handler(_ANY, _ANY)
def ZEND_CASE_HANDLER(execute_data: ExecuteData) -> int:
    """One `case` of a switch: as `==`, but op1 is kept for the next case."""
    op1 = GET_UNDEF(OP1)
    op2 = GET_UNDEF(OP2)
    if are_longs(op1, op2):
        return SMART_BRANCH(op1.value == op2.value)
    if are_numbers(op1, op2):
        return SMART_BRANCH(AS_DOUBLE(op1) == AS_DOUBLE(op2))
    if are_strings(op1, op2):
        equal = fast_equal_strings(op1.value, op2.value)
        FREE(OP2)
        return SMART_BRANCH(equal)
    if OP1.kind & IS_VAR and op1.type == IS_REFERENCE:
        ZVAL_UNREF(op1)
    result = RESULT()
    compare_function(result, DEFINED(OP1, op1), DEFINED(OP2, op2))
    ZVAL_BOOL(result, result.value == 0)
    FREE(OP2)
    return NEXT_OPCODE()


@handler(_EACH)
def ZEND_TYPE_CHECK_HANDLER(execute_data: ExecuteData) -> int:
    """`is_int(op1)` and its kin, which the compiler turns into an opcode."""
    value = GET_DEREF(OP1)
    result = value.type == opline.extended_value
    if opline.extended_value == _IS_BOOL:
        result = value.type == IS_TRUE or value.type == IS_FALSE
    elif opline.extended_value == IS_OBJECT:
        result = result and value.value.ce.name.val != b"__PHP_Incomplete_Class"
    elif opline.extended_value == IS_RESOURCE:
        result = result and value.value.type_name != "Unknown"
    FREE(OP1)
    return SMART_BRANCH(result)


@handler("TMPVAR|CV", "CONST|VAR")
def ZEND_INSTANCEOF_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 instanceof op2`. A class that does not exist is not autoloaded: it has no objects."""
    expr = GET_DEREF(OP1)
    result = False
    if expr.type == IS_OBJECT:
        ce = CLASS_OPERAND(OP2, ZEND_FETCH_CLASS_NO_AUTOLOAD)
        if ce is None:
            ZVAL_BOOL(RESULT(), False)
            FREE(OP1)
            return NEXT_OPCODE()
        result = instanceof_function(expr.value.ce, ce)
    FREE(OP1)
    return SMART_BRANCH(result)
