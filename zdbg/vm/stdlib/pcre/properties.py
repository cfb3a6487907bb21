"""The properties that \\p knows in PCRE 8, and the characters that PCRE2 sees in another way."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import category

from zdbg.vm.stdlib.encodings.unicode import Change, change_of

PROPERTIES = (
    b"Any Arabic Armenian Avestan Balinese Bamum Bassa_Vah Batak Bengali Bopomofo Brahmi Braille "
    b"Buginese Buhid C Canadian_Aboriginal Carian Caucasian_Albanian Cc Cf Chakma Cham Cherokee "
    b"Cn Co Common Coptic Cs Cuneiform Cypriot Cyrillic Deseret Devanagari Duployan "
    b"Egyptian_Hieroglyphs Elbasan Ethiopic Georgian Glagolitic Gothic Grantha Greek Gujarati "
    b"Gurmukhi Han Hangul Hanunoo Hebrew Hiragana Imperial_Aramaic Inherited "
    b"Inscriptional_Pahlavi Inscriptional_Parthian Javanese Kaithi Kannada Katakana Kayah_Li "
    b"Kharoshthi Khmer Khojki Khudawadi L Lao Latin Lepcha Limbu Linear_A Linear_B Lisu Ll Lm Lo "
    b"Lt Lu Lycian Lydian M Mahajani Malayalam Mandaic Manichaean Mc Me Meetei_Mayek "
    b"Mende_Kikakui Meroitic_Cursive Meroitic_Hieroglyphs Miao Mn Modi Mongolian Mro Myanmar N "
    b"Nabataean Nd New_Tai_Lue Nko Nl No Ogham Ol_Chiki Old_Italic Old_North_Arabian Old_Permic "
    b"Old_Persian Old_South_Arabian Old_Turkic Oriya Osmanya P Pahawh_Hmong Palmyrene Pau_Cin_Hau "
    b"Pc Pd Pe Pf Phags_Pa Phoenician Pi Po Ps Psalter_Pahlavi Rejang Runic S Samaritan "
    b"Saurashtra Sc Sharada Shavian Siddham Sinhala Sk Sm So Sora_Sompeng Sundanese Syloti_Nagri "
    b"Syriac Tagalog Tagbanwa Tai_Le Tai_Tham Tai_Viet Takri Tamil Telugu Thaana Thai Tibetan "
    b"Tifinagh Tirhuta Ugaritic Vai Warang_Citi Xan Xps Xsp Xuc Xwd Yi Z Zl Zp Zs L& "
).split()

_COMPOSITES = {
    b"Any": (b"C", b"L", b"M", b"N", b"P", b"S", b"Z"),
    b"Xuc": (b"C", b"L", b"M", b"N", b"P", b"S", b"Z"),
    b"L&": (b"Lu", b"Ll", b"Lt"),
    b"Xan": (b"L", b"N"),
    b"Xwd": (b"L", b"N"),
    b"graph": (b"L", b"M", b"N", b"P", b"S"),
}

#: Stands for the characters that only the rules for words and for clusters treat in a new way.
NEW_RULES = Change("", b"", b"")
_REGIONAL_INDICATORS = range(0x1F1E6, 0x1F200)
_NONE: frozenset[Change] = frozenset()
#: The characters seen so far that mean the same to both.
_unchanged = set(map(chr, range(0x80)))


def had_property(change: Change, name: bytes) -> bool:
    kinds = _COMPOSITES.get(name, (name,))
    return name == change.script or change.category in kinds or change.category[:1] in kinds


def class_members(change: Change) -> bytes:
    return re.sub(rb"(\w+) ?", rb"\\x{\1}", change.runs.encode())


@lru_cache(4)
def changes_in(subject: bytes) -> frozenset[Change]:
    """Only the runs that the text touches, since all of them would make a pattern too large."""
    text = "" if subject.isascii() else subject.decode("utf-8", "ignore")
    if _unchanged.issuperset(text):
        return _NONE
    found = {character: _change(character) for character in set(text) - _unchanged}
    _unchanged.update(character for character, change in found.items() if change is None)
    return frozenset(filter(None, found.values()))


def _change(character: str) -> Change | None:
    joins = (
        category(character) in ("Mn", "Mc", "Pc", "Cf") or ord(character) in _REGIONAL_INDICATORS
    )
    return change_of(character) or (NEW_RULES if joins else None)
