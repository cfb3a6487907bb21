"""Comma-separated values. PHP's escape character stays in the field, and only protects the next."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from zdbg.vm.constants import E_NOTICE, ZEND_LONG_MAX
from zdbg.vm.runtime.core.errors import active_function_name, php_error_docref
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_long
from zdbg.vm.stdlib.builtin import Refusal, builtin
from zdbg.vm.stdlib.files.stream import stream_of
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import new_list
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.zval import Zval


class Dialect:
    def __init__(self, delimiter: bytes, enclosure: bytes, escape: bytes) -> None:
        self._delimiter, self._enclosure = delimiter, enclosure
        comma, quote, backslash = map(re.escape, (delimiter, enclosure, escape))
        escaped = rb"(?!)" if escape == enclosure else backslash + b".?"
        self._opening = re.compile(rb"(?>(?!%b)\s)*+%b" % (comma, quote))
        self._inside = re.compile(rb"(?s)(?>%b|%b{2}|[^%b])*+" % (escaped, quote, quote))
        self._doubled = re.compile(rb"(?s)(%b)|(%b)%b" % (escaped, quote, quote))
        self._special = re.compile(rb"[%b%b%b\n\r\t ]" % (comma, quote, backslash))
        self._unprotected = re.compile(rb"(?s)(%b+.?)|(%b)" % (backslash, quote))

    def read(self, line: bytes, next_line: Callable[[], bytes | None]) -> ZendArray:
        """A quoted field may go on in the next line."""
        body = _without_ending(line)
        if not body:
            return new_list([None])
        fields: list[bytes] = []
        at = 0
        while at <= len(body):
            quoted = bytearray()
            if opening := self._opening.match(body, at):
                at = opening.end()
                while (at := self._read_quoted(body, at, quoted)) == len(body):
                    quoted += line[at:]
                    if (line := next_line() or b"") == b"":
                        return new_list([*fields, bytes(quoted)])
                    body, at = _without_ending(line), 0
                at += 1
            end = body.find(self._delimiter, at)
            rest = body[at:] if end < 0 else body[at:end]
            fields.append(bytes(quoted) + rest if opening else _without_ending(rest))
            at += len(rest) + 1
        return new_list(fields)

    def _read_quoted(self, body: bytes, at: int, field: bytearray) -> int:
        inside = next(self._inside.finditer(body, at))
        field += self._doubled.sub(rb"\1\2", inside[0])
        return inside.end()

    def write(self, fields: list[bytes]) -> bytes:
        return self._delimiter.join([self._quote(field) for field in fields]) + b"\n"

    def _quote(self, field: bytes) -> bytes:
        if not self._special.search(field):
            return field
        return self._enclosure + self._unprotected.sub(rb"\1\2\2", field) + self._enclosure


_dialect = lru_cache(16)(Dialect)


def _without_ending(line: bytes) -> bytes:
    return line.removesuffix(b"\n").removesuffix(b"\r")


def _checked_dialect(delimiter: bytes, enclosure: bytes, escape: bytes) -> Dialect:
    for name, text in (("delimiter", delimiter), ("enclosure", enclosure), ("escape", escape)):
        if not text:
            is_terse = name == "escape" and active_function_name() == "fgetcsv"
            raise Refusal(f"{name} must be {'' if is_terse else 'a '}character")
        if len(text) > 1:
            php_error_docref(E_NOTICE, f"{name} must be a single character")
    return _dialect(delimiter[:1], enclosure[:1], escape[:1])


@builtin
def zif_str_getcsv(
    string: bytes, delimiter: bytes = b"", enclosure: bytes = b"", escape: bytes = b""
) -> ZendArray:
    dialect = _dialect(delimiter[:1] or b",", enclosure[:1] or b'"', escape[:1] or b"\\")
    return dialect.read(string, lambda: None)


@builtin
def zif_fgetcsv(
    fp: Resource,
    length: Zval | None = None,
    delimiter: bytes = b",",
    enclosure: bytes = b'"',
    escape: bytes = b"\\",
) -> ZendArray | bool:
    dialect = _checked_dialect(delimiter, enclosure, escape)
    limit = 0 if length is None else zval_get_long(length)
    if limit < 0:
        raise Refusal("Length parameter may not be negative")
    stream = stream_of(fp)
    line = stream.read_line(limit or ZEND_LONG_MAX)
    return False if line is None else dialect.read(line, stream.read_line)


@builtin
def zif_fputcsv(
    fp: Resource,
    fields: ZendArray,
    delimiter: bytes = b",",
    enclosure: bytes = b'"',
    escape: bytes = b"\\",
) -> int:
    dialect = _checked_dialect(delimiter, enclosure, escape)
    return stream_of(fp).write(dialect.write([zval_get_bytes(field) for field in fields.values()]))
