"""The zval: a cell with a type and a value, written in place and never replaced.

The value is stale up to IS_TRUE, an int for IS_LONG and a float for IS_DOUBLE. From IS_STRING on
it is a Refcounted, so `type > IS_DOUBLE` means counted. The exception is IS_INDIRECT, whose value
is another zval: it occurs only in symbol tables, property tables and VAR slots.

Type flags follow from the type and the value, so they are not stored.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_INDIRECT,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_TRUE,
    IS_UNDEF,
    TYPE_NAMES,
)
from zdbg.vm.macro import build, inline, macro
from zdbg.vm.values.counted import Collectable, Refcounted
from zdbg.vm.values.heap import efree_size, zend_mm_alloc_small
from zdbg.vm.values.roots import gc_possible_root
from zdbg.vm.values.string import ZendString, new_string, rc_dtor

if TYPE_CHECKING:
    from zdbg.vm.values.array import ZendArray
    from zdbg.vm.values.object import ZendObject


class Zval:
    """Made by `new_zval`, which is quicker than an `__init__`."""

    type: int
    value: Any
    #: Set only where it means something: a cache slot, a line, a foreach position, a bucket.
    u2: int
    __slots__ = tuple(__annotations__)

    @property
    def type_name(self) -> str:
        return TYPE_NAMES.get(self.type) or f"type {self.type}"

    @property
    def indirect(self) -> Zval | None:
        return self.value if self.type == IS_INDIRECT and isinstance(self.value, Zval) else None


class Reference(Refcounted):
    """The box that `&` puts around a value so that several zvals can share it."""

    val: Zval
    __slots__ = tuple(__annotations__)
    gc_type = IS_REFERENCE

    def destroy(self) -> None:
        efree_size(24)
        i_zval_ptr_dtor(self.val)


@macro
def new_zval(type: int = IS_UNDEF, value: Any = 0) -> Zval:
    cell = Zval()
    cell.type = type
    cell.value = value
    return cell


# Writing. None of these releases what the zval held before.


@macro
def ZVAL_BOOL(z: Zval, truth: object) -> None:
    z.type = IS_TRUE if truth else IS_FALSE


@macro
def ZVAL_NULL(z: Zval) -> None:
    z.type = IS_NULL


@macro
def ZVAL_LONG(z: Zval, lval: int) -> None:
    z.value = lval
    z.type = IS_LONG


@macro
def ZVAL_DOUBLE(z: Zval, dval: float) -> None:
    z.value = dval
    z.type = IS_DOUBLE


@macro
def ZVAL_STR(z: Zval, string: ZendString) -> None:
    """Takes over the caller's count, as ZVAL_ARR and ZVAL_OBJ do."""
    z.value = string
    z.type = IS_STRING


@macro
def ZVAL_STR_COPY(z: Zval, string: ZendString) -> None:
    string.refcount += 1
    ZVAL_STR(z, string)


@macro
def ZVAL_STRING(z: Zval, val: bytes) -> None:
    ZVAL_STR(z, new_string(val))


@macro
def ZVAL_ARR(z: Zval, array: ZendArray) -> None:
    z.value = array
    z.type = IS_ARRAY


@macro
def ZVAL_OBJ(z: Zval, obj: ZendObject) -> None:
    z.value = obj
    z.type = IS_OBJECT


@macro
def ZVAL_COPY_VALUE(z: Zval, source: Zval) -> None:
    """Moves a value: no count changes."""
    z.value = source.value
    z.type = source.type


@macro
def ZVAL_COPY(z: Zval, source: Zval) -> None:
    """Shares a value: it gains a holder."""
    Z_TRY_ADDREF(source)
    ZVAL_COPY_VALUE(z, source)


@macro
def Z_TRY_ADDREF(z: Zval) -> None:
    if z.type > IS_DOUBLE:
        z.value.refcount += 1


# References


@macro
def ZVAL_DEREF(z: Zval) -> Zval:
    return z.value.val if z.type == IS_REFERENCE else z


@macro
def ZVAL_NEW_REF(z: Zval, source: Zval) -> None:
    """Moves the value of `source`, which may be `z`, into a new reference."""
    ref = Reference()
    ref.refcount = 1
    ref.address = zend_mm_alloc_small(24)
    ref.val = new_zval(source.type, source.value)
    z.value = ref
    z.type = IS_REFERENCE


@macro
def ZVAL_MAKE_REF(z: Zval) -> None:
    if z.type != IS_REFERENCE:
        ZVAL_NEW_REF(z, z)


@macro
def ZVAL_UNREF(z: Zval) -> None:
    """Replaces a reference with its value. The reference is freed if `z` was its last holder."""
    ref = z.value
    ZVAL_COPY_VALUE(z, ref.val)
    ref.refcount -= 1
    if ref.refcount:
        Z_TRY_ADDREF(z)
    else:
        efree_size(24)


@inline
def zval_add_ref(z: Zval) -> None:
    """Counts a value just moved into an array. A reference with one holder is not kept."""
    if z.type > IS_DOUBLE:
        if z.type == IS_REFERENCE and z.value.refcount == 1:
            ZVAL_COPY(z, z.value.val)
        else:
            z.value.refcount += 1


# Releasing


@inline
def zval_ptr_dtor(z: Zval) -> None:
    """Lets go of a value. The executor and the tables call what this calls."""
    i_zval_ptr_dtor(z)


@inline
def i_zval_ptr_dtor(z: Zval) -> None:
    """Lets go of a value. One that lives on may be part of a garbage cycle."""
    if z.type > IS_DOUBLE:
        counted = z.value
        counted.refcount -= 1
        if not counted.refcount:
            rc_dtor(counted)
        elif z.type != IS_STRING:
            gc_check_possible_root(z)


@inline
def zval_ptr_dtor_nogc(z: Zval) -> None:
    """Lets go of a value without telling the collector."""
    Z_RELEASE(z)


@inline
def zval_dtor(z: Zval) -> None:
    """As zval_ptr_dtor_nogc, for a zval that is about to get another value."""
    if z.type > IS_DOUBLE:
        if not build.exact or z.value.is_counted:
            zval_dtor_func(z.value)
        else:
            z.value.refcount -= 1


@inline
def zval_dtor_func(counted: Any) -> None:
    counted.refcount -= 1
    if not counted.refcount:
        counted.destroy()


@macro
def Z_RELEASE(z: Zval) -> None:
    if z.type > IS_DOUBLE:
        counted = z.value
        counted.refcount -= 1
        if not counted.refcount:
            rc_dtor(counted)


@inline
def gc_check_possible_root(z: Zval) -> None:
    """An array or an object that lives on may be held by nothing but a cycle."""
    _note_root(z)


@macro
def Z_UNSET(z: Zval) -> None:
    """As i_zval_ptr_dtor, where C has it written out."""
    if z.type > IS_DOUBLE:
        counted = z.value
        counted.refcount -= 1
        if not counted.refcount:
            rc_dtor(counted)
        elif z.type != IS_STRING:
            _note_root(z)


@macro
def _note_root(z: Zval) -> None:
    held = ZVAL_DEREF(z)
    if IS_ARRAY <= held.type <= IS_OBJECT and not held.value.gc_info:
        gc_possible_root(held.value)


@inline
def OBJ_RELEASE(obj: Collectable) -> None:
    obj.refcount -= 1
    if not obj.refcount:
        obj.destroy()
    elif not obj.gc_info:
        gc_possible_root(obj)
