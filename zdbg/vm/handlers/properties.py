"""`$object->name`: reading, writing, testing and unsetting.

Each opline with a literal name remembers the class that it last saw, and the property's slot in it.
Anything else goes to the object's handlers.
"""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    BP_VAR_RW,
    BP_VAR_UNSET,
    BP_VAR_W,
    E_NOTICE,
    E_WARNING,
    IS_CONST,
    IS_INDIRECT,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_TMP_VAR,
    IS_UNDEF,
    IS_UNUSED,
    IS_VAR,
    ZEND_ISSET,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.elements import free_container
from zdbg.vm.handlers.operands import (
    DEREF,
    FREE,
    FREE_PTR,
    GET,
    GET_CONTAINER,
    GET_UNDEF,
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
    execute_data,
    opline,
)
from zdbg.vm.handlers.variables import is_by_ref_argument
from zdbg.vm.macro import build, macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.objects.creation import object_init
from zdbg.vm.runtime.operations.assignment import (
    ZVAL_INDIRECT,
    is_empty_container,
    zend_assign_to_variable,
)
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.object_handlers import DYNAMIC_PROPERTY, CacheSlot
from zdbg.vm.values.hash import find_bytes
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import SEPARATE_ZVAL_NOREF, ZVAL_DUP
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_DEREF,
    ZVAL_NULL,
    ZVAL_UNREF,
    Zval,
    i_zval_ptr_dtor,
    new_zval,
    zval_ptr_dtor_nogc,
)

_WRITABLE, _NAME = "VAR|UNUSED|CV", "CONST|TMPVAR|CV"


@macro
def PROPERTY_CACHE() -> CacheSlot:
    return (execute_data.run_time_cache, OP2.cache) if OP2.kind == IS_CONST else None


@macro
def _object_operand() -> ZendObject | None:
    if OP1.kind == IS_UNUSED:
        return execute_data.this
    container = GET_UNDEF(OP1)
    if OP1.kind & IS_VAR and container.type == IS_INDIRECT and container.value is not None:
        container = container.value
    container = DEREF(OP1, container)
    if container.type != IS_OBJECT:
        return None
    return container.value


@macro
def CACHED_PROPERTY(type: int) -> Zval | None:
    """The property's cell, if the object is of the remembered class and the property is set."""
    if OP2.kind != IS_CONST or OP1.kind == IS_CONST:
        return None
    zobj = _object_operand()
    if zobj is None or zobj.ce is not execute_data.run_time_cache[OP2.cache]:
        return None
    slot = execute_data.run_time_cache[OP2.cache + 1]
    if slot != DYNAMIC_PROPERTY:
        cell = zobj.properties_table[slot]
        if cell.type == IS_UNDEF:
            return None
        return cell
    if zobj.properties is None or (type != BP_VAR_R and zobj.properties.refcount > 1):
        return None
    return find_bytes(zobj.properties, OP2.literal.value.val)


@macro
def PROPERTY_SHORTCUT() -> Zval | None:
    """The cell that `+=` or `++` changes. C has no such shortcut: it always asks the object."""
    if build.exact:
        return None
    return CACHED_PROPERTY(BP_VAR_RW)


@macro
def read_property_slowly(type: int) -> int:
    container = GET_CONTAINER(OP1, type)
    if container is None:
        return NO_CONTAINER("")
    container = DEREF(OP1, container)
    offset = GET(OP2)
    result = RESULT()
    if container.type == IS_OBJECT:
        read = container.value.handlers.read_property
        retval = read(container, offset, type, PROPERTY_CACHE(), result)
        if retval is not result:
            ZVAL_COPY(result, retval)
    else:
        if type == BP_VAR_R:
            zend_error(E_NOTICE, "Trying to get property of non-object")
        ZVAL_NULL(result)
    FREE(OP2)
    FREE(OP1)
    return NEXT_OPCODE()


@handler("CONST|TMP|VAR|UNUSED|CV", _NAME)
def ZEND_FETCH_OBJ_R_HANDLER(execute_data: ExecuteData) -> int:
    """Reads `op1->op2`. An unused op1 is `$this`."""
    retval = CACHED_PROPERTY(BP_VAR_R)
    if retval is None:
        return read_property_slowly(BP_VAR_R)
    ZVAL_COPY(RESULT(), retval)
    FREE(OP1)
    return NEXT_OPCODE()


