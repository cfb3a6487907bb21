"""Aliases that give a parameter or a result its C type, as the debugger shows it.

A class stands for a pointer to its struct: `Zval` is `zval *`. Plain `int`, `float`, `bool` and
`bytes` are `int`, `double`, `zend_bool` and `const char *`.
"""

from __future__ import annotations

from typing import Generic, TypeAlias, TypeVar

zend_uchar: TypeAlias = int
zend_long: TypeAlias = int
zend_ulong: TypeAlias = int
uint32_t: TypeAlias = int
size_t: TypeAlias = int

T = TypeVar("T")


class Out(Generic[T]):
    """An out-parameter: `Out[zend_long]` is `zend_long *`."""

    __slots__ = ("value",)
    value: T
