"""One zval byte by byte, and the structs that it leads to, read as `print` reads them."""

from __future__ import annotations

from itertools import islice
from typing import Any

from zdbg.cview.formatting.flags import flags_text
from zdbg.debugger.views.cells import (
    Cell,
    inside,
    key_text,
    pointee,
    refcount_text,
    type_text,
    value_text,
)
from zdbg.debugger.views.data import Bucket, Member, Path, Picture, Struct, Table
from zdbg.debugger.views.sharing import Sharing
from zdbg.php.names import class_name
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.c.values import from_python
from zdbg.targets.builtin.facts.flags import (
    HASH_FLAGS,
    OBJECT_FLAGS,
    STRING_FLAGS,
    TYPE_FLAGS,
    TYPE_NAMES,
)
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.memory.access import read
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.arrays import bucket_address
from zdbg.targets.builtin.models.chains import hash_chains, key_hash
from zdbg.targets.builtin.models.strings import string_bytes
from zdbg.vm import constants as c
from zdbg.vm.values.array import Key, ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.typeinfo import is_refcounted
from zdbg.vm.values.zval import Zval

_SHOWN_BYTES, _SHOWN_CELLS, _SHOWN_HOLDERS = 256, 64, 12
#: Hashes and chains are not kept but worked out, which a step has time for only up to here.
_HASHED_BYTES, _CHAINED_BUCKETS = 1 << 14, 1024
_UNION_MEMBERS = {
    c.IS_LONG: "lval",
    c.IS_DOUBLE: "dval",
    c.IS_STRING: "str",
    c.IS_ARRAY: "arr",
    c.IS_OBJECT: "obj",
    c.IS_RESOURCE: "res",
    c.IS_REFERENCE: "ref",
    c.IS_INDIRECT: "zv",
}


def picture(path: Path, cell: Cell, sharing: Sharing) -> Picture:
    data = _bytes_of(cell)
    structs, z = [], cell.zval
    if z.type == c.IS_REFERENCE and pointee(z):
        structs.append(_struct(z, sharing))
        z = z.value.val
    if pointee(z) is not None:
        structs.append(_struct(z, sharing))
    return Picture(path, cell.label, cell.address, data, _zval_members(cell, data), structs)


def _bytes_of(cell: Cell) -> list[int | None]:
    holder, size = cell.holder, 16
    if isinstance(holder, ZendArray):
        bucket_address(holder)
        size = 16 if _is_chainable(holder) else 12
    elif holder is not None:
        space.address_of(holder)
    data, unknown = read(cell.address, size)
    return [None if n >= size or unknown >> n & 1 else data[n] for n in range(16)]


def _number(data: list[int | None]) -> int | None:
    known = [byte for byte in data if byte is not None]
    return int.from_bytes(bytes(known), "little") if len(known) == len(data) else None


def _zval_members(cell: Cell, data: list[int | None]) -> list[Member]:
    z, flags, u2 = cell.zval, data[9] or 0, _number(data[12:])
    if z.type not in _UNION_MEMBERS:
        value = Member("value", "unused", "the type says it all" if z.type <= c.IS_TRUE else "")
    else:
        text = value_text(z) if z.type <= c.IS_DOUBLE else hex(_number(data[:8]) or 0)
        value = Member(f"value.{_UNION_MEMBERS[z.type]}", text)
    if isinstance(cell.holder, ZendArray) and cell.holder.keys is not None:
        note = "ends its chain" if u2 == c.HT_INVALID_IDX else "the next bucket of its chain"
        last = Member("u2.next", "?" if u2 is None else str(u2), note)
    else:
        last = Member("u2", "?" if u2 is None else str(u2))
    return [
        value,
        Member("u1.v.type", str(z.type), TYPE_NAMES.get(z.type, "")),
        Member("u1.v.type_flags", str(flags), _flag_names(flags, TYPE_FLAGS, "IS_TYPE_")),
        last,
    ]


def _flag_names(bits: int, names: dict[int, str], prefix: str) -> str:
    return flags_text(bits, names).replace(prefix, "")


def _struct(z: Zval, sharing: Sharing) -> Struct:
    value = z.value
    struct = _DESCRIBERS[z.type](value)
    counted = is_refcounted(z)
    count = _member(struct.type, value, "gc.refcount")
    members = [count if counted else count._replace(note=refcount_text(z)), *struct.members]
    holders = sharing.holders(value)[:_SHOWN_HOLDERS]
    others = max(value.refcount - len(holders), 0) if counted else 0
    if z.type in (c.IS_OBJECT, c.IS_REFERENCE):
        cells = list(islice(inside(z), _SHOWN_CELLS + 1))
        shown = [_cell_member(cell) for cell in cells[:_SHOWN_CELLS]]
        struct = struct._replace(cells=shown + [Member("…", "")] * (len(cells) > len(shown)))
    return struct._replace(members=members, holders=holders, other_holders=others)


