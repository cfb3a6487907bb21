"""What Zend stores in a zval's `u1`, derived from its type and its value."""

from __future__ import annotations

from zdbg.vm import constants as c
from zdbg.vm.values.array import GlobalSymbolTable
from zdbg.vm.values.string import ZendString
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


def type_info(z: Zval) -> int:
    if z.type == c.IS_STRING and isinstance(z.value, ZendString) and z.value.interned:
        return c.IS_INTERNED_STRING_EX
    if z.type == c.IS_ARRAY and isinstance(z.value, GlobalSymbolTable):
        return c.IS_ARRAY | c.IS_TYPE_SYMBOLTABLE << 8
    if z.type == c.IS_CONSTANT:
        return c.IS_CONSTANT_EX | (getattr(z.value, "const_flags", 0) & 0xFFFF) << 16
    return _WITH_FLAGS.get(z.type, z.type)


def is_refcounted(z: Zval) -> bool:
    """Z_REFCOUNTED: whether the count of what `z` points to means anything."""
    return bool(type_info(z) >> 8 & c.IS_TYPE_REFCOUNTED)
