"""Rewrites a pattern of PCRE 8, which PHP 7.0 has, so that PCRE2 reads it in the same way."""

from __future__ import annotations

import re
from typing import NamedTuple

from zdbg.vm.stdlib.encodings.unicode import Change
from zdbg.vm.stdlib.pcre import faults
from zdbg.vm.stdlib.pcre.characters import KIND, POSIX_CLASS, QUOTED, Characters
from zdbg.vm.stdlib.pcre.faults import Fault
from zdbg.vm.stdlib.pcre.properties import PROPERTIES

_BRACED_ESCAPE = rb"\\[gkxo]\{[^}]*\}"
#: Each named group is dealt with by the method of its name, and the rest is passed over.
_TOKEN = re.compile(
    rb"""(?sx) %b | \(\?\#[^)]*\)? | \(\?C\d*\)
    | (?P<hash> \# )
    | (?P<boundary> \\[bB] | \[\[:[<>]:\]\] )
    | (?P<set> \[\^?+\]?+ (?>%b|%b|\\c.|\\.|[^\]\\])*+ \]? )
    | (?P<kind> %b )
    | (?P<verb> \(\*[A-Za-z:][^)]*\)? )
    | (?P<recursion> \(\?(?:R|[-+]?\d+|(?:&|P>)\w+)\) | \\g(?:<[-+]?\w+>|'[-+]?\w+') )
    | (?P<reference> \\[1-9]\d* | \\[gk]\{[^}]*\} | \\g-?\d+ | \\k[<']\w+[>'] | \(\?P=\w+\) )
    | (?P<novelty> \(\?<\* | \(\?[*\[C] | \\N\{U )
    | (?P<options> \(\?(?!P)[-^a-zA-Z]*[:)] )
    | (?P<open> \( (?:\?(?:P?<\w+|'\w+|<[=!]|\((?!\?)[^)]*\)|[=!>|])?)? )
    | (?P<bar> \| ) | (?P<close> \) )
    | (?P<brace> (?=\{(?![0-9]+(?:,[0-9]*)?\})[0-9,\ \t]+\}) \{ )
    | %b | \\c. | (?P<escape> \\x(?![0-9a-fA-F{]) | \\[CXFIJMOTYijmqy] ) | \\.
    """
    % (QUOTED, POSIX_CLASS, QUOTED, KIND, _BRACED_ESCAPE)
)
_INSIDE_CLASS = re.compile(
    rb"(?s)%b|(?P<kind>%b|\\[hHvV]|%b)(?P<hyphen>-(?!\]))?|%b|\\c."
    % (QUOTED, KIND, POSIX_CLASS, _BRACED_ESCAPE)
    + rb"|(?P<escape>\\x(?![0-9a-fA-F{])|\\[FIJMOTYijmqyABCGKRXZkz])|\\."
)
_VERB = re.compile(
    rb"\(\*(?:(?:MARK|PRUNE|THEN)?:(?P<mark>[^)]+)|SKIP:[^)]+|(?:ACCEPT|COMMIT|F|FAIL|PRUNE|SKIP|THEN):?"
    rb"|UTF8?|UCP|NO_START_OPT|NO_AUTO_POSSESS|CR|LF|CRLF|ANY|ANYCRLF|BSR_ANYCRLF|BSR_UNICODE"
    rb"|LIMIT_(?:MATCH|RECURSION)=\d+)\)"
)
_LONGEST_NAME = 32
#: PCRE2 takes a lookbehind of uneven length only up to 255 characters.
_PADDING = b".{256}"

#: The start and the end of a part of the pattern, and what replaces it.
Edit = tuple[int, int, bytes]


class Group(NamedTuple):
    #: The letters of the options that are on in it.
    options: frozenset[int]
    #: Whether the nearest lookaround, which may be the group itself, looks behind.
    is_behind: bool = False
    #: If it is a lookbehind, where its current branch starts.
    branch: int | None = None


