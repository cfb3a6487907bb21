"""zend_string: counted bytes, which may be interned and may grow in place."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import IS_STRING
from zdbg.vm.macro import build, inline, macro
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.heap import efree, emalloc, erealloc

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
        efree(self.address, ZSTR_SIZE(len(self.val)))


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
        efree(self.address, _buffer_size(len(self.buffer)))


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


@inline
def zend_string_alloc(length: int) -> ZendString:
    """A string with a count of one, whose bytes the caller fills in."""
    string = ZendString()
    string.refcount = 1
    string.hashed = False
    string.address = emalloc(ZSTR_SIZE(length))
    if build.exact:
        string.val = bytes(length)
    return string


@macro
def new_string(val: bytes) -> ZendString:
    """A string that C would build in its place."""
    string = zend_string_alloc(len(val))
    string.val = val
    return string


@inline
def zend_string_init(val: bytes) -> ZendString:
    """A new string with a copy of some bytes, and a count of one."""
    string = zend_string_alloc(len(val))
    string.val = val
    return string


@inline
def zend_string_copy(string: ZendString) -> ZendString:
    string.refcount += 1
    return string


@inline
def zend_string_release(string: ZendString) -> None:
    string.refcount -= 1
    if not string.refcount:
        if type(string) is ZendString:
            efree(string.address, ZSTR_SIZE(len(string.val)))
        else:
            string.destroy()


@inline
def zend_string_free(string: ZendString) -> None:
    """Frees a string that nobody holds."""
    efree(string.address, ZSTR_SIZE(len(string.val)))


@inline
def rc_dtor(counted: Any) -> None:
    """Frees a value whose count has reached zero. Most are plain strings, which need no call."""
    if type(counted) is ZendString:
        zend_string_free(counted)
    else:
        counted.destroy()


def zend_string_extend(string: ZendString, tail: bytes) -> None:
    """Appends to a string that has one holder. Like realloc, it may move the string."""
    string.hashed = False
    if type(string) is ZendString and len(string.val) < _BUFFER_FROM:
        val = string.val
        string.val = val + tail
        _reallocate(string, ZSTR_SIZE(len(val)), ZSTR_SIZE(len(val) + len(tail)))
        return
    buffer = _writable(string)
    _reallocate(string, _buffer_size(len(buffer)), _buffer_size(len(buffer) + len(tail)))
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
    if new_size != old_size or build.exact:
        string.address = erealloc(string.address, old_size, new_size)


@inline
def zend_string_hash_val(string: ZendString) -> None:
    """A string's hash is worked out once, when it first serves as a key."""
    if build.exact and not string.hashed:
        zend_hash_func(string.val)
    string.hashed = True


def zend_hash_func(val: bytes) -> int:
    return zend_string_hash(val)


def zend_string_hash(val: bytes) -> int:
    """DJBX33A over signed chars, with the top bit set. Only looking needs it."""
    h = 5381
    for char in memoryview(val).cast("b"):
        h = (h * 33 + char) & 0xFFFFFFFFFFFFFFFF
    return h | 1 << 63


interned_strings: dict[bytes, ZendString] = {}


def intern(val: bytes) -> ZendString:
    """The one interned string with these bytes. Nobody needs to release it."""
    return interned_strings.get(val) or _intern_in_place(new_string(val))


def zend_new_interned_string(string: ZendString) -> ZendString:
    """Takes over `string`, and interns it in place unless its like is interned already."""
    return _intern_in_place(string)


def _intern_in_place(string: ZendString) -> ZendString:
    known = interned_strings.setdefault(string.val, string)
    if known is string:
        zend_string_hash_val(string)
        string.refcount = INTERNED_COUNT
    else:
        string.hashed = True
        zend_string_release(string)
    return known


EMPTY_STRING = intern(b"")
