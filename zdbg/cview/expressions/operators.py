"""C's operators and casts. A zval among the operands stands for PHP's number or string."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache
from math import copysign, inf, nan
from typing import Any

from zdbg.cview.datatypes.ctype import DOUBLE, INT, LONG, UINT, ULONG, CType
from zdbg.cview.target import CTarget, Scalar
from zdbg.cview.value import Value, number, string, void
from zdbg.errors import DebuggerError

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_NOT_A_NUMBER = "Argument to arithmetic operation not a number or boolean."


def _quotient(left: int, right: int) -> int:
    """Rounded towards zero."""
    if not right:
        raise DebuggerError("Division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _float_quotient(left: float, right: float) -> float:
    if right:
        return left / right
    return copysign(inf, left) * copysign(1, right) if left and left == left else -nan


INTEGER_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda left, right: left << right if 0 <= right < 64 else 0,
    ">>": lambda left, right: left >> right if 0 <= right < 64 else 0,
}
_FLOAT_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _float_quotient,
}


def _scalar_in(z: Value) -> Scalar:
    return z.target.meanings.scalar(z.zval_bytes())


def php_operand(value: Value) -> Value:
    """A zval as a C number or string. Any other value is left as it is."""
    if not value.is_zval:
        return value
    scalar = _scalar_in(value)
    if isinstance(scalar, bytes):
        return string(value.target, scalar)
    return number(value.target, DOUBLE if isinstance(scalar, float) else LONG, scalar or 0)


@cache
def promoted(*types: CType) -> CType:
    if any(type.kind == "float" for type in types):
        return max(
            (type.real for type in types if type.kind == "float"), key=lambda type: type.size
        )
    size = max(4, *(type.size for type in types))
    unsigned = any(type.size == size and not type.signed for type in types)
    return ((INT, UINT), (LONG, ULONG))[size == 8][unsigned]


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol in COMPARISONS:
        return number(left.target, INT, _compare(symbol, left, right))
    if any(value.is_zval and isinstance(_scalar_in(value), bytes) for value in (left, right)):
        raise DebuggerError(_NOT_A_NUMBER, "that zval holds a string: `php EXPR` calculates as PHP")
    left, right = php_operand(left).decayed(), php_operand(right).decayed()
    if symbol in "+-" and (result := _pointer_arithmetic(symbol, left, right)):
        return result
    if not all(value.type.is_integer or value.type.kind == "float" for value in (left, right)):
        raise DebuggerError(_NOT_A_NUMBER)
    type = promoted(left.type, right.type)
    if type.kind == "float":
        if symbol not in _FLOAT_OPERATORS:
            raise DebuggerError("Integer-only operation on floating point number.")
        return number(left.target, type, _FLOAT_OPERATORS[symbol](left.number(), right.number()))
    if symbol in ("<<", ">>"):
        return number(
            left.target,
            promoted(left.type),
            INTEGER_OPERATORS[symbol](left.integer(), right.integer()),
        )
    return number(
        left.target,
        type,
        INTEGER_OPERATORS[symbol](type.wrap(left.integer()), type.wrap(right.integer())),
    )


def _pointer_arithmetic(symbol: str, left: Value, right: Value) -> Value | None:
    if left.type.kind == "pointer" and right.type.is_integer:
        return left.plus(right.integer() if symbol == "+" else -right.integer())
    if symbol == "+":
        return (
            right.plus(left.integer())
            if right.type.kind == "pointer" and left.type.is_integer
            else None
        )
    if left.type.kind != "pointer" or right.type.kind != "pointer":
        return None
    if left.type.target.size != right.type.target.size:
        raise DebuggerError(
            "First argument of `-' is a pointer and second argument is neither\n"
            "an integer nor a pointer of the same type."
        )
    return number(
        left.target,
        LONG,
        _quotient(LONG.wrap(left.integer() - right.integer()), left.type.target.size or 1),
    )


def _compare(symbol: str, left: Value, right: Value) -> bool:
    left, right = php_operand(left), php_operand(right)
    if left.type.kind == right.type.kind == "array" and left.address is right.address is None:
        return COMPARISONS[symbol](left.data, right.data)
    left, right = left.decayed(), right.decayed()
    if left.type.is_scalar and right.type.is_scalar:
        type = promoted(left.type, right.type)
        if type.kind == "float":
            return COMPARISONS[symbol](left.number(), right.number())
        return COMPARISONS[symbol](type.wrap(left.integer()), type.wrap(right.integer()))
    if symbol not in ("==", "!="):
        raise DebuggerError("Invalid type combination in ordering comparison.")
    if left.type.kind != right.type.kind or left.type.size != right.type.size:
        raise DebuggerError("Invalid type combination in equality test.")
    return COMPARISONS[symbol](left.data, right.data)


def unary(symbol: str, operand: Value) -> Value:
    if symbol == "!":
        return number(operand.target, INT, not operand.truth())
    operand = php_operand(operand)
    if symbol == "~":
        if not operand.type.is_integer:
            raise DebuggerError("Argument to complement operation not an integer, boolean.")
        return number(operand.target, promoted(operand.type), ~operand.integer())
    if not operand.type.is_integer and operand.type.kind != "float":
        name = "negate" if symbol == "-" else "positive"
        raise DebuggerError(f"Argument to {name} operation not a number.")
    return number(
        operand.target,
        promoted(operand.type),
        -operand.number() if symbol == "-" else operand.number(),
    )


def cast(target: CTarget, type: CType, value: Value) -> Value:
    """`target` is the one whose type this is."""
    if type is value.type:
        return value
    if type.kind == "void":
        return void(target)
    if type.is_scalar:
        value = value.decayed() if type.kind == "pointer" else php_operand(value).decayed()
        if type.is_bool and value.type.is_scalar:
            return number(target, type, value.truth())
        if value.type.is_scalar:
            return number(target, type, value.number() if type.kind == "float" else value.integer())
    if value.target is not target:
        raise DebuggerError("Invalid cast.", f"that value is from PHP {value.target.facts.version}")
    if type.size == value.type.size:
        return value.part(0, type)
    if value.address is None:
        raise DebuggerError("Invalid cast.")
    if type.kind == "array" and not type.count and type.target.size:
        type = type.target.array(value.type.size // type.target.size)
    return Value(target, type, address=value.address)
