"""`+=` and its kin: on a variable, an element or a property, as `extended_value` says."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from zdbg.vm.constants import (
    BP_VAR_R,
    BP_VAR_RW,
    E_WARNING,
    IS_ARRAY,
    IS_DOUBLE,
    IS_NULL,
    IS_OBJECT,
    IS_UNUSED,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    DEREF,
    FREE,
    FREE_PTR,
    GET,
    GET_CONTAINER,
    GET_DIM,
    GET_PTR,
    KEEP_RESULT,
    NEXT_OPCODE,
    NO_CONTAINER,
    OP1,
    OP2,
    OP_DATA,
    SET_RESULT,
    SKIP_OP_DATA,
    THROW,
    execute_data,
    opline,
)
from zdbg.vm.handlers.properties import (
    PROPERTY_CACHE,
    PROPERTY_SHORTCUT,
    property_to_update,
    update_overloaded,
)
from zdbg.vm.macro import macro
from zdbg.vm.opcodes import ZEND_ASSIGN_DIM
from zdbg.vm.runtime.core.errors import zend_error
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
    bitwise_or_function,
    bitwise_xor_function,
    shift_left_function,
    shift_right_function,
)
from zdbg.vm.runtime.operations.concat import concat_function
from zdbg.vm.runtime.operations.dimensions import (
    fetch_for_write,
    zend_fetch_dimension_address_RW,
)
from zdbg.vm.specialiser.definitions import handler, helper
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.separation import SEPARATE_ZVAL_NOREF
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, i_zval_ptr_dtor, new_zval

_TARGET, _NAME, _ANY = "VAR|UNUSED|CV", "CONST|TMPVAR|CV", "CONST|TMPVAR|UNUSED|CV"
_NO_CELL = "Cannot use assign-op operators with overloaded objects nor string offsets"
BinaryOp: TypeAlias = Callable[[Zval, Zval, Zval], int]


@macro
def assign_op(binary_op: BinaryOp) -> int:
    if OP1.kind != IS_UNUSED and OP2.kind != IS_UNUSED and opline.extended_value == 0:
        return zend_binary_assign_op_helper(binary_op, execute_data)
    if OP2.kind == IS_UNUSED or opline.extended_value == ZEND_ASSIGN_DIM:
        return zend_binary_assign_op_dim_helper(binary_op, execute_data)
    return zend_binary_assign_op_obj_helper(binary_op, execute_data)


@macro
def unshared(cell: Zval) -> Zval:
    """The operator writes its result over its own first operand, which nobody else may see."""
    inner = ZVAL_DEREF(cell)
    SEPARATE_ZVAL_NOREF(inner)
    return inner


@helper("VAR|CV", _NAME)
def zend_binary_assign_op_helper(binary_op: BinaryOp, execute_data: ExecuteData) -> int:
    """`op1 += op2`, or another operator, on a variable."""
    value = GET(OP2)
    var_ptr = GET_PTR(OP1, BP_VAR_RW)
    if var_ptr is None:
        return THROW(_NO_CELL)
    if var_ptr.type > IS_DOUBLE:
        var_ptr = unshared(var_ptr)
    if var_ptr is not EG.error_zval:
        binary_op(var_ptr, var_ptr, value)
    SET_RESULT(var_ptr)
    FREE(OP2)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@helper(_TARGET, _ANY)
def zend_binary_assign_op_dim_helper(binary_op: BinaryOp, execute_data: ExecuteData) -> int:
    """`op1[op2] += value`, with the value in the next opline."""
    container = GET_CONTAINER(OP1, BP_VAR_RW)
    if container is None:
        return NO_CONTAINER("Cannot use string offset as an array")
    container = DEREF(OP1, container)
    dim = GET_DIM(OP2)
    if container.type == IS_OBJECT:
        value = GET(OP_DATA)
        KEEP_RESULT(_assign_op_overloaded_element(container, dim, value, binary_op))
    else:
        if container.type == IS_ARRAY:
            var_ptr: Zval | None = fetch_for_write(container, dim, OP2.kind, BP_VAR_RW)
        else:
            var_ptr = _fetch_for_update(container, dim, OP2.kind)
        value = GET(OP_DATA)
        if var_ptr is None:
            return THROW(_NO_CELL)
        if var_ptr.type > IS_DOUBLE:
            var_ptr = unshared(var_ptr)
        if var_ptr is not EG.error_zval:
            binary_op(var_ptr, var_ptr, value)
        SET_RESULT(var_ptr)
    FREE(OP2)
    FREE(OP_DATA)
    FREE_PTR(OP1)
    return SKIP_OP_DATA()


def _fetch_for_update(container: Zval, dim: Zval | None, dim_type: int) -> Zval | None:
    found = new_zval()
    zend_fetch_dimension_address_RW(found, container, dim, dim_type)
    return found.value


def _assign_op_overloaded_element(
    container: Zval, dim: Zval | None, value: Zval, binary_op: BinaryOp
) -> Zval:
    """Reads with offsetGet and writes with offsetSet. The caller owns the result."""
    handlers, read, result = container.value.handlers, new_zval(), new_zval(IS_NULL)
    old = handlers.read_dimension(container, dim, BP_VAR_R, read)
    if old is None:
        zend_error(E_WARNING, "Attempt to assign property of non-object")
        return result
    binary_op(result, ZVAL_DEREF(old), value)
    handlers.write_dimension(container, dim, result)
    i_zval_ptr_dtor(read)
    return result


@helper(_TARGET, _NAME)
def zend_binary_assign_op_obj_helper(binary_op: BinaryOp, execute_data: ExecuteData) -> int:
    """`op1->op2 += value`, with the value in the next opline."""
    zptr = PROPERTY_SHORTCUT()
    if zptr is not None:
        value = GET(OP_DATA)
    else:
        object = GET_CONTAINER(OP1, BP_VAR_RW)
        if object is None:
            return NO_CONTAINER("Cannot use string offset as an object")
        property = GET(OP2)
        value = GET(OP_DATA)
        zptr = property_to_update(object, property, PROPERTY_CACHE(), "assign")
    if zptr is not None:
        if zptr.type > IS_DOUBLE:
            zptr = unshared(zptr)
        if zptr is not EG.error_zval:
            binary_op(zptr, zptr, value)
        SET_RESULT(zptr)
    else:
        assert object is not None
        KEEP_RESULT(update_overloaded(object, property, PROPERTY_CACHE(), binary_op, value))
    FREE(OP_DATA)
    FREE(OP2)
    FREE_PTR(OP1)
    return SKIP_OP_DATA()


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_ADD_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 += op2`."""
    return assign_op(add_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_SUB_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 -= op2`."""
    return assign_op(sub_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_MUL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 *= op2`."""
    return assign_op(mul_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_DIV_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 /= op2`."""
    return assign_op(div_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_MOD_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 %= op2`."""
    return assign_op(mod_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_POW_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 **= op2`."""
    return assign_op(pow_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_SL_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 <<= op2`."""
    return assign_op(shift_left_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_SR_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 >>= op2`."""
    return assign_op(shift_right_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_CONCAT_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 .= op2`. A string with one holder grows in place."""
    return assign_op(concat_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_BW_OR_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 |= op2`."""
    return assign_op(bitwise_or_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_BW_AND_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 &= op2`."""
    return assign_op(bitwise_and_function)


@handler(_TARGET, _ANY)
def ZEND_ASSIGN_BW_XOR_HANDLER(execute_data: ExecuteData) -> int:
    """`op1 ^= op2`."""
    return assign_op(bitwise_xor_function)
