"""Zend's numbers and flag bits by their names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_

from zdbg.cview.datatypes.ctype import INT
from zdbg.cview.facts.table import Decoding, Glossary


def flags_text(bits: int, names: Mapping[int, str]) -> str:
    """Such as `IS_TYPE_REFCOUNTED | IS_TYPE_COPYABLE`. Bits without a name are left as a number."""
    found = [flag for flag in sorted(names) if flag and bits & flag == flag]
    rest = bits & ~_union(found)
    return " | ".join([names[flag] for flag in found] + [hex(rest)] * bool(rest)) or names.get(
        0, ""
    )


def decoded(member: int, parts: Iterable[Decoding], glossary: Glossary) -> str:
    words = (
        _part(member >> part.shift & part.mask, part.style, glossary.groups.get(part.group, {}))
        for part in parts
    )
    return ", ".join(filter(None, words))


def _part(bits: int, style: str, names: Mapping[int, str]) -> str | None:
    if style == "flags":
        return flags_text(bits, names)
    if style == "signed":
        return f"{INT.wrap(bits)} as a signed number"
    if style == "root":
        colour = bits & _union(names)
        place = f"{names[colour]}, place {bits ^ colour} in the root buffer"
        return place if bits else "not in the root buffer"
    return names.get(bits)


def _union(flags: Iterable[int]) -> int:
    return reduce(or_, flags, 0)
