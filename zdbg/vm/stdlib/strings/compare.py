"""Comparing strings byte by byte."""

from __future__ import annotations

from zdbg.vm.constants import E_WARNING
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    Nullable,
    Refusal,
    builtin,
)
from zdbg.vm.values.string import ZSTR_VIEW, ZendString


def zend_binary_strcmp(s1: bytes, s2: bytes) -> int:
    """The difference of the first bytes that differ, or else of the lengths."""
    common = min(len(s1), len(s2))
    if common and s1[0] != s2[0]:
        return s1[0] - s2[0]
    differing = int.from_bytes(s1[:common]) ^ int.from_bytes(s2[:common])
    if not differing:
        return len(s1) - len(s2)
    at = common - (differing.bit_length() + 7 >> 3)
    return s1[at] - s2[at]


def zend_binary_strcasecmp(s1: bytes, s2: bytes) -> int:
    return zend_binary_strcmp(s1.lower(), s2.lower())


def _check_length(length: int) -> None:
    if length < 0:
        zend_error(E_WARNING, "Length must be greater than or equal to 0")
        raise Refusal("")


@builtin
@hot
def zif_strlen(str: ZendString) -> int:
    """Runs only for a dynamic or namespaced call: the compiler makes any other an opcode."""
    return len(ZSTR_VIEW(str))


@builtin
def zif_strcmp(str1: bytes, str2: bytes) -> int:
    return zend_binary_strcmp(str1, str2)


@builtin
def zif_strcasecmp(str1: bytes, str2: bytes) -> int:
    return zend_binary_strcasecmp(str1, str2)


@builtin
def zif_strncmp(str1: bytes, str2: bytes, len: int) -> int:
    _check_length(len)
    return zend_binary_strcmp(str1[:len], str2[:len])


@builtin
def zif_strncasecmp(str1: bytes, str2: bytes, len: int) -> int:
    _check_length(len)
    return zend_binary_strcasecmp(str1[:len], str2[:len])


@builtin(failure=False)
def zif_substr_compare(
    main_str: bytes,
    str: bytes,
    offset: int,
    length: Nullable[int] = None,
    ignore_case: bool = False,
) -> int:
    if length == 0:
        return 0
    if length is not None and length < 0:
        raise Refusal("The length must be greater than or equal to zero")
    if offset < 0:
        offset = max(len(main_str) + offset, 0)
    if offset >= len(main_str):
        raise Refusal("The start position cannot exceed initial string length")
    compare = zend_binary_strcasecmp if ignore_case else zend_binary_strcmp
    return compare(main_str[offset : length and offset + length], str[:length])
