"""What Zend stores in a zval's `u1`, derived from its type and its value."""

from __future__ import annotations

from zdbg.vm import constants as c
from zdbg.vm.values.array import GlobalSymbolTable
from zdbg.vm.values.string import INTERNED_COUNT, ZendString
from zdbg.vm.values.zval import Zval

_WITH_FLAGS = {
    c.IS_STRING: c.IS_STRING_EX,
    c.IS_ARRAY: c.IS_ARRAY_EX,
    c.IS_OBJECT: c.IS_OBJECT_EX,
    c.IS_RESOURCE: c.IS_RESOURCE_EX,
    c.IS_REFERENCE: c.IS_REFERENCE_EX,
    c.IS_CONSTANT: c.IS_CONSTANT_EX,
    c.IS_CONSTANT_AST: c.IS_CONSTANT_AST_EX,
}


class TypeWithCallInfo(int):
    """The type of a zval that was copied from a frame's `This`, whose top byte is the call info.

    It counts as plain IS_OBJECT, and is passed on wherever the zval is copied.
    """


#: Only code that is included or evaluated gets its `$this` in that way.
THIS_IN_CODE = TypeWithCallInfo(c.IS_OBJECT)


class StillCounted(ZendString):
    """An interned string, as the zvals see it that held it before it was interned in place.

    They are still flagged as refcounted. Zend set the count to 1, and they add to it and take
    from it as if nothing had happened, even below zero. To the engine it is interned all the same.
    """

    __slots__ = ()

    def __init__(self, string: ZendString) -> None:
        self.val, self.address, self.hashed = string.val, string.address, True
        self.refcount = INTERNED_COUNT
        still_counted[string.address] = self

    @property
    def stored_refcount(self) -> int:
        return (1 + self.refcount - INTERNED_COUNT) & 0xFFFFFFFF


#: By address.
still_counted: dict[int, StillCounted] = {}


def type_info(z: Zval) -> int:
    if z.type is THIS_IN_CODE:
        return c.IS_OBJECT_EX | c.ZEND_CALL_CODE << 24
    if z.type == c.IS_STRING and isinstance(z.value, ZendString) and z.value.interned:
        return c.IS_STRING_EX if type(z.value) is StillCounted else c.IS_INTERNED_STRING_EX
    if z.type == c.IS_ARRAY and isinstance(z.value, GlobalSymbolTable):
        return c.IS_ARRAY | c.IS_TYPE_SYMBOLTABLE << 8
    if z.type == c.IS_CONSTANT:
        return c.IS_CONSTANT_EX | (getattr(z.value, "const_flags", 0) & 0xFFFF) << 16
    return _WITH_FLAGS.get(z.type, z.type)


def is_refcounted(z: Zval) -> bool:
    """Whether the count of what `z` points to means anything."""
    return bool(type_info(z) >> 8 & c.IS_TYPE_REFCOUNTED) and type(z.value) is not StillCounted


def stored_refcount(z: Zval) -> int | None:
    """Z_REFCOUNT, or None unless the zval's flags say Z_REFCOUNTED."""
    if z.type == c.IS_STRING and type(z.value) is StillCounted:
        return z.value.stored_refcount
    return z.value.refcount if is_refcounted(z) else None