@handler("CONST|TMPVAR|UNUSED|CV", _NAME)
def ZEND_FETCH_OBJ_IS_HANDLER(execute_data: ExecuteData) -> int:
    """Reads `op1->op2` without a notice, for `isset` or `??`."""
    retval = CACHED_PROPERTY(BP_VAR_R)
    if retval is None:
        return read_property_slowly(BP_VAR_IS)
    ZVAL_COPY(RESULT(), retval)
    FREE(OP1)
    return NEXT_OPCODE()


def become_object(container: Zval) -> bool:
    """Turns null, false or "" into a stdClass, as writing a property does."""
    if container is EG.error_zval or not is_empty_container(container):
        return False
    zval_ptr_dtor_nogc(container)
    object_init(container)
    return True


def zend_fetch_property_address(
    result: Zval, container: Zval, prop_ptr: Zval, cache_slot: CacheSlot, type: int
) -> None:
    """Points `result` at a property, or gives it what __get returns."""
    container = ZVAL_DEREF(container)
    if container.type != IS_OBJECT and (type == BP_VAR_UNSET or not become_object(container)):
        if container is not EG.error_zval:
            zend_error(E_WARNING, "Attempt to modify property of non-object")
        ZVAL_INDIRECT(result, EG.error_zval)
        return
    handlers = container.value.handlers
    ptr = handlers.get_property_ptr_ptr(container, prop_ptr, type, cache_slot)
    ptr = ptr or handlers.read_property(container, prop_ptr, type, cache_slot, result)
    if ptr is not result:
        ZVAL_INDIRECT(result, ptr)
    elif result.type == IS_REFERENCE and result.value.refcount == 1:
        ZVAL_UNREF(result)


@macro
def fetch_property(type: int) -> int:
    retval = CACHED_PROPERTY(type)
    if retval is not None:
        ZVAL_INDIRECT(RESULT(), retval)
    else:
        property = GET(OP2)
        container = GET_CONTAINER(OP1, type)
        if container is None:
            return NO_CONTAINER("Cannot use string offset as an object")
        zend_fetch_property_address(RESULT(), container, property, PROPERTY_CACHE(), type)
        FREE(OP2)
    free_container()
    return NEXT_OPCODE()


@handler(_WRITABLE, _NAME)
def ZEND_FETCH_OBJ_W_HANDLER(execute_data: ExecuteData) -> int:
    """Finds or creates `op1->op2`, for the next opline to write."""
    return fetch_property(BP_VAR_W)


@handler(_WRITABLE, _NAME)
def ZEND_FETCH_OBJ_RW_HANDLER(execute_data: ExecuteData) -> int:
    """Finds `op1->op2`, for the next opline to read and write."""
    return fetch_property(BP_VAR_RW)


@handler(_WRITABLE, _NAME)
def ZEND_FETCH_OBJ_UNSET_HANDLER(execute_data: ExecuteData) -> int:
    """Finds `op1->op2`, for the next opline to unset a part of."""
    return fetch_property(BP_VAR_UNSET)


@handler("CONST|TMP|VAR|UNUSED|CV", _NAME)
def ZEND_FETCH_OBJ_FUNC_ARG_HANDLER(execute_data: ExecuteData) -> int:
    """`op1->op2` as an argument of a function that the compiler did not know."""
    if not is_by_ref_argument():
        return ZEND_FETCH_OBJ_R_HANDLER(execute_data)
    if OP1.kind & (IS_CONST | IS_TMP_VAR):
        return THROW("Cannot use temporary expression in write context")
    return fetch_property(BP_VAR_W)


