"""zend_class_entry: a class, an interface or a trait."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from zdbg.vm.constants import (
    ZEND_ACC_CONSTANTS_UPDATED,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_STATIC,
    ZEND_ACC_TRAIT,
    ZEND_USER_CLASS,
)
from zdbg.vm.values.heap import heap

if TYPE_CHECKING:
    from zdbg.vm.structures.function import Function
    from zdbg.vm.structures.object_iterator import ObjectIterator
    from zdbg.vm.values.object import ZendObject
    from zdbg.vm.values.string import ZendString
    from zdbg.vm.values.zval import Zval


class PropertyInfo:
    #: Typed properties came with PHP 7.4.
    type_name = ""

    def __init__(self, name: ZendString, flags: int, slot: int, ce: ClassEntry) -> None:
        #: Mangled: `\0Class\0name` if private, `\0*\0name` if protected.
        self.name = name
        self.flags = flags
        #: Its place in an object's properties_table, or in the class's static members.
        self.slot = slot
        self.ce = ce
        self.doc_comment: ZendString | None = None


class TraitMethod:
    """`Trait::method` or `method` in the block of a `use` statement."""

    def __init__(self, class_name: ZendString | None, method_name: ZendString) -> None:
        self.class_name = class_name
        self.method_name = method_name
        self.ce: ClassEntry | None = None


class TraitAlias:
    """`method as [modifiers] [alias]`."""

    def __init__(self, trait_method: TraitMethod, alias: ZendString | None, modifiers: int) -> None:
        self.trait_method = trait_method
        self.alias = alias
        self.modifiers = modifiers


class TraitPrecedence:
    """`Trait::method insteadof Other, ...`."""

    def __init__(self, trait_method: TraitMethod, excluded: list[ZendString]) -> None:
        self.trait_method = trait_method
        self.excluded = excluded


class ClassEntry:
    def __init__(self, name: ZendString, type: int = ZEND_USER_CLASS) -> None:
        self.type = type
        self.address = heap.reserve(504)
        self.name = name
        self.parent: ClassEntry | None = None
        self.refcount = 1
        self.ce_flags = ZEND_ACC_CONSTANTS_UPDATED
        self.default_properties_table: list[Zval] = []
        #: Also the current values. A member shared with the parent is a reference.
        self.static_members_table: list[Zval] = []
        #: By lower-case name.
        self.function_table: dict[bytes, Function] = {}
        self.properties_info: dict[bytes, PropertyInfo] = {}
        self.constants_table: dict[bytes, Zval] = {}
        self.interfaces: list[ClassEntry] = []
        self.traits: list[ClassEntry] = []
        self.trait_aliases: list[TraitAlias] = []
        self.trait_precedences: list[TraitPrecedence] = []

        self.constructor: Function | None = None
        self.destructor: Function | None = None
        self.clone: Function | None = None
        # C's __get, __set and so on, names that Python would mangle.
        self.magic_get: Function | None = None
        self.magic_set: Function | None = None
        self.magic_unset: Function | None = None
        self.magic_isset: Function | None = None
        self.magic_call: Function | None = None
        self.magic_callstatic: Function | None = None
        self.magic_tostring: Function | None = None
        self.magic_debuginfo: Function | None = None

        #: Makes an object with its default properties, where a plain ZendObject will not do.
        self.create_object: Callable[[ClassEntry], ZendObject] | None = None
        #: Takes the class, the object and whether the loop is by reference. None if it threw.
        self.get_iterator: Callable[[ClassEntry, Zval, bool], ObjectIterator | None] | None = None
        #: Of an interface: takes it and a class that implements it, and may refuse.
        self.interface_gets_implemented: Callable[[ClassEntry, ClassEntry], bool] | None = None
        #: False where serialize() and unserialize() must throw, as for closures.
        self.serializable = True

        self.filename: ZendString | None = None
        self.line_start = self.line_end = 0
        self.doc_comment: ZendString | None = None

    @property
    def kind(self) -> str:
        if self.ce_flags & ZEND_ACC_INTERFACE:
            return "interface"
        return "trait" if self.ce_flags & ZEND_ACC_TRAIT == ZEND_ACC_TRAIT else "class"

    @cached_property
    def slot_properties(self) -> list[PropertyInfo | None]:
        """For looking at an object, so the class is complete by then."""
        slots = dict(enumerate(self.parent.slot_properties if self.parent else ()))
        infos = self.properties_info.values()
        slots |= {info.slot: info for info in infos if not info.flags & ZEND_ACC_STATIC}
        return [slots.get(slot) for slot in range(len(self.default_properties_table))]
