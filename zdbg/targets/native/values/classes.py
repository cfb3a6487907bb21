"""Classes, their properties and their objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from zdbg.php.engine import ClassConstant, StaticProperty
from zdbg.php.values import IS_OBJECT
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.memory import Memory, Record, View, per_stop
from zdbg.targets.native.values.types import type_text
from zdbg.targets.native.values.zvals import Counted, Row, String, Zval, zvals

_KINDS = {"ZEND_ACC_INTERFACE": "interface", "ZEND_ACC_TRAIT": "trait", "ZEND_ACC_ENUM": "enum"}
_CHUNK = 4096


class Property(View):
    __slots__ = ()
    struct = "zend_property_info"

    @property
    def name(self) -> String:
        return String(self.memory, self.get("name"))

    @property
    def type_name(self) -> str:
        return type_text(self.memory, self.place("type"))

    @property
    def ce(self) -> Class:
        """The class that declares it."""
        return Class(self.memory, self.get("ce"))

    def hooks(self) -> list[int]:
        """The addresses of their functions."""
        count = self.memory.layout.flag("ZEND_PROPERTY_HOOK_COUNT")
        return [hook for hook in self.memory.words(self.optional("hooks"), count) if hook]


class Class(View):
    __slots__ = ()
    struct = "zend_class_entry"

    @property
    def name(self) -> String:
        return String(self.memory, self.get("name"))

    @property
    def kind(self) -> str:
        return next((it for flag, it in _KINDS.items() if self.flagged("ce_flags", flag)), "class")

    @property
    def is_internal(self) -> bool:
        return self.get("type") != self.memory.layout.constants["ZEND_USER_CLASS"]

    @property
    def parent(self) -> Class | None:
        """Until the class is linked, only its parent's name is known."""
        return self.follow("parent", Class) if self._has_resolved("PARENT") else None

    @property
    def interfaces(self) -> list[Class]:
        count = self.get("num_interfaces") if self._has_resolved("INTERFACES") else 0
        return [Class(self.memory, it) for it in self.memory.words(self.get("interfaces"), count)]

    def _has_resolved(self, what: str) -> bool:
        flag = self.memory.layout.flag
        wanted = flag("ZEND_ACC_LINKED") | flag(f"ZEND_ACC_RESOLVED_{what}")
        return bool(self.get("ce_flags") & wanted)

    @property
    @per_stop
    def slot_properties(self) -> Sequence[Property | None]:
        table, count = self.get("properties_info_table"), self.get("default_properties_count")
        return [Property.at(self.memory, it) for it in self.memory.words(table, count)]

    def properties(self) -> Iterator[tuple[bytes, Property]]:
        """All that are declared, static and inherited ones too, by their plain names."""
        for _, key, pointer in self.inner("properties_info", Array).pointers():
            yield String(self.memory, key).val, Property(self.memory, pointer)

    def mutable(self, member: str) -> int:
        """What a request changes in a class that opcache shares, or 0."""
        data = self.memory.mapped(self.optional("mutable_data__ptr"))
        return data and Record(self.memory, data, "zend_class_mutable_data").optional(member)

    @property
    def constants(self) -> Array:
        table = Array.at(self.memory, self.mutable("constants_table"))
        return table or self.inner("constants_table", Array)

    def statics_table(self) -> int:
        """The defaults stand in until a static property is first used."""
        in_use = self.memory.mapped(self.get("static_members_table__ptr"))
        return in_use or self.get("default_static_members_table")

    def static_properties(self) -> list[StaticProperty]:
        slots = zvals(self.memory, self.statics_table(), self.get("default_static_members_count"))
        names = self.static_names() if slots else {}
        return [
            StaticProperty(names.get(slot, b"?"), z, z.indirect is not None)
            for slot, z in enumerate(slots)
        ]

    def static_names(self) -> dict[int, bytes]:
        return {
            it.get("offset"): name
            for name, it in self.properties()
            if it.flagged("flags", "ZEND_ACC_STATIC")
        }


