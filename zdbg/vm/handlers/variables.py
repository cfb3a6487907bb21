"""Variables that are found by name: `$$name`, globals, statics and static properties."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    BP_VAR_RW,
    BP_VAR_UNSET,
    BP_VAR_W,
    E_NOTICE,
    IS_CONST,
    IS_CONSTANT,
    IS_CV,
    IS_INDIRECT,
    IS_NULL,
    IS_REFERENCE,
    IS_TMP_VAR,
    IS_UNDEF,
    IS_UNUSED,
    ZEND_FETCH_ARG_MASK,
    ZEND_FETCH_CLASS_EXCEPTION,
    ZEND_FETCH_GLOBAL_LOCK,
    ZEND_FETCH_LOCAL,
    ZEND_FETCH_STATIC,
    ZEND_FETCH_TYPE_MASK,
    ZEND_ISSET,
    ZEND_QUICK_SET,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    CLASS_OPERAND,
    EX_VAR,
    FREE,
    GET,
    GET_UNDEF,
    HANDLE_EXCEPTION,
    IS_TRUTHY,
    JUMP,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    SMART_BRANCH,
    execute_data,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.opcodes import ZEND_BIND_GLOBAL
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.objects.constant_expressions import zval_update_constant_ex
from zdbg.vm.runtime.objects.properties import (
    zend_std_get_static_property,
    zend_std_unset_static_property,
)
from zdbg.vm.runtime.operations.assignment import (
    ZVAL_INDIRECT,
    bind_reference,
)
from zdbg.vm.runtime.operations.conversions import zval_get_string
from zdbg.vm.specialiser.definitions import handler, helper
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import SEND_MODE
from zdbg.vm.values.array import HashTable, ZendArray
from zdbg.vm.values.hash import (
    zend_hash_add_new,
    zend_hash_del_ind,
    zend_hash_find,
    zend_hash_update,
)
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.string import ZendString, zend_string_release
from zdbg.vm.values.zval import (
    Z_UNSET,
    ZVAL_COPY,
    ZVAL_DEREF,
    ZVAL_NULL,
    ZVAL_UNREF,
    Zval,
    new_zval,
)

_NAME, _CLASS = "CONST|TMPVAR|CV", "CONST|VAR|UNUSED"


def zend_get_target_symbol_table(execute_data: ExecuteData, fetch_type: int) -> HashTable:
    """The table of the global, the static or the local variables."""
    if fetch_type == ZEND_FETCH_STATIC:
        op_array = execute_data.op_array
        assert op_array.static_variables is not None
        if op_array.static_variables.refcount > 1:
            op_array.static_variables.refcount -= 1
            op_array.static_variables = zend_array_dup(op_array.static_variables)
        return op_array.static_variables
    if fetch_type == ZEND_FETCH_LOCAL:
        return zend_rebuild_symbol_table(execute_data)
    return EG.symbol_table


@macro
def target_table() -> HashTable:
    return zend_get_target_symbol_table(execute_data, opline.extended_value & ZEND_FETCH_TYPE_MASK)


def _missing_variable(table: ZendArray, name: ZendString, type: int) -> Zval:
    if type not in (BP_VAR_W, BP_VAR_IS):
        zend_error(E_NOTICE, f"Undefined variable: {name}")
    if type in (BP_VAR_W, BP_VAR_RW):
        return zend_hash_update(table, name, EG.uninitialized_zval)
    return EG.uninitialized_zval


@macro
def find_variable(type: int) -> Zval | None:
    """None if a static variable's first value could not be worked out."""
    name = OP1.literal.value if OP1.kind == IS_CONST else zval_get_string(GET_UNDEF(OP1))
    if OP1.kind == IS_CV and type != BP_VAR_IS:
        GET(OP1)
    table = target_table()
    retval = zend_hash_find(table, name)
    if retval is not None and retval.type == IS_INDIRECT:
        retval = retval.value
    if retval is None or retval.type == IS_UNDEF:
        retval = _missing_variable(table, name, type)
    elif retval.type >= IS_CONSTANT and not zval_update_constant_ex(retval, None):
        retval = None
    if OP1.kind != IS_CONST:
        zend_string_release(name)
    return retval


@macro
def find_static_property(silent: bool) -> Zval | None:
    ce = CLASS_OPERAND(OP2, ZEND_FETCH_CLASS_EXCEPTION)
    if ce is None:
        return None
    cache = execute_data.run_time_cache
    if OP1.kind == IS_CONST and cache[OP1.cache] is ce:
        return cache[OP1.cache + 1]
    name = zval_get_string(GET_UNDEF(OP1) if silent else GET(OP1))
    retval = zend_std_get_static_property(ce, name, silent)
    zend_string_release(name)
    if OP1.kind == IS_CONST and retval is not None:
        cache[OP1.cache] = ce
        cache[OP1.cache + 1] = retval
    return retval


@helper(_NAME, _CLASS)
def zend_fetch_var_address_helper(type: int, execute_data: ExecuteData) -> int:
    """Finds a variable or a static property by name. `type` says what is to be done with it."""
    if OP2.kind == IS_UNUSED:
        retval = find_variable(type)
    else:
        retval = find_static_property(False)
    if (
        OP1.kind & IS_TMP_VAR
        and opline.extended_value & ZEND_FETCH_TYPE_MASK != ZEND_FETCH_GLOBAL_LOCK
    ):
        FREE(OP1)
    if retval is None:
        return HANDLE_EXCEPTION()
    if type == BP_VAR_R or type == BP_VAR_IS:
        if retval.type == IS_REFERENCE and retval.value.refcount == 1:
            ZVAL_UNREF(retval)
        ZVAL_COPY(RESULT(), retval)
    else:
        ZVAL_INDIRECT(RESULT(), retval)
    return NEXT_OPCODE()


