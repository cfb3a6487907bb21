"""Locales. The only one is "C", as on a system where no others are installed."""

from __future__ import annotations

from zdbg.vm.constants import IS_ARRAY
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_string
from zdbg.vm.stdlib.builtin.declarations import IntConstant, Refusal, builtin
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.native import Native, new_map
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval

CHAR_MAX: IntConstant = 127
LC_CTYPE: IntConstant = 0
LC_NUMERIC: IntConstant = 1
LC_TIME: IntConstant = 2
LC_COLLATE: IntConstant = 3
LC_MONETARY: IntConstant = 4
LC_MESSAGES: IntConstant = 5
LC_ALL: IntConstant = 6

#: glibc has six more than PHP names.
_CATEGORIES = range(13)
_EMPTY_TEXTS = b"""thousands_sep int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep
    positive_sign negative_sign"""
_UNSET_NUMBERS = b"""int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes
    n_sep_by_space p_sign_posn n_sign_posn"""


@builtin
def zif_setlocale(category: int, locale: Zval, *others: Zval) -> bytes | ZendString | bool:
    """Takes the first name that is known. "0" only asks, and "" is the environment's locale."""
    for candidate in locale.value.values() if locale.type == IS_ARRAY else (locale, *others):
        name = zval_get_bytes(candidate)
        if len(name) >= 255:
            raise Refusal("Specified locale name is too long")
        if category in _CATEGORIES and name in (b"C", b"POSIX", b"0", b""):
            return zval_get_string(candidate) if name == b"C" else b"C"
    return False


@builtin
def zif_localeconv() -> ZendArray:
    fields: dict[bytes, Native] = {b"decimal_point": b"."}
    fields |= dict.fromkeys(_EMPTY_TEXTS.split(), b"")
    fields |= dict.fromkeys(_UNSET_NUMBERS.split(), CHAR_MAX)
    return new_map(fields | {b"grouping": array_init(), b"mon_grouping": array_init()})
