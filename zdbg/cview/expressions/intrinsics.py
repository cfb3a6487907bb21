"""Functions that only look, worked out by the debugger itself so that they change nothing."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from zdbg.cview.datatypes.ctype import CHAR, LONG, VOID, CType, function_type, named
from zdbg.cview.formatting.notes import describe_zval
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.c.frames import to_python
from zdbg.targets.builtin.memory.blocks import Block, c_string
from zdbg.targets.builtin.models.arrays import bucket_address
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import OPCODE_NAMES
from zdbg.vm.runtime.core.errors import zend_get_executed_lineno
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.values.array import ZendArray, zend_array_count
from zdbg.vm.values.hash import zend_hash_index_find, zend_hash_str_find
from zdbg.vm.values.heap import heap
from zdbg.vm.values.string import zend_string_hash


class Intrinsic:
    def __init__(self, result: str, parameters: str, body: Callable[..., Any]) -> None:
        """`body` is given Values, and gives what an engine function would."""
        self._result, self._parameters, self.body = result, parameters, body

    @property
    def type(self) -> CType:
        parameters = [named(text) for text in self._parameters.split(", ") if text]
        return function_type(named(self._result), parameters)


def _text(value: Value, length: Value | None = None) -> bytes:
    if length is None:
        return value.c_string()
    size = length.integer()
    return Value(CHAR.array(max(size, 0)), address=value.integer()).data


def _bytes_of(key: Value) -> bytes:
    return _text(key["val"], key["len"])


def _table(pointer: Value) -> ZendArray:
    pointer["nNumUsed"].integer()
    return to_python(pointer, pointer.type)


def _find(ht: Value, key: bytes | int) -> int:
    table = _table(ht)
    cell = (
        zend_hash_index_find(table, LONG.wrap(key))
        if isinstance(key, int)
        else zend_hash_str_find(table, key)
    )
    return bucket_address(table, table.data.index(cell)) if cell else 0


def _found_pointer(address: int) -> int:
    return address and Value(VOID.pointer, address=address).integer()


def _hash_functions(
    infix: str, key_types: str, key: Callable[..., bytes | int]
) -> dict[str, Intrinsic]:
    parameters = f"const HashTable *, {key_types}"

    def find(ht: Value, *arguments: Value) -> Any:
        return _find(ht, key(*arguments))

    return {
        f"zend_hash_{infix}find": Intrinsic("zval *", parameters, find),
        f"zend_hash_{infix}find_ptr": Intrinsic(
            "void *", parameters, lambda *a: _found_pointer(find(*a))
        ),
        f"zend_hash_{infix}exists": Intrinsic("zend_bool", parameters, lambda *a: bool(find(*a))),
    }


def _order(left: bytes, right: bytes) -> int:
    """The difference of the first bytes that differ."""
    pairs = zip(left + b"\0", right + b"\0", strict=False)
    return next((a - b for a, b in pairs if a != b), 0)


def _static_text(text: str | None) -> Block | None:
    return c_string(text.encode()) if text else None


def _refcount(z: Value) -> int:
    if not z["u1.v.type_flags"].integer() & c.IS_TYPE_REFCOUNTED:
        held = describe_zval(z.dereference().zval())
        raise DebuggerError(
            "Z_REFCOUNT needs a counted value.",
            f"{held} has no count, and a debug build of PHP aborts here",
        )
    return z["value.counted.gc.refcount"].integer()


def _active_function_name() -> Any:
    function = EG.current_execute_data and EG.current_execute_data.func
    return function and (function.function_name.val if function.function_name else b"main")


def _executed_filename() -> bytes:
    frame = innermost_php_frame()
    return frame.func.filename.val if frame else b"[no active file]"


def _matches(text: Value, pattern: Value) -> bool:
    try:
        return re.match(_text(pattern), _text(text)) is not None
    except (re.error, OverflowError) as error:
        raise DebuggerError(f"Invalid regexp: {error}") from None


_TWO_STRINGS = "const char *, const char *"
_HASH = Intrinsic(
    "zend_ulong", "const char *, size_t", lambda *text: zend_string_hash(_text(*text))
)

INTRINSICS = {
    "zval_get_type": Intrinsic("zend_uchar", "const zval *", lambda z: z["u1.v.type"].integer()),
    "zval_refcount_p": Intrinsic("uint32_t", "zval *", _refcount),
    "zend_get_opcode_name": Intrinsic(
        "const char *",
        "zend_uchar",
        lambda opcode: _static_text(OPCODE_NAMES.get(opcode.integer())),
    ),
    "zend_string_hash_val": Intrinsic(
        "zend_ulong", "zend_string *", lambda s: zend_string_hash(_bytes_of(s))
    ),
    "zend_hash_func": _HASH,
    "zend_inline_hash_func": _HASH,
    **_hash_functions("", "zend_string *", _bytes_of),
    **_hash_functions("str_", "const char *, size_t", _text),
    **_hash_functions("index_", "zend_ulong", Value.integer),
    "zend_array_count": Intrinsic(
        "uint32_t", "HashTable *", lambda ht: zend_array_count(_table(ht))
    ),
    "get_active_function_name": Intrinsic("const char *", "", _active_function_name),
    "zend_get_executed_filename": Intrinsic("const char *", "", _executed_filename),
    "zend_get_executed_lineno": Intrinsic("uint", "", zend_get_executed_lineno),
    "zend_memory_usage": Intrinsic("size_t", "int", lambda _: heap.used),
    "strlen": Intrinsic("size_t", "const char *", lambda text: len(_text(text))),
    "strcmp": Intrinsic("int", _TWO_STRINGS, lambda a, b: _order(_text(a), _text(b))),
    "strcasecmp": Intrinsic(
        "int", _TWO_STRINGS, lambda a, b: _order(_text(a).lower(), _text(b).lower())
    ),
    "strncmp": Intrinsic(
        "int",
        f"{_TWO_STRINGS}, size_t",
        lambda a, b, n: _order(*(_text(s)[: n.integer()] for s in (a, b))),
    ),
    "memcmp": Intrinsic(
        "int", f"{_TWO_STRINGS}, size_t", lambda a, b, n: _order(_text(a, n), _text(b, n))
    ),
    "$_streq": Intrinsic("int", _TWO_STRINGS, lambda a, b: _text(a) == _text(b)),
    "$_strlen": Intrinsic("int", "const char *", lambda text: len(_text(text))),
    "$_regex": Intrinsic("int", _TWO_STRINGS, _matches),
}
