"""str_replace and strtr. A string in which nothing is found is given back as it is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from zdbg.vm.constants import IS_ARRAY, IS_OBJECT, IS_STRING
from zdbg.vm.runtime.operations.conversions import (
    convert_to_string,
    zval_get_bytes,
    zval_get_string,
)
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    Ref,
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.strings.common import empty_string, require_string, same_or_new
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.native import Native, array_set, assign
from zdbg.vm.values.string import (
    ZendString,
    zend_string_copy,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import ZVAL_DEREF, Zval


@builtin
def zif_str_replace(
    search: Zval, replace: Zval, subject: Zval, replace_count: Ref | None = None
) -> ZendString | ZendArray:
    return _replace(search, replace, subject, replace_count, False)


@builtin
def zif_str_ireplace(
    search: Zval, replace: Zval, subject: Zval, replace_count: Ref | None = None
) -> ZendString | ZendArray:
    return _replace(search, replace, subject, replace_count, True)


@hot
def _replace(
    search: Zval, replace: Zval, subject: Zval, replace_count: Zval | None, fold_case: bool
) -> ZendString | ZendArray:
    if search.type != IS_STRING and search.type != IS_ARRAY:
        convert_to_string(search)
    if replace.type != IS_STRING and not replace.type == search.type == IS_ARRAY:
        convert_to_string(replace)
    result: ZendString | ZendArray
    if subject.type != IS_ARRAY:
        result, total = _replace_in_subject(search, replace, subject, fold_case)
    else:
        result, total = array_init(), 0
        for key, element in subject.value.items():
            element = ZVAL_DEREF(element)
            if element.type != IS_ARRAY and element.type != IS_OBJECT:
                element, count = _replace_in_subject(search, replace, element, fold_case)
                total += count
            array_set(result, key, element)
    if replace_count is not None:
        assign(replace_count, total)
    return result


@hot
def _replace_in_subject(
    search: Zval, replace: Zval, subject: Zval, fold_case: bool
) -> tuple[ZendString, int]:
    original = zval_get_string(subject)
    val, total = original.val, 0
    if not val:
        zend_string_release(original)
        return empty_string(), 0
    pairs = (
        [(search.value.val, replace.value.val)]
        if search.type == IS_STRING
        else _pairs(search.value, replace)
    )
    for old, new in pairs:
        if old and (count := (val.lower().count(old.lower()) if fold_case else val.count(old))):
            val = _substitute(val, old, new, count, fold_case)
            total += count
            if not val:
                break
    if not total:
        return original, 0
    zend_string_release(original)
    return zend_string_init(val), total


def _pairs(search: ZendArray, replace: Zval) -> Iterator[tuple[bytes, bytes]]:
    """Each is converted only when its turn comes. Missing replacements are empty."""
    replacements = replace.value.values() if replace.type == IS_ARRAY else [replace] * search.count
    for number, entry in enumerate(search.values()):
        if old := zval_get_bytes(entry):
            yield old, zval_get_bytes(replacements[number]) if number < len(replacements) else b""


def _substitute(val: bytes, old: bytes, new: bytes, count: int, fold_case: bool) -> bytes:
    if len(new) > len(old):
        require_string(count, len(new) - len(old), len(val))
    return (
        new.join(re.split(re.escape(old), val, flags=re.I)) if fold_case else val.replace(old, new)
    )


@builtin
def zif_strtr(str: ZendString, from_: Zval, to: bytes | None = None) -> Native:
    """Translates bytes, or with an array replaces the longest key at each place."""
    if to is None and from_.type != IS_ARRAY:
        raise Refusal("The second argument is not an array")
    if not str.val:
        return empty_string()
    if to is None:
        return _translate_pairs(str, from_.value)
    convert_to_string(from_)
    old = from_.value.val[: len(to)]
    return php_strtr_ex(str, old, to[: len(old)])


def php_strtr_ex(str: ZendString, old: bytes, new: bytes) -> bytes | ZendString:
    """PHP also copies for one byte replaced by itself, and for a table if a byte is not ASCII."""
    translated = str.val.translate(bytes.maketrans(old, new))
    copies = old in str.val if len(old) == 1 else old and not str.val.isascii()
    return translated if copies else same_or_new(str, translated)


@builtin
def zif_str_rot13(str: ZendString) -> bytes | ZendString:
    if not str.val:
        return empty_string()
    letters = b"abcdefghijklmnopqrstuvwxyz"
    rotated = letters[13:] + letters[:13]
    return php_strtr_ex(str, letters + letters.upper(), rotated + rotated.upper())


def _translate_pairs(subject: ZendString, pairs: ZendArray) -> Native:
    """An empty key is an error, unless it is the only one."""
    val = subject.val
    table = {b"%d" % key if isinstance(key, int) else key.val: z for key, z in pairs.items()}
    if len(table) == 1:
        old, new = next(iter(table)), zval_get_bytes(pairs.values()[0])
        count = val.count(old) if old else 0
        return _substitute(val, old, new, count, False) if count else zend_string_copy(subject)
    if b"" in table:
        return False
    parts = _longest_first(tuple(table)).split(val) if table else [val]
    if len(parts) == 1:
        return zend_string_copy(subject)
    parts[1::2] = [zval_get_bytes(table[key]) for key in parts[1::2]]
    require_string(1, sum(map(len, parts)))
    return b"".join(parts)


@lru_cache(128)
def _longest_first(keys: tuple[bytes, ...]) -> re.Pattern[bytes]:
    return re.compile(b"(%b)" % b"|".join(map(re.escape, sorted(keys, key=len, reverse=True))))
