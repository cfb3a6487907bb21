"""zend_string: counted bytes, which may be interned and may grow in place."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import IS_STRING
from zdbg.vm.macro import macro
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.heap import efree, emalloc

#: An interned string starts at this count, so code counts it like any other and it is never
#: freed or written in place. Zend does not count it at all: `interned` tells the two apart.
INTERNED_COUNT = 3 << 28
#: From this length on, a write goes to a buffer instead of copying the bytes.
_BUFFER_FROM = 2048


class ZendString(Refcounted):
    val: bytes
    #: Whether Zend would have computed `h` by now.
    hashed: bool
    #: Only a BufferedString has these.
    buffer: bytearray
    snapshot: bytes | None
    __slots__ = tuple(__annotations__)
    gc_type = IS_STRING

    @property
    def is_counted(self) -> bool:
        return not ZSTR_IS_INTERNED(self)

    @property
    def length(self) -> int:
        return len(self.val)

    def read(self, start: int, stop: int) -> bytes:
        return self.val[start:stop]

    @property
    def interned(self) -> bool:
        return ZSTR_IS_INTERNED(self)

    def __str__(self) -> str:
        """For messages: what C's `%s` prints."""
        return cstr(self.val)

    def destroy(self) -> None:
        efree(ZSTR_SIZE(len(self.val)))


class BufferedString(ZendString):
    """What a long string turns into when written, so that a loop of `.=` takes linear time."""

    __slots__ = ()

    @property
    def val(self) -> bytes:
        if self.snapshot is None:
            self.snapshot = bytes(self.buffer)
        return self.snapshot

    @val.setter
    def val(self, val: bytes) -> None:
        self.buffer, self.snapshot = bytearray(val), val

    @property
    def length(self) -> int:
        return len(self.buffer)

    def read(self, start: int, stop: int) -> bytes:
        return bytes(self.buffer[start:stop])

    def destroy(self) -> None:
        efree(_buffer_size(len(self.buffer)))


def cstr(val: bytes) -> str:
    """Bytes as text for a message: one character for each, up to the first NUL."""
    return val.partition(b"\0")[0].decode("latin-1")


@macro
def ZSTR_IS_INTERNED(string: ZendString) -> bool:
    return string.refcount > INTERNED_COUNT >> 1


@macro
def ZSTR_SIZE(length: int) -> int:
    return (length + 32) & -8


@macro
def ZSTR_VIEW(string: ZendString) -> bytes | bytearray:
    """The bytes without a copy, for a length, an offset or a slice."""
    return string.val if type(string) is ZendString else string.buffer


@macro
def zend_string_init(val: bytes) -> ZendString:
    """A new string, with a count of one."""
    string = ZendString()
    string.refcount = 1
    string.val = val
    string.hashed = False
    string.address = emalloc(ZSTR_SIZE(len(val)))
    return string


@macro
def zend_string_copy(string: ZendString) -> ZendString:
    string.refcount += 1
    return string


@macro
def zend_string_release(string: ZendString) -> None:
    string.refcount -= 1
    if not string.refcount:
        rc_dtor(string)


@macro
def rc_dtor(counted: Any) -> None:
    """Most of what is freed is plain strings, which need no call."""
    if type(counted) is ZendString:
        efree(ZSTR_SIZE(len(counted.val)))
    else:
        counted.destroy()


def zend_string_extend(string: ZendString, tail: bytes) -> None:
    """Appends to a string that has one holder. Like realloc, it may move the string."""
    string.hashed = False
    if type(string) is ZendString and len(string.val) < _BUFFER_FROM:
        val = string.val
        old_size, new_size = ZSTR_SIZE(len(val)), ZSTR_SIZE(len(val) + len(tail))
        string.val = val + tail
        if new_size != old_size:
            _reallocate(string, old_size, new_size)
        return
    buffer = _writable(string)
    old_size, new_size = _buffer_size(len(buffer)), _buffer_size(len(buffer) + len(tail))
    if new_size != old_size:
        _reallocate(string, old_size, new_size)
    buffer += tail


def zend_string_write(string: ZendString, offset: int, byte: int) -> None:
    """Changes one byte in place."""
    string.hashed = False
    if type(string) is ZendString and len(val := string.val) < _BUFFER_FROM:
        string.val = b"%b%c%b" % (val[:offset], byte, val[offset + 1 :])
    else:
        _writable(string)[offset] = byte


def _writable(string: ZendString) -> bytearray:
    if not isinstance(string, BufferedString):
        val, string.val = string.val, b""
        _reallocate(string, ZSTR_SIZE(len(val)), _buffer_size(len(val)))
        string.__class__ = BufferedString
        string.buffer = bytearray(val)
    string.snapshot = None
    return string.buffer


def _buffer_size(length: int) -> int:
    """Rounded up to a sixteenth or so, since each move uses up fresh addresses."""
    return (length + 32 | (1 << max(length.bit_length() - 5, 3)) - 1) + 1


@macro
def _reallocate(string: ZendString, old_size: int, new_size: int) -> None:
    efree(old_size)
    string.address = emalloc(new_size)


def zend_string_hash(val: bytes) -> int:
    """DJBX33A over signed chars, with the top bit set. Only looking needs it."""
    h = 5381
    for char in memoryview(val).cast("b"):
        h = (h * 33 + char) & 0xFFFFFFFFFFFFFFFF
    return h | 1 << 63


interned_strings: dict[bytes, ZendString] = {}


def intern(val: bytes) -> ZendString:
    """The one interned string with these bytes. Nobody needs to release it."""
    return interned_strings.get(val) or zend_new_interned_string(zend_string_init(val))


def zend_new_interned_string(string: ZendString) -> ZendString:
    """Takes over `string`, and interns it in place unless its like is interned already."""
    known = interned_strings.setdefault(string.val, string)
    if known is string:
        string.refcount = INTERNED_COUNT
        string.hashed = True
    else:
        zend_string_release(string)
    return known


EMPTY_STRING = intern(b"")
