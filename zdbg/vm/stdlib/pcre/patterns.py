"""A PHP regular expression, with its delimiters and modifiers, compiled and ready to match.

The pcre2 package's upper layer hides the options that PHP needs, so its lower one is used.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pcre2 import _cy  # type: ignore[import-untyped]

from zdbg.vm.constants import E_WARNING
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.request.ini import ini_bool, ini_get, ini_int
from zdbg.vm.stdlib.builtin import IntConstant, StringConstant, builtin
from zdbg.vm.stdlib.encodings.unicode import Change
from zdbg.vm.stdlib.pcre.dialect import Translation
from zdbg.vm.stdlib.pcre.faults import (
    LONG_UNEVEN_LOOKBEHIND,
    UNEVEN_LOOKBEHIND,
    Fault,
    closing_delimiter,
)
from zdbg.vm.stdlib.pcre.properties import changes_in
from zdbg.vm.stdlib.strings.common import INT_MAX
from zdbg.vm.values.string import cstr

PCRE_VERSION: StringConstant = b"8.38 2015-11-23"
PREG_NO_ERROR: IntConstant = 0
PREG_INTERNAL_ERROR: IntConstant = 1
PREG_BACKTRACK_LIMIT_ERROR: IntConstant = 2
PREG_RECURSION_LIMIT_ERROR: IntConstant = 3
PREG_BAD_UTF8_ERROR: IntConstant = 4
PREG_BAD_UTF8_OFFSET_ERROR: IntConstant = 5
PREG_JIT_STACKLIMIT_ERROR: IntConstant = 6

# PCRE2's numbers
_ANCHORED = 0x80000000
_NOTEMPTY_ATSTART = 0x8
_NO_JIT = 0x2000
_NO_UTF_CHECK = 0x40000000
_UTF = 0x80000
_DUPNAMES = 0x40
_ALT_BSUX_AND_NEVER_BACKSLASH_C = 0x100002
_OPTIONS = {"i": 0x8, "m": 0x400, "s": 0x20, "x": 0x80, "D": 0x10, "U": 0x40000}
_OPTIONS |= {"A": _ANCHORED, "u": _UTF, "J": _DUPNAMES, **dict.fromkeys("SXe \n", 0)}
_JIT_STACK_LIMIT = -46
_UNEVEN = (UNEVEN_LOOKBEHIND, LONG_UNEVEN_LOOKBEHIND)
_MATCH_ERRORS = {
    **dict.fromkeys(range(-23, -2), PREG_BAD_UTF8_ERROR),
    -36: PREG_BAD_UTF8_OFFSET_ERROR,
    -47: PREG_BACKTRACK_LIMIT_ERROR,
    -53: PREG_RECURSION_LIMIT_ERROR,
}

_CLOSERS = dict(zip(b"([{<", b")]}>", strict=True))
_CACHE_SIZE = 4096
_MOST_VARIANTS = 32
#: Longer than any name that PCRE 8 takes.
_AGAIN = b"again" * 7
_NO_CALLOUTS = _cy.create_match_context()
_ANY_UTF8 = _cy.compile(b"", _UTF)
_match, _span = _cy.match, _cy.match_substring_span_bynumber

#: Where a group starts and ends: -1 twice if it took no part.
Span = tuple[int, int]


class PcreGlobals:
    __slots__ = ("error_code",)

    def __init__(self) -> None:
        self.error_code = PREG_NO_ERROR


PCRE_G = PcreGlobals()


class BadPattern(Exception):
    """Its text is PHP's warning."""


