"""PHP's functions that only look, worked out here so that the engine need not run."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from zdbg.errors import DebuggerError
from zdbg.php import operands
from zdbg.php.expressions.operators import NUMBERS, USE_PHP, Operators, identical
from zdbg.php.operands import Operand, array_key, entries, is_true, to_long, type_name
from zdbg.php.paths import find_element

#: Each is given the version's operators, and then PHP's arguments.
FUNCTIONS: dict[str, Callable[..., Operand]] = {}
_TYPES = {"null": "NULL", "bool": "boolean", "int": "integer", "float": "double"}


def _function(body: Callable[..., Operand]) -> Callable[..., Operand]:
    FUNCTIONS[body.__name__.removeprefix("_")] = body
    return body


def check_arguments(name: str, given: int) -> None:
    body: Any = FUNCTIONS[name]
    most = body.__code__.co_argcount - 1
    is_variadic = name in ("min", "max")
    if given < most - len(body.__defaults__ or ()):
        raise DebuggerError(f"Too few arguments to {name}().")
    if given > most and not is_variadic:
        raise DebuggerError(f"Too many arguments to {name}().", USE_PHP)


def _array(value: Operand) -> Operand:
    if not operands.is_array(value):
        hint = USE_PHP if operands.is_object(value) else None
        raise DebuggerError(f"An array is required, not {type_name(value)}.", hint)
    return value


def _object(value: Operand) -> Operand:
    if not operands.is_object(value):
        raise DebuggerError(f"An object is required, not {type_name(value)}.")
    return operands.existing(value)


def _values(array: Operand) -> Iterable[Operand]:
    return (value for _, value in entries(_array(array)))


# Types


def _is_open(value: Operand) -> bool:
    return operands.is_resource(value) and value.type_name != "Unknown"


FUNCTIONS |= {
    "is_null": lambda _, value: value is None,
    "is_bool": lambda _, value: type(value) is bool,
    "is_int": lambda _, value: type(value) is int,
    "is_float": lambda _, value: type(value) is float,
    "is_string": lambda _, value: type(value) is bytes,
    "is_scalar": lambda _, value: isinstance(value, (int, float, bytes)),
    "is_array": lambda _, value: operands.is_array(value),
    "is_object": lambda _, value: operands.is_object(value),
    "is_resource": lambda _, value: _is_open(value),
    "is_nan": lambda php, value: (number := php.number(value)) != number,
}


@_function
def _is_numeric(php: Operators, value: Operand) -> bool:
    return type(value) in NUMBERS or (type(value) is bytes and php.numeric(value) is not None)


@_function
def _gettype(php: Operators, value: Operand) -> bytes:
    if operands.is_resource(value) and not _is_open(value):
        return b"unknown type" if php.version == "7.0" else b"resource (closed)"
    name = "object" if operands.is_object(value) else type_name(value)
    return _TYPES.get(name, name).encode()


@_function
def _get_class(_: Operators, obj: Operand) -> bytes:
    return _object(obj).ce.name.val


@_function
def _spl_object_id(_: Operators, obj: Operand) -> int:
    return _object(obj).handle


# Arrays


@_function
def _count(_: Operators, array: Operand) -> int:
    return operands.count(_array(array))


@_function
def _in_array(php: Operators, needle: Operand, array: Operand, strict: Operand = False) -> bool:
    if is_true(strict):
        return any(identical(needle, value) for value in _values(array))
    return any(php.holds("==", needle, value) for value in _values(array))


@_function
def _array_key_exists(_: Operators, key: Operand, array: Operand) -> bool:
    if type(_array(array)) is dict:
        return array_key(key) in array
    return find_element(array, array_key(key)) is not None


@_function
def _array_key_first(_: Operators, array: Operand) -> Operand:
    return next((key for key, _ in entries(_array(array))), None)


@_function
def _array_key_last(_: Operators, array: Operand) -> Operand:
    return next((key for key, _ in deque(entries(_array(array)), 1)), None)


@_function
def _array_is_list(_: Operators, array: Operand) -> bool:
    return all(key == position for position, (key, _) in enumerate(entries(_array(array))))


# Numbers


@_function
def _abs(php: Operators, value: Operand) -> Operand:
    number = php.number(value)
    return php.calculate("*", number, -1) if number < 0 else abs(number)


def _extreme(php: Operators, symbol: str, values: list[Operand]) -> Operand:
    if not (values := values if len(values) > 1 else list(_values(values[0]))):
        raise DebuggerError("The array must contain at least one element.")
    return reduce(lambda best, value: value if php.holds(symbol, value, best) else best, values)


@_function
def _min(php: Operators, first: Operand, *others: Operand) -> Operand:
    return _extreme(php, "<", [first, *others])


@_function
def _max(php: Operators, first: Operand, *others: Operand) -> Operand:
    return _extreme(php, ">", [first, *others])


# Strings

FUNCTIONS |= {
    "strlen": lambda php, string: len(php.text(string)),
    "strtolower": lambda php, string: php.text(string).lower(),
    "strtoupper": lambda php, string: php.text(string).upper(),
    "trim": lambda php, string: php.text(string).strip(b" \t\n\r\0\v"),
    "str_contains": lambda php, string, part: php.text(part) in php.text(string),
    "str_starts_with": lambda php, string, start: php.text(string).startswith(php.text(start)),
    "str_ends_with": lambda php, string, end: php.text(string).endswith(php.text(end)),
}


@_function
def _strpos(php: Operators, string: Operand, needle: Operand) -> int | bool:
    if not php.is_8 and type(needle) is not bytes:  # PHP 7 takes it for a character's code
        needle = bytes([to_long(php.number(needle)) & 0xFF])
    position = php.text(string).find(php.text(needle)) if needle != b"" or php.is_8 else -1
    return position >= 0 and position


@_function
def _substr(php: Operators, string: Operand, offset: Operand, length: Operand = ...) -> Operand:
    text, start = php.text(string), to_long(php.number(offset))
    if length is ... or (length is None and php.is_8):
        length = len(text)
    size, rest = to_long(php.number(length)), text[start:]
    if not php.is_8 and (start > len(text) or -size > (len(rest) if start >= 0 else len(text))):
        return False
    return rest[:size]