@handler(_NAME, _CLASS)
def ZEND_FETCH_R_HANDLER(execute_data: ExecuteData) -> int:
    """Reads the variable named op1, or the static property of class op2."""
    return zend_fetch_var_address_helper(BP_VAR_R, execute_data)


@handler(_NAME, _CLASS)
def ZEND_FETCH_W_HANDLER(execute_data: ExecuteData) -> int:
    """Finds or creates the variable named op1, for the next opline to write."""
    return zend_fetch_var_address_helper(BP_VAR_W, execute_data)


@handler(_NAME, _CLASS)
def ZEND_FETCH_RW_HANDLER(execute_data: ExecuteData) -> int:
    """Finds the variable named op1, for the next opline to read and write."""
    return zend_fetch_var_address_helper(BP_VAR_RW, execute_data)


@handler(_NAME, _CLASS)
def ZEND_FETCH_IS_HANDLER(execute_data: ExecuteData) -> int:
    """Reads the variable named op1 without a notice, for `isset` or `??`."""
    return zend_fetch_var_address_helper(BP_VAR_IS, execute_data)


@handler(_NAME, _CLASS)
def ZEND_FETCH_UNSET_HANDLER(execute_data: ExecuteData) -> int:
    """Finds the variable named op1, for the next opline to unset a part of."""
    return zend_fetch_var_address_helper(BP_VAR_UNSET, execute_data)


@macro
def is_by_ref_argument() -> bool:
    """For a FUNC_ARG fetch: whether the function being called takes this argument by reference."""
    assert execute_data.call is not None
    return SEND_MODE(execute_data.call.common, opline.extended_value & ZEND_FETCH_ARG_MASK) != 0


@handler(_NAME, _CLASS)
def ZEND_FETCH_FUNC_ARG_HANDLER(execute_data: ExecuteData) -> int:
    """Fetches an argument for a function that the compiler did not know: to write or to read."""
    if is_by_ref_argument():
        return zend_fetch_var_address_helper(BP_VAR_W, execute_data)
    return zend_fetch_var_address_helper(BP_VAR_R, execute_data)


@handler(_NAME, _CLASS)
def ZEND_UNSET_VAR_HANDLER(execute_data: ExecuteData) -> int:
    """`unset(op1)`. The variable is IS_UNDEF before its value loses a holder."""
    if OP1.kind == IS_CV and OP2.kind == IS_UNUSED and opline.extended_value & ZEND_QUICK_SET:
        var = EX_VAR(OP1)
        old = new_zval(var.type, var.value)
        var.type = IS_UNDEF
        Z_UNSET(old)
        return NEXT_OPCODE()
    name = zval_get_string(GET(OP1))
    if OP2.kind == IS_UNUSED:
        zend_hash_del_ind(target_table(), name)
    else:
        ce = CLASS_OPERAND(OP2, ZEND_FETCH_CLASS_EXCEPTION)
        if ce is not None:
            zend_std_unset_static_property(ce, name)
    zend_string_release(name)
    FREE(OP1)
    return NEXT_OPCODE()


@macro
def isset_or_empty(value: Zval | None) -> bool:
    """`isset` wants a value that is not null, and `empty` one that is missing or false."""
    if value is None:
        return not opline.extended_value & ZEND_ISSET
    if opline.extended_value & ZEND_ISSET:
        return ZVAL_DEREF(value).type > IS_NULL
    return not IS_TRUTHY(value)


@handler(_NAME, _CLASS)
def ZEND_ISSET_ISEMPTY_VAR_HANDLER(execute_data: ExecuteData) -> int:
    """`isset(op1)` or `empty(op1)`."""
    value: Zval | None
    if OP1.kind == IS_CV and OP2.kind == IS_UNUSED and opline.extended_value & ZEND_QUICK_SET:
        value = EX_VAR(OP1)
    elif OP2.kind == IS_UNUSED:
        value = find_variable(BP_VAR_IS)
    else:
        value = find_static_property(True)
    FREE(OP1)
    result = isset_or_empty(value)
    return SMART_BRANCH(result)


@handler("CV", "CONST")
def ZEND_BIND_GLOBAL_HANDLER(execute_data: ExecuteData) -> int:
    """`global $op2`: a reference to the global. Further ones in a row are bound as well."""
    bind_global(EX_VAR(OP1), OP2.literal.value)
    if opline.next.opcode == ZEND_BIND_GLOBAL:
        op = opline
        while op.next.opcode == ZEND_BIND_GLOBAL and EG.exception is None:
            op = op.next
            bind_global(execute_data.slots[op.op1_slot], op.op2_literal.value)
        return JUMP(opline.target)
    return NEXT_OPCODE()


def bind_global(variable_ptr: Zval, varname: ZendString) -> None:
    value = zend_hash_find(EG.symbol_table, varname)
    if value is None:
        value = zend_hash_add_new(EG.symbol_table, varname, EG.uninitialized_zval)
    elif value.type == IS_INDIRECT:
        value = value.value
        if value.type == IS_UNDEF:
            ZVAL_NULL(value)
    bind_reference(variable_ptr, value)
