"""json_encode()."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_TRUE,
    ZEND_ACC_INTERFACE,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.operations.conversions import hash_of
from zdbg.vm.runtime.operations.numeric import format_double, parse_number
from zdbg.vm.stdlib.arrays.elements import entries
from zdbg.vm.stdlib.builtin import IntConstant, builtin, builtin_class, method
from zdbg.vm.stdlib.json.errors import (
    JSON_ERROR_DEPTH,
    JSON_ERROR_INF_OR_NAN,
    JSON_ERROR_NONE,
    JSON_ERROR_RECURSION,
    JSON_ERROR_UNSUPPORTED_TYPE,
    JSON_ERROR_UTF8,
    JSON_G,
)
from zdbg.vm.values.array import Key
from zdbg.vm.values.zval import Zval, zval_ptr_dtor

JSON_HEX_TAG: IntConstant = 1
JSON_HEX_AMP: IntConstant = 2
JSON_HEX_APOS: IntConstant = 4
JSON_HEX_QUOT: IntConstant = 8
JSON_FORCE_OBJECT: IntConstant = 16
JSON_NUMERIC_CHECK: IntConstant = 32
JSON_UNESCAPED_SLASHES: IntConstant = 64
JSON_PRETTY_PRINT: IntConstant = 128
JSON_UNESCAPED_UNICODE: IntConstant = 256
JSON_PARTIAL_OUTPUT_ON_ERROR: IntConstant = 512
JSON_PRESERVE_ZERO_FRACTION: IntConstant = 1024

_KEYWORDS = {IS_NULL: b"null", IS_FALSE: b"false", IS_TRUE: b"true"}
_AS_HEX = {"<": JSON_HEX_TAG, ">": JSON_HEX_TAG, "&": JSON_HEX_AMP, "'": JSON_HEX_APOS}
_AS_HEX['"'] = JSON_HEX_QUOT
_SHORT_ESCAPES = dict(zip('"\\\b\f\n\r\t', '"\\bfnrt', strict=True))
_may_need_escapes = re.compile(rb"""[\0-\x1f"\\/<>&'\x80-\xff]""").search
_NON_ASCII = re.compile(r"[^\0-\x7f]+")


@builtin_class("JsonSerializable", flags=ZEND_ACC_INTERFACE)
class JsonSerializableMethods:
    @method
    def jsonSerialize() -> None: ...


@builtin
def zif_json_encode(value: Zval, options: int = 0, depth: int = 512) -> bytes | bool:
    """The value as JSON, or false if some part of it cannot be written."""
    JSON_G.error_code = JSON_ERROR_NONE
    text = _Encoder(options, depth).value(value, 0)
    return False if JSON_G.error_code and not options & JSON_PARTIAL_OUTPUT_ON_ERROR else text


@lru_cache(None)
def _escapes(options: int) -> dict[int, str]:
    table = {code: f"\\u{code:04x}" for code in range(32)}
    table |= {ord(char): f"\\{letter}" for char, letter in _SHORT_ESCAPES.items()}
    table |= {ord(char): f"\\u{ord(char):04X}" for char, flag in _AS_HEX.items() if options & flag}
    return table if options & JSON_UNESCAPED_SLASHES else table | {ord("/"): "\\/"}


def _escape_utf16(match: re.Match[str]) -> str:
    return "\\u" + match[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")


def _fail(error_code: int, stand_in: bytes = b"null") -> bytes:
    JSON_G.error_code = error_code
    return stand_in


class _Encoder:
    def __init__(self, options: int, max_depth: int) -> None:
        self.options, self.max_depth = options, max_depth
        self.escapes = _escapes(options & 0xFF)

    def value(self, z: Zval, depth: int) -> bytes:
        if z.type == IS_STRING:
            return self._string_or_number(z.value.val)
        if z.type == IS_LONG:
            return b"%d" % z.value
        if z.type == IS_DOUBLE:
            finite = math.isfinite(z.value)
            return self._double(z.value) if finite else _fail(JSON_ERROR_INF_OR_NAN, b"0")
        if z.type in (IS_ARRAY, IS_OBJECT):
            return self._nested(z, depth)
        if z.type == IS_REFERENCE:
            return self.value(z.value.val, depth)
        return _KEYWORDS.get(z.type) or _fail(JSON_ERROR_UNSUPPORTED_TYPE)

    def _double(self, number: float) -> bytes:
        text = format_double(number, EG.precision).lower()
        needs_fraction = self.options & JSON_PRESERVE_ZERO_FRACTION and b"." not in text
        return text + b".0" if needs_fraction else text

    def _string_or_number(self, val: bytes) -> bytes:
        if self.options & JSON_NUMERIC_CHECK:
            number = parse_number(val, 0)
            if isinstance(number, int):
                return b"%d" % number
            if number is not None and math.isfinite(number):
                return self._double(number)
        return self._string(val)

    def _string(self, val: bytes) -> bytes:
        if not _may_need_escapes(val):
            return b'"%b"' % val
        try:
            text = val.decode().translate(self.escapes)
        except UnicodeDecodeError:
            return _fail(JSON_ERROR_UTF8)
        if not self.options & JSON_UNESCAPED_UNICODE:
            text = _NON_ASCII.sub(_escape_utf16, text)
        return b'"%b"' % text.encode()

    def _nested(self, z: Zval, depth: int) -> bytes:
        """A value that contains itself is written once more before that counts as recursion."""
        ht, inner = hash_of(z), bool(depth)
        if ht.apply_count + inner > 1:
            return _fail(JSON_ERROR_RECURSION)
        ht.apply_count += inner
        if z.type == IS_OBJECT and instance_of(z.value.ce, "JsonSerializable"):
            text = self._serializable(z, depth)
        else:
            text = self._members(z, depth)
        ht.apply_count -= inner
        return text

    def _serializable(self, z: Zval, depth: int) -> bytes:
        error_code = JSON_G.error_code  # the method may use JSON itself
        result = call_method(z.value, b"jsonserialize")
        if result is None:
            return b"null"
        JSON_G.error_code = error_code
        itself = result.type == IS_OBJECT and result.value is z.value
        text = self._members(z, depth) if itself else self.value(result, depth)
        zval_ptr_dtor(result)
        return text

    def _members(self, z: Zval, depth: int) -> bytes:
        keys, cells = entries(hash_of(z))
        pretty = self.options & JSON_PRETTY_PRINT
        may_be_list = z.type == IS_ARRAY and not self.options & JSON_FORCE_OBJECT
        if may_be_list and keys == list(range(len(keys))):
            form, parts = b"[%b]", [self.value(cell, depth + 1) for cell in cells]
        else:
            form, colon = b"{%b}", b": " if pretty else b":"
            parts = [
                self._key(key) + colon + self.value(cell, depth + 1)
                for key, cell in zip(keys, cells, strict=True)
                if z.type == IS_ARRAY or isinstance(key, int) or not key.val.startswith(b"\0")
            ]
        if depth >= self.max_depth:
            JSON_G.error_code = JSON_ERROR_DEPTH
        if not (pretty and parts):
            return form % b",".join(parts)
        outer = b"\n" + b"    " * depth
        return form % (outer + b"    " + (b"," + outer + b"    ").join(parts) + outer)

    def _key(self, key: Key) -> bytes:
        return b'"%d"' % key if isinstance(key, int) else self._string(key.val)
