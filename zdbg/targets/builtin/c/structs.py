"""Where the engine's values lie, and their structs' members, read as `print` reads them."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any

from zdbg.cview.formatting.flags import flags_text
from zdbg.cview.value import Value
from zdbg.php.links import Link
from zdbg.php.names import class_name
from zdbg.php.structs import Hashing, Member
from zdbg.php.values import Pointer, kind_of
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.c.values import from_python
from zdbg.targets.builtin.facts.flags import HASH_FLAGS, OBJECT_FLAGS, STRING_FLAGS, TYPE_FLAGS
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.memory.access import read, thing_at
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.arrays import bucket_address
from zdbg.targets.builtin.models.chains import hash_chains, key_hash
from zdbg.targets.builtin.models.objects import HEADER_SIZE
from zdbg.targets.builtin.models.zvals import zval_from_bytes
from zdbg.vm import constants as c
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Reference, Zval

#: Hashes and chains are not kept but worked out, which a step has time for only up to here.
_HASHED_BYTES, _HASHED_KEY, _CHAINED_BUCKETS = 1 << 14, 256, 1024


class BuiltinStructs:
    packs_zvals = False

    def address_of(self, link: Link) -> int:
        """From now on it can be read."""
        z, container = link.zval, link.container
        if isinstance(container, ZendArray):
            bucket_address(container)
        elif container is not None:
            space.address_of(container)
        if isinstance(z, Pointer):
            return container.address + named("zend_execute_data").members["This"].offset
        if isinstance(container, ExecuteData):
            return container.slot_address(container.slots.index(z))
        if isinstance(container, ZendArray):
            return container.data_address + 32 * _position(container, link)
        if isinstance(container, ZendObject):
            return container.address + HEADER_SIZE + 16 * container.properties_table.index(z)
        if isinstance(container, Reference):
            return container.address + 8
        return space.address_of(z) or 0

    def zval_bytes(self, link: Link) -> list[int | None]:
        container = link.container
        size = 12 if isinstance(container, ZendArray) and not _is_chainable(container) else 16
        data, unknown = read(self.address_of(link), size)
        return [None if n >= size or unknown >> n & 1 else data[n] for n in range(16)]

    def type_flag_names(self, bits: int) -> str:
        return _flag_names(bits, TYPE_FLAGS, "IS_TYPE_")

    def members(self, value: Any) -> list[Member]:
        count = _member(f"zend_{kind_of(value)}", value, "gc.refcount")
        return [count, *_MEMBERS[value.gc_type](value)]

    def hashing(self, array: Any, count: int) -> Hashing:
        size = array.size
        slots = {
            position: (key_hash(key) & size - 1) - size
            for position, (key, z) in enumerate(islice(array.buckets(), count))
            if z.type and _key_length(key) <= _HASHED_KEY
        }
        if not _is_chainable(array):
            return Hashing(slots, {}, None)
        chains = hash_chains(array)
        following = {n: it for n, it in enumerate(chains.next[:count]) if it != c.HT_INVALID_IDX}
        starts = [(slot - size, chains.chain(slot)[:count]) for slot in range(min(size, count))]
        return Hashing(slots, following, starts)

    def zval_of(self, value: Value) -> Zval:
        return zval_from_bytes(value.zval_bytes())

    def counted_at(self, address: int) -> Refcounted | None:
        return thing_at(address, Refcounted)

    def zval_locals(self, frame: Any) -> dict[str, Any]:
        held = frame.python_frame.f_locals
        return {name: held[name] for name in frame.names() if isinstance(held.get(name), Zval)}


def _position(ht: ZendArray, link: Link) -> int:
    """Only a cell with a string key is sure to know its bucket."""
    if ht.keys is None:
        return int(link.key)
    return link.zval.u2 if isinstance(link.key, ZendString) else ht.data.index(link.zval)


def _flag_names(bits: int, names: dict[int, str], prefix: str) -> str:
    return flags_text(bits, names).replace(prefix, "")


def _read(type: str, thing: object, name: str) -> int:
    return from_python(c_target(), named(f"{type} *"), thing)[name].integer()


def _member(type: str, thing: object, name: str) -> Member:
    return Member(name, str(_read(type, thing, name)))


def _flags(type: str, thing: object, name: str, names: dict[int, str], prefix: str) -> Member:
    bits = _read(type, thing, name)
    return Member(name, str(bits), _flag_names(bits, names, prefix))


def _string(string: ZendString) -> list[Member]:
    type = "zend_string"
    if string.hashed and string.length > _HASHED_BYTES:
        hash_member = Member("h", "?", "`print` works it out")
    else:
        h = _read(type, string, "h")
        hash_member = Member("h", hex(h) if h else "0", "" if h else "not hashed yet")
    flags = _flags(type, string, "gc.u.v.flags", STRING_FLAGS, "IS_STR_")
    return [flags, hash_member, Member("len", str(string.length))]


def _array(ht: ZendArray) -> list[Member]:
    type, chainable = "zend_array", _is_chainable(ht)
    names = ("nNumOfElements", "nNumUsed", "nTableSize", "nNextFreeElement")
    members = [_member(type, ht, name) for name in names]
    members.append(Member("arData", hex(bucket_address(ht))))
    if chainable:
        members.append(_flags(type, ht, "u.v.flags", HASH_FLAGS, "HASH_FLAG_"))
    return members


def _key_length(key: Key) -> int:
    return 0 if isinstance(key, int) else key.length


def _is_chainable(ht: ZendArray) -> bool:
    keys = ht.keys or ()
    return len(keys) <= _CHAINED_BUCKETS and sum(map(_key_length, keys)) <= _HASHED_BYTES


def _object(obj: ZendObject) -> list[Member]:
    type, table, parent = "zend_object", obj.properties, obj.ce.parent
    lineage = class_name(obj.ce) + (f" extends {class_name(parent)}" if parent else "")
    return [
        _flags(type, obj, "gc.u.v.flags", OBJECT_FLAGS, "IS_OBJ_"),
        _member(type, obj, "handle"),
        Member("ce", hex(_read(type, obj, "ce")), lineage),
        Member("properties", hex(table.address), "a hash table")
        if table is not None
        else Member("properties", "0x0", "no hash table yet"),
    ]


_MEMBERS: dict[int, Callable[[Any], list[Member]]] = {
    c.IS_STRING: _string,
    c.IS_ARRAY: _array,
    c.IS_OBJECT: _object,
    c.IS_RESOURCE: lambda resource: [Member("handle", str(resource.handle), resource.type_name)],
    c.IS_REFERENCE: lambda _: [],
}
