"""Finding matches, and splitting at them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NoReturn

from zdbg.vm.macro import inline, macro
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import IntConstant, Ref, Refusal, builtin
from zdbg.vm.stdlib.pcre.captures import by_name_and_number, capture, captures, substrings
from zdbg.vm.stdlib.pcre.patterns import PCRE_G, PREG_NO_ERROR, Pattern, Span, compiled_pattern
from zdbg.vm.stdlib.strings.common import byte_class, c_int, empty_string
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.hash import zend_hash_key_update
from zdbg.vm.values.native import array_set, assign, new_list, new_map, to_zval
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval

PREG_PATTERN_ORDER: IntConstant = 1
PREG_SET_ORDER: IntConstant = 2
PREG_OFFSET_CAPTURE: IntConstant = 256
PREG_SPLIT_NO_EMPTY: IntConstant = 1
PREG_SPLIT_DELIM_CAPTURE: IntConstant = 2
PREG_SPLIT_OFFSET_CAPTURE: IntConstant = 4
PREG_GREP_INVERT: IntConstant = 1

_ORDER = 0xFF


def _ready(regex: bytes) -> Pattern:
    if (pattern := compiled_pattern(regex)) is None:
        raise Refusal("")
    PCRE_G.error_code = PREG_NO_ERROR
    return pattern


def _refuse_flags(subpatterns: Zval | None) -> NoReturn:
    if subpatterns is not None:
        assign(subpatterns, array_init())
    raise Refusal("Invalid flags specified", None)


@builtin(failure=False)
@hot
def zif_preg_match(
    pattern: bytes, subject: bytes, subpatterns: Ref | None = None, flags: int = 0, offset: int = 0
) -> int | bool:
    return php_do_pcre_match(pattern, subject, subpatterns, flags, offset, False)


@builtin(failure=False)
def zif_preg_match_all(
    pattern: bytes, subject: bytes, subpatterns: Ref | None = None, flags: int = 0, offset: int = 0
) -> int | bool:
    return php_do_pcre_match(pattern, subject, subpatterns, flags, offset, True)


@inline
def php_do_pcre_match(
    regex: bytes, subject: bytes, subpats: Zval | None, flags: int, offset: int, is_global: bool
) -> int | bool:
    """Compiles a pattern, or finds it in the cache, and matches it."""
    return php_pcre_match_impl(_ready(regex), subject, subpats, flags, offset, is_global)


@inline
def php_pcre_match_impl(
    pce: Pattern, subject: bytes, subpats: Zval | None, flags: int, offset: int, is_global: bool
) -> int | bool:
    """Finds the first match or all of them, and stores what they captured."""
    if is_global:
        return _match_all(pce, subject, subpats, flags, offset)
    return _match_once(pce, subject, subpats, flags, offset)


@macro
def _match_once(
    compiled: Pattern, subject: bytes, subpatterns: Zval | None, flags: int, offset: int
) -> int | bool:
    if flags & _ORDER:
        _refuse_flags(subpatterns)
    spans = compiled.search(subject, offset if offset >= 0 else max(0, len(subject) + offset))
    if spans is None:
        if subpatterns is not None:
            assign(subpatterns, array_init())
        return False if PCRE_G.error_code else 0
    if subpatterns is not None:
        assign(subpatterns, captures(compiled, subject, spans, flags & PREG_OFFSET_CAPTURE != 0))
    return 1


def _match_all(
    compiled: Pattern, subject: bytes, subpatterns: Zval | None, flags: int, offset: int
) -> int | bool:
    if flags & _ORDER > PREG_SET_ORDER:
        _refuse_flags(subpatterns)
    matches = compiled.search_all(subject, offset if offset >= 0 else max(0, len(subject) + offset))
    with_offsets = flags & PREG_OFFSET_CAPTURE != 0
    if subpatterns is None:
        count = sum(1 for _ in matches)
    elif flags & PREG_SET_ORDER:
        sets = [captures(compiled, subject, spans, with_offsets) for spans in matches]
        count = len(sets)
        assign(subpatterns, new_list(sets))
    else:
        count, groups = _in_pattern_order(compiled, subject, matches, with_offsets)
        assign(subpatterns, groups)
    return False if PCRE_G.error_code else count


def _in_pattern_order(
    pattern: Pattern, subject: bytes, matches: Iterator[list[Span]], with_offsets: bool
) -> tuple[int, ZendArray]:
    rows: list[list[Span]] = []
    marks = {}
    for spans in matches:
        if pattern.mark is not None:
            marks[b"%d" % len(rows)] = pattern.mark
        rows.append(spans)
    groups = by_name_and_number(
        pattern, [_column(subject, rows, number, with_offsets) for number in pattern.groups]
    )
    if marks:
        array_set(groups, b"MARK", new_map(marks))
    return len(rows), groups


def _column(subject: bytes, rows: list[list[Span]], number: int, with_offsets: bool) -> ZendArray:
    """One group of every match. Past the last that took part it is "", even with offsets."""
    if not with_offsets:
        return substrings(subject, [row[number] if number < len(row) else (0, 0) for row in rows])
    return new_list([capture(subject, r[number], True) if number < len(r) else b"" for r in rows])


@builtin(failure=False)
def zif_preg_split(pattern: bytes, subject: bytes, limit: int = -1, flags: int = 0) -> ZendArray:
    matches = _ready(pattern).search_all(subject)
    limit = c_int(limit) or -1
    keeps_empty = not flags & PREG_SPLIT_NO_EMPTY
    pieces: list[Span] = []
    at = 0
    while (limit == -1 or limit > 1) and (spans := next(matches, None)):
        if keeps_empty or spans[0][0] != at:
            pieces.append((at, spans[0][0]))
            limit -= limit > 0
        at = spans[0][1]
        if flags & PREG_SPLIT_DELIM_CAPTURE:
            pieces += [span for span in spans[1:] if keeps_empty or span[1] > span[0]]
    if keeps_empty or at < len(subject):
        pieces.append((at, len(subject)))
    if flags & PREG_SPLIT_OFFSET_CAPTURE:
        return new_list([capture(subject, span, True) for span in pieces])
    return substrings(subject, pieces)


@builtin
def zif_preg_grep(regex: bytes, input: ZendArray, flags: int = 0) -> ZendArray:
    pattern = _ready(regex)
    found = array_init()
    for key, entry in input.items():
        is_match = pattern.search(zval_get_bytes(entry)) is not None
        if PCRE_G.error_code:
            break
        if is_match != bool(flags & PREG_GREP_INVERT):
            zend_hash_key_update(found, key, to_zval(entry))
    return found


@builtin
def zif_preg_quote(str: bytes, delim_char: bytes = b"") -> bytes | ZendString:
    special = byte_class(b".\\+*?[^]$(){}=!><|:-" + delim_char[:1].strip(b"\0"))
    return special.sub(rb"\\\g<0>", str).replace(b"\0", b"\\000") or empty_string()
