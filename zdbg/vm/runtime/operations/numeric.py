"""Numbers in strings, and numbers as strings."""

from __future__ import annotations

import re

from zdbg.vm.annotations import Out, size_t, zend_long, zend_uchar
from zdbg.vm.constants import E_NOTICE, IS_DOUBLE, IS_LONG, ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error

_NUMBER = re.compile(
    rb"[ \t\n\r\v\f]*(?P<number>[+-]?(?=\.?\d)(?P<digits>\d*)(?P<rest>(?:\.\d*)?(?:[eE][+-]?\d+)?))"
).match
_INTEGER = re.compile(rb"[ \t\n\r\v\f]*([+-]?)0*(\d{1,20})").match
#: How many digits the largest integer has.
_LONG_DIGITS = 19
_MAX_PRECISION = 500

_lval: Out[zend_long] = Out()
_dval: Out[float] = Out()


def is_numeric_string(
    str: bytes, length: size_t, lval: Out[zend_long], dval: Out[float], allow_errors: int
) -> zend_uchar:
    """Gives IS_LONG or IS_DOUBLE and stores the number, or gives 0 if the string is none."""
    return is_numeric_string_ex(str, length, lval, dval, allow_errors, None)


def is_numeric_string_ex(
    str: bytes,
    length: size_t,
    lval: Out[zend_long],
    dval: Out[float],
    allow_errors: int,
    oflow_info: Out[int] | None,
) -> zend_uchar:
    """A quick test first: a string that starts with a letter is no number."""
    if b":" <= str < b"\x80":
        return 0
    return _is_numeric_string_ex(str, length, lval, dval, allow_errors, oflow_info)


def _is_numeric_string_ex(
    str: bytes,
    length: size_t,
    lval: Out[zend_long],
    dval: Out[float],
    allow_errors: int,
    oflow_info: Out[int] | None,
) -> zend_uchar:
    """Reads a number. Text after it is refused (allow_errors 0), ignored (1) or noticed (-1)."""
    match = _NUMBER(str)
    if match is None:
        return 0
    number, digits, rest = match.groups()
    if match.end() != length:
        if not allow_errors:
            return 0
        if allow_errors == -1:
            zend_error(E_NOTICE, "A non well formed numeric value encountered")
    if not rest and len(digits) < _LONG_DIGITS:
        lval.value = int(number)
        return IS_LONG
    dval.value = float(number)
    digits = digits.lstrip(b"0")
    if rest and len(digits) <= _LONG_DIGITS:
        return IS_DOUBLE
    sign = -1 if number.startswith(b"-") else 1
    if len(digits) <= _LONG_DIGITS:
        # The smallest integer counts as one only if nothing follows it.
        if (value := sign * int(digits or b"0")) <= ZEND_LONG_MAX and (
            value > ZEND_LONG_MIN or (value == ZEND_LONG_MIN and match.end() == length)
        ):
            lval.value = value
            return IS_LONG
    if oflow_info is not None:
        oflow_info.value = sign
    return IS_DOUBLE


@macro
def parse_number(val: bytes, allow_errors: int) -> int | float | None:
    """The number that a string stands for, if any."""
    kind = is_numeric_string(val, len(val), _lval, _dval, allow_errors)
    if kind == IS_LONG:
        return _lval.value
    return _dval.value if kind else None


def strtol(val: bytes) -> zend_long:
    """The decimal integer that a string starts with, or the nearest that fits."""
    match = _INTEGER(val)
    if match is None:
        return 0
    return max(ZEND_LONG_MIN, min(int(match[1] + match[2]), ZEND_LONG_MAX))


def zend_strtod(val: bytes) -> float:
    """The double that a string starts with."""
    match = _NUMBER(val)
    return float(match["number"]) if match else 0.0


def wrap_long(value: int) -> zend_long:
    """The low 64 bits, as a signed integer."""
    return (value - ZEND_LONG_MIN & 0xFFFFFFFFFFFFFFFF) + ZEND_LONG_MIN


def zend_dval_to_lval(d: float) -> zend_long:
    """Drops the fraction. A double out of range wraps around; INF and NAN are 0."""
    if -9.2e18 < d < 9.2e18:
        return int(d)
    return wrap_long(int(d)) if d - d == 0 else 0


def format_double(d: float, precision: int) -> bytes:
    """PHP's `%.*G`, whose exponent form is 1.0E+25."""
    if not 0 < precision <= _MAX_PRECISION:
        precision = 1 if precision <= 0 else _MAX_PRECISION
    text = b"%.*G" % (precision, d)
    if 69 not in text:  # "E"
        return text
    mantissa, _, exponent = text.partition(b"E")
    return b"%b%bE%+d" % (mantissa, b"" if b"." in mantissa else b".0", int(exponent))
