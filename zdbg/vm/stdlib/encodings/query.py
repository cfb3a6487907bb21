"""Percent-encoding, and http_build_query."""

from __future__ import annotations

import re
from collections.abc import Callable

from zdbg.vm.constants import IS_ARRAY, IS_DOUBLE, IS_FALSE, IS_OBJECT, IS_STRING
from zdbg.vm.runtime.core.mangling import unmangle_property_name
from zdbg.vm.runtime.objects.properties import zend_check_property_access
from zdbg.vm.runtime.operations.conversions import hash_of, zval_get_bytes
from zdbg.vm.runtime.request.ini import ini_get
from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.strings.common import c_int, empty_string, until_nul
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

PHP_QUERY_RFC1738: IntConstant = 1
PHP_QUERY_RFC3986: IntConstant = 2


def _percent(match: re.Match[bytes]) -> bytes:
    return b"%" + match[0].hex("%").upper().encode()


@builtin
def zif_urlencode(str: bytes) -> bytes:
    return re.sub(rb"[^\w. -]+", _percent, str).replace(b" ", b"+")


@builtin
def zif_rawurlencode(str: bytes) -> bytes:
    return re.sub(rb"[^\w.~-]+", _percent, str)


@builtin
def zif_urldecode(str: bytes) -> bytes:
    return zif_rawurldecode(str.replace(b"+", b" "))


@builtin
def zif_rawurldecode(str: bytes) -> bytes:
    return re.sub(rb"%([0-9A-Fa-f]{2})", lambda match: b"%c" % int(match[1], 16), str)


@builtin(failure=False)
def zif_http_build_query(
    formdata: Zval,
    prefix: bytes = b"",
    arg_separator: bytes | None = None,
    enc_type: int = PHP_QUERY_RFC1738,
) -> bytes | ZendString:
    """The prefix goes before the integer keys of the outermost array."""
    if formdata.type != IS_ARRAY and formdata.type != IS_OBJECT:
        raise Refusal("Parameter 1 expected to be Array or Object.  Incorrect value given")
    if arg_separator is None:
        arg_separator = ini_get("arg_separator.output") or b"&"
    query = _Query(
        prefix, zif_rawurlencode if c_int(enc_type) == PHP_QUERY_RFC3986 else zif_urlencode
    )
    query.add_all(formdata, None)
    return until_nul(arg_separator).join(query.fields) or empty_string()


class _Query:
    def __init__(self, prefix: bytes, encode: Callable[[bytes], bytes]) -> None:
        self.prefix, self.encode = prefix, encode
        self.fields: list[bytes] = []

    def add_all(self, data: Zval, path: bytes | None) -> None:
        """An array or object inside itself adds nothing."""
        table = hash_of(data)
        if table.apply_count:
            return
        table.apply_count += 1
        for key, value in table.items():
            if isinstance(key, int):
                name = (self.prefix if path is None else b"") + b"%d" % key
            elif data.type == IS_ARRAY or not key.val.startswith(b"\0"):
                name = self.encode(key.val)
            elif zend_check_property_access(data.value, key):
                name = self.encode(unmangle_property_name(key.val)[1])
            else:
                continue
            self._add(name if path is None else path + b"%5B" + name + b"%5D", ZVAL_DEREF(value))
        table.apply_count -= 1

    def _add(self, name: bytes, value: Zval) -> None:
        if value.type == IS_ARRAY or value.type == IS_OBJECT:
            self.add_all(value, name)
        elif value.type == IS_STRING:
            self.fields.append(name + b"=" + self.encode(value.value.val))
        elif IS_FALSE <= value.type <= IS_DOUBLE:
            self.fields.append(name + b"=" + (zval_get_bytes(value) or b"0"))
