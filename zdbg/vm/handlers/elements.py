"""`$container[$dim]`: reading, writing, testing and unsetting."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    BP_VAR_RW,
    BP_VAR_UNSET,
    BP_VAR_W,
    E_WARNING,
    IS_ARRAY,
    IS_CONST,
    IS_DOUBLE,
    IS_INDIRECT,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_STRING,
    IS_TMP_VAR,
    IS_UNUSED,
    IS_VAR,
    ZEND_ISSET,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    DEREF,
    EX_VAR,
    FREE,
    FREE_PTR,
    GET,
    GET_CONTAINER,
    GET_DEREF,
    GET_DIM,
    GET_PTR,
    GET_UNDEF,
    KEEP_RESULT,
    NEXT_OPCODE,
    NO_CONTAINER,
    OP1,
    OP2,
    OP_DATA,
    RESULT,
    SET_RESULT,
    SKIP_OP_DATA,
    SMART_BRANCH,
    THROW,
    opline,
)
from zdbg.vm.handlers.variables import is_by_ref_argument, isset_or_empty
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.operations.assignment import zend_assign_to_variable
from zdbg.vm.runtime.operations.conversions import zval_get_long
from zdbg.vm.runtime.operations.dimensions import (
    become_array,
    fetch_dimension,
    fetch_for_write,
    is_string_key,
    offset_key,
    string_offset,
    zend_assign_to_string_offset,
    zend_fetch_dimension_address_read,
    zend_fetch_dimension_address_read_IS,
    zend_fetch_dimension_address_read_R,
)
from zdbg.vm.runtime.operations.numeric import parse_number
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import HashTable, ZendArray
from zdbg.vm.values.hash import (
    zend_hash_find,
    zend_hash_index_find,
    zend_hash_key_del,
    zend_hash_key_find,
)
from zdbg.vm.values.separation import SEPARATE_ARRAY, ZVAL_DUP
from zdbg.vm.values.string import ZSTR_VIEW
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_DEREF, ZVAL_NULL, Zval, new_zval, zval_ptr_dtor_nogc

_READABLE, _WRITABLE = "CONST|TMPVAR|CV", "VAR|CV"
_DIM, _DIM_OR_APPEND = "CONST|TMPVAR|CV", "CONST|TMPVAR|UNUSED|CV"
_NOT_AN_ARRAY = "Cannot use string offset as an array"


@handler(_READABLE, _DIM)
def ZEND_FETCH_DIM_R_HANDLER(execute_data: ExecuteData) -> int:
    """Reads `op1[op2]`. The result shares the element's value."""
    container = GET(OP1)
    dim = GET(OP2)
    zend_fetch_dimension_address_read_R(RESULT(), container, dim, OP2.kind)
    FREE(OP2)
    FREE(OP1)
    return NEXT_OPCODE()


@handler(_READABLE, _DIM)
def ZEND_FETCH_DIM_IS_HANDLER(execute_data: ExecuteData) -> int:
    """Reads `op1[op2]` without a notice, for `isset` or `??`."""
    container = GET_UNDEF(OP1)
    dim = GET(OP2)
    zend_fetch_dimension_address_read_IS(RESULT(), container, dim, OP2.kind)
    FREE(OP2)
    FREE(OP1)
    return NEXT_OPCODE()


@macro
def free_container() -> None:
    """A temporary container that is about to go leaves the result a value, not a pointer."""
    if OP1.kind == IS_VAR and EX_VAR(OP1).type != IS_INDIRECT:
        result, container = RESULT(), EX_VAR(OP1)
        dying = container.type > IS_DOUBLE and container.value.refcount == 1
        if dying and result.type == IS_INDIRECT and result.value is not None:
            ZVAL_COPY(result, result.value)
        FREE(OP1)


@macro
def fetch_element(type: int) -> int:
    container = GET_CONTAINER(OP1, type)
    if container is None:
        return THROW(_NOT_AN_ARRAY)
    dim = GET_DIM(OP2)
    fetch_dimension(RESULT(), container, dim, OP2.kind, type)
    FREE(OP2)
    free_container()
    return NEXT_OPCODE()


