"""Functions that only look, worked out by the debugger itself so that they change nothing."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from zdbg.cview.datatypes.ctype import CHAR, LONG, VOID, CType, Types, function_type
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError


class Intrinsic(NamedTuple):
    result: str
    parameters: str
    #: Is given the target and a Value for each parameter, and gives a number or an address.
    body: Callable[..., int]

    def type(self, types: Types) -> CType:
        return _signature(types, self.result, self.parameters)


@cache
def _signature(types: Types, result: str, parameters: str) -> CType:
    given = [types.named(text) for text in parameters.split(", ") if text]
    return function_type(types.named(result), given)


def _text(value: Value, length: Value | None = None) -> bytes:
    if length is None:
        return value.c_string()
    size = length.integer()
    return Value(value.target, CHAR.array(max(size, 0)), address=value.integer()).data


def _bytes_of(key: Value) -> bytes:
    return _text(key["val"], key["len"])


def _table(pointer: Value) -> int:
    pointer["nNumUsed"].integer()  # says why it cannot be read
    return pointer.integer()


def _hash_functions(
    infix: str, key_types: str, key_of: Callable[..., bytes | int]
) -> dict[str, Intrinsic]:
    parameters = f"const HashTable *, {key_types}"

    def find(target: CTarget, ht: Value, *arguments: Value) -> int:
        key = key_of(*arguments)
        return target.executor.find(_table(ht), key)

    def find_pointer(target: CTarget, *arguments: Value) -> int:
        address = find(target, *arguments)
        return address and Value(target, VOID.pointer, address=address).integer()

    return {
        f"zend_hash_{infix}find": Intrinsic("zval *", parameters, find),
        f"zend_hash_{infix}find_ptr": Intrinsic("void *", parameters, find_pointer),
        f"zend_hash_{infix}exists": Intrinsic("zend_bool", parameters, lambda *a: bool(find(*a))),
    }


def _order(left: bytes, right: bytes) -> int:
    """The difference of the first bytes that differ."""
    pairs = zip(left + b"\0", right + b"\0", strict=False)
    return next((a - b for a, b in pairs if a != b), 0)


def _opcode_name(target: CTarget, opcode: Value) -> int:
    name = target.facts.opcode_names.get(opcode.integer())
    return target.memory.place_string(name.encode()) if name else 0


def _refcount(target: CTarget, z: Value) -> int:
    if not z["u1.v.type_flags"].integer() & target.facts.constants["IS_TYPE_REFCOUNTED"]:
        held = target.meanings.describe(z.dereference().zval_bytes())
        raise DebuggerError(
            "Z_REFCOUNT needs a counted value.",
            f"{held} has no count, and a debug build of PHP aborts here",
        )
    return z["value.counted.gc.refcount"].integer()


def _matches(target: CTarget, text: Value, pattern: Value) -> bool:
    try:
        return re.match(_text(pattern), _text(text)) is not None
    except (re.error, OverflowError) as error:
        raise DebuggerError(f"Invalid regexp: {error}") from None


_TWO_STRINGS = "const char *, const char *"
_HASH = Intrinsic(
    "zend_ulong", "const char *, size_t", lambda t, *text: t.executor.hash(_text(*text))
)

INTRINSICS = {
    "zval_get_type": Intrinsic("zend_uchar", "const zval *", lambda _, z: z["u1.v.type"].integer()),
    "zval_refcount_p": Intrinsic("uint32_t", "zval *", _refcount),
    "zend_get_opcode_name": Intrinsic("const char *", "zend_uchar", _opcode_name),
    "zend_string_hash_val": Intrinsic(
        "zend_ulong", "zend_string *", lambda t, string: t.executor.hash(_bytes_of(string))
    ),
    "zend_hash_func": _HASH,
    "zend_inline_hash_func": _HASH,
    **_hash_functions("", "zend_string *", _bytes_of),
    **_hash_functions("str_", "const char *, size_t", _text),
    **_hash_functions("index_", "zend_ulong", lambda index: LONG.wrap(index.integer())),
    "zend_array_count": Intrinsic(
        "uint32_t", "HashTable *", lambda t, ht: t.executor.count(_table(ht))
    ),
    "get_active_function_name": Intrinsic("const char *", "", lambda t: t.executor.function_name()),
    "zend_get_executed_filename": Intrinsic("const char *", "", lambda t: t.executor.file_name()),
    "zend_get_executed_lineno": Intrinsic("uint", "", lambda t: t.executor.line()),
    "zend_memory_usage": Intrinsic("size_t", "int", lambda t, _: t.executor.memory_usage()),
    "strlen": Intrinsic("size_t", "const char *", lambda _, text: len(_text(text))),
    "strcmp": Intrinsic("int", _TWO_STRINGS, lambda _, a, b: _order(_text(a), _text(b))),
    "strcasecmp": Intrinsic(
        "int", _TWO_STRINGS, lambda _, a, b: _order(_text(a).lower(), _text(b).lower())
    ),
    "strncmp": Intrinsic(
        "int",
        f"{_TWO_STRINGS}, size_t",
        lambda _, a, b, n: _order(*(_text(s)[: n.integer()] for s in (a, b))),
    ),
    "memcmp": Intrinsic(
        "int", f"{_TWO_STRINGS}, size_t", lambda _, a, b, n: _order(_text(a, n), _text(b, n))
    ),
    "$_streq": Intrinsic("int", _TWO_STRINGS, lambda _, a, b: _text(a) == _text(b)),
    "$_strlen": Intrinsic("int", "const char *", lambda _, text: len(_text(text))),
    "$_regex": Intrinsic("int", _TWO_STRINGS, _matches),
}
