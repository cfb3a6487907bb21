"""zend_object_handlers: how the engine reads, writes, calls and frees one kind of object."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from zdbg.vm.structures.class_entry import ClassEntry
    from zdbg.vm.structures.function import Function
    from zdbg.vm.values.array import ZendArray
    from zdbg.vm.values.object import ZendObject
    from zdbg.vm.values.string import ZendString
    from zdbg.vm.values.zval import Zval

#: An opline's run-time cache and its place there. A standard handler that finds an accessible
#: property leaves the object's class at that place, and the property's slot at the next.
CacheSlot: TypeAlias = "tuple[list[Any], int] | None"
#: The slot of a property that is not declared.
DYNAMIC_PROPERTY = -1


class ObjectHandlers:
    """The parameters are Zend's: most take the object as a zval."""

    free_obj: Callable[[ZendObject], None]
    dtor_obj: Callable[[ZendObject], None]
    #: None where the class cannot be cloned.
    clone_obj: Callable[[Zval], ZendObject] | None
    #: (object, member, BP_VAR_ type, cache_slot, rv): a borrowed cell, or `rv`, which then owns.
    read_property: Callable[[Zval, Zval, int, CacheSlot, Zval], Zval]
    #: (object, member, value, cache_slot): the value is borrowed.
    write_property: Callable[[Zval, Zval, Zval, CacheSlot], None]
    #: (object, offset or None for `[]`, type, rv): as read_property, or None if it failed.
    read_dimension: Callable[[Zval, Zval | None, int, Zval], Zval | None]
    write_dimension: Callable[[Zval, Zval | None, Zval], None]
    #: (object, member, type, cache_slot): the cell to write, or None if __get must be used.
    get_property_ptr_ptr: Callable[[Zval, Zval, int, CacheSlot], Zval | None]
    #: (object, member, 0 for set, 1 for true or 2 for existing, cache_slot).
    has_property: Callable[[Zval, Zval, int, CacheSlot], bool]
    unset_property: Callable[[Zval, Zval, CacheSlot], None]
    #: (object, offset, check_empty).
    has_dimension: Callable[[Zval, Zval, int], bool]
    unset_dimension: Callable[[Zval, Zval], None]
    #: A borrowed table.
    get_properties: Callable[[Zval], ZendArray]
    #: (object, name, a literal with the name in lower case or None).
    get_method: Callable[[ZendObject, ZendString, Zval | None], Function | None]
    get_constructor: Callable[[ZendObject], Function | None]
    compare_objects: Callable[[Zval, Zval], int]
    #: (object, result, IS_STRING, _IS_BOOL, IS_LONG or IS_DOUBLE): whether it could be cast.
    cast_object: Callable[[Zval, Zval, int], bool]
    count_elements: Callable[[Zval], int | None] | None
    #: What var_dump shows, and whether the caller must release that table.
    get_debug_info: Callable[[Zval], tuple[ZendArray, bool]]
    #: What calling the object calls: the function, the called scope and `$this`.
    get_closure: Callable[[Zval], tuple[Function, ClassEntry | None, ZendObject | None] | None]
    #: Every cell that the object holds outside `properties`, its declared properties included.
    #: An array or object that it holds directly comes in a fresh cell.
    get_gc: Callable[[ZendObject], Iterable[Zval]]
    __slots__ = tuple(__annotations__)

    def __init__(self, **handlers: Callable[..., object] | None) -> None:
        for name in self.__slots__:
            setattr(self, name, handlers.pop(name))
        assert not handlers, handlers

    def derive(self, **changes: Callable[..., object] | None) -> ObjectHandlers:
        return ObjectHandlers(**{name: getattr(self, name) for name in self.__slots__} | changes)
