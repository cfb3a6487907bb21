"""A number that changes when a value does, as far as a short look can tell."""

from __future__ import annotations

from functools import partial
from zlib import crc32

from zdbg.php.children import child_zvals
from zdbg.php.engine import Engine
from zdbg.php.values import IS_ARRAY, IS_DOUBLE, IS_LONG, IS_OBJECT, IS_STRING, Zval, pointee
from zdbg.php.walk import Walk

#: How much of a string's two ends, and how many zvals inside a value, go into it.
_BYTES, _ZVALS = 1 << 14, 47


def digest(engine: Engine, z: Zval) -> int:
    if z.type <= IS_STRING:
        return hash(_facts(z))
    walk = Walk(_enterable, partial(child_zvals, engine), _ZVALS)
    return hash(tuple(map(_facts, walk.steps([z]))))


def _enterable(z: Zval) -> object:
    return pointee(z) or z.indirect if z.type > IS_STRING else None


def _facts(z: Zval) -> object:
    if z.type in (IS_LONG, IS_DOUBLE):
        return z.type, repr(z.value)
    if (value := pointee(z)) is None:
        return z.type
    if z.type == IS_STRING:
        length = value.length
        ends = value.read(0, _BYTES), value.read(max(length - _BYTES, _BYTES), length)
        return value.address, length, *map(crc32, ends)
    if z.type == IS_OBJECT:
        return value.address, value.properties and value.properties.count
    return (value.address, value.count, value.used) if z.type == IS_ARRAY else value.address
