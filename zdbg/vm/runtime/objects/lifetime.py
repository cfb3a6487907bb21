"""What happens to an object's members when it is cloned, destructed and freed."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_CORE_ERROR,
    E_WARNING,
    IS_INDIRECT,
    IS_OBJECT,
    IS_UNDEF,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PUBLIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error, zend_error_noreturn, zend_throw_error
from zdbg.vm.runtime.core.exceptions import zend_exception_set_previous
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.execution.methods import (
    class_name_or_empty,
    may_call_protected,
    zend_visibility_string,
)
from zdbg.vm.runtime.objects.accessors import discard
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import ZendArray, zend_hash_destroy, zend_new_array
from zdbg.vm.values.buckets import zend_hash_extend, zend_hash_real_init
from zdbg.vm.values.hash import (
    find_bytes,
    zend_hash_append,
    zend_hash_key_update,
)
from zdbg.vm.values.native import to_element
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import (
    ZVAL_COPY_VALUE,
    i_zval_ptr_dtor,
    new_zval,
    zval_add_ref,
    zval_ptr_dtor,
)


@hot
def zend_objects_destroy_object(object: ZendObject) -> None:
    """Calls `__destruct`, with any pending exception put aside."""
    destructor = object.ce.destructor
    if destructor is None or not _may_destruct(object.ce, destructor):
        return
    old_exception = EG.exception
    if old_exception is object:
        zend_error_noreturn(E_CORE_ERROR, "Attempt to destruct pending exception")
    EG.exception = None
    object.refcount += 1
    discard(call_method(object, destructor))
    if old_exception is not None:
        _chain_or_restore(old_exception)
    zval_ptr_dtor(new_zval(IS_OBJECT, object))


def _chain_or_restore(old_exception: ZendObject) -> None:
    if EG.exception is None:
        EG.exception = old_exception
    else:
        zend_exception_set_previous(EG.exception, old_exception)


def _may_destruct(ce: ClassEntry, destructor: Function) -> bool:
    if destructor.fn_flags & ZEND_ACC_PUBLIC:
        return True
    if ce is EG.scope if destructor.fn_flags & ZEND_ACC_PRIVATE else may_call_protected(destructor):
        return True
    message = (
        f"Call to {zend_visibility_string(destructor.fn_flags)} {ce.name}::__destruct() "
        f"from context '{class_name_or_empty(EG.scope)}'"
    )
    if EG.current_execute_data is None:
        zend_error(E_WARNING, f"{message} during shutdown ignored")
    else:
        zend_throw_error(message)
    return False


@hot
def zend_object_std_dtor(object: ZendObject) -> None:
    """Releases the properties: the dynamic ones first."""
    properties = object.properties
    if properties is not None:
        properties.refcount -= 1
        if not properties.refcount:
            properties.destroy()
    for cell in object.properties_table:
        i_zval_ptr_dtor(cell)
    if object.guards is not None:
        object.guards.refcount = 0
        zend_hash_destroy(object.guards)


@hot
def zend_objects_clone_members(new_object: ZendObject, old_object: ZendObject) -> None:
    """Shares each property's value with the clone, and then calls its `__clone`."""
    if not new_object.properties_table:
        new_object.properties_table = [new_zval() for _ in old_object.properties_table]
    for new, old in zip(new_object.properties_table, old_object.properties_table, strict=True):
        i_zval_ptr_dtor(new)
        ZVAL_COPY_VALUE(new, old)
        zval_add_ref(new)
    clone, properties = old_object.ce.clone, old_object.properties
    if properties is not None:
        if not old_object.properties_table and clone is None and type(old_object) is ZendObject:
            properties.refcount += 1  # shared until one of the two is written
            new_object.properties = properties
        elif properties.count:
            _clone_properties(new_object, old_object, properties)
    if clone is not None:
        new_object.refcount += 1
        discard(call_method(new_object, clone))
        zval_ptr_dtor(new_zval(IS_OBJECT, new_object))


def _clone_properties(new_object: ZendObject, old_object: ZendObject, source: ZendArray) -> None:
    if is_new := new_object.properties is None:
        new_object.properties = zend_new_array(source.count)
        zend_hash_real_init(new_object.properties, False)
    elif not new_object.properties.data_address:
        zend_hash_extend(new_object.properties, source.count, False)
    target = new_object.properties
    target.has_empty_indirect |= source.has_empty_indirect
    new_slots = dict(zip(old_object.properties_table, new_object.properties_table, strict=True))
    for position, cell in enumerate(source.data):
        key = source.key_at(position)
        if cell.type == IS_INDIRECT:
            assert isinstance(key, ZendString)
            if find_bytes(target, key.val) is None:
                zend_hash_append(target, key, new_zval(IS_INDIRECT, new_slots[cell.value]))
        elif cell.type != IS_UNDEF:
            zend_hash_key_update(target, key, to_element(cell))
    if is_new:
        target.position = len(target.data)  # appending leaves the internal pointer unset
