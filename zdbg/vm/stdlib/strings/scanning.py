"""sscanf."""

from __future__ import annotations

import re
from collections.abc import Sequence

from zdbg.vm.constants import ZEND_LONG_MAX
from zdbg.vm.runtime.operations.numeric import strtol
from zdbg.vm.stdlib.builtin.declarations import Refusal, SharedRef, builtin
from zdbg.vm.stdlib.strings.common import strtol_in_base, until_nul
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import Native, assign, new_list
from zdbg.vm.values.string import cstr

_DIRECTIVE = re.compile(
    rb"""(?sx) %(?!%) (?:(?P<skip>\*) | (?P<place>\d+)\$)? (?P<width>\d*) [lLh]?
        (?: \[ (?P<negated>\^?+) (?P<set>.[^]]*) \] | (?P<letter>.?) )
    | (?P<space>\s) | %?(?P<literal>.)"""
)
_FLOAT = rb"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
#: By letter: what it matches, and for an integer its base.
_CONVERSIONS = {
    **dict.fromkeys([b"d", b"D", b"u"], (rb"[+-]?\d+", 10)),
    **dict.fromkeys([b"x", b"X"], (rb"(?:0[xX]|[+-])?[\da-fA-F]+", 16)),
    **dict.fromkeys([b"f", b"e", b"E", b"g"], (_FLOAT, 0)),
    **dict.fromkeys([b"s", b"c"], (rb"\S*", 0)),
    b"i": (rb"0[xX][\da-fA-F]+|[+-]?(?:0[0-7]*|\d+)", 0),
    b"o": (rb"[+-]?[0-7]+", 8),
    b"n": (b"", 0),
}
_MOST_DIGITS = 63
_MOST_PLACES = 255


@builtin
def zif_sscanf(str: bytes, format: bytes, *vars: SharedRef) -> ZendArray | int | None:
    """The values as a list, or with variables to fill, how many conversions were made."""
    directives = list(_DIRECTIVE.finditer(until_nul(format)))
    places = _places(directives, len(vars))
    scanner = _Scanner(until_nul(str))
    for directive in directives:
        if not scanner.follow(directive):
            break
    if scanner.ran_out and not scanner.conversions:
        return -1 if vars else None
    if not vars:
        found = dict(zip(places, scanner.values, strict=False))
        return new_list([found.get(place) for place in range(max(places, default=-1) + 1)])
    for place, value in zip(places, scanner.values, strict=False):
        assign(vars[place], value)
    return scanner.conversions


def _places(directives: Sequence[re.Match[bytes]], variables: int) -> list[int]:
    """Where each value goes. A format that does not fit the variables is refused."""

    def fault(message: str) -> Refusal:
        return Refusal(message, -1 if variables else None)

    places: list[int] = []
    numbered = set()
    for directive in directives:
        if directive["width"] is None:
            continue
        if not directive["skip"]:
            numbered.add(number := directive["place"] is not None)
            if len(numbered) > 1:
                raise fault('cannot mix "%" and "%n$" conversion specifiers')
            places.append(strtol(directive["place"]) - 1 if number else len(places))
            if number and not 0 <= places[-1] < (variables or _MOST_PLACES):
                raise fault('"%n$" argument index out of range')
            if 0 < variables <= places[-1]:
                raise fault("Different numbers of variable names and field specifiers")
        if (letter := directive["letter"]) == b"[":
            raise fault("Unmatched [ in format string")
        if letter is not None and letter not in _CONVERSIONS:
            raise fault(f'Bad scan conversion character "{cstr(letter)}' + '"' * len(letter))
    for place in range(variables or max(places, default=-1) + 1):
        if places.count(place) > 1:
            raise fault('Variable is assigned by multiple "%n$" conversion specifiers')
        if variables and place not in places:
            raise fault("Variable is not assigned by any conversion specifiers")
    return places


class _Scanner:
    def __init__(self, text: bytes) -> None:
        self._text, self._rest = text, text
        self.values: list[Native] = []
        self.conversions = 0
        self.ran_out = False

    def follow(self, directive: re.Match[bytes]) -> bool:
        """False if the text does not go on as the directive says."""
        letter = directive["letter"]
        if directive["space"] or (letter and letter not in b"cn"):
            self._rest = self._rest.lstrip()
        if directive["space"]:
            return True
        self.ran_out = not self._rest and letter != b"n"
        if self.ran_out:
            return False
        if directive["literal"]:
            first, self._rest = self._rest[:1], self._rest[1:]
            return first == directive["literal"]
        value = len(self._text) - len(self._rest) if letter == b"n" else self._convert(directive)
        if value is not None:
            self.conversions += 1
            self.values += [] if directive["skip"] else [value]
        return value is not None

    def _convert(self, directive: re.Match[bytes]) -> bytes | int | float | None:
        letter, width = directive["letter"], strtol(directive["width"])
        pattern, base = _CONVERSIONS[letter] if letter else (_set_pattern(directive), 0)
        is_text = letter in (None, b"s", b"c")
        if not is_text:
            width = min(width or _MOST_DIGITS, _MOST_DIGITS)
        field = self._rest[: width or (1 if letter == b"c" else None)]
        match = re.match(pattern, field)
        if match is None:
            unfinished = rb"[+-]?\.?" if pattern is _FLOAT else rb"[+-]"
            self.ran_out = (
                not is_text and field == self._rest and bool(re.fullmatch(unfinished, field))
            )
            return None
        self._rest = self._rest[match.end() :]
        if is_text:
            return match[0]
        if letter == b"u":
            return _unsigned(int(match[0]))
        return float(match[0]) if pattern is _FLOAT else strtol_in_base(match[0], base)


def _unsigned(number: int) -> int | bytes:
    """One that is too large for an integer is given as a string."""
    number = number % 2**64 if abs(number) < 2**64 else 2**64 - 1
    return number if number <= ZEND_LONG_MAX else b"%d" % number


def _set_pattern(directive: re.Match[bytes]) -> bytes:
    """A range may run either way, and a dash at an end stands for itself."""
    members = bytearray()
    for first, last in re.findall(rb"(?s)(.)(?:-(.))?", directive["set"]):
        low, high = sorted((first[0], (last or first)[0]))
        members += bytes(range(low, high + 1))
    return b"[%b%b]+" % (directive["negated"], re.escape(bytes(members)))
