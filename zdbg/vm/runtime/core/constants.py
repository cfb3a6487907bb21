"""The table of global constants."""

from __future__ import annotations

from zdbg.vm import constants as numbers
from zdbg.vm.constants import (
    CONST_CS,
    CONST_CT_SUBST,
    CONST_PERSISTENT,
    E_NOTICE,
    IS_CONSTANT_IN_NAMESPACE,
    IS_CONSTANT_UNQUALIFIED,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error, zend_get_executed_filename
from zdbg.vm.runtime.core.mangling import mangle_property_name
from zdbg.vm.structures.constant import Constant
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import ZendString, cstr, intern, zend_string_release
from zdbg.vm.values.zval import Zval, new_zval, zval_ptr_dtor_nogc

HALT_OFFSET = b"__COMPILER_HALT_OFFSET__"


def constant_key(name: bytes) -> bytes:
    """The key of a case-sensitive constant, whose namespace is still case-insensitive."""
    namespace, separator, short_name = name.rpartition(b"\\")
    return namespace.lower() + separator + short_name


def find_constant(key: bytes, lc_key: bytes) -> Constant | None:
    """The constant with this key, or else a case-insensitive one with the key in lower case."""
    if (constant := EG.zend_constants.find(key)) is not None:
        return constant
    constant = EG.zend_constants.find(lc_key)
    return None if constant is None or constant.flags & CONST_CS else constant


def zend_get_constant(name: bytes) -> Zval | None:
    """The value of a global constant."""
    key = name
    if name == HALT_OFFSET and EG.current_execute_data is not None:  # each file has its own
        key = mangle_property_name(name, zend_get_executed_filename().val)
    constant = find_constant(key, name.lower())
    return None if constant is None else constant.value


def zend_quick_get_constant(literals: list[Zval], flags: int) -> Constant | None:
    """Finds a constant by the keys that the compiler prepared, in its namespace first."""
    constant = find_constant(literals[0].value.val, literals[1].value.val)
    if constant is None and flags & IS_CONSTANT_IN_NAMESPACE and flags & IS_CONSTANT_UNQUALIFIED:
        return find_constant(literals[2].value.val, literals[3].value.val)
    return constant


def zend_register_constant(name: ZendString, value: Zval, flags: int) -> bool:
    """Defines a constant, which takes over the name and the value."""
    key = constant_key(name.val) if flags & CONST_CS else name.val.lower()
    if key == HALT_OFFSET or _is_taken(key, flags):
        zend_error(E_NOTICE, f"Constant {cstr(key)} already defined")
        zend_string_release(name)
        zval_ptr_dtor_nogc(value)
        return False
    EG.zend_constants[key] = Constant(name, new_zval(value.type, value.value), flags)
    return True


def _is_taken(key: bytes, flags: int) -> bool:
    if flags & CONST_PERSISTENT:  # looking for a built-in would load it again
        return key in EG.zend_constants
    return EG.zend_constants.find(key) is not None


def zend_register_standard_constants() -> None:
    """The error levels, and the three constants whose case does not matter."""
    for name, level in vars(numbers).items():
        if name.startswith("E_"):
            zend_register_constant(
                intern(name.encode()), to_zval(level), CONST_PERSISTENT | CONST_CS
            )
    for word, value in (b"TRUE", True), (b"FALSE", False), (b"NULL", None):
        zend_register_constant(intern(word), to_zval(value), CONST_PERSISTENT | CONST_CT_SUBST)