def _cell_member(cell: Cell) -> Member:
    label = cell.label.removeprefix("->").removeprefix("::") or str(cell.key)
    return Member(label, value_text(cell.zval), type_text(cell.zval))


def _read(type: str, thing: object, name: str) -> int:
    return from_python(c_target(), named(f"{type} *"), thing)[name].integer()


def _member(type: str, thing: object, name: str) -> Member:
    return Member(name, str(_read(type, thing, name)))


def _flags(type: str, thing: object, name: str, names: dict[int, str], prefix: str) -> Member:
    bits = _read(type, thing, name)
    return Member(name, str(bits), _flag_names(bits, names, prefix))


def _string(string: ZendString) -> Struct:
    val, type = string_bytes(string), "zend_string"
    if string.hashed and len(val) > _HASHED_BYTES:
        hash_member = Member("h", "?", "`print` works it out")
    else:
        h = _read(type, string, "h")
        hash_member = Member("h", hex(h) if h else "0", "" if h else "not hashed yet")
    flags = _flags(type, string, "gc.u.v.flags", STRING_FLAGS, "IS_STR_")
    omitted = max(len(val) - _SHOWN_BYTES, 0)
    buffer = bytes(val[:_SHOWN_BYTES]) + b"\0" * (not omitted)
    members = [flags, hash_member, Member("len", str(len(val)))]
    return Struct(type, string.address, members, buffer, omitted)


def _array(ht: ZendArray) -> Struct:
    type, chainable = "zend_array", _is_chainable(ht)
    names = ("nNumOfElements", "nNumUsed", "nTableSize", "nNextFreeElement")
    members = [_member(type, ht, name) for name in names]
    members.append(Member("arData", hex(bucket_address(ht))))
    if chainable:
        members.append(_flags(type, ht, "u.v.flags", HASH_FLAGS, "HASH_FLAG_"))
    table = _table(ht, chainable) if ht.data_address else None
    return Struct(type, ht.address, members, table=table)


def _key_length(key: Key) -> int:
    return 0 if isinstance(key, int) else len(string_bytes(key))


def _is_chainable(ht: ZendArray) -> bool:
    keys = ht.keys or ()
    return len(keys) <= _CHAINED_BUCKETS and sum(map(_key_length, keys)) <= _HASHED_BYTES


def _table(ht: ZendArray, chainable: bool) -> Table:
    chains = hash_chains(ht) if chainable and ht.keys is not None else None
    buckets = []
    for position, z in enumerate(ht.data[:_SHOWN_CELLS]):
        key, slot, following = ht.key_at(position), None, None
        if not z.type:
            buckets.append(Bucket(position, ""))
            continue
        if ht.keys is not None and _key_length(key) <= _SHOWN_BYTES:
            slot = (key_hash(key) & ht.size - 1) - ht.size
        if chains and chains.next[position] != c.HT_INVALID_IDX:
            following = chains.next[position]
        buckets.append(
            Bucket(position, key_text(key), type_text(z), value_text(z), slot, following)
        )
    slots = range(min(ht.size, _SHOWN_CELLS))
    shown = (
        [(slot - ht.size, chains.chain(slot)[:_SHOWN_CELLS]) for slot in slots] if chains else None
    )
    return Table(ht.keys is None, len(ht.data), ht.size, buckets, shown)


def _object(obj: ZendObject) -> Struct:
    type, table, parent = "zend_object", obj.properties, obj.ce.parent
    lineage = class_name(obj.ce) + (f" extends {class_name(parent)}" if parent else "")
    members = [
        _flags(type, obj, "gc.u.v.flags", OBJECT_FLAGS, "IS_OBJ_"),
        _member(type, obj, "handle"),
        Member("ce", hex(_read(type, obj, "ce")), lineage),
        Member("properties", hex(table.address), "a hash table")
        if table is not None
        else Member("properties", "0x0", "no hash table yet"),
    ]
    return Struct(type, obj.address, members)


def _resource(resource: Any) -> Struct:
    handle = Member("handle", str(resource.handle), resource.type_name)
    return Struct("zend_resource", resource.address, [handle])


def _reference(reference: Any) -> Struct:
    return Struct("zend_reference", reference.address, [])


_DESCRIBERS: dict[int, Any] = {
    c.IS_STRING: _string,
    c.IS_ARRAY: _array,
    c.IS_OBJECT: _object,
    c.IS_RESOURCE: _resource,
    c.IS_REFERENCE: _reference,
}
