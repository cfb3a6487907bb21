"""floor, ceil, round and number_format."""

from __future__ import annotations

import math
import sys

from zdbg.vm.runtime.operations.arithmetic import double_power
from zdbg.vm.runtime.operations.conversions import zval_get_number
from zdbg.vm.runtime.operations.numeric import zend_strtod
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Nullable,
    builtin,
    refuse_count,
)
from zdbg.vm.stdlib.strings.common import INT_MAX, c_int, require_string
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval

PHP_ROUND_HALF_UP: IntConstant = 1
PHP_ROUND_HALF_DOWN: IntConstant = 2
PHP_ROUND_HALF_EVEN: IntConstant = 3
PHP_ROUND_HALF_ODD: IntConstant = 4

#: How many decimal digits of a double can be trusted.
_DIGITS = 15
#: The largest power of ten that a double holds exactly.
_EXACT_POWER = 22
_MAX_DECIMALS = 318
_POWERS = {power: float(f"1e{power}") for power in range(-8, _EXACT_POWER + 1)}


def _floor(value: float) -> float:
    """C's, which gives a double and keeps the sign of a zero."""
    return math.copysign(math.floor(value), value) if math.isfinite(value) else value


@builtin
@hot
def zif_floor(number: Zval) -> float | bool:
    value = zval_get_number(number)
    if value is None:
        return False
    return _floor(float(value))


@builtin
@hot
def zif_ceil(number: Zval) -> float | bool:
    value = zval_get_number(number)
    if value is None:
        return False
    return -_floor(-float(value))


@builtin
@hot
def zif_round(number: Zval, precision: int = 0, mode: int = PHP_ROUND_HALF_UP) -> float | bool:
    value = zval_get_number(number)
    if value is None:
        return False
    if isinstance(value, int) and precision >= 0:
        return float(value)
    return php_math_round(float(value), max(-INT_MAX, min(precision, INT_MAX)), c_int(mode))


def php_math_round(value: float, places: int, mode: int) -> float:
    """Rounds to the digits that can be trusted first, so that 1.955 gives 1.96."""
    if not math.isfinite(value):
        return value
    if not value:
        return value if places > sys.float_info.max_10_exp else 0.0
    trusted = _DIGITS - 1 - _magnitude(abs(value))
    if 0 < trusted - places < _DIGITS:
        scaled = _shift(_round_to_integer(_shift(value, trusted), mode), places - trusted)
    elif abs(scaled := _shift(value, places)) >= 10.0**_DIGITS:
        return value
    scaled = _round_to_integer(scaled, mode)
    if abs(places) <= _EXACT_POWER:
        return _shift(scaled, -places)
    rounded = zend_strtod(b"%fe%d" % (scaled + 0.0, -places))  # -0.0 loses its sign
    return rounded if math.isfinite(rounded) else value


def _magnitude(value: float) -> int:
    """The exponent of ten. Just below a power of ten, `log10` alone would round up."""
    exponent = math.floor(math.log10(value))
    return exponent - (exponent > -8 and value < _POWERS.get(exponent, 0))


def _shift(value: float, places: int) -> float:
    power = _POWERS.get(abs(places)) or double_power(10.0, abs(places))
    return value * power if places >= 0 else value / power


def _round_to_integer(value: float, mode: int) -> float:
    if value < 0:
        return -_round_to_integer(-value, mode)
    rounded = _floor(value + 0.5)
    towards_zero = PHP_ROUND_HALF_EVEN if rounded % 2 else PHP_ROUND_HALF_ODD
    is_tie = value == rounded - 0.5
    return rounded - 1 if is_tie and mode in (PHP_ROUND_HALF_DOWN, towards_zero) else rounded


@builtin
def zif_number_format(
    number: float,
    decimals: int = 0,
    dec_separator: Nullable[bytes] = None,
    thousands_separator: Nullable[bytes] = None,
    *,
    execute_data: ExecuteData,
) -> bytes:
    """A negative number keeps its sign even when it is rounded to zero."""
    if execute_data.num_args == 3:
        refuse_count()
    decimals = max(c_int(decimals), 0)
    rounded = abs(php_math_round(abs(number), decimals, PHP_ROUND_HALF_UP))
    if not math.isfinite(rounded):
        return b"%f" % rounded
    whole, _, fraction = f"{rounded:,.{min(decimals, _MAX_DECIMALS)}f}".encode().partition(b".")
    if thousands_separator is not None:
        whole = whole.replace(b",", thousands_separator)
    if decimals:
        require_string(1, decimals)
        whole += (b"." if dec_separator is None else dec_separator) + fraction.ljust(decimals, b"0")
    return b"-" + whole if number < 0 else whole
