"""What `$container[$dim]` means for arrays, strings, objects and the rest."""

from __future__ import annotations

from zdbg.vm.annotations import zend_long
from zdbg.vm.constants import (
    BP_VAR_IS,
    BP_VAR_R,
    BP_VAR_RW,
    BP_VAR_UNSET,
    BP_VAR_W,
    E_NOTICE,
    E_WARNING,
    IS_ARRAY,
    IS_CONST,
    IS_DOUBLE,
    IS_FALSE,
    IS_INDIRECT,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
    IS_UNUSED,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import inline, macro
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error
from zdbg.vm.runtime.operations.assignment import ZVAL_INDIRECT, is_empty_container
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_long
from zdbg.vm.runtime.operations.numeric import parse_number, zend_dval_to_lval
from zdbg.vm.values.array import HashTable, Key, ZendArray, zend_new_array
from zdbg.vm.values.hash import (
    symtable_key,
    zend_hash_add_new,
    zend_hash_find,
    zend_hash_index_add_new,
    zend_hash_index_find,
    zend_hash_key_find,
    zend_hash_key_update,
    zend_hash_next_index_insert,
)
from zdbg.vm.values.heap import heap
from zdbg.vm.values.separation import SEPARATE_ARRAY, SEPARATE_STRING, SEPARATE_ZVAL_NOREF
from zdbg.vm.values.string import EMPTY_STRING, ZSTR_VIEW, zend_string_extend, zend_string_write
from zdbg.vm.values.zval import (
    ZVAL_ARR,
    ZVAL_COPY,
    ZVAL_DEREF,
    ZVAL_NULL,
    ZVAL_STR_COPY,
    ZVAL_STRING,
    ZVAL_UNREF,
    Zval,
    zval_ptr_dtor_nogc,
)


def offset_key(dim: Zval) -> Key | None:
    """The array key that a value stands for, if it can be one."""
    dim = ZVAL_DEREF(dim)
    if dim.type == IS_LONG:
        return dim.value
    if dim.type == IS_STRING:
        return symtable_key(dim.value)
    if dim.type <= IS_NULL:
        return EMPTY_STRING
    if dim.type <= IS_TRUE:
        return int(dim.type == IS_TRUE)
    if dim.type == IS_DOUBLE:
        return zend_dval_to_lval(dim.value)
    return dim.value.handle if dim.type == IS_RESOURCE else None


@macro
def is_string_key(dim: Zval, dim_type: int) -> bool:
    """A quick test that may say no too often. The compiler has turned a literal "12" into 12."""
    return dim.type == IS_STRING and (dim_type == IS_CONST or dim.value.val > b":")


def zend_fetch_dimension_address_inner(ht: HashTable, dim: Zval, dim_type: int, type: int) -> Zval:
    """An element's cell. `type`, a BP_VAR_ mode, decides what happens if there is none."""
    if dim.type == IS_LONG:
        retval = zend_hash_index_find(ht, dim.value)
        if retval is not None:
            return retval
        if type == BP_VAR_W:
            return zend_hash_index_add_new(ht, dim.value, EG.uninitialized_zval)
    elif is_string_key(dim, dim_type):
        retval = zend_hash_find(ht, dim.value)
        if retval is None:
            if type == BP_VAR_W:
                return zend_hash_add_new(ht, dim.value, EG.uninitialized_zval)
            if type == BP_VAR_IS:
                return EG.uninitialized_zval
        elif retval.type != IS_INDIRECT:
            return retval
    return _fetch_by_any_key(ht, dim, dim_type, type)


def _fetch_by_any_key(ht: ZendArray, dim: Zval, dim_type: int, type: int) -> Zval:
    key = dim.value if is_string_key(dim, dim_type) else offset_key(dim)
    writing = type in (BP_VAR_W, BP_VAR_RW)
    if key is None:
        zend_error(E_WARNING, "Illegal offset type")
        return EG.error_zval if writing else EG.uninitialized_zval
    if ZVAL_DEREF(dim).type == IS_RESOURCE:
        zend_error(E_NOTICE, f"Resource ID#{key} used as offset, casting to integer ({key})")
    if cell := zend_hash_key_find(ht, key):
        return cell
    if type in (BP_VAR_R, BP_VAR_RW):
        zend_error(E_NOTICE, f"Undefined {'offset' if isinstance(key, int) else 'index'}: {key}")
    return (
        zend_hash_key_update(ht, key, EG.uninitialized_zval) if writing else EG.uninitialized_zval
    )


@macro
def fetch_for_write(container: Zval, dim: Zval | None, dim_type: int, type: int) -> Zval:
    """The cell of an element of an array, which is separated first. No `dim` means `[]`."""
    SEPARATE_ARRAY(container)
    if dim_type != IS_UNUSED:
        assert dim is not None
        return zend_fetch_dimension_address_inner(container.value, dim, dim_type, type)
    cell = zend_hash_next_index_insert(container.value, EG.uninitialized_zval)
    if cell is not None:
        return cell
    zend_error(E_WARNING, "Cannot add element to the array as the next element is already occupied")
    return EG.error_zval


def become_array(container: Zval) -> bool:
    """Turns null, false or "" into an empty array, as writing an element does."""
    if container is EG.error_zval or not is_empty_container(container):
        return False
    zval_ptr_dtor_nogc(container)
    ZVAL_ARR(container, zend_new_array())
    return True


def zend_fetch_dimension_address(
    result: Zval, container: Zval, dim: Zval | None, dim_type: int, type: int
) -> None:
    """Points `result` at the element that is about to be written or unset."""
    container = ZVAL_DEREF(container)
    if container.type == IS_ARRAY or (type != BP_VAR_UNSET and become_array(container)):
        ZVAL_INDIRECT(result, fetch_for_write(container, dim, dim_type, type))
    else:
        _fetch_from_non_array(result, container, dim, type)


@inline
def zend_fetch_dimension_address_W(
    result: Zval, container: Zval, dim: Zval | None, dim_type: int
) -> None:
    zend_fetch_dimension_address(result, container, dim, dim_type, BP_VAR_W)


@inline
def zend_fetch_dimension_address_RW(
    result: Zval, container: Zval, dim: Zval | None, dim_type: int
) -> None:
    zend_fetch_dimension_address(result, container, dim, dim_type, BP_VAR_RW)


@inline
def zend_fetch_dimension_address_UNSET(
    result: Zval, container: Zval, dim: Zval | None, dim_type: int
) -> None:
    zend_fetch_dimension_address(result, container, dim, dim_type, BP_VAR_UNSET)


@macro
def fetch_dimension(
    result: Zval, container: Zval, dim: Zval | None, dim_type: int, type: int
) -> None:
    if type == BP_VAR_W:
        zend_fetch_dimension_address_W(result, container, dim, dim_type)
    elif type == BP_VAR_RW:
        zend_fetch_dimension_address_RW(result, container, dim, dim_type)
    else:
        zend_fetch_dimension_address_UNSET(result, container, dim, dim_type)


def _fetch_from_non_array(result: Zval, container: Zval, dim: Zval | None, type: int) -> None:
    if container.type == IS_OBJECT:
        _fetch_overloaded(result, container, dim, type)
    elif container.type == IS_STRING and dim is not None:
        string_offset(dim, type)
        ZVAL_INDIRECT(result, None)
    elif container.type == IS_STRING:
        zend_throw_error("[] operator not supported for strings")
        ZVAL_INDIRECT(result, EG.error_zval)
    elif container is EG.error_zval:
        ZVAL_INDIRECT(result, EG.error_zval)
    elif type == BP_VAR_UNSET:
        if container.type > IS_FALSE:
            zend_error(E_WARNING, "Cannot unset offset in a non-array variable")
        ZVAL_NULL(result)
    else:
        zend_error(E_WARNING, "Cannot use a scalar value as an array")
        ZVAL_INDIRECT(result, EG.error_zval)


def _fetch_overloaded(result: Zval, container: Zval, dim: Zval | None, type: int) -> None:
    """Only an object or a reference that offsetGet gives can be written through."""
    ce = container.value.ce
    cell = container.value.handlers.read_dimension(container, dim, type, result)
    if cell is None or cell.type == IS_UNDEF:
        ZVAL_INDIRECT(result, EG.error_zval)
        return
    if cell is EG.uninitialized_zval:
        ZVAL_NULL(cell := result)
    if cell.type == IS_REFERENCE:
        if cell.value.refcount == 1:
            ZVAL_UNREF(cell)
    elif cell.type != IS_OBJECT:
        SEPARATE_ZVAL_NOREF(cell)
        message = f"Indirect modification of overloaded element of {ce.name} has no effect"
        zend_error(E_NOTICE, message)
    if cell is not result:
        ZVAL_INDIRECT(result, cell)


def zend_fetch_dimension_address_read(
    result: Zval, container: Zval, dim: Zval, dim_type: int, type: int
) -> None:
    """Copies an element, a string's byte or what offsetGet gives to `result`."""
    container = ZVAL_DEREF(container)
    if container.type == IS_ARRAY:
        ZVAL_COPY(result, zend_fetch_dimension_address_inner(container.value, dim, dim_type, type))
    elif container.type == IS_STRING:
        if dim.type == IS_LONG and 0 <= dim.value < len(view := ZSTR_VIEW(container.value)):
            ZVAL_STRING(result, SINGLE_BYTES[view[dim.value]])
        else:
            _read_string_offset(result, container, dim, type)
    elif container.type == IS_OBJECT:
        cell = container.value.handlers.read_dimension(container, dim, type, result)
        if cell is None:
            ZVAL_NULL(result)
        elif cell is not result:
            ZVAL_COPY(result, cell)
    else:
        ZVAL_NULL(result)


@inline
def zend_fetch_dimension_address_read_R(
    result: Zval, container: Zval, dim: Zval, dim_type: int
) -> None:
    zend_fetch_dimension_address_read(result, container, dim, dim_type, BP_VAR_R)


@inline
def zend_fetch_dimension_address_read_IS(
    result: Zval, container: Zval, dim: Zval, dim_type: int
) -> None:
    zend_fetch_dimension_address_read(result, container, dim, dim_type, BP_VAR_IS)


# Strings

SINGLE_BYTES = [bytes([byte]) for byte in range(256)]


def string_offset(dim: Zval, type: int) -> int | None:
    """The position that a value stands for. Only a quiet read can have none."""
    dim = ZVAL_DEREF(dim)
    if dim.type == IS_STRING:
        if not isinstance(parse_number(dim.value.val, -1), int):
            if type == BP_VAR_IS:
                return None
            if type != BP_VAR_UNSET:
                zend_error(E_WARNING, f"Illegal string offset '{dim.value}'")
    elif dim.type > IS_STRING:
        zend_error(E_WARNING, "Illegal offset type")
    elif dim.type != IS_LONG and type != BP_VAR_IS:
        zend_error(E_NOTICE, "String offset cast occurred")
    return zval_get_long(dim)


def _read_string_offset(result: Zval, container: Zval, dim: Zval, type: int) -> None:
    string = container.value
    offset = string_offset(dim, type)
    if offset is not None and 0 <= offset < len(view := ZSTR_VIEW(string)):
        ZVAL_STRING(result, SINGLE_BYTES[view[offset]])
    elif type == BP_VAR_IS:
        ZVAL_NULL(result)
    else:
        zend_error(E_NOTICE, f"Uninitialized string offset: {offset}")
        ZVAL_STR_COPY(result, EMPTY_STRING)


def zend_assign_to_string_offset(str: Zval, offset: zend_long, value: Zval, result: Zval) -> None:
    """Writes the first byte of a value into a string, which grows with spaces if it must."""
    ZVAL_NULL(result)
    if offset < 0:
        zend_error(E_WARNING, f"Illegal string offset:  {offset}")
        return
    byte = (zval_get_bytes(value) + b"\0")[0]
    if str.type != IS_STRING:  # __toString or an error handler has replaced it
        return
    SEPARATE_STRING(str)
    if (missing := offset + 1 - len(ZSTR_VIEW(str.value))) > 0:
        heap.require(missing)
        zend_string_extend(str.value, b" " * missing)
    zend_string_write(str.value, offset, byte)
    ZVAL_STRING(result, SINGLE_BYTES[byte])
