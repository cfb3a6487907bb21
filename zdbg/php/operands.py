"""PHP's values as operands: Python's own scalars, and views of arrays, objects and resources."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import isfinite
from typing import Any, NamedTuple, TypeAlias

from zdbg.errors import DebuggerError
from zdbg.php.names import class_name, quoted
from zdbg.php.text import php_text
from zdbg.php.values import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_LONG,
    IS_OBJECT,
    IS_REFERENCE,
    IS_RESOURCE,
    IS_STRING,
    Pointer,
    Zval,
    plain,
    pointee,
)

#: None, a bool, an int, a float, bytes, a view, an UnusedCase, or a dict for `[1, 2]`.
Operand: TypeAlias = Any

LONGS = range(-1 << 63, 1 << 63)
_WORDS = (None, None, False, True)
_SCALAR_NAMES = {type(None): "null", bool: "bool", int: "int", float: "float", bytes: "string"}
_IS_INDEX = re.compile(rb"0|-?[1-9]\d{0,18}").fullmatch


class UnusedCase(NamedTuple):
    """A case of an enum that PHP has not made yet, so that no value can be it."""

    enum: str
    name: str

    @property
    def gc_type(self) -> int:
        return IS_OBJECT


def value_of(z: Zval) -> Operand:
    """Through a reference. What is undefined is null."""
    type = z.type
    if type <= IS_DOUBLE:
        return z.value if type >= IS_LONG else _WORDS[type]
    if type >= IS_REFERENCE:
        if (inner := plain(z)).type < IS_REFERENCE:
            return value_of(inner)
        if inner.type_name.startswith("IS_CONSTANT"):
            raise DebuggerError(
                "PHP has not worked out that constant expression yet.", "`php EXPR` would"
            )
    elif (value := pointee(z)) is not None:
        return value.val if type == IS_STRING else value
    raise DebuggerError("The zval's value does not match its type.")


def is_array(value: Operand) -> bool:
    return getattr(value, "gc_type", None) == IS_ARRAY or type(value) is dict


def is_object(value: Operand) -> bool:
    return getattr(value, "gc_type", None) == IS_OBJECT


def is_resource(value: Operand) -> bool:
    return getattr(value, "gc_type", None) == IS_RESOURCE


def is_true(value: Operand) -> bool:
    if type(value) is bytes:
        return value not in (b"", b"0")
    return bool(count(value) if is_array(value) else value)


def type_name(value: Operand) -> str:
    """As in PHP 8's messages."""
    if is_object(value):
        return value.enum if isinstance(value, UnusedCase) else class_name(value.ce)
    return _SCALAR_NAMES.get(type(value)) or ("array" if is_array(value) else "resource")


def operand_text(value: Operand, limit: int = 200) -> str:
    if type(value) is bytes:
        return quoted(value, limit)
    if value is None or type(value) is bool:
        return {None: "null", False: "false", True: "true"}[value]
    if type(value) is dict:
        return f"[{', '.join(map(operand_text, value.values()))}]"
    if isinstance(value, UnusedCase):
        return "::".join(value)
    return repr(value).upper() if type(value) in (int, float) else php_text(Pointer(value), limit)


def existing(value: Operand) -> Operand:
    if isinstance(value, UnusedCase):
        raise DebuggerError(
            f"The script has not used {operand_text(value)} yet.",
            "PHP makes a case when it is first used; until then it can only be compared",
        )
    return value


# Arrays


def count(array: Operand) -> int:
    if type(array) is dict:
        return len(array)
    # The table of global variables also counts those that are unset.
    is_symbol_table = not array.is_counted and array.refcount == 1
    return sum(1 for _ in array.items()) if is_symbol_table else array.count


def entries(array: Operand) -> Iterator[tuple[int | bytes, Operand]]:
    if type(array) is dict:
        return iter(array.items())
    return ((key if isinstance(key, int) else key.val, value_of(z)) for key, z in array.items())


def array_key(value: Operand) -> int | bytes:
    if type(value) is bytes:
        return int(value) if _IS_INDEX(value) and int(value) in LONGS[1:] else value
    if value is None:
        return b""
    if type(value) in (int, bool, float):
        return to_long(value)
    if is_resource(value):
        return value.handle
    raise DebuggerError(f"Cannot use a value of type {type_name(value)} as a key.")


def to_long(number: float) -> int:
    """What does not fit wraps round."""
    return (int(number) - LONGS.start) % (1 << 64) + LONGS.start if isfinite(number) else 0
