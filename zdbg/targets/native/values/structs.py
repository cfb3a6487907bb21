"""Where values lie, and the telling members of their structs."""

from __future__ import annotations

from itertools import islice
from typing import Any

from zdbg.cview.formatting.flags import flags_text
from zdbg.cview.stop import CFrame
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.php.links import Link
from zdbg.php.names import class_name, printable, unmangled
from zdbg.php.structs import Hashing, Member
from zdbg.php.values import Pointer
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Object, Property
from zdbg.targets.native.values.memory import Memory, Record
from zdbg.targets.native.values.resources import Resource
from zdbg.targets.native.values.zvals import (
    CopiedZval,
    Counted,
    Reference,
    String,
    Zval,
    counted_at,
)

_MOST_SOURCES = 4


class NativeStructs:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    @property
    def packs_zvals(self) -> bool:
        return self._memory.layout["zend_array"].has("arPacked")

    def address_of(self, link: Link) -> int:
        if isinstance(link.zval, Pointer):
            return link.container.place("This") if link.container else 0
        return getattr(link.zval, "address", 0)

    def zval_bytes(self, link: Link) -> list[int | None]:
        size = self._memory.layout.zval_size
        data = self._memory.read(self.address_of(link), size)
        return [*data, *[None] * (size - len(data))]

    def type_flag_names(self, bits: int) -> str:
        return self._names(bits, "type flags", "IS_TYPE_")

    def _names(self, bits: int, group: str, prefix: str) -> str:
        names = self._memory.layout.facts.glossary.groups[group]
        return flags_text(bits, names).replace(prefix, "")

    def members(self, value: Any) -> list[Member]:
        members = [_member(value, "gc.refcount")]
        if isinstance(value, String):
            h = value.get("h")
            members.append(self._gc_flags(value, "string", "IS_STR_"))
            members.append(Member("h", hex(h) if h else "0", "" if h else "not hashed yet"))
            members.append(_member(value, "len"))
        elif isinstance(value, Array):
            names = "nNumOfElements", "nNumUsed", "nTableSize", "nNextFreeElement"
            members += (_member(value, name) for name in names)
            members.append(Member("arData", hex(value.get("arData"))))
            flags = self._names(value.get("u.v.flags"), "array", "HASH_FLAG_")
            members.append(_member(value, "u.v.flags", flags))
        elif isinstance(value, Object):
            members += [self._gc_flags(value, "object", "IS_OBJ_"), *_object(value)]
        elif isinstance(value, Resource):
            members.append(_member(value, "handle", value.type_name))
        elif isinstance(value, Reference) and value.get("sources.ptr"):
            members.append(Member("sources", hex(value.get("sources.ptr")), _sources(value)))
        return members

    def _gc_flags(self, value: Counted, group: str, prefix: str) -> Member:
        bits = value.type_info & self._memory.layout.constants["GC_FLAGS_MASK"]
        return _member(value, "gc.u.type_info", self._names(bits, group, prefix))

    def hashing(self, array: Any, count: int) -> Hashing:
        slots, following = {}, {}
        for position, (_, z) in enumerate(islice(array.buckets(), count)):
            if z.type:
                slots[position] = array.slot_of(Record(self._memory, z.address, "Bucket").get("h"))
                if (after := z.get("u2.next")) < array.used:
                    following[position] = after
        heads = range(array.slot_of(0), 0)[:count]
        return Hashing(slots, following, [(it, [*islice(array.chain(it), count)]) for it in heads])

    def zval_of(self, value: Value) -> Zval | CopiedZval:
        """Where it lies, unless it is a copy that the memory no longer agrees with."""
        memory, data = self._memory, value.zval_bytes()
        if value.address and memory.read(value.address, len(data)) == data:
            return Zval(memory, value.address)
        return CopiedZval(memory, data)

    def counted_at(self, address: int) -> Counted | None:
        return counted_at(self._memory, address)

    def zval_locals(self, frame: CFrame) -> dict[str, Any]:
        found = {}
        for name in frame.names():
            try:
                value = frame.variable(name)
                if (
                    value
                    and value.type.kind == "pointer"
                    and value.type.target.tag == "_zval_struct"
                ):
                    found[name] = Zval.at(self._memory, value.integer())
            except DebuggerError:
                continue
        return {name: z for name, z in found.items() if z}


def _member(value: Counted, name: str, note: str = "") -> Member:
    return Member(name, str(value.get(name)), note)


def _object(obj: Object) -> list[Member]:
    table, parent = obj.get("properties"), obj.ce.parent
    lineage = class_name(obj.ce) + (f" extends {class_name(parent)}" if parent else "")
    return [
        _member(obj, "handle"),
        *([_member(obj, "extra_flags", obj.laziness)] if obj.laziness else []),
        Member("ce", hex(obj.get("ce")), lineage),
        Member("properties", hex(table), "a hash table" if table else "no hash table yet"),
    ]


def _sources(reference: Reference) -> str:
    """The properties whose types limit what may be assigned through a reference."""
    sources = [Property(reference.memory, it) for it in reference.type_sources()]
    words = [
        f"{it.type_name} {class_name(it.ce)}::${printable(unmangled(it.name))}"
        for it in sources[:_MOST_SOURCES]
    ]
    return ", ".join(words + ["..."] * (len(sources) > _MOST_SOURCES))