@handler(_WRITABLE, _DIM_OR_APPEND)
def ZEND_FETCH_DIM_W_HANDLER(execute_data: ExecuteData) -> int:
    """Finds or creates `op1[op2]`, for the next opline to write. A shared array is separated."""
    return fetch_element(BP_VAR_W)


@handler(_WRITABLE, _DIM_OR_APPEND)
def ZEND_FETCH_DIM_RW_HANDLER(execute_data: ExecuteData) -> int:
    """Finds `op1[op2]`, for the next opline to read and write."""
    return fetch_element(BP_VAR_RW)


@handler(_WRITABLE, _DIM)
def ZEND_FETCH_DIM_UNSET_HANDLER(execute_data: ExecuteData) -> int:
    """Finds `op1[op2]`, for the next opline to unset a part of."""
    return fetch_element(BP_VAR_UNSET)


@handler("CONST|TMP|VAR|CV", _DIM_OR_APPEND)
def ZEND_FETCH_DIM_FUNC_ARG_HANDLER(execute_data: ExecuteData) -> int:
    """`op1[op2]` as an argument of a function that the compiler did not know."""
    if is_by_ref_argument():
        if OP1.kind & (IS_CONST | IS_TMP_VAR):
            return THROW("Cannot use temporary expression in write context")
        return fetch_element(BP_VAR_W)
    if OP2.kind == IS_UNUSED:
        return THROW("Cannot use [] for reading")
    return ZEND_FETCH_DIM_R_HANDLER(execute_data)


@handler(_READABLE, "CONST")
def ZEND_FETCH_LIST_HANDLER(execute_data: ExecuteData) -> int:
    """Reads one element for `list()`, and keeps op1 for the next. A string gives null."""
    container = GET_DEREF(OP1)
    if container.type == IS_STRING:
        ZVAL_NULL(RESULT())
        return NEXT_OPCODE()
    if container.type == IS_ARRAY:
        value = zend_hash_index_find(container.value, OP2.literal.value)
        if value is not None:
            ZVAL_COPY(RESULT(), value)
            return NEXT_OPCODE()
    zend_fetch_dimension_address_read(RESULT(), container, OP2.literal, IS_CONST, BP_VAR_R)
    return NEXT_OPCODE()


@handler(_WRITABLE, _DIM_OR_APPEND)
def ZEND_ASSIGN_DIM_HANDLER(execute_data: ExecuteData) -> int:
    """`op1[op2] = value`, with the value in the next opline. A shared array is separated first."""
    object_ptr = GET_PTR(OP1, BP_VAR_IS)
    if object_ptr is None:
        return THROW(_NOT_AN_ARRAY)
    object_ptr = ZVAL_DEREF(object_ptr)
    if object_ptr.type != IS_ARRAY and not become_array(object_ptr):
        return assign_to_non_array(object_ptr)
    dim = GET_DIM(OP2)
    variable_ptr = fetch_for_write(object_ptr, dim, OP2.kind, BP_VAR_W)
    FREE(OP2)
    value = GET(OP_DATA)
    if variable_ptr is EG.error_zval:
        FREE(OP_DATA)
        value = variable_ptr
    else:
        value = zend_assign_to_variable(variable_ptr, value, OP_DATA.kind)
    SET_RESULT(value)
    FREE_PTR(OP1)
    return SKIP_OP_DATA()


@macro
def assign_to_non_array(object_ptr: Zval) -> int:
    if object_ptr.type == IS_STRING and OP2.kind == IS_UNUSED:
        return THROW("[] operator not supported for strings")
    if object_ptr.type not in (IS_STRING, IS_OBJECT) and object_ptr is not EG.error_zval:
        zend_error(E_WARNING, "Cannot use a scalar value as an array")
    dim = GET_DIM(OP2)
    result = new_zval(IS_NULL)
    offset = 0
    if object_ptr.type == IS_STRING:
        assert dim is not None
        offset = string_offset(dim, BP_VAR_W) or 0
    value = GET_DEREF(OP_DATA)
    if object_ptr.type == IS_STRING:
        zend_assign_to_string_offset(object_ptr, offset, value, result)
    elif object_ptr.type == IS_OBJECT:
        retval = result if opline.result_used else None
        zend_assign_to_object_dim(retval, object_ptr, dim, value, OP_DATA.kind)
    KEEP_RESULT(result)
    FREE(OP_DATA)
    FREE(OP2)
    FREE_PTR(OP1)
    return SKIP_OP_DATA()


