"""How built-ins are declared and loaded.

A built-in is a typed function whose signature drives the parsing of its arguments:

    @builtin
    def zif_str_repeat(input: bytes, mult: int) -> bytes: ...

It gives a `Native`, or raises `Refusal`. It may ask for `execute_data` and `return_value` as
keyword-only parameters.
"""

from __future__ import annotations

from zdbg.vm.stdlib.builtin.declarations import (
    ArrayOrObject,
    ArrayOrObjectRef,
    ArrayRef,
    ArrayZval,
    BoolConstant,
    ClampedInt,
    FastCallback,
    FloatConstant,
    IntConstant,
    LazyConstant,
    Nullable,
    Path,
    PreferArrayRef,
    PreferRef,
    Ref,
    Refusal,
    SharedArrayRef,
    SharedRef,
    StringConstant,
    alias,
    builtin,
    builtin_class,
    method,
)
from zdbg.vm.stdlib.builtin.loading import (
    builtin_body,
    builtin_c_names,
    builtin_names,
    load_builtin,
    new_function,
)
from zdbg.vm.stdlib.builtin.parameters import (
    caller_is_strict,
    only_counts,
    parse_callback,
    refuse_count,
)

__all__ = [
    "ArrayOrObject",
    "ArrayOrObjectRef",
    "ArrayRef",
    "ArrayZval",
    "BoolConstant",
    "ClampedInt",
    "FastCallback",
    "FloatConstant",
    "IntConstant",
    "LazyConstant",
    "Nullable",
    "Path",
    "PreferArrayRef",
    "PreferRef",
    "Ref",
    "Refusal",
    "SharedArrayRef",
    "SharedRef",
    "StringConstant",
    "alias",
    "builtin",
    "builtin_body",
    "builtin_c_names",
    "builtin_class",
    "builtin_names",
    "caller_is_strict",
    "load_builtin",
    "method",
    "new_function",
    "only_counts",
    "parse_callback",
    "refuse_count",
]
