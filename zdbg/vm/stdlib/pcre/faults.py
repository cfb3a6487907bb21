"""PCRE 8's words for a bad pattern, and the place that it points at."""

from __future__ import annotations

import re
from typing import NamedTuple

#: By PCRE2's number: PCRE 8's words, and how far its offset is from PCRE2's.
_ERRORS = {
    101: ("\\ at end of pattern", 0),
    102: ("\\c at end of pattern", 0),
    103: ("unrecognized character follows \\", -1),
    104: ("numbers out of order in {} quantifier", 0),
    105: ("number too big in {} quantifier", 0),
    106: ("missing terminating ] for character class", 0),
    107: ("invalid escape sequence in character class", -1),
    108: ("range out of order in character class", -1),
    109: ("nothing to repeat", -1),
    111: ("unrecognized character after (? or (?-", -1),
    112: ("POSIX named classes are supported only within a class", 0),
    113: ("POSIX collating elements are not supported", 0),
    114: ("missing )", 0),
    115: ("reference to non-existent subpattern", 0),
    118: ("missing ) after comment", 0),
    119: ("parentheses are too deeply nested", 0),
    122: ("unmatched parentheses", -1),
    125: ("lookbehind assertion is not fixed length", 0),
    127: ("conditional group contains more than two branches", 0),
    128: ("assertion expected after (?(", 0),
    130: ("unknown POSIX class name", 0),
    134: ("character value in \\x{} or \\o{} is too large", 0),
    137: ("PCRE does not support \\L, \\l, \\N{name}, \\U, or \\u", -1),
    139: ("closing ) for (?C expected", 0),
    141: ("unrecognized character after (?P", -1),
    142: ("syntax error in subpattern name (missing terminator)", 0),
    143: ("two named subpatterns have the same name", -1),
    144: ("group name must start with a non-digit", -1),
    146: ("malformed \\P or \\p sequence", -1),
    147: ("unknown property name after \\P or \\p", -1),
    148: ("subpattern name is too long (maximum 32 characters)", 0),
    150: ("invalid range in character class", -1),
    160: ("(*VERB) not recognized or malformed", 0),
    162: ("subpattern name expected", 0),
    167: ("non-hex character in \\x{} (closing brace missing?)", -1),
    171: ("\\N is not supported in a class", -1),
    173: ("disallowed Unicode code point (>= 0xd800 && <= 0xdfff)", 0),
    185: ("zdbg does not support \\C in UTF-8 mode", -1),
    199: ("zdbg does not support \\K in a lookaround", 0),
}

BAD_OPTION, UNEVEN_LOOKBEHIND, NO_NAMED_CHARACTERS, BAD_CALLOUT = 111, 125, 137, 139
UNKNOWN_PROPERTY, LONG_NAME, UNKNOWN_VERB, NAME_EXPECTED = 147, 148, 160, 162
NOTHING_TO_REPEAT, LONG_UNEVEN_LOOKBEHIND = 109, 200
_MISPLACED_POSIX_CLASS, _NO_SUCH_GROUP, _TOO_LARGE = 112, 115, 120
_TOO_MANY_BRANCHES, _UNKNOWN_POSIX_CLASS = 127, 130


class Fault(NamedTuple):
    offset: int
    message: str

    def __str__(self) -> str:
        return f"Compilation failed: {self.message} at offset {self.offset}"


def fault_at(offset: int, code: int) -> Fault:
    return Fault(offset, _ERRORS[code][0])


def reworded(pattern: bytes, code: int, text: str, offset: int) -> Fault:
    """For an error of PCRE2's. Some faults are pointed at from their other end."""
    own_text = "invalid UTF-8 string" if code < 0 else text.partition("; ")[2]
    message, shift = _ERRORS.get(code, (own_text, 0))
    offset += shift
    if code == _TOO_LARGE or (
        code == _NO_SUCH_GROUP and re.search(rb"\\(g\{?)?[0-9]+\}?\Z", pattern[:offset])
    ):
        offset = len(pattern)
    elif code in (_MISPLACED_POSIX_CLASS, _UNKNOWN_POSIX_CLASS):
        offset = pattern.rfind(b"[:", 0, offset) + (2 if code == _UNKNOWN_POSIX_CLASS else 0)
    elif code == _TOO_MANY_BRANCHES:
        offset += closing_delimiter(pattern[offset:], ord(")"))
    return Fault(max(0, offset), message)


def closing_delimiter(text: bytes, closer: int) -> int:
    """Where what the first byte opens is closed, or 0."""
    depth, at = 1, 1
    while at < len(text):
        if text[at] == closer:
            depth -= 1
            if not depth:
                return at
        elif text[at] == text[0]:
            depth += 1
        at += 2 if text[at] == ord("\\") else 1
    return 0
