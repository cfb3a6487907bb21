"""PHP's comparisons and arithmetic. What only the script's own code could answer is an error."""

from __future__ import annotations

import re
from math import isinf, isnan
from typing import Any

from zdbg.cview.expressions.operators import COMPARISONS, INTEGER_OPERATORS
from zdbg.errors import DebuggerError
from zdbg.php.operands import (
    LONGS,
    Operand,
    UnusedCase,
    count,
    entries,
    is_array,
    is_object,
    is_resource,
    is_true,
    to_long,
    type_name,
)

NUMBERS = (int, float)
USE_PHP = "`php EXPR` runs the script's code"
_NUMERIC = re.compile(
    rb"[ \t\n\r\v\f]*([+-]?(?:(\d+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?)([ \t\n\r\v\f]*)"
).match
#: What PHP gives for two values of which neither is the greater, although they differ.
_UNCOMPARABLE = 1
_DEEPEST = 100


def _order(left: Any, right: Any) -> int:
    if type(left) is not type(right) and float in (type(left), type(right)):
        left, right = float(left), float(right)
    if left != left or right != right:
        raise DebuggerError("Versions of PHP differ on how NAN is ordered.", USE_PHP)
    return 0 if left == right else -1 if left < right else 1


def _check_depth(depth: int) -> int:
    if depth > _DEEPEST:
        raise DebuggerError("Nesting level too deep - recursive dependency?")
    return depth + 1


def identical(left: Operand, right: Operand, depth: int = 0) -> bool:
    if _is_scalar(left):
        return type(left) is type(right) and left == right
    if not (is_array(left) and is_array(right)):
        return bool(left == right)
    if type(left) is not dict and left == right:
        return True
    depth = _check_depth(depth)
    return count(left) == count(right) and all(
        first[0] == second[0] and identical(first[1], second[1], depth)
        for first, second in zip(entries(left), entries(right), strict=False)
    )


def _is_scalar(value: Operand) -> bool:
    return value is None or isinstance(value, (int, float, bytes))


def _is_enum(value: Operand) -> bool:
    return isinstance(value, UnusedCase) or (is_object(value) and value.ce.kind == "enum")


def float_text(number: float) -> bytes:
    """With the default `precision` of 14."""
    digits, _, exponent = f"{number:.14G}".partition("E")
    if exponent:
        digits += f"{'' if '.' in digits else '.0'}E{int(exponent):+}"
    return digits.encode()


