"""Adding properties and magic methods to a class that is being declared."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_DEPRECATED,
    ZEND_ACC_CONSTANTS_UPDATED,
    ZEND_ACC_PPP_MASK,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PUBLIC,
    ZEND_ACC_STATIC,
    ZEND_ACC_USE_GUARDS,
)
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.mangling import mangle_property_name
from zdbg.vm.runtime.objects.constant_expressions import Z_CONSTANT
from zdbg.vm.structures.class_entry import ClassEntry, PropertyInfo
from zdbg.vm.structures.function import Function
from zdbg.vm.values.string import (
    ZendString,
    cstr,
    intern,
    zend_new_interned_string,
    zend_string_copy,
)
from zdbg.vm.values.zval import ZVAL_COPY_VALUE, Zval, new_zval, zval_ptr_dtor

#: By lower-case method name, the field of the class entry that points to it.
MAGIC_FIELDS = {
    b"__construct": "constructor",
    b"__destruct": "destructor",
    b"__clone": "clone",
    b"__get": "magic_get",
    b"__set": "magic_set",
    b"__unset": "magic_unset",
    b"__isset": "magic_isset",
    b"__call": "magic_call",
    b"__callstatic": "magic_callstatic",
    b"__tostring": "magic_tostring",
    b"__debuginfo": "magic_debuginfo",
}
_ACCESSORS = (b"__get", b"__set", b"__unset", b"__isset")
_ARGUMENT_COUNTS = {
    b"__get": 1,
    b"__set": 2,
    b"__unset": 1,
    b"__isset": 1,
    b"__call": 2,
    b"__callstatic": 2,
}
_WITHOUT_ARGUMENTS = {
    b"__destruct": "Destructor {}::__destruct() cannot take arguments",
    b"__clone": "Method {}::__clone() cannot accept any arguments",
    b"__tostring": "Method {}::__tostring() cannot take arguments",
    b"__debuginfo": "Method {}::__debuginfo() cannot take arguments",
}


def zend_declare_property_ex(
    ce: ClassEntry, name: ZendString, default: Zval, flags: int, doc_comment: ZendString | None
) -> None:
    """Gives a class a property, which takes over the default value and the comment."""
    if Z_CONSTANT(default):
        ce.ce_flags &= ~ZEND_ACC_CONSTANTS_UPDATED
    if not flags & ZEND_ACC_PPP_MASK:
        flags |= ZEND_ACC_PUBLIC
    table = ce.static_members_table if flags & ZEND_ACC_STATIC else ce.default_properties_table
    old = ce.properties_info.get(name.val)
    if old is not None and not (old.flags ^ flags) & ZEND_ACC_STATIC:
        slot = ce.properties_info.pop(name.val).slot
        zval_ptr_dtor(table[slot])
    else:
        slot = len(table)
        table.append(new_zval())
    ZVAL_COPY_VALUE(table[slot], default)
    if flags & ZEND_ACC_PUBLIC:
        key = zend_new_interned_string(zend_string_copy(name))
    else:
        key = intern(
            mangle_property_name(ce.name.val if flags & ZEND_ACC_PRIVATE else b"*", name.val)
        )
    info = ce.properties_info[name.val] = PropertyInfo(key, flags, slot, ce)
    info.doc_comment = doc_comment


def set_magic_method(ce: ClassEntry, lcname: bytes, function: Function) -> bool:
    """Points the class at a method that the engine calls, and says whether it is such a one."""
    if lcname not in MAGIC_FIELDS:
        return False
    setattr(ce, MAGIC_FIELDS[lcname], function)
    if lcname in _ACCESSORS:
        ce.ce_flags |= ZEND_ACC_USE_GUARDS
    return True


def zend_check_magic_method_implementation(ce: ClassEntry, fptr: Function, error_type: int) -> None:
    """Checks the parameters of a magic method."""
    assert fptr.function_name is not None
    lcname = fptr.function_name.val.lower()
    if lcname in _WITHOUT_ARGUMENTS and fptr.num_args:
        zend_error(error_type, _WITHOUT_ARGUMENTS[lcname].format(ce.name))
    elif count := _ARGUMENT_COUNTS.get(lcname):
        method = f"Method {ce.name}::{cstr(lcname).replace('static', 'Static')}()"
        if fptr.num_args != count:
            plural = "s" if count > 1 else ""
            zend_error(error_type, f"{method} must take exactly {count} argument{plural}")
        elif any(arg.pass_by_reference for arg in fptr.arg_info[:count]):
            zend_error(error_type, f"{method} cannot take arguments by reference")


def zend_check_deprecated_constructor(ce: ClassEntry) -> None:
    """Warns of a constructor that is named after its class, as in PHP 4."""
    name = ce.constructor and ce.constructor.function_name
    if name and name.val.lower() == ce.name.val.lower():
        zend_error(
            E_DEPRECATED,
            "Methods with the same name as their class will not be constructors in a future "
            f"version of PHP; {ce.name} has a deprecated constructor",
        )
