"""`=` and `=&` on variables."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_W,
    E_NOTICE,
    IS_INDIRECT,
    IS_REFERENCE,
    IS_VAR,
    IS_VAR_RET_REF,
    ZEND_RETURNS_FUNCTION,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    EX_VAR,
    FREE,
    FREE_PTR,
    GET,
    GET_PTR,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    SET_RESULT,
    THROW,
    Operand,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.operations.assignment import (
    ZVAL_TAKE,
    zend_assign_to_variable,
    zend_assign_to_variable_reference,
)
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_UNREF, Zval

_NO_CELL = "Cannot create references to/from string offsets nor overloaded objects"


@handler("VAR|CV", "CONST|TMP|VAR|CV")
def ZEND_ASSIGN_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 = op2`. The zval is copied; what it points to is shared, and counted."""
    value = GET(OP2)
    variable_ptr = GET_PTR(OP1, BP_VAR_IS)
    if OP1.kind == IS_VAR and (variable_ptr is None or variable_ptr is EG.error_zval):
        FREE(OP2)
        SET_RESULT(EG.uninitialized_zval)
        return NEXT_OPCODE()
    assert variable_ptr is not None
    value = zend_assign_to_variable(variable_ptr, value, OP2.kind)
    SET_RESULT(value)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@macro
def is_plain_result(op: Operand, value_ptr: Zval) -> bool:
    """Whether a VAR is no variable, but the result of a function that returns by value."""
    return op.kind == IS_VAR and (
        value_ptr is EG.uninitialized_zval
        or (
            opline.extended_value == ZEND_RETURNS_FUNCTION
            and not getattr(value_ptr, "u2", 0) & IS_VAR_RET_REF
        )
    )


@handler("VAR|CV", "VAR|CV")
def ZEND_ASSIGN_REF_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 =& op2`. The value moves into a zend_reference, which both zvals then point to."""
    value_ptr = GET_PTR(OP2, BP_VAR_W)
    variable_ptr = GET_PTR(OP1, BP_VAR_IS)
    if value_ptr is None or variable_ptr is None:
        return THROW(_NO_CELL)
    if OP1.kind == IS_VAR and EX_VAR(OP1).type not in (IS_INDIRECT, IS_REFERENCE):
        return THROW("Cannot assign by reference to overloaded object")
    if is_plain_result(OP2, value_ptr):
        zend_error(E_NOTICE, "Only variables should be assigned by reference")
        if EG.exception is not None:
            return THROW(None)
        if EX_VAR(OP2).type == IS_INDIRECT:
            ZVAL_COPY(EX_VAR(OP2), value_ptr)
        return ZEND_ASSIGN_HANDLER(execute_data)
    if variable_ptr is EG.error_zval or value_ptr is EG.error_zval:
        variable_ptr = EG.uninitialized_zval
    else:
        zend_assign_to_variable_reference(variable_ptr, value_ptr)
    SET_RESULT(variable_ptr)
    FREE_PTR(OP1)
    FREE_PTR(OP2)
    return NEXT_OPCODE()


@handler("CONST|TMP|VAR|CV")
def ZEND_QM_ASSIGN_HANDLER(execute_data: ExecuteData) -> int:
    """Copies op1 to a temporary, as each branch of `? :` does."""
    value = GET(OP1)
    ZVAL_TAKE(RESULT(), value, OP1.kind)
    return NEXT_OPCODE()


@handler("TMPVAR")
def ZEND_FREE_HANDLER(execute_data: ExecuteData) -> int:
    """Lets go of a result that nothing uses."""
    FREE(OP1)
    return NEXT_OPCODE()


@handler("VAR", "UNUSED")
def ZEND_SEPARATE_HANDLER(execute_data: ExecuteData) -> int:
    """Before a call's result is written to: only a reference that was returned as one stays."""
    var_ptr = EX_VAR(OP1)
    if var_ptr.type == IS_REFERENCE:
        if var_ptr.value.refcount == 1 or not getattr(var_ptr, "u2", 0) & IS_VAR_RET_REF:
            ZVAL_UNREF(var_ptr)
    return NEXT_OPCODE()
