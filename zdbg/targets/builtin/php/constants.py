"""A built-in constant that the script has not used. Loading it would move later addresses."""

from __future__ import annotations

from functools import cache

from zdbg.vm.constants import IS_STRING
from zdbg.vm.stdlib.builtin.loading import builtin_constant
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval, new_zval


@cache
def unloaded_constant(key: bytes) -> Zval | None:
    value = builtin_constant(key)
    if isinstance(value, bytes | str):
        string = ZendString.__new__(ZendString)
        string.val, string.refcount = value.encode() if isinstance(value, str) else value, 1
        return new_zval(IS_STRING, string)
    return to_zval(value) if isinstance(value, int | float) else None
