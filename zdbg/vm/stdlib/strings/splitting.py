"""Strings into arrays, and back."""

from __future__ import annotations

from zdbg.vm.constants import IS_ARRAY, IS_LONG, IS_STRING, ZEND_LONG_MAX
from zdbg.vm.macro import build
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_string
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    Refusal,
    alias,
    builtin,
)
from zdbg.vm.stdlib.strings.common import byte_class, empty_string, php_charmask, require_string
from zdbg.vm.values.array import ZendArray, array_init, make_empty
from zdbg.vm.values.buckets import zend_hash_refill
from zdbg.vm.values.hash import zend_hash_next_index_insert_new
from zdbg.vm.values.heap import Scratch, heap
from zdbg.vm.values.native import array_set, new_list
from zdbg.vm.values.string import ZendString, zend_string_copy, zend_string_init
from zdbg.vm.values.zval import Zval, new_zval

#: The parts of a string up to this length are simply made: allocating them checks the limit.
_SHORT = 4096


@hot
def string_list(parts: list[bytes]) -> ZendArray:
    """As `new_list`, but quicker."""
    cells = []
    for part in parts:
        cells.append(new_zval(IS_STRING, zend_string_init(part)))
    array = array_init()
    if cells:
        zend_hash_refill(array, cells)
    return array


@builtin
def zif_explode(separator: bytes, str: ZendString, limit: int = ZEND_LONG_MAX) -> ZendArray:
    """A negative limit leaves out that many parts at the end."""
    if not separator:
        raise Refusal("Empty delimiter")
    val = str.val
    if len(val) > _SHORT:
        heap.require(32 * min(val.count(separator), limit if limit >= 0 else len(val)))
    if limit < 0:
        return string_list(val.split(separator)[:limit])
    parts = val.split(separator, max(limit - 1, 0))
    if len(parts) == 1:
        return new_list([zend_string_copy(str) if val else empty_string()])
    return php_explode(parts) if build.exact else string_list(parts)


def php_explode(parts: list[bytes]) -> ZendArray:
    """As `string_list`, but the array goes through each size as the parts arrive."""
    array = string_list(parts)
    cells, address = array.data, array.data_address
    make_empty(array, 0)
    with Scratch():
        for cell in cells:
            zend_hash_next_index_insert_new(array, cell)
    array.data, array.data_address = cells, address
    return array


@builtin
def zif_implode(glue: Zval, pieces: Zval | None = None) -> bytes | ZendString:
    """The two arguments may come in either order."""
    if glue.type == IS_ARRAY:
        return php_implode(b"" if pieces is None else zval_get_bytes(pieces), glue.value)
    if pieces is None:
        raise Refusal("Argument must be an array", None)
    if pieces.type != IS_ARRAY:
        raise Refusal("Invalid arguments passed", None)
    return php_implode(zval_get_bytes(glue), pieces.value)


def php_implode(glue: bytes, pieces: ZendArray) -> bytes | ZendString:
    values = pieces.values()
    if len(values) <= 1:
        return zval_get_string(values[0]) if values else empty_string()
    parts = [
        z.value.val
        if z.type == IS_STRING
        else b"%d" % z.value
        if z.type == IS_LONG
        else zval_get_bytes(z)
        for z in values
    ]
    require_string(len(parts) - 1, len(glue), sum(map(len, parts)))
    return glue.join(parts)


zif_join = alias(zif_implode)


def chunks(val: bytes, length: int) -> list[bytes]:
    """At least one, which may be empty."""
    return [val[at : at + length] for at in range(0, len(val) or 1, length)]


@builtin
def zif_str_split(str: bytes, split_length: int = 1) -> ZendArray:
    if split_length <= 0:
        raise Refusal("The length of each segment must be greater than zero")
    heap.require(32 * (len(str) // split_length))
    return string_list(chunks(str, split_length))


class _Tokenizer:
    """What strtok keeps between calls."""

    text = b""
    position = 0


@builtin
def zif_strtok(str: bytes, token: bytes | None = None) -> bytes | bool:
    """With one argument, that is the delimiters, and the last string goes on."""
    if token is None:
        token = str
    else:
        _Tokenizer.text, _Tokenizer.position = str, 0
    word = byte_class(token, b"[^%b]+" if token else b"(?s).+%b")
    match = word.search(_Tokenizer.text, _Tokenizer.position)
    _Tokenizer.position = match.end() + 1 if match else len(_Tokenizer.text)
    return match is not None and match[0]


@builtin
def zif_str_word_count(str: bytes, format: int = 0, charlist: bytes = b"") -> int | ZendArray:
    """Format 1 gives the words, and 2 gives them by position."""
    if not 0 <= format <= 2:
        raise Refusal(f"Invalid format value {format}")
    extra = php_charmask(charlist) if str else b""
    start = str.startswith((b"'", b"-")) and str[0] not in extra
    end = len(str) - (str.endswith(b"-") and b"-" not in extra)
    matches = list(byte_class(extra + b"'-", b"[A-Za-z%b]+").finditer(str, start, end))
    if format == 0:
        return len(matches)
    words = array_init()
    for number, match in enumerate(matches):
        array_set(words, number if format == 1 else match.start(), match[0])
    return words
