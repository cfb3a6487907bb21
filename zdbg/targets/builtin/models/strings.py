"""zend_string."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache, lru_cache

from zdbg.errors import WriteRefused
from zdbg.targets.builtin.memory.blocks import UNKNOWN, Block, Field, Model, Part, constant
from zdbg.targets.builtin.memory.space import Views, space
from zdbg.targets.builtin.models.counted import Counted, header, put_refcount
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.extensions import registered
from zdbg.vm.runtime.request.auto_globals import SUPERGLOBALS
from zdbg.vm.values.string import (
    EMPTY_STRING,
    ZSTR_SIZE,
    BufferedString,
    ZendString,
    interned_strings,
    zend_string_hash,
)
from zdbg.vm.values.typeinfo import still_counted

_HEADER_SIZE = 24
_START_UP_FLAGS = c.IS_STR_PERSISTENT | c.IS_STR_INTERNED | c.IS_STR_PERMANENT
#: What PHP interns before any script, besides the names of functions, classes and constants.
_START_UP_NAMES = b"name class"
_MANGLED_AT_START_UP = {
    *(b"\0*\0" + name for name in b"message code file line severity".split()),
    *(
        b"\0%b\0%b" % (a, b)
        for a in (b"Exception", b"Error")
        for b in (b"string", b"trace", b"previous")
    ),
}

string_hash = lru_cache(maxsize=1 << 12)(zend_string_hash)


class Name(ZendString):
    """A string that C has and the engine does without, such as the key of a table of classes."""

    __slots__ = ()


def string_bytes(string: ZendString) -> bytes | bytearray:
    """Without a copy of a long one."""
    return string.buffer if isinstance(string, BufferedString) else string.val


def name_string(val: bytes) -> ZendString:
    """The interned string with these bytes, or a stand-in: looking must not intern one."""
    return interned_strings.get(val) or _stand_in(val)


@cache
def _stand_in(val: bytes) -> Name:
    name = Name()
    name.val, name.hashed, name.refcount = val, True, EMPTY_STRING.refcount
    name.address = space.reserve((val, 1), ZSTR_SIZE(len(val)))
    return name


class UncountedName(Name):
    """One that is not interned. It is held by tables that the engine does without."""

    __slots__ = ("flags",)
    flags: int


@cache
def uncounted_name(val: bytes, owner: int, flags: int = 0) -> UncountedName:
    name = UncountedName()
    name.val, name.hashed, name.refcount, name.flags = val, True, 1, flags
    name.address = space.reserve((val, owner), ZSTR_SIZE(len(val)))
    return name


def persistent_name(val: bytes, owner: int) -> UncountedName:
    return uncounted_name(val, owner, c.IS_STR_PERSISTENT)


@cache
def _start_up_strings() -> frozenset[bytes]:
    """The file names PHP's classes and their methods, whether zdbg has them or not."""
    from zdbg.vm.stdlib.builtin.index import builtin_index

    with open(os.path.join(os.path.dirname(__file__), "class_names.txt"), "rb") as file:
        names = file.read().split()
    kinds = "function", "class", "constant"
    keys = [key for kind in kinds for key in (*builtin_index()[kind], *registered(kind))]
    others = *SUPERGLOBALS, *_START_UP_NAMES.split(), b""
    return frozenset([*names, *map(bytes.lower, names), *keys, *others])


def _flags(string: ZendString) -> int:
    if not string.interned:
        return c.IS_STR_PERSISTENT if _is_built_in_default(string) else getattr(string, "flags", 0)
    return _START_UP_FLAGS if _is_from_start_up(string.val) else c.IS_STR_INTERNED


def _is_built_in_default(string: ZendString) -> bool:
    """Those are all empty."""
    classes = (ce for ce in EG.class_table.values() if ce.type == c.ZEND_INTERNAL_CLASS)
    defaults = (z.value for ce in classes for z in ce.default_properties_table)
    return not string.length and any(value is string for value in defaults)


def _is_from_start_up(val: bytes) -> bool:
    return val in _start_up_strings() or val in _MANGLED_AT_START_UP


def _refcount(string: ZendString) -> int:
    """Zend does not count an interned string, and leaves 1 or 0 there."""
    if counted := still_counted.get(string.address):
        return counted.stored_refcount
    return int(_flags(string) == _START_UP_FLAGS) if string.interned else string.refcount


def _put_refcount(string: ZendString, bits: int) -> None:
    if string.interned:
        raise WriteRefused("an interned string is not counted")
    put_refcount(string, bits)


def _replace(string: ZendString, val: bytes) -> None:
    if isinstance(string, Name):
        raise WriteRefused("zdbg does not keep this name as a string")
    if interned_strings.get(string.val) is string:
        del interned_strings[string.val]
    string.val = val


def _put_length(string: ZendString, length: int) -> None:
    if ZSTR_SIZE(length) > ZSTR_SIZE(len(string.val)):
        raise WriteRefused("the string's allocation has no room for that length")
    _replace(string, string.val[:length].ljust(length, b"\0"))


class Characters(Block):
    """`val`: the bytes, and zeros to the end of the allocation."""

    def __init__(self, string: ZendString) -> None:
        self.string = string

    def parts(self, start: int, end: int) -> Iterable[Part]:
        start = max(start, 0)
        size = min(end, ZSTR_SIZE(len(string_bytes(self.string))) - _HEADER_SIZE) - start

        def get(string: ZendString) -> bytes:
            return bytes(string_bytes(string)[start : start + size]).ljust(size, b"\0")

        def put(string: ZendString, bits: int) -> None:
            old = string.val
            new = (
                old[:start].ljust(start, b"\0")
                + bits.to_bytes(size, "little")
                + old[start + size :]
            )
            if any(new[len(old) :]):
                raise WriteRefused("that is past the end of the string: raise its len first")
            _replace(string, new[: len(old)])

        return [(start, size, False, Field(get, put, stored=True), self.string)] * (size > 0)


STRING = Model(
    "zend_string",
    header(c.IS_STRING, _flags)
    | {
        "gc.refcount": Field(_refcount, _put_refcount, stored=True),
        "h": Field(lambda string: string_hash(string.val) if string.hashed else 0, stored=True),
        "len": Field(lambda string: len(string_bytes(string)), _put_length, stored=True),
        "val": Characters,
    },
    flexible="val",
)


class StringBlock(Counted):
    def __init__(self, string: ZendString, model: Model = STRING) -> None:
        self.model, self.thing, self.address, self.noun = model, string, string.address, "string"
        self._size = ZSTR_SIZE(len(string_bytes(string)))

    @property
    def size(self) -> int:  # type: ignore[override]
        """A long string grows in place."""
        if self.thing.address == self.address:
            self._size = ZSTR_SIZE(len(string_bytes(self.thing)))
        return self._size


_UNCOUNTED = Model(
    "zend_string",
    STRING.fields
    | {"gc.refcount": constant(UNKNOWN), "h": Field(lambda name: string_hash(name.val))},
    flexible="val",
)


def file_name(name: ZendString | None) -> Block | None:
    """Zend counts it as the key of tables that the engine does without."""
    return StringBlock(name, STRING if name.interned else _UNCOUNTED) if name else None


VIEWS: Views = {ZendString: StringBlock, UncountedName: lambda name: StringBlock(name, _UNCOUNTED)}
