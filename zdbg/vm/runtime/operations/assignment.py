"""Putting a value into a variable."""

from __future__ import annotations

from zdbg.vm.annotations import zend_uchar
from zdbg.vm.constants import (
    IS_ARRAY,
    IS_CONST,
    IS_CV,
    IS_DOUBLE,
    IS_FALSE,
    IS_INDIRECT,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_VAR,
)
from zdbg.vm.macro import macro
from zdbg.vm.values.roots import gc_possible_root
from zdbg.vm.values.separation import ZVAL_DUP
from zdbg.vm.values.string import ZSTR_VIEW, rc_dtor
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    ZVAL_NEW_REF,
    ZVAL_UNREF,
    Zval,
    i_zval_ptr_dtor,
    new_zval,
)


@macro
def ZVAL_TAKE(z: Zval, value: Zval, value_type: int) -> None:
    """Takes an operand's value: a literal is copied, a temporary moves, a variable shares."""
    if value_type == IS_CONST:
        ZVAL_DUP(z, value)
    elif value_type == IS_CV:
        ZVAL_COPY(z, ZVAL_DEREF(value))
    elif value_type == IS_VAR and value.type == IS_REFERENCE:
        ZVAL_COPY_VALUE(z, value)
        ZVAL_UNREF(z)
    else:
        ZVAL_COPY_VALUE(z, value)


def zend_assign_to_variable(variable_ptr: Zval, value: Zval, value_type: zend_uchar) -> Zval:
    """Stores the value, through a reference if there is one, and lets go of the old value."""
    if variable_ptr.type == IS_REFERENCE:
        variable_ptr = variable_ptr.value.val
    if variable_ptr.type <= IS_DOUBLE:
        ZVAL_TAKE(variable_ptr, value, value_type)
    elif value_type == IS_CV and variable_ptr is ZVAL_DEREF(value):
        pass
    else:
        garbage = variable_ptr.value
        collectable = IS_ARRAY <= variable_ptr.type <= IS_OBJECT
        ZVAL_TAKE(variable_ptr, value, value_type)
        garbage.refcount -= 1
        if not garbage.refcount:
            rc_dtor(garbage)  # only now, so that a destructor sees the new value
        elif collectable and not garbage.gc_info:
            gc_possible_root(garbage)
    return variable_ptr


def zend_assign_to_variable_reference(variable_ptr: Zval, value_ptr: Zval) -> None:
    """Makes two zvals share one reference, which is created if the value is not in one yet."""
    bind_reference(variable_ptr, value_ptr)


@macro
def bind_reference(variable_ptr: Zval, value_ptr: Zval) -> None:
    if value_ptr.type != IS_REFERENCE:
        ZVAL_NEW_REF(value_ptr, value_ptr)
    elif variable_ptr is value_ptr:
        return
    garbage = new_zval(variable_ptr.type, variable_ptr.value)
    ZVAL_COPY(variable_ptr, value_ptr)
    i_zval_ptr_dtor(garbage)


@macro
def ZVAL_INDIRECT(z: Zval, cell: Zval | None) -> None:
    """Points a temporary at the cell that the next opline will write. None: a string offset."""
    z.value = cell
    z.type = IS_INDIRECT


@macro
def is_empty_container(z: Zval) -> bool:
    """Null, false and "" turn into an array or an object when they are written to as one."""
    return z.type <= IS_FALSE or (z.type == IS_STRING and not ZSTR_VIEW(z.value))
