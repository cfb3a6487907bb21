"""sprintf and its family."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from zdbg.vm.constants import E_ERROR, E_NOTICE, E_WARNING, IS_STRING
from zdbg.vm.runtime.core.errors import php_error_docref, zend_error_noreturn
from zdbg.vm.runtime.operations.conversions import (
    convert_to_array,
    convert_to_string,
    zval_get_bytes,
    zval_get_double,
    zval_get_long,
)
from zdbg.vm.runtime.operations.numeric import format_double, strtol
from zdbg.vm.runtime.request.output import php_output_write
from zdbg.vm.stdlib.builtin import (
    builtin,
    refuse_count,
)
from zdbg.vm.stdlib.strings.common import INT_MAX
from zdbg.vm.values.heap import heap
from zdbg.vm.values.zval import Zval

_SPECIFIER = re.compile(
    rb"(?s)%(?:%|(?:(\d*)\$)?((?:[ 0+-]|'.)*)(\d*)(?:\.(\d*))?l?(.?))",
)
_DEFAULT_PRECISION = 6
_MAX_PRECISION = 53
_UNSIGNED = 0xFFFFFFFFFFFFFFFF


class _Field:
    """One conversion, such as `%2$'*-8.3f`, and the text that follows it."""

    def __init__(self, argument: int, match: re.Match[bytes]) -> None:
        _, flags, width, precision, self.letter = match.groups()
        self.argument = argument
        self.width = strtol(width)
        self.precision = strtol(precision) if precision else None
        self.padding, self.left, self.signed = b" ", False, False
        for flag in re.findall(rb"(?s)'?.", flags):
            if flag == b"-":
                self.left = True
            elif flag == b"+":
                self.signed = True
            else:
                self.padding = flag[-1:]
        if self.left and self.padding == b"0" and self.letter in (b"d", b"u"):
            self.padding = b" "  # zeros after an integer would change it
        self.convert = _CONVERSIONS.get(self.letter, _nothing)
        self.fault = self._fault()
        self.text_after = b""

    def _fault(self) -> str | None:
        if not 0 <= self.argument < INT_MAX - 1:
            return "Argument number must be greater than zero"
        for name, size in (("Width", self.width), ("Precision", self.precision or 0)):
            if size >= INT_MAX:
                return f"{name} must be greater than zero and less than {INT_MAX}"
        return None

    def pad(self, text: bytes, has_sign: bool = False) -> bytes:
        if self.width <= len(text):
            return text
        if self.width > 4096:
            if self.width == INT_MAX - 1:
                zend_error_noreturn(E_ERROR, f"Field width {self.width} is too long")
            heap.require(self.width)
        if self.left:
            return text.ljust(self.width, self.padding)
        if has_sign and self.padding == b"0":
            return text.zfill(self.width)
        return text.rjust(self.width, self.padding)

    def pad_number(self, text: bytes) -> bytes:
        return self.pad(b"+" + text if self.signed and text[0] != 45 else text, True)  # "-"


def _string(field: _Field, arg: Zval) -> bytes:
    return field.pad(zval_get_bytes(arg)[: field.precision])


def _decimal(field: _Field, arg: Zval) -> bytes:
    return field.pad_number(b"%d" % zval_get_long(arg))


def _unsigned(field: _Field, arg: Zval) -> bytes:
    return field.pad(b"%d" % (zval_get_long(arg) & _UNSIGNED))


def _power_of_two(field: _Field, arg: Zval) -> bytes:
    """Any precision leaves no digits at all."""
    digits = format(zval_get_long(arg) & _UNSIGNED, field.letter.decode()).encode()
    return field.pad(digits if field.precision is None else b"")


def _double(field: _Field, arg: Zval) -> bytes:
    number = zval_get_double(arg)
    precision = _DEFAULT_PRECISION if field.precision is None else field.precision
    if precision > _MAX_PRECISION:
        limit = f"was truncated to PHP maximum of {_MAX_PRECISION} digits"
        php_error_docref(E_NOTICE, f"Requested precision of {precision} digits {limit}")
        precision = _MAX_PRECISION
    if number - number != 0:
        return _not_finite(field, number)
    if field.letter in b"fF":
        return field.pad_number(b"%.*f" % (precision, number + 0.0))  # -0.0 loses its sign
    if field.letter in b"gG":
        text = format_double(number, precision)
    else:
        mantissa, exponent = (b"%.*E" % (precision, number + 0.0)).split(b"E")
        text = b"%bE%+d" % (mantissa, int(exponent))
    return field.pad_number(text.lower() if field.letter.islower() else text)


def _not_finite(field: _Field, number: float) -> bytes:
    """There is no padding and no sign, except that padding with zeros puts one over a letter."""
    text = b"INF" if number == number else b"NaN"
    if field.padding == b"0" and not field.left and (number < 0 or field.signed):
        return (b"-" if number < 0 else b"+") + text[1:]
    return text


def _nothing(field: _Field, arg: Zval) -> bytes:
    return b""


_CONVERSIONS: dict[bytes, Callable[[_Field, Zval], bytes]] = {
    b"s": _string,
    b"d": _decimal,
    b"u": _unsigned,
    b"c": lambda field, arg: b"%c" % (zval_get_long(arg) & 0xFF),
    b"%": lambda field, arg: b"%",
    **dict.fromkeys([b"b", b"o", b"x", b"X"], _power_of_two),
    **dict.fromkeys([b"e", b"E", b"f", b"F", b"g", b"G"], _double),
}


@lru_cache(256)
def _parse(format: bytes) -> tuple[bytes, list[_Field]]:
    """The text before the first field, and the fields."""
    fields: list[_Field] = []
    texts: list[list[bytes]] = [[]]
    end = unnumbered = 0
    for match in _SPECIFIER.finditer(format):
        texts[-1].append(format[end : match.start()])
        end = match.end()
        if match[0] == b"%%":
            texts[-1].append(b"%")
            continue
        fields.append(_Field(unnumbered if match[1] is None else strtol(match[1]) - 1, match))
        unnumbered += match[1] is None
        texts.append([])
    texts[-1].append(format[end:])
    for field, text in zip(fields, texts[1:], strict=True):
        field.text_after = b"".join(text)
    return b"".join(texts[0]), fields


def php_sprintf(format: bytes, args: Sequence[Zval]) -> bytes | None:
    """The formatted text; None after a warning."""
    text, fields = _parse(format)
    parts = [text]
    for field in fields:
        if field.fault or field.argument >= len(args):
            php_error_docref(E_WARNING, field.fault or "Too few arguments")
            return None
        parts += field.convert(field, args[field.argument]), field.text_after
    return b"".join(parts)


def php_vsprintf(format: Zval, args: Zval) -> bytes | None:
    """Both are arguments of the running built-in, which are converted in place."""
    convert_to_string(format)
    convert_to_array(args)
    return php_sprintf(format.value.val, args.value.values())


def _print(text: bytes | None) -> int | bool:
    if text is None:
        return False
    php_output_write(text)
    return len(text)


def _check_format_and_array(count: int) -> None:
    if count != 2:
        refuse_count("" if count else "expects at least 1 parameter, 0 given", False)


@builtin(failure=False)
def zif_sprintf(format: Zval, *args: Zval) -> bytes | bool:
    if format.type != IS_STRING:
        convert_to_string(format)
    text = php_sprintf(format.value.val, args)
    return False if text is None else text


@builtin(failure=False)
def zif_printf(format: Zval, *args: Zval) -> int | bool:
    if format.type != IS_STRING:
        convert_to_string(format)
    return _print(php_sprintf(format.value.val, args))


@builtin(check_count=_check_format_and_array)
def zif_vsprintf(format: Zval, args: Zval) -> bytes | bool:
    text = php_vsprintf(format, args)
    return False if text is None else text


@builtin(check_count=_check_format_and_array)
def zif_vprintf(format: Zval, args: Zval) -> int | bool:
    return _print(php_vsprintf(format, args))
