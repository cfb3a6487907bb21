"""Jumps: what `if`, loops, `&&`, `||`, `?:` and `??` compile to."""

from __future__ import annotations

from zdbg.vm.constants import IS_FALSE, IS_NULL, IS_TRUE
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    DEFINED,
    DEREF,
    FREE,
    GET,
    GET_UNDEF,
    GOTO,
    IS_TRUTHY,
    JUMP,
    NEXT_OPCODE,
    OP1,
    RESULT,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.operations.assignment import ZVAL_TAKE
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import ZVAL_BOOL, Zval

_ANY = "CONST|TMPVAR|CV"


@macro
def take_condition(val: Zval) -> bool:
    """Frees op1, and says whether it counted as true."""
    if val.type == IS_TRUE:
        return True
    if val.type == IS_FALSE:
        return False
    truth = IS_TRUTHY(DEFINED(OP1, val))
    FREE(OP1)
    return truth


@handler()
def ZEND_JMP_HANDLER(execute_data: ExecuteData) -> int:
    """Goes on at another opline."""
    return GOTO(opline.target)


@handler(_ANY)
def ZEND_JMPZ_HANDLER(execute_data: ExecuteData) -> int:
    """Jumps if op1 is false."""
    val = GET_UNDEF(OP1)
    if take_condition(val):
        return NEXT_OPCODE()
    return JUMP(opline.target)


@handler(_ANY)
def ZEND_JMPNZ_HANDLER(execute_data: ExecuteData) -> int:
    """Jumps if op1 is true."""
    val = GET_UNDEF(OP1)
    if take_condition(val):
        return JUMP(opline.target)
    return NEXT_OPCODE()


@handler(_ANY)
def ZEND_JMPZNZ_HANDLER(execute_data: ExecuteData) -> int:
    """Jumps to one opline if op1 is true, and to another if it is false."""
    val = GET_UNDEF(OP1)
    if take_condition(val):
        return JUMP(opline.other_target)
    return JUMP(opline.target)


@handler(_ANY)
def ZEND_JMPZ_EX_HANDLER(execute_data: ExecuteData) -> int:
    """The left side of `&&`: if op1 is false, that is the result, and the right side is skipped."""
    val = GET_UNDEF(OP1)
    ret = take_condition(val)
    ZVAL_BOOL(RESULT(), ret)
    if ret:
        return NEXT_OPCODE()
    return JUMP(opline.target)


@handler(_ANY)
def ZEND_JMPNZ_EX_HANDLER(execute_data: ExecuteData) -> int:
    """The left side of `||`: if op1 is true, that is the result, and the right side is skipped."""
    val = GET_UNDEF(OP1)
    ret = take_condition(val)
    ZVAL_BOOL(RESULT(), ret)
    if ret:
        return JUMP(opline.target)
    return NEXT_OPCODE()


@handler("CONST|TMP|VAR|CV")
def ZEND_JMP_SET_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 ?: ...`: if op1 is true it is the result, and the alternative is skipped."""
    value = GET(OP1)
    if IS_TRUTHY(value):
        ZVAL_TAKE(RESULT(), value, OP1.kind)
        return JUMP(opline.target)
    FREE(OP1)
    return NEXT_OPCODE()


@handler("CONST|TMP|VAR|CV")
def ZEND_COALESCE_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 ?? ...`: if op1 is set and not null it is the result, and the alternative is skipped."""
    value = GET_UNDEF(OP1)
    if DEREF(OP1, value).type > IS_NULL:
        ZVAL_TAKE(RESULT(), value, OP1.kind)
        return JUMP(opline.target)
    FREE(OP1)
    return NEXT_OPCODE()


@handler()
def ZEND_ASSERT_CHECK_HANDLER(execute_data: ExecuteData) -> int:
    """Skips a call of `assert`, which then counts as true, while `zend.assertions` is off."""
    if EG.assertions > 0:
        return NEXT_OPCODE()
    call = execute_data.op_array.opcodes[opline.target.index - 1]
    if call.result_used:
        ZVAL_BOOL(execute_data.slots[call.result_slot], True)
    return GOTO(opline.target)
