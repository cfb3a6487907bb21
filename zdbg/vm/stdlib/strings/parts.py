"""Taking a part of a string, or putting another in its place."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from zdbg.vm.constants import IS_ARRAY, IS_LONG, ZEND_LONG_MAX
from zdbg.vm.runtime.operations.conversions import (
    convert_to_long,
    convert_to_string,
    zval_get_bytes,
    zval_get_long,
)
from zdbg.vm.stdlib.builtin import (
    Refusal,
    alias,
    builtin,
)
from zdbg.vm.stdlib.strings.common import php_charmask, same_or_new
from zdbg.vm.values.array import array_init
from zdbg.vm.values.hash import symtable_key
from zdbg.vm.values.native import Native, array_set
from zdbg.vm.values.string import ZendString, zend_string_init
from zdbg.vm.values.zval import Zval


def clamp_range(size: int, start: int, length: int) -> tuple[int, int]:
    """Where a part starts and ends. Negative numbers count from the end."""
    start = max(size + start, 0) if start < 0 else min(start, size)
    return start, max(size + length, start) if length < 0 else min(start + length, size)


@builtin
def zif_substr(str: ZendString, start: int, length: int = ZEND_LONG_MAX) -> ZendString | bool:
    val = str.val if type(str) is ZendString else str.buffer
    size = len(val)
    if start > size or (length < 0 and size + length < max(start, 0)):
        return False
    if start < 0:
        start = size + start if start > -size else 0
    part = val[start : length if length < 0 else start + length]
    return zend_string_init(part if type(part) is bytes else bytes(part))


@builtin
def zif_substr_replace(str: Zval, repl: Zval, start: Zval, length: Zval | None = None) -> Native:
    """Each argument may be an array, with an element for each of the strings."""
    for arg, convert in (
        (str, convert_to_string),
        (repl, convert_to_string),
        (start, convert_to_long),
        (length, convert_to_long),
    ):
        if arg is not None and arg.type != IS_ARRAY:
            convert(arg)
    replacements = _each(repl, zval_get_bytes, b"")
    starts = _each(start, zval_get_long, 0)
    lengths = _each(length, zval_get_long, ZEND_LONG_MAX)

    def splice(subject: Zval) -> bytes:
        val = zval_get_bytes(subject)
        first, end = clamp_range(len(val), next(starts), next(lengths))
        return val[:first] + next(replacements) + val[end:]

    if str.type != IS_ARRAY:
        _require_one_range(str, start, length)
        return splice(str)
    results = array_init()
    for key, subject in str.value.items():
        array_set(results, key if isinstance(key, int) else symtable_key(key), splice(subject))
    return results


def _each(arg: Zval | None, read: Callable[[Zval], Any], default: Any) -> Iterator[Any]:
    """An array's elements and then the default, or anything else for ever."""
    if arg is None:
        return itertools.repeat(default)
    if arg.type != IS_ARRAY:
        return itertools.repeat(read(arg))
    return itertools.chain(map(read, arg.value.values()), itertools.repeat(default))


def _require_one_range(str: Zval, start: Zval, length: Zval | None) -> None:
    if start.type != (IS_LONG if length is None else length.type):
        raise Refusal("'start' and 'length' should be of same type - numerical or array ", str)
    if length is not None and start.type == IS_ARRAY:
        if start.value.count != length.value.count:
            raise Refusal("'start' and 'length' should have the same number of elements", str)
        raise Refusal("Functionality of 'start' and 'length' as arrays is not implemented", str)


_WHITE_SPACE = b" \n\r\t\v\0"


@builtin
def zif_trim(str: ZendString, character_mask: bytes = _WHITE_SPACE) -> ZendString:
    return same_or_new(str, str.val.strip(php_charmask(character_mask)))


@builtin
def zif_ltrim(str: ZendString, character_mask: bytes = _WHITE_SPACE) -> ZendString:
    return same_or_new(str, str.val.lstrip(php_charmask(character_mask)))


@builtin
def zif_rtrim(str: ZendString, character_mask: bytes = _WHITE_SPACE) -> ZendString:
    return same_or_new(str, str.val.rstrip(php_charmask(character_mask)))


zif_chop = alias(zif_rtrim)