def zend_assign_to_object_dim(
    retval: Zval | None, object: Zval, property_name: Zval | None, value: Zval, value_type: int
) -> None:
    """Calls offsetSet, which gets a copy of a literal and borrows anything else."""
    copy = new_zval()
    if value_type == IS_CONST:
        ZVAL_DUP(copy, value)
        value = copy
    object.value.handlers.write_dimension(object, property_name, value)
    if retval is not None:
        ZVAL_COPY(retval, value)
    zval_ptr_dtor_nogc(copy)


@handler("VAR|UNUSED|CV", _DIM)
def ZEND_UNSET_DIM_HANDLER(execute_data: ExecuteData) -> int:
    """`unset(op1[op2])`. The bucket stays behind as a hole, unless it was the last."""
    container = GET_CONTAINER(OP1, BP_VAR_UNSET)
    if container is None:
        return NO_CONTAINER("Cannot unset string offsets")
    container = ZVAL_DEREF(container)
    offset = GET(OP2)
    if container.type == IS_ARRAY:
        SEPARATE_ARRAY(container)
        any_key = (
            offset.value
            if offset.type == IS_LONG or is_string_key(offset, OP2.kind)
            else offset_key(offset)
        )
        if any_key is None:
            zend_error(E_WARNING, "Illegal offset type in unset")
        else:
            zend_hash_key_del(container.value, any_key)
    elif container.type == IS_OBJECT:
        container.value.handlers.unset_dimension(container, offset)
    elif container.type == IS_STRING:
        zend_throw_error("Cannot unset string offsets")
    FREE(OP2)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@handler("CONST|TMPVAR|UNUSED|CV", _DIM)
def ZEND_ISSET_ISEMPTY_DIM_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`isset(op1[op2])` or `empty(op1[op2])`."""
    container = GET_CONTAINER(OP1, BP_VAR_IS)
    if container is None:
        return NO_CONTAINER("")
    container = DEREF(OP1, container)
    offset = GET(OP2)
    if container.type == IS_ARRAY:
        result = isset_or_empty(find_element(container.value, offset, OP2.kind))
    elif opline.extended_value & ZEND_ISSET:
        result = _has_offset(container, offset, False)
    else:
        result = not _has_offset(container, offset, True)
    FREE(OP2)
    FREE(OP1)
    return SMART_BRANCH(result)


@macro
def find_element(ht: HashTable, offset: Zval, offset_type: int) -> Zval | None:
    if offset.type == IS_LONG:
        return zend_hash_index_find(ht, offset.value)
    if is_string_key(offset, offset_type):
        value = zend_hash_find(ht, offset.value)
        return value.value if value is not None and value.type == IS_INDIRECT else value
    return _find_by_any_key(ht, offset)


def _find_by_any_key(ht: ZendArray, offset: Zval) -> Zval | None:
    key = offset_key(offset)
    if key is None:
        zend_error(E_WARNING, "Illegal offset type in isset or empty")
        return None
    return zend_hash_key_find(ht, key)


def _has_offset(container: Zval, offset: Zval, must_be_true: bool) -> bool:
    if container.type == IS_OBJECT:
        return container.value.handlers.has_dimension(container, offset, must_be_true)
    if container.type != IS_STRING:
        return False
    offset = ZVAL_DEREF(offset)
    if offset.type > IS_STRING:
        return False
    if offset.type == IS_STRING and not isinstance(parse_number(offset.value.val, 0), int):
        return False
    position = offset.value if offset.type == IS_LONG else zval_get_long(offset)
    view = ZSTR_VIEW(container.value)
    return 0 <= position < len(view) and not (must_be_true and view[position] == ord("0"))
