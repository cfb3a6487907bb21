"""__PHP_Incomplete_Class: what unserialize makes of an object whose class is unknown."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import BP_VAR_RW, BP_VAR_W, E_ERROR, E_NOTICE, IS_OBJECT, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.objects.creation import object_properties_init
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.runtime.operations.conversions import hash_of
from zdbg.vm.stdlib.builtin import builtin_class
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_handlers import CacheSlot
from zdbg.vm.values.hash import zend_hash_str_find
from zdbg.vm.values.object import ZendObject, zend_object_std_init
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import Zval, new_zval

INCOMPLETE_CLASS = b"__PHP_Incomplete_Class"
#: The property that remembers the real name.
MAGIC_MEMBER = b"__PHP_Incomplete_Class_Name"


def is_incomplete(obj: ZendObject) -> bool:
    return obj.ce.name.val == INCOMPLETE_CLASS


def original_class_name(z: Zval) -> bytes | None:
    name = zend_hash_str_find(hash_of(z), MAGIC_MEMBER)
    return name.value.val if name and name.type == IS_STRING else None


def _complain(z: Zval, level: int = E_NOTICE) -> None:
    name = cstr(original_class_name(z) or b"unknown")
    php_error_docref(
        level,
        "The script tried to execute a method or access a property of an incomplete object. "
        f'Please ensure that the class definition "{name}" of the object you are trying to operate '
        "on was loaded _before_ unserialize() gets called or provide a __autoload() function to "
        "load the class definition ",
    )


def _refusing(result: object) -> Callable[..., object]:
    def refuse(z: Zval, *_: object) -> object:
        _complain(z)
        return result

    return refuse


def _read_property(z: Zval, member: Zval, type: int, cache_slot: CacheSlot, rv: Zval) -> Zval:
    _complain(z)
    return EG.error_zval if type in (BP_VAR_W, BP_VAR_RW) else EG.uninitialized_zval


def _set_up(ce: ClassEntry) -> None:
    handlers = std_object_handlers.derive(
        read_property=_read_property,
        write_property=_refusing(None),
        get_property_ptr_ptr=_refusing(EG.error_zval),
        has_property=_refusing(False),
        unset_property=_refusing(None),
        get_method=lambda obj, *_: _complain(new_zval(IS_OBJECT, obj), E_ERROR),
    )

    def create_object(ce: ClassEntry) -> ZendObject:
        obj = zend_object_std_init(ZendObject(), ce, handlers)
        object_properties_init(obj, ce)
        return obj

    ce.create_object = create_object


@builtin_class("__PHP_Incomplete_Class", setup=_set_up)
class IncompleteClassMethods:
    pass
