"""Building the array of an `array(...)` expression, one element at a time."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_W,
    E_WARNING,
    IS_CV,
    IS_DOUBLE,
    IS_RESOURCE,
    IS_TMP_VAR,
    IS_UNUSED,
    IS_VAR,
    ZEND_ARRAY_ELEMENT_REF,
    ZEND_ARRAY_NOT_PACKED,
    ZEND_ARRAY_SIZE_SHIFT,
)
from zdbg.vm.handlers.operands import (
    FREE,
    FREE_PTR,
    GET,
    GET_PTR,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    THROW,
    Operand,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.operations.assignment import ZVAL_TAKE
from zdbg.vm.runtime.operations.dimensions import is_string_key, offset_key
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import ZendArray, zend_new_array
from zdbg.vm.values.buckets import zend_hash_real_init
from zdbg.vm.values.hash import (
    find_bytes,
    zend_hash_add_new,
    zend_hash_key_update,
    zend_hash_next_index_insert,
    zend_hash_update,
)
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.zval import (
    ZVAL_ARR,
    ZVAL_DEREF,
    ZVAL_MAKE_REF,
    Zval,
    i_zval_ptr_dtor,
    zval_ptr_dtor_nogc,
)

_KEY = "CONST|TMPVAR|UNUSED|CV"


@handler("CONST|TMP|VAR|UNUSED|CV", _KEY)
def ZEND_INIT_ARRAY_HANDLER(execute_data: ExecuteData) -> int:
    """Makes an array of the size that the compiler counted, and adds its first element."""
    if OP1.kind == IS_UNUSED:
        ZVAL_ARR(RESULT(), zend_new_array())
        return NEXT_OPCODE()
    ht = zend_new_array(opline.extended_value >> ZEND_ARRAY_SIZE_SHIFT)
    ZVAL_ARR(RESULT(), ht)
    if OP2.kind == IS_UNUSED or opline.extended_value & ZEND_ARRAY_NOT_PACKED:
        zend_hash_real_init(ht, not opline.extended_value & ZEND_ARRAY_NOT_PACKED)
    return ZEND_ADD_ARRAY_ELEMENT_HANDLER(execute_data)


@handler("CONST|TMP|VAR|CV", _KEY)
def ZEND_ADD_ARRAY_ELEMENT_HANDLER(execute_data: ExecuteData) -> int:
    """Adds the value op1, under the key op2 or the next free one, to the array being built."""
    ht = RESULT().value
    if OP1.kind & (IS_VAR | IS_CV) and opline.extended_value & ZEND_ARRAY_ELEMENT_REF:
        expr_ptr = GET_PTR(OP1, BP_VAR_W)
        if expr_ptr is None:
            zval_ptr_dtor_nogc(RESULT())
            return THROW("Cannot create references to/from string offsets")
        ZVAL_MAKE_REF(expr_ptr)
        element = to_zval(expr_ptr)
        FREE_PTR(OP1)
    else:
        element = own_value(OP1)
    if OP2.kind == IS_UNUSED:
        zend_hash_next_index_insert(ht, element)
        return NEXT_OPCODE()
    offset = GET(OP2)
    if not is_string_key(offset, OP2.kind):
        _add_by_any_key(ht, offset, element)
    elif find_bytes(ht, offset.value.val) is None:
        zend_hash_add_new(ht, offset.value, element)
    else:
        zend_hash_update(ht, offset.value, element)
    FREE(OP2)
    return NEXT_OPCODE()


@macro
def own_value(op: Operand) -> Zval:
    """A zval whose value may be moved elsewhere: the operand itself if that needs no copy."""
    value = GET(op)
    if op.kind == IS_TMP_VAR or value.type <= IS_DOUBLE:
        return value
    copy = Zval()
    ZVAL_TAKE(copy, value, op.kind)
    return copy


def _add_by_any_key(array: ZendArray, offset: Zval, element: Zval) -> None:
    key = offset_key(offset)
    if key is None or ZVAL_DEREF(offset).type == IS_RESOURCE:
        zend_error(E_WARNING, "Illegal offset type")
        i_zval_ptr_dtor(element)
    else:
        zend_hash_key_update(array, key, element)
