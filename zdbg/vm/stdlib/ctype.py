"""ctype_*: the character classes of the C locale."""

from __future__ import annotations

from zdbg.vm.constants import IS_LONG, IS_STRING
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.values.zval import Zval

_ASCII = bytes(range(128))
_DIGITS, _UPPER, _LOWER, _GRAPHIC = _ASCII[48:58], _ASCII[65:91], _ASCII[97:123], _ASCII[33:127]

CHARACTER_CLASSES = {
    b"alnum": _DIGITS + _UPPER + _LOWER,
    b"alpha": _UPPER + _LOWER,
    b"blank": b" \t",
    b"cntrl": _ASCII[:32] + b"\x7f",
    b"digit": _DIGITS,
    b"graph": _GRAPHIC,
    b"lower": _LOWER,
    b"print": b" " + _GRAPHIC,
    b"punct": _GRAPHIC.translate(None, _DIGITS + _UPPER + _LOWER),
    b"space": b" \t\n\v\f\r",
    b"upper": _UPPER,
    b"xdigit": _DIGITS + b"ABCDEFabcdef",
}


def _is_all(text: Zval, name: bytes) -> bool:
    """An integer from -128 to 255 is one character, and any other is its digits."""
    if text.type == IS_LONG:
        characters = (
            (b"%c" % (text.value & 0xFF)) if -128 <= text.value < 256 else b"%d" % text.value
        )
    else:
        characters = text.value.val if text.type == IS_STRING else b""
    return bool(characters) and not characters.lstrip(CHARACTER_CLASSES[name])


@builtin
def zif_ctype_alnum(text: Zval) -> bool:
    return _is_all(text, b"alnum")


@builtin
def zif_ctype_alpha(text: Zval) -> bool:
    return _is_all(text, b"alpha")


@builtin
def zif_ctype_cntrl(text: Zval) -> bool:
    return _is_all(text, b"cntrl")


@builtin
def zif_ctype_digit(text: Zval) -> bool:
    return _is_all(text, b"digit")


@builtin
def zif_ctype_graph(text: Zval) -> bool:
    return _is_all(text, b"graph")


@builtin
def zif_ctype_lower(text: Zval) -> bool:
    return _is_all(text, b"lower")


@builtin
def zif_ctype_print(text: Zval) -> bool:
    return _is_all(text, b"print")


@builtin
def zif_ctype_punct(text: Zval) -> bool:
    return _is_all(text, b"punct")


@builtin
def zif_ctype_space(text: Zval) -> bool:
    return _is_all(text, b"space")


@builtin
def zif_ctype_upper(text: Zval) -> bool:
    return _is_all(text, b"upper")


@builtin
def zif_ctype_xdigit(text: Zval) -> bool:
    return _is_all(text, b"xdigit")