class Translation:
    """`changes` are the characters of the subject that PCRE2 knows in another way."""

    def __init__(
        self, pattern: bytes, modifiers: str, changes: frozenset[Change] = frozenset()
    ) -> None:
        self._original = pattern
        verbs = re.match(rb"(?:\(\*[\w=]+\))*", pattern)
        assert verbs
        self._is_utf = "u" in modifiers or b"(*UTF" in verbs[0]
        self.characters = Characters(
            self._is_utf, "u" in modifiers or b"(*UCP)" in verbs[0], changes
        )
        #: The names of its (*MARK)s, each of which is followed by a callout with its number.
        self.marks: list[bytes] = []
        #: What only PCRE 8 refuses.
        self.faults: list[Fault] = []
        self._groups = [Group(frozenset(modifiers.encode()))]
        self._captures = 0
        self._edits: list[Edit] = []
        self._probes: list[Edit] = []
        self._branches: dict[int, int] = {}
        self._at = 0
        while token := _TOKEN.search(pattern, self._at):
            self._at = token.end()
            if token.lastgroup:
                getattr(self, f"_{token.lastgroup}")(token)
        self.pattern = _edited(pattern, self._edits)
        #: If there is a lookbehind, a pattern that PCRE2 refuses if a branch's length may vary.
        self.lookbehind_test = _edited(pattern, self._edits + self._probes) if self._probes else b""

    def fault(self, code: int, text: str, offset: int) -> Fault:
        """For an error of PCRE2's in `pattern`."""
        return faults.reworded(self._original, code, text, _offset_before(self._edits, offset))

    def lookbehind_fault(self, offset: int) -> Fault:
        """For the error in `lookbehind_test`. PCRE 8 points at the end of the branch."""
        offset = _offset_before(self._edits + self._probes, offset)
        start = min((start for start in self._branches if start > offset), default=None)
        return faults.fault_at(self._branches.get(start or 0, offset), faults.UNEVEN_LOOKBEHIND)

    def _has(self, option: str) -> bool:
        return ord(option) in self._groups[-1].options

    def _replace(self, token: re.Match[bytes], text: bytes) -> None:
        if text != token[0]:
            self._edits.append((*token.span(), text))

    def _refuse(self, offset: int, code: int) -> None:
        self.faults.append(faults.fault_at(offset, code))

    # Characters

    def _hash(self, token: re.Match[bytes]) -> None:
        if self._has("x"):
            self._at = self._original.find(b"\n", token.end()) + 1 or len(self._original)

    def _boundary(self, token: re.Match[bytes]) -> None:
        self._replace(token, self.characters.boundary(token[0]))

    def _brace(self, token: re.Match[bytes]) -> None:
        self._replace(token, rb"\{")

    def _escape(self, token: re.Match[bytes]) -> None:
        if token[0] == rb"\X":
            self._replace(token, self.characters.cluster())
        elif token[0] == rb"\C":
            self._replace(token, token[0] if self._is_utf else rb"\p{Any}")
        else:
            self._replace(token, self._literal(token[0]))

    def _literal(self, escape: bytes) -> bytes:
        """With /X, an escape that means nothing is an error, as it is in PCRE2."""
        return rb"\x00" if escape == rb"\x" else escape if self._has("X") else escape[1:]

    def _kind(self, token: re.Match[bytes]) -> None:
        if self._is_known(token[0], token.end()):
            self._replace(token, self.characters.escape(token[0], self._has("i")))

    def _is_known(self, kind: bytes, end: int) -> bool:
        name = kind[2:].strip(b"{}").removeprefix(b"^")
        if kind[1] in b"pP" and name not in PROPERTIES:
            self._refuse(end - 1, faults.UNKNOWN_PROPERTY)
            return False
        return True

    def _set(self, token: re.Match[bytes]) -> None:
        start = token.start()
        edits: list[Edit] = []
        for item in _INSIDE_CLASS.finditer(token[0], 1):
            if item["escape"]:
                edits.append((*item.span(), self._literal(item[0])))
            elif item["kind"]:
                self._is_known(item["kind"], start + item.end("kind"))
                if item["hyphen"]:
                    edits.append((*item.span("hyphen"), rb"\-"))
        plain = _edited(token[0], edits)
        rewritten = self.characters.bracketed(plain, self._has("i"))
        # A class that is at fault stays in pieces, so that the error's offset can be traced back.
        if rewritten == plain or self.faults or not plain.endswith(b"]"):
            self._edits += [(start + left, start + right, text) for left, right, text in edits]
        else:
            self._replace(token, rewritten)

    # Groups

    def _verb(self, token: re.Match[bytes]) -> None:
        if not (verb := _VERB.fullmatch(token[0])):
            self._refuse(token.end() - token[0].endswith(b")"), faults.UNKNOWN_VERB)
        elif self._original.startswith((b"*", b"+", b"?"), token.end()):
            self._refuse(token.end(), faults.NOTHING_TO_REPEAT)
        elif verb["mark"]:
            self._replace(token, token[0] + b'(?C"%d")' % len(self.marks))
            self.marks.append(verb["mark"])

    def _recursion(self, token: re.Match[bytes]) -> None:
        """PCRE 8 never backtracks into one."""
        self._edits += (token.start(), token.start(), b"(?>"), (token.end(), token.end(), b")")

    def _reference(self, token: re.Match[bytes]) -> None:
        text = token[0]
        number = int(text[1:12]) if text[1:].isdigit() else 0
        if number >= 8 and number > self._captures:  # then it is a character
            if text[1] in b"89":
                self._replace(token, rb"\x3" + text[1:])
        elif text[2:3] == b"{" and (odd := re.search(rb"[+ \t]", text)):
            self._refuse(token.start() + odd.start(), faults.NAME_EXPECTED)
        elif self._groups[-1].is_behind:  # PCRE 8 never knows its length
            self._probes.append((token.start(), token.start(), b".?"))

    def _novelty(self, token: re.Match[bytes]) -> None:
        codes = {b"(?<*": faults.NAME_EXPECTED, b"(?C": faults.BAD_CALLOUT}
        if token[0] == rb"\N{U":
            self._refuse(token.start() + 1, faults.NO_NAMED_CHARACTERS)
        else:
            self._refuse(token.end() - (token[0] != b"(?C"), codes.get(token[0], faults.BAD_OPTION))

    def _options(self, token: re.Match[bytes]) -> None:
        letters, ending = token[0][2:-1], token[0][-1:]
        if unknown := re.search(rb"[^-imsxJUX]", letters):
            self._refuse(token.start() + 2 + unknown.start(), faults.BAD_OPTION)
        on, hyphen, off = letters.partition(b"-")
        outer = self._groups[-1]
        options = outer.options.union(on).difference(off)
        if ending == b":":
            self._groups.append(Group(options, outer.is_behind))
        else:
            self._groups[-1] = outer._replace(options=options)
        on, off = (bytes(dict.fromkeys(part)).translate(None, b"X-") for part in (on, off))
        self._replace(token, b"(?" + on + hyphen + off + ending)

    def _open(self, token: re.Match[bytes]) -> None:
        outer, head = self._groups[-1], token[0]
        name = re.fullmatch(rb"\(\?(?:P?<|')(\w+)", head)
        self._captures += bool(name) or head == b"("
        if name and len(name[1]) > _LONGEST_NAME:
            self._refuse(token.end(), faults.LONG_NAME)
        if head in (b"(?<=", b"(?<!"):
            self._groups.append(Group(outer.options, True, token.end()))
            self._probes.append((token.end(), token.end(), _PADDING))
        else:
            is_behind = outer.is_behind and head not in (b"(?=", b"(?!")
            self._groups.append(Group(outer.options, is_behind))

    def _bar(self, token: re.Match[bytes]) -> None:
        """The branches of a lookbehind may differ in length, so each is tested alone."""
        if (group := self._groups[-1]).branch is not None:
            self._branches[group.branch] = token.start()
            self._groups[-1] = group._replace(branch=token.end())
            self._probes.append((*token.span(), b")(?<=" + _PADDING))

    def _close(self, token: re.Match[bytes]) -> None:
        if len(self._groups) > 1 and (branch := self._groups.pop().branch) is not None:
            self._branches[branch] = token.start()


def _in_order(edits: list[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: edit[:2])


def _edited(text: bytes, edits: list[Edit]) -> bytes:
    parts: list[bytes] = []
    at = 0
    for start, end, replacement in _in_order(edits):
        parts += text[at:start], replacement
        at = end
    return b"".join([*parts, text[at:]])


def _offset_before(edits: list[Edit], offset: int) -> int:
    """Where a place in the edited text was in the original."""
    for start, end, replacement in _in_order(edits):
        if start < offset:
            offset = max(start, offset - len(replacement) + end - start)
    return offset
