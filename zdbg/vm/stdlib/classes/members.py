"""Questions about the properties and methods of a class or an object."""

from __future__ import annotations

from zdbg.vm.classes.signatures import scope_of
from zdbg.vm.constants import (
    E_WARNING,
    IS_OBJECT,
    IS_STRING,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PROTECTED,
    ZEND_ACC_SHADOW,
    ZEND_ACC_STATIC,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.mangling import unmangle_property_name
from zdbg.vm.runtime.execution.class_lookup import zend_lookup_class
from zdbg.vm.runtime.execution.closures import Closure
from zdbg.vm.runtime.execution.methods import zend_check_protected
from zdbg.vm.runtime.objects.constant_expressions import (
    zend_update_class_constants,
    zval_update_constant_ex,
)
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.runtime.objects.properties import zend_check_property_access
from zdbg.vm.runtime.objects.property_lookup import default_value
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.stdlib.classes.hierarchy import class_of
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.function import Function
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.hash import zend_hash_update
from zdbg.vm.values.native import array_set, new_list
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import ZVAL_DUP, zend_array_dup
from zdbg.vm.values.string import (
    ZendString,
    intern,
    zend_string_copy,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import ZVAL_DEREF, Zval, new_zval


def _is_visible(flags: int, owner: ClassEntry | None) -> bool:
    if flags & (ZEND_ACC_PRIVATE | ZEND_ACC_SHADOW) and owner is not EG.scope:
        return False
    return not flags & ZEND_ACC_PROTECTED or zend_check_protected(owner, EG.scope)


@builtin
def zif_get_class_vars(class_name: ZendString) -> ZendArray | bool:
    ce = zend_lookup_class(class_name)
    if ce is None or not zend_update_class_constants(ce):
        return False
    variables = array_init()
    for static in 0, ZEND_ACC_STATIC:
        for name, info in ce.properties_info.items():
            default = ZVAL_DEREF(default_value(ce, info))
            if info.flags & ZEND_ACC_STATIC == static and _is_visible(info.flags, info.ce):
                value = new_zval()
                ZVAL_DUP(value, default)
                zend_hash_update(variables, intern(name), value)
                if not zval_update_constant_ex(variables.data[-1], None):
                    return variables
    return variables


@builtin
def zif_get_object_vars(obj: ZendObject) -> ZendArray:
    properties = obj.handlers.get_properties(new_zval(IS_OBJECT, obj))
    if not obj.properties_table and properties is obj.properties and not properties.apply_count:
        if obj.handlers is not std_object_handlers:
            return zend_array_dup(properties)
        properties.refcount += 1
        return properties
    variables = array_init(properties.count)
    for key, value in properties.items():
        if isinstance(key, ZendString) and zend_check_property_access(obj, key):
            class_name, name = unmangle_property_name(key.val)
            plain = zend_string_copy(key) if class_name is None else zend_string_init(name)
            array_set(variables, plain, value)
            zend_string_release(plain)
    return variables


@builtin
def zif_get_class_methods(klass: Zval) -> ZendArray | None:
    ce = class_of(klass)
    if ce is None:
        return None
    methods = ce.function_table.items()
    return new_list(
        _method_name(key, fn) for key, fn in methods if _is_visible(fn.fn_flags, fn.scope)
    )


def _method_name(key: bytes, fn: Function) -> ZendString:
    """A trait's method keeps its own name when it is used under an alias."""
    assert fn.function_name is not None
    names = [fn.function_name, *(rule.alias for rule in scope_of(fn).trait_aliases if rule.alias)]
    return zend_string_copy(next((name for name in names if name.val.lower() == key), intern(key)))


@builtin
def zif_method_exists(object: Zval, method: bytes) -> bool:
    ce = class_of(object)
    if ce is None:
        return False
    if object.type == IS_OBJECT and isinstance(object.value, Closure) and method == b"__invoke":
        return True
    return method.lower() in ce.function_table


@builtin
def zif_property_exists(object_or_class: Zval, property_name: ZendString) -> bool | None:
    if object_or_class.type not in (IS_OBJECT, IS_STRING):
        message = "First parameter must either be an object or the name of an existing class"
        zend_error(E_WARNING, message)
        return None
    ce = class_of(object_or_class)
    info = None if ce is None else ce.properties_info.get(property_name.val)
    if info is not None and not info.flags & ZEND_ACC_SHADOW:
        return True
    if object_or_class.type != IS_OBJECT:
        return False
    member = new_zval(IS_STRING, property_name)
    return object_or_class.value.handlers.has_property(object_or_class, member, 2, None)


@builtin
def zif_spl_object_hash(obj: ZendObject) -> bytes:
    """PHP masks the handle with random numbers. Fixed ones keep every run the same."""
    return b"%016x%016x" % (obj.handle ^ 0x3C6EF372, 0x510E527F)
