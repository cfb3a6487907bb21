"""Questions about which classes exist and how they are related."""

from __future__ import annotations

from collections.abc import Iterable

from zdbg.vm.compiler.resolving.names import refuse_reserved_name, zend_is_reserved_class_name
from zdbg.vm.constants import (
    E_WARNING,
    IS_OBJECT,
    IS_STRING,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_TRAIT,
    ZEND_USER_CLASS,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.execution.class_lookup import (
    class_key,
    zend_get_called_scope,
    zend_lookup_class,
    zend_lookup_class_ex,
)
from zdbg.vm.runtime.objects.creation import zend_get_object_type
from zdbg.vm.stdlib.builtin import Nullable, Refusal, builtin
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.native import array_append, array_set
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString, cstr, zend_string_copy
from zdbg.vm.values.zval import Zval

_KIND = ZEND_ACC_INTERFACE | ZEND_ACC_TRAIT


def class_of(subject: Zval) -> ClassEntry | None:
    """The class of an object, or the one that a string names."""
    if subject.type == IS_OBJECT:
        return subject.value.ce
    return zend_lookup_class(subject.value) if subject.type == IS_STRING else None


def _name_or_false(ce: ClassEntry | None) -> ZendString | bool:
    return ce is not None and zend_string_copy(ce.name)


@builtin(failure=False)
def zif_get_class(object: Nullable[ZendObject] = None) -> ZendString | bool:
    if object is None and EG.scope is None:
        zend_error(E_WARNING, "get_class() called without object from outside a class")
    return _name_or_false(EG.scope if object is None else object.ce)


@builtin
def zif_get_called_class(*, execute_data: ExecuteData) -> ZendString | bool:
    called_scope = zend_get_called_scope(execute_data)
    if called_scope is None and EG.scope is None:
        zend_error(E_WARNING, "get_called_class() called from outside a class")
    return _name_or_false(called_scope)


@builtin
def zif_get_parent_class(object: Zval | None = None) -> ZendString | bool:
    ce = EG.scope if object is None else class_of(object)
    return _name_or_false(ce and ce.parent)


@builtin
def zif_is_a(object: Zval, class_name: ZendString, allow_string: bool = False) -> bool:
    return _is_a(object, class_name, allow_string, only_subclass=False)


@builtin
def zif_is_subclass_of(object: Zval, class_name: ZendString, allow_string: bool = True) -> bool:
    return _is_a(object, class_name, allow_string, only_subclass=True)


def _is_a(subject: Zval, class_name: ZendString, allow_string: bool, only_subclass: bool) -> bool:
    instance_ce = class_of(subject) if allow_string or subject.type == IS_OBJECT else None
    ce = zend_lookup_class_ex(class_name, None, False)
    if instance_ce is None or ce is None or (only_subclass and instance_ce is ce):
        return False
    return instanceof_function(instance_ce, ce)


def _exists(name: ZendString, autoload: bool, kind: int) -> bool:
    ce = zend_lookup_class_ex(name, None, autoload)
    return ce is not None and ce.ce_flags & _KIND == kind


@builtin
def zif_class_exists(classname: ZendString, autoload: bool = True) -> bool:
    return _exists(classname, autoload, 0)


@builtin
def zif_interface_exists(classname: ZendString, autoload: bool = True) -> bool:
    return _exists(classname, autoload, ZEND_ACC_INTERFACE)


@builtin
def zif_trait_exists(traitname: ZendString, autoload: bool = True) -> bool:
    return _exists(traitname, autoload, ZEND_ACC_TRAIT)


@builtin
def zif_class_alias(user_class_name: ZendString, alias_name: bytes, autoload: bool = True) -> bool:
    ce = zend_lookup_class_ex(user_class_name, None, autoload)
    if ce is None:
        fault = f"Class '{user_class_name}' not found"
    elif ce.type != ZEND_USER_CLASS:
        fault = "First argument of class_alias() must be a name of user defined class"
    elif zend_register_class_alias(alias_name, ce):
        return True
    else:
        kind = zend_get_object_type(ce)
        fault = f"Cannot declare {kind} {cstr(alias_name)}, because the name is already in use"
    zend_error(E_WARNING, fault)
    return False


def zend_register_class_alias(name: bytes, ce: ClassEntry) -> bool:
    """Enters a class under a second name, unless that is taken."""
    key = class_key(name)
    if zend_is_reserved_class_name(key):
        refuse_reserved_name(key)
    if EG.class_table.find(key) is not None:
        return False
    EG.class_table[key] = ce
    ce.refcount += 1
    return True


def _declared(kind: int) -> ZendArray:
    """An alias shows as its key, in lower case."""
    names = array_init()
    for key in EG.class_table.names():
        ce = EG.class_table.find(key)
        if ce is not None and not key.startswith(b"\0") and ce.ce_flags & _KIND == kind:
            array_append(names, zend_string_copy(ce.name) if ce.name.val.lower() == key else key)
    return names


@builtin
def zif_get_declared_classes() -> ZendArray:
    return _declared(0)


@builtin
def zif_get_declared_interfaces() -> ZendArray:
    return _declared(ZEND_ACC_INTERFACE)


@builtin
def zif_get_declared_traits() -> ZendArray:
    return _declared(ZEND_ACC_TRAIT)


def _required_class(subject: Zval, autoload: bool) -> ClassEntry:
    if subject.type == IS_OBJECT:
        return subject.value.ce
    if subject.type != IS_STRING:
        raise Refusal("object or string expected")
    name = subject.value
    ce = zend_lookup_class(name) if autoload else EG.class_table.find(name.val.lower())
    if ce is None:
        raise Refusal(f"Class {name} does not exist{' and could not be loaded' * autoload}")
    return ce


def _names_by_name(classes: Iterable[ClassEntry]) -> ZendArray:
    names = array_init()
    for ce in classes:
        array_set(names, ce.name, zend_string_copy(ce.name))
    return names


@builtin(failure=False)
def zif_class_parents(instance: Zval, autoload: bool = True) -> ZendArray:
    lineage = [_required_class(instance, autoload)]
    while (parent := lineage[-1].parent) is not None:
        lineage.append(parent)
    return _names_by_name(lineage[1:])


@builtin(failure=False)
def zif_class_implements(what: Zval, autoload: bool = True) -> ZendArray:
    return _names_by_name(_required_class(what, autoload).interfaces)


@builtin(failure=False)
def zif_class_uses(what: Zval, autoload: bool = True) -> ZendArray:
    return _names_by_name(_required_class(what, autoload).traits)
