"""Where PCRE 8 and PCRE2 differ: what a pattern means, and the words for a bad one."""

from __future__ import annotations

import re
from collections.abc import Iterator

_QUOTED = rb"\\Q.*?(?:\\E|\Z)"
_BRACED_ESCAPE = rb"\\[gkpPxo]\{[^}]*\}"
_POSIX_CLASS = rb"\[:\^?\w+:\]"
_OUTSIDE_CLASS = re.compile(
    rb"(?s)%b|%b|\(\?\#[^)]*|(?P<set>\[\^?+\]?+(?>%b|%b|\\c.|\\.|[^\]\\])*+\]?)"
    % (_QUOTED, _BRACED_ESCAPE, _POSIX_CLASS, _QUOTED)
    + rb"|\(\*(?:MARK|PRUNE|THEN)?:(?P<mark>[^)]+)\)"
    + rb"|(?P<brace>)(?=\{(?![0-9]+(?:,[0-9]*)?\})[0-9, \t]+\})\{"
    + rb"|(?P<needless>\\)[FIJMOTYijmqy]|\\x(?![0-9a-fA-F{])(?P<zero>)|\\c.|\\."
)
_INSIDE_CLASS = re.compile(
    rb"(?s)%b|(?:\\[dDsSwWhHvV]|\\[pP](?:\{[^}]*\}|.)|%b)(?P<hyphen>)-(?!\])|%b"
    % (_QUOTED, _POSIX_CLASS, _BRACED_ESCAPE)
    + rb"|(?P<needless>\\)[FIJMOTYijmqyABCGKRXZkz]|\\x(?![0-9a-fA-F{])(?P<zero>)|\\c.|\\."
)
#: What stands in PCRE2's pattern for each named group above.
_REPLACEMENTS = {"brace": b"\\", "hyphen": b"\\", "needless": b"", "zero": b"00"}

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
    141: ("unrecognized character after (?P", -1),
    142: ("syntax error in subpattern name (missing terminator)", 0),
    143: ("two named subpatterns have the same name", -1),
    144: ("group name must start with a non-digit", -1),
    146: ("malformed \\P or \\p sequence", -1),
    147: ("unknown property name after \\P or \\p", -1),
    150: ("invalid range in character class", -1),
    160: ("(*VERB) not recognized or malformed", 0),
    162: ("subpattern name expected", 0),
    167: ("non-hex character in \\x{} (closing brace missing?)", -1),
    173: ("disallowed Unicode code point (>= 0xd800 && <= 0xdfff)", 0),
}

_MISPLACED_POSIX_CLASS, _NO_SUCH_GROUP, _UNEVEN_LOOKBEHIND = 112, 115, 125
_TOO_MANY_BRANCHES, _UNKNOWN_POSIX_CLASS = 127, 130

#: The start and the end of a part of the pattern, and what replaces it.
Edit = tuple[int, int, bytes]


class Translation:
    """A PCRE 8 pattern as PCRE2 must be given it. With `strict`, an unknown escape is an error."""

    def __init__(self, pattern: bytes, prefix: bytes, strict: bool) -> None:
        self._original, self._strict = pattern, strict
        #: The names of its (*MARK)s, each of which is followed by a callout with its number.
        self.marks: list[bytes] = []
        self._edits: list[Edit] = [(0, 0, prefix)]
        self._scan(_OUTSIDE_CLASS.finditer(pattern))
        parts: list[bytes] = []
        at = 0
        for start, end, text in self._edits:
            parts += pattern[at:start], text
            at = end
        self.pattern = b"".join([*parts, pattern[at:]])

    def _scan(self, matches: Iterator[re.Match[bytes]]) -> None:
        for match in matches:
            kind = match.lastgroup
            if kind == "set":
                self._scan(_INSIDE_CLASS.finditer(match.string, match.start() + 1, match.end()))
            elif kind == "mark":
                self._edits.append((match.end(), match.end(), b'(?C"%d")' % len(self.marks)))
                self.marks.append(match["mark"])
            elif kind and not (kind == "needless" and self._strict):
                self._edits.append((*match.span(kind), _REPLACEMENTS[kind]))

    def describe_error(self, code: int, text: str, offset: int) -> str:
        for start, end, replacement in self._edits:
            if start < offset or start == 0:
                offset = max(start, offset - len(replacement) + end - start)
        own_text = "invalid UTF-8 string" if code < 0 else text.partition("; ")[2]
        message, shift = _ERRORS.get(code, (own_text, 0))
        return f"Compilation failed: {message} at offset {self._old_offset(code, offset + shift)}"

    def _old_offset(self, code: int, offset: int) -> int:
        """Some faults are pointed at from their other end."""
        pattern = self._original
        if code == _NO_SUCH_GROUP and re.search(rb"\\[0-9]\Z", pattern[:offset]):
            return len(pattern)
        if code in (_MISPLACED_POSIX_CLASS, _UNKNOWN_POSIX_CLASS):
            return pattern.rfind(b"[:", 0, offset) + (2 if code == _UNKNOWN_POSIX_CLASS else 0)
        if code in (_UNEVEN_LOOKBEHIND, _TOO_MANY_BRANCHES):
            return closing_delimiter(pattern[offset:], ord(")")) + offset
        return max(0, offset)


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