class Operators:
    def __init__(self, version: str) -> None:
        self.version = version
        #: PHP 8 compares a number with a word as two strings, and does no arithmetic on words.
        self.is_8 = int(version.partition(".")[0]) >= 8

    # Conversions

    def numeric(self, text: bytes, leading: bool = False) -> int | float | None:
        """The number that a string spells, or with `leading` starts with."""
        found = _NUMERIC(text)
        if not found or not (leading or found.end(5 if self.is_8 else 1) == len(text)):
            return None
        if found[2] and found[3] is found[4] is None and len(found[2].lstrip(b"0")) < 20:
            whole = int(found[2].lstrip(b"0") or 0) * (-1 if found[1][:1] == b"-" else 1)
            if whole in LONGS:
                return whole
        return float(found[1])

    def number(self, value: Operand) -> int | float:
        if type(value) in NUMBERS:
            return value
        if value is None or type(value) is bool:
            return int(bool(value))
        if type(value) is not bytes:
            raise DebuggerError(f"Unsupported operand type: {type_name(value)}.")
        if (number := self.numeric(value, leading=True)) is None and self.is_8:
            raise DebuggerError("Unsupported operand: a string that is no number.")
        return 0 if number is None else number

    def text(self, value: Operand) -> bytes:
        if type(value) is bytes:
            return value
        if type(value) is float:
            return float_text(value)
        if _is_scalar(value):
            return b"" if value is None or value is False else b"%d" % value
        hint = USE_PHP if is_object(value) else None
        raise DebuggerError(f"A string is required, not {type_name(value)}.", hint)

    # Comparing

    def holds(self, symbol: str, left: Operand, right: Operand) -> bool:
        if type(left) in NUMBERS and type(right) in NUMBERS and (left != left or right != right):
            return symbol == "!="
        if symbol[0] == ">":  # PHP swaps them, which matters where neither is the greater
            return self.holds(f"<{symbol[1:]}", right, left)
        return COMPARISONS[symbol](self.compare(left, right), 0)

    def compare(self, left: Operand, right: Operand, depth: int = 0) -> int:
        """`<=>`."""
        kinds = type(left), type(right)
        if kinds == (bytes, bytes):
            return self._strings(left, right)
        if type(None) in kinds and bytes in kinds:
            return _order(left or b"", right or b"")
        if type(None) in kinds or bool in kinds:
            return _order(is_true(left), is_true(right))
        if is_object(left) or is_object(right):
            return self._objects(left, right)
        if is_array(left) and is_array(right):
            return self._arrays(left, right, _check_depth(depth))
        if is_array(left) or is_array(right):
            return 1 if is_array(left) else -1
        if self.is_8 and bytes in kinds and not (is_resource(left) or is_resource(right)):
            text, number = (left, right) if kinds[0] is bytes else (right, left)
            if self.numeric(text) is None and not isnan(number):
                return _order(self.text(left), self.text(right))
        return _order(self._loose_number(left), self._loose_number(right))

    def _loose_number(self, value: Operand) -> int | float:
        if type(value) is bytes:
            return self.numeric(value, leading=True) or 0
        return value.handle if is_resource(value) else value

    def _strings(self, left: bytes, right: bytes) -> int:
        first = self.numeric(left)
        if first is None or (second := self.numeric(right)) is None:
            return _order(left, right)
        pairs = (left, first), (right, second)
        overflows = [type(n) is float and text.strip().lstrip(b"+-").isdigit() for text, n in pairs]
        if first == second and (all(overflows) or isinf(first)):  # digits have been lost
            return _order(left, right)
        if type(first) is not type(second) and any(overflows):
            return _order(first, 0) if overflows[0] else _order(0, second)
        return _order(first, second)

    def _arrays(self, left: Operand, right: Operand, depth: int) -> int:
        if type(left) is not dict and left == right:
            return 0
        if order := _order(count(left), count(right)):
            return order
        others = dict(entries(right))
        for key, value in entries(left):
            if order := self.compare(value, others[key], depth) if key in others else _UNCOMPARABLE:
                return order
        return 0

    def _objects(self, left: Operand, right: Operand) -> int:
        if identical(left, right):
            return 0
        if _is_enum(left) or _is_enum(right):
            return _UNCOMPARABLE
        raise DebuggerError(
            f"Comparing {type_name(left)} with {type_name(right)} may run code.",
            f"`===` compares by identity, and {USE_PHP}",
        )

    # Arithmetic

    def calculate(self, symbol: str, left: Operand, right: Operand) -> int | float:
        if symbol in "&|^" and type(left) is type(right) is bytes:
            raise DebuggerError(f"`{symbol}` on two strings is not supported.", USE_PHP)
        a, b = self.number(left), self.number(right)
        if symbol not in "+-*/":
            a, b = to_long(a), to_long(b)
            if symbol in ("<<", ">>") and b < 0:
                raise DebuggerError("Bit shift by negative number")
            return a >> b if symbol == ">>" else to_long(INTEGER_OPERATORS[symbol](a, b))
        if symbol == "/" and not b:
            raise DebuggerError("Division by zero")
        if isinstance(a, int) and isinstance(b, int) and (symbol != "/" or not a % b):
            if (exact := INTEGER_OPERATORS[symbol](a, b)) in LONGS:
                return exact
        in_floats: Any = INTEGER_OPERATORS[symbol] if symbol != "/" else float.__truediv__
        return in_floats(float(a), float(b))
