"""Single bytes: their numbers, their case, their order and how often each occurs."""

from __future__ import annotations

from zdbg.vm.constants import IS_LONG
from zdbg.vm.runtime.operations.coercion import zend_parse_arg_long_weak
from zdbg.vm.stdlib.builtin import (
    Refusal,
    builtin,
    caller_is_strict,
    only_counts,
)
from zdbg.vm.stdlib.strings.common import empty_string, php_charmask, same_or_new
from zdbg.vm.values.array import array_init
from zdbg.vm.values.native import Native, array_set
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval


@builtin
def zif_ord(character: bytes) -> int:
    return character[0] if character else 0


@builtin(check_count=only_counts(1))
def zif_chr(codepoint: Zval) -> bytes:
    """What is no integer counts as zero, without a warning."""
    if codepoint.type == IS_LONG:
        return b"%c" % (codepoint.value & 0xFF)
    return b"%c" % (0 if caller_is_strict() else (zend_parse_arg_long_weak(codepoint) or 0) & 0xFF)


@builtin
def zif_strtolower(str: ZendString) -> bytes | ZendString:
    """Only a string of nothing but lower-case letters is given back as it is."""
    val = str.val
    return same_or_new(str, val.lower()) if val.isalpha() or not val else val.lower()


@builtin
def zif_strtoupper(str: ZendString) -> bytes | ZendString:
    val = str.val
    return same_or_new(str, val.upper()) if val.isalpha() or not val else val.upper()


@builtin
def zif_ucfirst(str: bytes) -> bytes | ZendString:
    return str[:1].upper() + str[1:] or empty_string()


@builtin
def zif_lcfirst(str: bytes) -> bytes | ZendString:
    return str[:1].lower() + str[1:] or empty_string()


@builtin
def zif_ucwords(str: bytes, delimiters: bytes = b" \t\r\n\f\v") -> bytes | ZendString:
    if not str:
        return empty_string()
    mask, upper, result = php_charmask(delimiters), str.upper(), bytearray(str)
    for at in range(len(str)):
        if at == 0 or result[at - 1] in mask:
            result[at] = upper[at]
    return bytes(result)


@builtin
def zif_strrev(str: bytes) -> bytes:
    return str[::-1]


@builtin
def zif_count_chars(input: bytes, mode: int = 0) -> Native:
    """Modes 0 to 2 count all, the used or the unused bytes; 3 and 4 list the used or unused."""
    if not 0 <= mode <= 4:
        raise Refusal("Unknown mode")
    used = set(input)
    chosen = [byte for byte in range(256) if mode == 0 or (byte in used) == bool(mode & 1)]
    if mode >= 3:
        return bytes(chosen)
    counts = array_init()
    for byte in chosen:
        array_set(counts, byte, input.count(byte) if byte in used else 0)
    return counts