class Pattern:
    def __init__(self, regex: bytes, backtrack_limit: bytes | None) -> None:
        self._body, self.modifiers = _split(regex)
        self.backtrack_limit = backtrack_limit
        self._options = options = sum({_OPTIONS[modifier] for modifier in self.modifiers})
        translation = Translation(self._body, self.modifiers)
        self._code = _accelerated(_checked(translation, options))
        #: By the changed characters in a subject. None if the pattern does not ask about any.
        self._variants: dict[frozenset[Change], Any] | None = None
        if translation.characters.depend_on_subject:
            self._variants = {}
        self.groups = range(_cy.pattern_capture_count(self._code) + 1)
        self.names = _group_names(self._code, translation.pattern, options)
        self._is_utf = _cy.pattern_is_utf(self._code)
        self._marks = translation.marks
        self._marks_passed: list[tuple[Span, bytes]] = []
        self._context = _cy.create_match_context(self._pass_mark) if self._marks else _NO_CALLOUTS
        #: The (*MARK) of the last match.
        self.mark: bytes | None = None
        self.is_plain = not self.names and not self._marks

    def search(self, subject: bytes, offset: int = 0, options: int = 0) -> list[Span] | None:
        """The groups up to the last that took part. A failure also sets the error code."""
        code = self._code if self._variants is None else self._code_for(subject, self._variants)
        try:
            if offset and self._is_utf and not options:  # PCRE2 would check only the rest
                _match(_ANY_UTF8, subject, len(subject), 0, _NO_CALLOUTS)
            data = _match(code, subject, len(subject), offset, self._context, options)[0]
        except _cy.LibraryError as error:
            return self._fail(error.code, subject, offset, options)
        if data is None:
            if self._marks:
                self._marks_passed.clear()
            return None
        spans = []
        for group in self.groups:
            spans.append(_span(data, subject, group))
        while spans[-1][0] < 0:
            spans.pop()
        if self._marks:
            self._settle_mark(*spans[0])
        return spans

    def search_all(self, subject: bytes, offset: int = 0) -> Iterator[list[Span]]:
        """After an empty match, one that is not empty may still start at the same place."""
        options = 0
        while True:
            spans = self.search(subject, offset, options)
            if spans is not None:
                yield spans
                start, offset = spans[0]
                options = _NO_UTF_CHECK | (_NOTEMPTY_ATSTART | _ANCHORED if start == offset else 0)
            elif options & _ANCHORED and offset < len(subject) and not PCRE_G.error_code:
                offset, options = self._next_character(subject, offset), _NO_UTF_CHECK
            else:
                return

    def _code_for(self, subject: bytes, variants: dict[frozenset[Change], Any]) -> Any:
        if not (changes := changes_in(subject)):
            return self._code
        if changes not in variants:
            if len(variants) == _MOST_VARIANTS:
                variants.clear()
            variants[changes] = self._code
            with suppress(_cy.PatternError):  # it may have grown too large
                exact = Translation(self._body, self.modifiers, changes).pattern
                variants[changes] = _accelerated(_compile(_limits() + exact, self._options))
        return variants[changes]

    def _next_character(self, subject: bytes, offset: int) -> int:
        offset += 1
        while self._is_utf and offset < len(subject) and subject[offset] & 0xC0 == 0x80:
            offset += 1
        return offset

    def _fail(self, code: int, subject: bytes, offset: int, options: int) -> list[Span] | None:
        if code != _JIT_STACK_LIMIT:
            PCRE_G.error_code = _MATCH_ERRORS.get(code, PREG_INTERNAL_ERROR)
            return None
        # PHP gives the JIT a larger stack than it has here.
        spans = self.search(subject, offset, options | _NO_JIT)
        if PCRE_G.error_code:
            PCRE_G.error_code = PREG_JIT_STACKLIMIT_ERROR
        return spans

    def _pass_mark(self, callout: object) -> None:
        number = _cy.callout_block_get_value(callout)
        if isinstance(number, str) and number.isdigit() and int(number) < len(self._marks):
            so_far = _cy.callout_block_substring_span_bynumber(callout, b"", 0)
            self._marks_passed.append((so_far, self._marks[int(number)]))

    def _settle_mark(self, start: int, end: int) -> None:
        """The package does not tell the mark, so it is the last one passed within the match."""
        inside = [mark for span, mark in self._marks_passed if start == span[0] and span[1] <= end]
        self.mark = inside[-1] if inside else None
        self._marks_passed.clear()


_patterns: dict[bytes, Pattern] = {}


