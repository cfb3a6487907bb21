"""`++` and `--`, on variables and on properties."""

from __future__ import annotations

from zdbg.vm.constants import BP_VAR_RW, IS_LONG, IS_NULL, ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    FREE,
    FREE_PTR,
    GET,
    GET_CONTAINER,
    GET_PTR,
    KEEP_RESULT,
    NEXT_OPCODE,
    NO_CONTAINER,
    OP1,
    OP2,
    RESULT,
    THROW,
    opline,
)
from zdbg.vm.handlers.properties import (
    PROPERTY_CACHE,
    PROPERTY_SHORTCUT,
    property_to_update,
    update_overloaded,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.operations.increment import decrement_function, increment_function
from zdbg.vm.specialiser.definitions import handler, helper
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.object_handlers import CacheSlot
from zdbg.vm.values.separation import SEPARATE_ZVAL_NOREF, zval_copy_ctor
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    ZVAL_LONG,
    Zval,
    i_zval_ptr_dtor,
    new_zval,
)

_VARIABLE, _OBJECT, _NAME = "VAR|CV", "VAR|UNUSED|CV", "CONST|TMPVAR|CV"
_NO_CELL = "Cannot increment/decrement overloaded objects nor string offsets"


@macro
def change_by(cell: Zval, step: int, give_old: bool) -> None:
    """Adds 1 or -1, and gives the old or the new value."""
    var_ptr = ZVAL_DEREF(cell)
    if var_ptr.type == IS_LONG and ZEND_LONG_MIN <= (lval := var_ptr.value + step) <= ZEND_LONG_MAX:
        if give_old:
            ZVAL_LONG(RESULT(), var_ptr.value)
        var_ptr.value = lval
        if not give_old and opline.result_used:
            ZVAL_LONG(RESULT(), var_ptr.value)
    else:
        KEEP_RESULT(_change_any(var_ptr, step, give_old))


def _change_any(var_ptr: Zval, step: int, give_old: bool) -> Zval:
    result = new_zval(IS_NULL)
    if var_ptr is EG.error_zval:
        return result
    if give_old:
        ZVAL_COPY_VALUE(result, var_ptr)
        zval_copy_ctor(var_ptr)
    else:
        SEPARATE_ZVAL_NOREF(var_ptr)
    (increment_function if step > 0 else decrement_function)(var_ptr)
    if not give_old:
        ZVAL_COPY(result, var_ptr)
    return result


@macro
def change_property(step: int, give_old: bool) -> int:
    zptr = PROPERTY_SHORTCUT()
    if zptr is None:
        object = GET_CONTAINER(OP1, BP_VAR_RW)
        if object is None:
            return NO_CONTAINER(_NO_CELL)
        property = GET(OP2)
        zptr = property_to_update(object, property, PROPERTY_CACHE(), "increment/decrement")
    if zptr is not None:
        change_by(zptr, step, give_old)
    else:
        assert object is not None
        KEEP_RESULT(_change_overloaded(object, property, PROPERTY_CACHE(), step, give_old))
    FREE(OP2)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@helper(_OBJECT, _NAME)
def zend_pre_incdec_property_helper(inc: int, execute_data: ExecuteData) -> int:
    """`++op1->op2` or `--op1->op2`."""
    return change_property(1 if inc else -1, False)


@helper(_OBJECT, _NAME)
def zend_post_incdec_property_helper(inc: int, execute_data: ExecuteData) -> int:
    """`op1->op2++` or `op1->op2--`."""
    return change_property(1 if inc else -1, True)


def _change_overloaded(
    container: Zval, member: Zval, cache_slot: CacheSlot, step: int, give_old: bool
) -> Zval:
    old = new_zval(IS_NULL)

    def change(result: Zval, _: Zval, __: Zval) -> int:
        if give_old:
            ZVAL_COPY(old, result)
        return (increment_function if step > 0 else decrement_function)(result)

    new = update_overloaded(container, member, cache_slot, change, old)
    if not give_old:
        return new
    i_zval_ptr_dtor(new)
    return old


@handler(_VARIABLE)
def ZEND_PRE_INC_HANDLER(execute_data: ExecuteData) -> int:
    """`++op1`, which gives the new value."""
    var_ptr = GET_PTR(OP1, BP_VAR_RW)
    if var_ptr is None:
        return THROW(_NO_CELL)
    change_by(var_ptr, 1, False)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@handler(_OBJECT, _NAME)
def ZEND_PRE_INC_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`++op1->op2`."""
    return zend_pre_incdec_property_helper(1, execute_data)


@handler(_VARIABLE)
def ZEND_PRE_DEC_HANDLER(execute_data: ExecuteData) -> int:
    """`--op1`, which gives the new value."""
    var_ptr = GET_PTR(OP1, BP_VAR_RW)
    if var_ptr is None:
        return THROW(_NO_CELL)
    change_by(var_ptr, -1, False)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@handler(_OBJECT, _NAME)
def ZEND_PRE_DEC_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`--op1->op2`."""
    return zend_pre_incdec_property_helper(0, execute_data)


@handler(_VARIABLE)
def ZEND_POST_INC_HANDLER(execute_data: ExecuteData) -> int:
    """`op1++`, which gives the old value."""
    var_ptr = GET_PTR(OP1, BP_VAR_RW)
    if var_ptr is None:
        return THROW(_NO_CELL)
    change_by(var_ptr, 1, True)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@handler(_OBJECT, _NAME)
def ZEND_POST_INC_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`op1->op2++`."""
    return zend_post_incdec_property_helper(1, execute_data)


@handler(_VARIABLE)
def ZEND_POST_DEC_HANDLER(execute_data: ExecuteData) -> int:
    """`op1--`, which gives the old value."""
    var_ptr = GET_PTR(OP1, BP_VAR_RW)
    if var_ptr is None:
        return THROW(_NO_CELL)
    change_by(var_ptr, -1, True)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@handler(_OBJECT, _NAME)
def ZEND_POST_DEC_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`op1->op2--`."""
    return zend_post_incdec_property_helper(0, execute_data)
