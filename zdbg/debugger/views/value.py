"""The Value pane: one zval byte by byte, and the structs that it leads to."""

from __future__ import annotations

from itertools import islice

from zdbg.debugger.views.cells import TEXT_WIDTH, cells_in, type_text
from zdbg.debugger.views.data import Bucket, Path, Picture, Struct, Table
from zdbg.debugger.views.frames import Scene
from zdbg.php.links import KEY_WIDTH, Link
from zdbg.php.names import key_text
from zdbg.php.structs import Hashing, Member, Structs
from zdbg.php.text import php_text, refcount_text
from zdbg.php.values import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_TRUE,
    Array,
    Zval,
    kind_of,
    pointee,
)

_SHOWN_BYTES, _SHOWN_CELLS, _SHOWN_HOLDERS = 256, 64, 12
_END_OF_CHAIN = 0xFFFFFFFF
_UNION_MEMBERS = {
    "IS_LONG": "lval",
    "IS_DOUBLE": "dval",
    "IS_STRING": "str",
    "IS_ARRAY": "arr",
    "IS_OBJECT": "obj",
    "IS_RESOURCE": "res",
    "IS_REFERENCE": "ref",
    "IS_INDIRECT": "zv",
}


def picture(scene: Scene, path: Path, name: str, link: Link) -> Picture:
    data = scene.structs.zval_bytes(link)
    structs, z = [], link.zval
    if z.type == IS_REFERENCE and pointee(z):
        structs.append(_struct(scene, z))
        z = z.value.val
    if pointee(z) is not None:
        structs.append(_struct(scene, z))
    members = _zval_members(scene.structs, link, data)
    return Picture(path, name, scene.structs.address_of(link), data, members, structs)


def _number(data: list[int | None]) -> int | None:
    known = [byte for byte in data if byte is not None]
    return int.from_bytes(bytes(known), "little") if len(known) == len(data) else None


def _zval_members(structs: Structs, link: Link, data: list[int | None]) -> list[Member]:
    z, flags, u2 = link.zval, data[9] or 0, _number(data[12:])
    if z.type_name not in _UNION_MEMBERS:
        value = Member("value", "unused", "the type says it all" if z.type <= IS_TRUE else "")
    else:
        text = php_text(z) if z.type <= IS_DOUBLE else hex(_number(data[:8]) or 0)
        value = Member(f"value.{_UNION_MEMBERS[z.type_name]}", text)
    if getattr(link.container, "form", None) == "hashed":
        note = "ends its chain" if u2 == _END_OF_CHAIN else "the next bucket of its chain"
        last = Member("u2.next", "?" if u2 is None else str(u2), note)
    else:
        last = Member("u2", "?" if u2 is None else str(u2))
    return [
        value,
        Member("u1.v.type", str(z.type), z.type_name),
        Member("u1.v.type_flags", str(flags), structs.type_flag_names(flags)),
        last,
    ]


def _struct(scene: Scene, z: Zval) -> Struct:
    value = z.value
    count, *members = scene.structs.members(value)
    holders = scene.sharing.holders(value)[:_SHOWN_HOLDERS]
    struct = Struct(
        f"zend_{kind_of(value)}",
        value.address,
        [count if value.is_counted else count._replace(note=refcount_text(z)), *members],
        holders=holders,
        other_holders=max(value.refcount - len(holders), 0) if value.is_counted else 0,
    )
    if z.type == IS_STRING:
        omitted = max(value.length - _SHOWN_BYTES, 0)
        buffer = value.read(0, _SHOWN_BYTES) + b"\0" * (not omitted)
        return struct._replace(buffer=buffer, omitted=omitted)
    if z.type == IS_ARRAY and value.form != "no buckets":
        return struct._replace(table=table_of(scene.structs, value))
    if z.type in (IS_OBJECT, IS_REFERENCE):
        cells = list(islice(cells_in(scene.engine, z), _SHOWN_CELLS + 1))
        shown = [
            Member(cell.short_label, php_text(cell.zval, TEXT_WIDTH), type_text(cell.zval))
            for cell in cells[:_SHOWN_CELLS]
        ]
        return struct._replace(cells=shown + [Member("…", "")] * (len(cells) > len(shown)))
    return struct


def table_of(structs: Structs, array: Array) -> Table:
    is_packed = array.form == "packed"
    hashing = Hashing({}, {}, None) if is_packed else structs.hashing(array, _SHOWN_CELLS)
    buckets = [
        Bucket(
            position,
            key_text(key, KEY_WIDTH),
            type_text(z),
            php_text(z, TEXT_WIDTH),
            hashing.slots.get(position),
            hashing.next.get(position),
        )
        if z.type
        else Bucket(position, "")
        for position, (key, z) in enumerate(islice(array.buckets(), _SHOWN_CELLS))
    ]
    has_buckets = not (is_packed and structs.packs_zvals)
    return Table(is_packed, array.used, array.size, buckets, hashing.chains, has_buckets)
