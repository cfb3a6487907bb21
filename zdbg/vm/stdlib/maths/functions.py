"""C's maths library, which gives INF or NAN where Python's raises."""

from __future__ import annotations

import math
from collections.abc import Callable

from zdbg.vm.constants import ZEND_LONG_MIN
from zdbg.vm.runtime.core.errors import zend_throw_error
from zdbg.vm.runtime.operations.arithmetic import pow_function
from zdbg.vm.runtime.operations.conversions import zval_get_number
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    FloatConstant,
    Refusal,
    builtin,
)
from zdbg.vm.values.zval import Zval

M_E: FloatConstant = math.e
M_LOG2E: FloatConstant = 1.4426950408889634
M_LOG10E: FloatConstant = 0.4342944819032518
M_LN2: FloatConstant = 0.6931471805599453
M_LN10: FloatConstant = 2.302585092994046
M_PI: FloatConstant = math.pi
M_PI_2: FloatConstant = math.pi / 2
M_PI_4: FloatConstant = math.pi / 4
M_1_PI: FloatConstant = 0.3183098861837907
M_2_PI: FloatConstant = 0.6366197723675814
M_SQRTPI: FloatConstant = 1.772453850905516
M_2_SQRTPI: FloatConstant = 1.1283791670955126
M_LNPI: FloatConstant = 1.1447298858494002
M_EULER: FloatConstant = 0.5772156649015329
M_SQRT2: FloatConstant = 1.4142135623730951
M_SQRT1_2: FloatConstant = 0.7071067811865476
M_SQRT3: FloatConstant = 1.7320508075688772
INF: FloatConstant = math.inf
NAN: FloatConstant = math.nan


def _apply(function: Callable[[float], float], number: float, overflow: float = INF) -> float:
    try:
        return function(number)
    except ValueError:
        return NAN
    except OverflowError:
        return overflow


def _logarithm(function: Callable[[float], float], number: float) -> float:
    return _apply(function, number) if number else -INF


@builtin
@hot
def zif_abs(number: Zval) -> int | float | bool:
    value = zval_get_number(number)
    if value is None:
        return False
    return -float(value) if value == ZEND_LONG_MIN else abs(value)


@builtin
def zif_intdiv(dividend: int, divisor: int) -> int | None:
    if divisor == 0:
        zend_throw_error("Division by zero", "DivisionByZeroError")
        return None
    if divisor == -1 and dividend == ZEND_LONG_MIN:
        zend_throw_error("Division of PHP_INT_MIN by -1 is not an integer", "ArithmeticError")
        return None
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


@builtin
def zif_fmod(x: float, y: float) -> float:
    return math.fmod(x, y) if y and not math.isinf(x) else NAN


@builtin
def zif_pow(base: Zval, exponent: Zval, *, return_value: Zval) -> None:
    pow_function(return_value, base, exponent)


@builtin
def zif_sqrt(number: float) -> float:
    return math.sqrt(number) if number >= 0 else NAN


@builtin
def zif_hypot(num1: float, num2: float) -> float:
    return math.hypot(num1, num2)


@builtin
def zif_exp(number: float) -> float:
    return _apply(math.exp, number)


@builtin
def zif_expm1(number: float) -> float:
    return _apply(math.expm1, number)


@builtin
def zif_log(number: float, base: float | None = None) -> float:
    if base is None:
        return _logarithm(math.log, number)
    if base == 10:
        return _logarithm(math.log10, number)
    if base <= 0:
        raise Refusal("base must be greater than 0")
    return NAN if base == 1 else _logarithm(math.log, number) / math.log(base)


@builtin
def zif_log10(number: float) -> float:
    return _logarithm(math.log10, number)


@builtin
def zif_log1p(number: float) -> float:
    return -INF if number == -1 else _apply(math.log1p, number)


@builtin
def zif_pi(*_: Zval) -> float:
    return M_PI


@builtin
def zif_deg2rad(number: float) -> float:
    return number / 180 * M_PI


@builtin
def zif_rad2deg(number: float) -> float:
    return number / M_PI * 180


@builtin
def zif_sin(number: float) -> float:
    return _apply(math.sin, number)


@builtin
def zif_cos(number: float) -> float:
    return _apply(math.cos, number)


@builtin
def zif_tan(number: float) -> float:
    return _apply(math.tan, number)


@builtin
def zif_asin(number: float) -> float:
    return _apply(math.asin, number)


@builtin
def zif_acos(number: float) -> float:
    return _apply(math.acos, number)


@builtin
def zif_atan(number: float) -> float:
    return math.atan(number)


@builtin
def zif_atan2(y: float, x: float) -> float:
    return math.atan2(y, x)


@builtin
def zif_sinh(number: float) -> float:
    return _apply(math.sinh, number, math.copysign(INF, number))


@builtin
def zif_cosh(number: float) -> float:
    return _apply(math.cosh, number)


@builtin
def zif_tanh(number: float) -> float:
    return math.tanh(number)


@builtin
def zif_asinh(number: float) -> float:
    return math.asinh(number)


@builtin
def zif_acosh(number: float) -> float:
    return _apply(math.acosh, number)


@builtin
def zif_atanh(number: float) -> float:
    return number * INF if abs(number) == 1 else _apply(math.atanh, number)


@builtin
def zif_is_finite(val: float) -> bool:
    return math.isfinite(val)


@builtin
def zif_is_infinite(val: float) -> bool:
    return math.isinf(val)


@builtin
def zif_is_nan(val: float) -> bool:
    return math.isnan(val)