@handler(_WRITABLE, _NAME)
def ZEND_ASSIGN_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`op1->op2 = value`, with the value in the next opline. Objects are never separated."""
    assign_to_property()
    FREE_PTR(OP1)
    return SKIP_OP_DATA()


@macro
def assign_to_property() -> None:
    """Fast code writes a remembered property itself, where C calls zend_assign_to_object."""
    property = CACHED_PROPERTY(BP_VAR_W)
    if property is not None and not build.exact:
        value = zend_assign_to_variable(property, GET(OP_DATA), OP_DATA.kind)
        SET_RESULT(value)
        return
    object = GET_CONTAINER(OP1, BP_VAR_W)
    if object is None:
        NO_CONTAINER("Cannot use string offset as an array")
        return
    name = GET(OP2)
    value = GET(OP_DATA)
    retval = RESULT() if opline.result_used else None
    zend_assign_to_object(retval, object, name, value, OP_DATA.kind, PROPERTY_CACHE(), property)
    if property is None:
        FREE(OP_DATA)
    FREE(OP2)


def zend_assign_to_object(
    retval: Zval | None,
    object: Zval,
    property_name: Zval,
    value: Zval,
    value_type: int,
    cache_slot: CacheSlot,
    property: Zval | None,
) -> None:
    """Gives a remembered property the value, or else lends it to the object's handlers."""
    if property is not None:
        value = zend_assign_to_variable(property, value, value_type)
        if retval is not None:
            ZVAL_COPY(retval, value)
        return
    object, value = ZVAL_DEREF(object), ZVAL_DEREF(value)
    if object.type != IS_OBJECT and not _make_assignable(object):
        if retval is not None:
            ZVAL_NULL(retval)
        return
    copy = new_zval()
    if value_type == IS_CONST:
        ZVAL_DUP(copy, value)
        value = copy
    object.value.handlers.write_property(object, property_name, value, cache_slot)
    if retval is not None and EG.exception is None:
        ZVAL_COPY(retval, value)
    zval_ptr_dtor_nogc(copy)


def _make_assignable(container: Zval) -> bool:
    if not become_object(container):
        if container is not EG.error_zval:
            zend_error(E_WARNING, "Attempt to assign property of non-object")
        return False
    created = container.value
    created.refcount += 1  # an error handler may unset the variable
    zend_error(E_WARNING, "Creating default object from empty value")
    created.refcount -= 1
    if not created.refcount:
        created.destroy()
    return bool(created.refcount) and container.type == IS_OBJECT


def property_to_update(
    container: Zval, member: Zval, cache_slot: CacheSlot, verb: str
) -> Zval | None:
    """The cell that `+=` or `++` changes: EG.error_zval after a warning, None if it needs __get."""
    container = ZVAL_DEREF(container)
    if container.type != IS_OBJECT:
        if not become_object(container):
            zend_error(E_WARNING, f"Attempt to {verb} property of non-object")
            return EG.error_zval
        zend_error(E_WARNING, "Creating default object from empty value")
        if container.type != IS_OBJECT:
            return EG.error_zval
    return container.value.handlers.get_property_ptr_ptr(container, member, BP_VAR_RW, cache_slot)


def update_overloaded(
    container: Zval,
    member: Zval,
    cache_slot: CacheSlot,
    change: Callable[[Zval, Zval, Zval], int],
    operand: Zval,
) -> Zval:
    """Reads with __get, changes the value and writes it with __set. The caller owns the result."""
    holder, read, value = to_zval(ZVAL_DEREF(container)), new_zval(), new_zval(IS_NULL)
    handlers = holder.value.handlers
    old = handlers.read_property(holder, member, BP_VAR_R, cache_slot, read)
    if EG.exception is None:
        if old is not read:
            ZVAL_COPY(read, old)
        cell = ZVAL_DEREF(read)
        SEPARATE_ZVAL_NOREF(cell)
        change(cell, cell, operand)
        handlers.write_property(holder, member, cell, cache_slot)
        ZVAL_COPY(value, cell)
    zval_ptr_dtor_nogc(read)
    i_zval_ptr_dtor(holder)
    return value


@handler(_WRITABLE, _NAME)
def ZEND_UNSET_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`unset(op1->op2)`."""
    container = GET_CONTAINER(OP1, BP_VAR_UNSET)
    if container is None:
        return NO_CONTAINER("Cannot unset string offsets")
    container = ZVAL_DEREF(container)
    offset = GET(OP2)
    if container.type == IS_OBJECT:
        container.value.handlers.unset_property(container, offset, PROPERTY_CACHE())
    FREE(OP2)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@handler("CONST|TMPVAR|UNUSED|CV", _NAME)
def ZEND_ISSET_ISEMPTY_PROP_OBJ_HANDLER(execute_data: ExecuteData) -> int:
    """`isset(op1->op2)` or `empty(op1->op2)`."""
    container = GET_CONTAINER(OP1, BP_VAR_IS)
    if container is None:
        return NO_CONTAINER("")
    container = DEREF(OP1, container)
    offset = GET(OP2)
    result = check_empty = not opline.extended_value & ZEND_ISSET
    if container.type == IS_OBJECT:
        has_property = container.value.handlers.has_property
        result = check_empty != bool(has_property(container, offset, check_empty, PROPERTY_CACHE()))
    FREE(OP2)
    FREE(OP1)
    return SMART_BRANCH(result)
