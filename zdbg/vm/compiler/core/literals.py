"""An op array's literals, its run-time cache slots and its compiled variables."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.shared_names import intern_literal
from zdbg.vm.constants import IS_STRING, IS_UNDEF
from zdbg.vm.structures.opline import EX_NUM_TO_VAR
from zdbg.vm.values.string import ZendString, intern, zend_new_interned_string, zend_string_copy
from zdbg.vm.values.zval import Zval, new_zval

_POINTER_SIZE = 8


def zend_add_literal(zv: Zval) -> int:
    """Moves a value into the literal table. A string is interned on the way."""
    if zv.type == IS_STRING:
        zv.value = intern_literal(zv.value)
    literal = Zval()
    literal.type = zv.type
    literal.value = zv.value
    literal.u2 = -1
    literals = compiling.op_array.literals
    literals.append(literal)
    return len(literals) - 1


def add_name_literals(*names: bytes) -> int:
    """Gives the place of the first."""
    first = len(compiling.op_array.literals)
    for name in names:
        zend_add_literal(new_zval(IS_STRING, intern(name)))
    return first


def zend_add_literal_string(name: bytes) -> int:
    return zend_add_literal(new_zval(IS_STRING, intern(name)))


def add_spellings(name: bytes, *others: bytes) -> int:
    """Adds the spellings that a handler will try in turn, and gives the place of the first."""
    first = zend_add_literal_string(name)
    for other in others:
        zend_add_literal_string(other)
    return first


def zend_add_func_name_literal(name: bytes) -> int:
    return add_spellings(name, name.lower())


def zend_add_ns_func_name_literal(name: bytes) -> int:
    """The last spelling is that of the global function to fall back on."""
    return add_spellings(name, name.lower(), name.rpartition(b"\\")[2].lower())


def zend_add_class_name_literal(name: bytes) -> int:
    if imported := compiling.file.imported_classes.get(name):
        intern_literal(zend_string_copy(imported))
    literal = add_spellings(name, name.lower())
    zend_alloc_cache_slot(literal)
    return literal


def zend_del_literal(number: int) -> None:
    """Only the last literal can go. Any other leaves a gap."""
    literals = compiling.op_array.literals
    literals[number].type = IS_UNDEF
    if number == len(literals) - 1:
        literals.pop()


def reserve_cache(pointers: int = 1) -> int:
    op_array = compiling.op_array
    offset = op_array.cache_size
    op_array.cache_size += pointers * _POINTER_SIZE
    return offset


def zend_alloc_cache_slot(literal: int, polymorphic: bool = False) -> None:
    """A polymorphic slot also remembers the class that its entry is good for."""
    compiling.op_array.literals[literal].u2 = reserve_cache(2 if polymorphic else 1)


def lookup_cv(name: ZendString) -> int:
    """The byte offset of a compiled variable, which gets the next slot if it is new."""
    cvs = compiling.context.cvs
    offset = cvs.get(name.val)
    if offset is None:
        offset = cvs[name.val] = EX_NUM_TO_VAR(len(cvs))
        compiling.op_array.vars.append(zend_new_interned_string(zend_string_copy(name)))
    return offset
