"""The groups of a match as a PHP array."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.vm.constants import IS_STRING
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.pcre.patterns import Pattern, Span
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.buckets import zend_hash_refill
from zdbg.vm.values.native import array_append, array_set, new_list
from zdbg.vm.values.string import zend_string_init
from zdbg.vm.values.zval import new_zval


def capture(subject: bytes, span: Span, with_offset: bool) -> bytes | ZendArray:
    text = subject[span[0] : span[1]]
    return new_list([text, span[0]]) if with_offset else text


@hot
def substrings(subject: bytes, spans: list[Span]) -> ZendArray:
    """A list of parts of the subject."""
    cells = []
    for start, end in spans:
        cells.append(new_zval(IS_STRING, zend_string_init(subject[start:end])))
    parts = array_init()
    if cells:
        zend_hash_refill(parts, cells)
    return parts


def captures(pattern: Pattern, subject: bytes, spans: list[Span], with_offsets: bool) -> ZendArray:
    if pattern.is_plain and not with_offsets:
        return substrings(subject, spans)
    groups = by_name_and_number(pattern, [capture(subject, span, with_offsets) for span in spans])
    if pattern.mark is not None:
        array_set(groups, b"MARK", pattern.mark)
    return groups


def by_name_and_number(pattern: Pattern, values: Sequence[bytes | ZendArray]) -> ZendArray:
    """A named group is there twice. An array is then shared, but a string is not."""
    groups = array_init()
    for number, value in enumerate(values):
        if name := pattern.names.get(number):
            if isinstance(value, ZendArray):
                value.refcount += 1
            array_set(groups, name, value)
        array_append(groups, value)
    return groups