class Constants(Mapping[bytes, ClassConstant]):
    def __init__(self, ce: Class) -> None:
        self._table = ce.constants

    def __getitem__(self, name: bytes) -> ClassConstant:
        if (entry := self._table.find(name)) is None:
            raise KeyError(name)
        z = Record(entry.memory, entry.pointer, "zend_class_constant").inner("value", Zval)
        is_case = z.get("u2.extra") & entry.memory.layout.flag("ZEND_CLASS_CONST_IS_CASE")
        return ClassConstant(z, bool(is_case))

    def __iter__(self) -> Iterator[bytes]:
        return (String(self._table.memory, key).val for _, key, _ in self._table.pointers())

    def __len__(self) -> int:
        return self._table.count


class Object(Counted):
    __slots__ = ()
    struct = "zend_object"
    gc_type = IS_OBJECT

    @property
    def refcount(self) -> int:
        """A built-in class's struct lies before the header, which so outlives the object."""
        if self.is_being_freed:
            buckets = self.memory.executor.get("objects_store.object_buckets")
            if self.memory.word(buckets + 8 * self.handle) != self.address:
                return 0
        return super().refcount

    @property
    def is_being_freed(self) -> bool:
        return bool(self.type_info & self.memory.layout.constants["IS_OBJ_FREE_CALLED"])

    @property
    def handle(self) -> int:
        return self.get("handle")

    @property
    def ce(self) -> Class:
        return Class(self.memory, self.get("ce"))

    @property
    def properties_table(self) -> Row[Zval]:
        count = self.ce.get("default_properties_count")
        return zvals(self.memory, self.place("properties_table"), count)

    @property
    def properties(self) -> Array | None:
        return self.follow("properties", Array)

    @property
    def laziness(self) -> str:
        if not self.optional("extra_flags"):
            return ""
        if self.flagged("extra_flags", "IS_OBJ_LAZY_PROXY"):
            return "lazy proxy"
        return "lazy ghost" if self.flagged("extra_flags", "IS_OBJ_LAZY_UNINITIALIZED") else ""

    @property
    def lazy_entry(self) -> int:
        """It starts with the real instance, or else with a resolved callable and then its zval."""
        entry = self.memory.executor.inner("lazy_objects_store.infos", Array).find(self.handle)
        return entry.pointer if entry else 0

    @property
    def instance(self) -> Object | None:
        if not self.laziness or self.flagged("extra_flags", "IS_OBJ_LAZY_UNINITIALIZED"):
            return None
        return Object.at(self.memory, self.memory.word(self.lazy_entry))

    def is_of(self, class_variable: str) -> bool:
        """Whether its class is the one that a variable such as zend_ce_closure points to."""
        return self.get("ce") == self.memory.word(self.memory.symbol(class_variable))


def all_classes(memory: Memory) -> Iterator[Class]:
    table = Array(memory, memory.executor.get("class_table"))
    return (Class(memory, pointer) for _, _, pointer in table.pointers())


def find_class(memory: Memory, name: bytes) -> Class | None:
    z = Array(memory, memory.executor.get("class_table")).find(name.removeprefix(b"\\").lower())
    return Class(memory, z.pointer) if z else None


def all_objects(memory: Memory) -> Iterator[Object]:
    executor = memory.executor
    buckets, top = executor.get("objects_store.object_buckets"), executor.get("objects_store.top")
    for first in range(1, top, _CHUNK):
        if not (words := memory.words(buckets + 8 * first, min(_CHUNK, top - first))):
            return
        # A free handle's bucket is odd.
        yield from filter(None, (Object.at(memory, word) for word in words))


def find_object(memory: Memory, handle: int) -> Object | None:
    executor = memory.executor
    if not 0 < handle < executor.get("objects_store.top"):
        return None
    return Object.at(memory, memory.word(executor.get("objects_store.object_buckets") + 8 * handle))