def compiled_pattern(regex: bytes) -> Pattern | None:
    """None after a warning."""
    pattern = _patterns.get(regex)
    limit = ini_get("pcre.backtrack_limit")
    if pattern is not None and pattern.backtrack_limit is limit:
        return pattern
    if len(_patterns) == _CACHE_SIZE:
        _patterns.clear()
    try:
        pattern = _patterns[regex] = Pattern(regex, limit)
    except BadPattern as error:
        php_error_docref(E_WARNING, str(error))
        return None
    return pattern


def _compile(pattern: bytes, options: int) -> Any:
    return _cy.compile(pattern, options, _ALT_BSUX_AND_NEVER_BACKSLASH_C)


def _checked(translation: Translation, options: int) -> Any:
    """Compiles it, unless either PCRE has something against it."""
    found, limits = translation.faults, _limits()
    try:
        code = _compile(limits + translation.pattern, options)
    except _cy.PatternError as error:
        found.append(translation.fault(error.code, error.msg, error.pos - len(limits)))
        if error.code in _UNEVEN:
            found[-1] = _uneven_lookbehind(translation, options) or found[-1]
    if found:
        raise BadPattern(min(found, key=lambda fault: fault.offset))
    if uneven := _uneven_lookbehind(translation, options):
        raise BadPattern(uneven)
    return code


def _uneven_lookbehind(translation: Translation, options: int) -> Fault | None:
    try:
        if translation.lookbehind_test:
            _compile(translation.lookbehind_test, options)
    except _cy.PatternError as error:
        if error.code in _UNEVEN:
            return translation.lookbehind_fault(error.pos)
    return None


def _accelerated(code: Any) -> Any:
    if ini_bool("pcre.jit"):
        with suppress(_cy.LibraryError):  # not every system allows it
            _cy.jit_compile(code)
    return code


def _limits() -> bytes:
    limits = b"(*LIMIT_MATCH=%d)" % min(ini_int("pcre.backtrack_limit") % 2**64, INT_MAX)
    if ini_bool("pcre.jit"):
        return limits
    return limits + b"(*LIMIT_DEPTH=%d)" % min(ini_int("pcre.recursion_limit") % 2**64, INT_MAX)


def _split(regex: bytes) -> tuple[bytes, str]:
    """The pattern between its delimiters, and the modifiers."""
    text, nul, _ = regex.lstrip().partition(b"\0")
    if not text:
        raise BadPattern("Null byte in regex" if nul else "Empty regular expression")
    if text[:1].isalnum() or text[:1] == b"\\":
        raise BadPattern("Delimiter must not be alphanumeric or backslash")
    closer = _CLOSERS.get(text[0], text[0])
    if end := closing_delimiter(text, closer):
        modifiers = cstr(text[end + 1 :])
        if unknown := [modifier for modifier in modifiers if modifier not in _OPTIONS]:
            raise BadPattern(f"Unknown modifier '{unknown[0]}'")
    elif not nul:
        kind = "delimiter" if closer == text[0] else "matching delimiter"
        raise BadPattern(f"No ending {kind} '{chr(closer)}' found")
    if nul:
        raise BadPattern("Null byte in regex")
    return text[1:end], modifiers


def _group_names(code: Any, pattern: bytes, options: int) -> dict[int, bytes]:
    names = _cy.pattern_name_dict(code)
    if names and (options & _DUPNAMES or re.search(rb"\(\?[a-zA-Z]*J", pattern)):
        with suppress(_cy.PatternError):
            names = _cy.pattern_name_dict(_compile(_with_unique_names(pattern), options))
    return {number: name.encode().partition(_AGAIN)[0] for name, number in names.items()}


def _with_unique_names(pattern: bytes) -> bytes:
    """The package tells only one group of each name."""
    seen = set()

    def rename(group: re.Match[bytes]) -> bytes:
        is_repeat = group[1] in seen
        seen.add(group[1])
        return group[0] + (b"%b%d" % (_AGAIN, group.start()) if is_repeat else b"")

    return re.sub(rb"\(\?(?:P?<|')(\w+)", rename, pattern)


@builtin
def zif_preg_last_error() -> int:
    return PCRE_G.error_code
