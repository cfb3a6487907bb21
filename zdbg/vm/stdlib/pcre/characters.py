"""The parts of a pattern that ask what kind a character is, as PCRE 8 understands them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from zdbg.vm.stdlib.encodings.unicode import Change
from zdbg.vm.stdlib.pcre.properties import NEW_RULES, class_members, had_property

QUOTED = rb"\\Q.*?(?:\\E|\Z)"
POSIX_CLASS = rb"\[:\^?\w+:\]"
KIND = rb"\\[dDsSwW]|\\[pP](?:\{[^}]*\}|[^{])"
_ITEMS = re.compile(rb"(?s)%b|(?P<kind>%b|%b)|\\c.|\\." % (QUOTED, KIND, POSIX_CLASS))
_IS_ONE_ESCAPE = re.compile(rb"\[(%b)\]" % KIND).fullmatch

#: The property that an escape or a POSIX class means with /u.
_MEANINGS = {b"d": b"Nd", b"digit": b"Nd", b"w": b"Xwd", b"word": b"Xwd", b"alnum": b"Xan"}
_MEANINGS |= {b"alpha": b"L", b"lower": b"Ll", b"upper": b"Lu", b"punct": b"P"}
_MEANINGS |= {b"graph": b"graph", b"print": b"graph"}
_SPECIAL_PROPERTIES = b"Xan Xps Xsp Xuc Xwd".split()
#: As members of a class. PCRE2 10.47 overlooks a \p{Any} that follows another property.
_ALL, _NOTHING = rb"\s\S", rb"\P{Any}"
_WORD = rb"\p{Xan}_"
_CONNECTORS = rb"\x{203f}\x{2040}\x{2054}\x{fe33}\x{fe34}\x{fe4d}-\x{fe4f}\x{ff3f}"
_WIDE_HEX_DIGITS = rb"\x{ff10}-\x{ff19}\x{ff21}-\x{ff26}\x{ff41}-\x{ff46}"

_CONTROL = rb"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"
_LEAD, _VOWEL = rb"[\x{1100}-\x{115f}\x{a960}-\x{a97c}]", rb"[\x{1160}-\x{11a7}\x{d7b0}-\x{d7c6}]"
_TAIL = rb"[\x{11a8}-\x{11ff}\x{d7cb}-\x{d7fb}]"
_LONE_MARK = (
    rb"[\x{102b}\x{102c}\x{1038}\x{1062}-\x{1064}\x{1067}-\x{106d}\x{1083}\x{1087}-\x{108c}\x{108f}"
    rb"\x{109a}-\x{109c}\x{19b0}-\x{19b4}\x{19b8}\x{19b9}\x{19bb}-\x{19c0}\x{19c8}\x{19c9}\x{1a61}"
    rb"\x{1a63}\x{1a64}\x{aa7b}\x{aa7d}]"
)
_EXTENDER = rb"[\p{M}\x{200c}\x{200d}\x{e33}\x{eb3}\x{ff9e}\x{ff9f}]"


class Kind(NamedTuple):
    """A member of a class that is not a character or a range."""

    text: bytes
    name: bytes
    is_negated: bool


class Characters:
    """`changes` are those in the subject. Without any, PCRE2's quicker ways give the same."""

    def __init__(self, is_utf: bool, is_ucp: bool, changes: frozenset[Change]) -> None:
        self._is_utf, self._is_ucp, self._is_exact = is_utf, is_ucp, bool(changes)
        self._changes: dict[Change, bytes] = defaultdict(bytes)
        for change in sorted(changes - {NEW_RULES}):
            self._changes[change._replace(runs="")] += class_members(change)
        #: Whether anything so far would be written in another way for some subject.
        self.depend_on_subject = False

    def escape(self, text: bytes, is_caseless: bool = False) -> bytes:
        """One of KIND, outside a class."""
        rewritten = self.bracketed(b"[%b]" % text, is_caseless)
        is_one_escape = _IS_ONE_ESCAPE(rewritten)
        return is_one_escape[1] if is_one_escape else rewritten

    def bracketed(self, text: bytes, is_caseless: bool = False) -> bytes:
        """A whole class. PCRE2 lets /i widen the properties of case, so these are tested apart."""
        if not self._is_ucp and rb"\p" not in text.lower():
            return text
        cased: list[bytes] = []
        depends = False

        def today(kind: Kind) -> bytes:
            nonlocal depends
            depends = depends or bool(kind.name)
            if is_caseless and kind.name in (b"Lu", b"Ll", b"Lt"):
                cased.append(kind.text)
                return _NOTHING
            return self._spelled(kind)

        result = self._with_kinds(text, is_caseless, today)
        if cased:
            verdict = _NOTHING if text.startswith(b"[^") else _ALL
            result = b"(?(?=(?-i:[%b]))[%b]|%b)" % (b"".join(cased), verdict, result)
        self.depend_on_subject |= depends and self._is_utf
        for change, members in self._changes.items() if depends else ():
            then = self._with_kinds(text, is_caseless, partial(self._once, change))
            result = b"(?(?=(?-i:[%b]))%b|%b)" % (members, then, result)
        return result

    def boundary(self, text: bytes) -> bytes:
        """\\b, \\B, [[:<:]] or [[:>:]]."""
        word = self.escape(rb"\w")
        if not (self._is_exact and self._is_ucp):
            return text
        before, after = b"(?<=%b)" % word, b"(?=%b)" % word
        not_after = b"(?!%b)" % word
        if text == rb"\B":
            return b"(?%b%b|%b)" % (before, after, not_after)
        side = {b"[[:<:]]": after, b"[[:>:]]": before}.get(text, b"")
        return b"(?%b%b|%b)%b" % (before, not_after, after, side)

    def cluster(self) -> bytes:
        """\\X, which knows no emoji sequences, conjuncts or pairs of flag letters."""
        self.depend_on_subject |= self._is_utf
        if not self._is_exact:
            return rb"\X"
        open_syllable = b"[%b]" % "".join(map(chr, range(0xAC00, 0xD7A4, 28))).encode()
        hangul = rb"%b*(?:(?:%b|%b)%b*|[\x{ac00}-\x{d7a3}])%b*|%b+|%b+"
        hangul %= (_LEAD, _VOWEL, open_syllable, _VOWEL, _TAIL, _LEAD, _TAIL)
        control = rb"(?![\x{200c}\x{200d}])" + self.bracketed(_CONTROL)
        extender = b"(?!%b)%b" % (_LONE_MARK, self.bracketed(_EXTENDER))
        whole = rb"\r\n|[\x{1f1e6}-\x{1f1ff}]+|" + control
        return rb"(?>(?-i)%b|(?:%b|\p{Any})(?:%b)*)" % (whole, hangul, extender)

    def _with_kinds(self, text: bytes, is_caseless: bool, spell: Callable[[Kind], bytes]) -> bytes:
        def replace(item: re.Match[bytes]) -> bytes:
            return spell(self._kind(item[0], is_caseless)) if item["kind"] else item[0]

        return b"[" + _ITEMS.sub(replace, text[1:])

    def _kind(self, text: bytes, is_caseless: bool) -> Kind:
        if text[1] in b"pP":
            name = text[2:].strip(b"{}")
            return Kind(text, name.removeprefix(b"^"), (text[1] == ord("P")) != (name[:1] == b"^"))
        if text.startswith(b"\\"):
            key, is_negated = text[1:].lower(), text.isupper()
        else:
            text = re.sub(b"lower|upper", b"alpha", text) if is_caseless else text
            key, is_negated = text.strip(b"[:^]"), b"^" in text
        return Kind(text, _MEANINGS.get(key, b"") if self._is_ucp else b"", is_negated)

    def _spelled(self, kind: Kind) -> bytes:
        if kind.name == b"Any":
            return _NOTHING if kind.is_negated else _ALL
        if kind.name == b"Xwd" and self._is_exact:  # PCRE2 counts marks and connectors too
            return rb"\P{Xwd}\p{Mn}" + _CONNECTORS if kind.is_negated else _WORD
        if kind.text[1] in b"pP" and kind.name not in _SPECIAL_PROPERTIES:
            if len(kind.name) > 2 or kind.name == b"Yi":  # PCRE2 would go by Script_Extensions
                return rb"\%b{sc:%b}" % (b"P" if kind.is_negated else b"p", kind.name)
        elif kind.text.endswith(b"xdigit:]") and self._is_utf and self._is_ucp:
            return kind.text + _WIDE_HEX_DIGITS if kind.is_negated else b"0-9A-Fa-f"
        return kind.text

    def _once(self, change: Change, kind: Kind) -> bytes:
        """What the kind came to for those characters."""
        if not kind.name:
            return self._spelled(kind)
        return _ALL if had_property(change, kind.name) != kind.is_negated else _NOTHING
