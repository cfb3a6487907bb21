"""json_decode(). Scripts see which error comes first, and the order in which objects are made."""

from __future__ import annotations

import re
from typing import NoReturn

from zdbg.vm.constants import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_FALSE,
    IS_LONG,
    IS_NULL,
    IS_STRING,
    IS_TRUE,
    ZEND_LONG_MAX,
    ZEND_LONG_MIN,
)
from zdbg.vm.runtime.objects.creation import object_init
from zdbg.vm.runtime.operations.conversions import hash_of
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.arrays.elements import packed_array
from zdbg.vm.stdlib.builtin import IntConstant, Refusal, builtin
from zdbg.vm.stdlib.json.errors import (
    JSON_ERROR_CTRL_CHAR,
    JSON_ERROR_DEPTH,
    JSON_ERROR_INVALID_PROPERTY_NAME,
    JSON_ERROR_NONE,
    JSON_ERROR_STATE_MISMATCH,
    JSON_ERROR_SYNTAX,
    JSON_ERROR_UTF8,
    JSON_ERROR_UTF16,
    JSON_G,
)
from zdbg.vm.values.array import array_init, release_elements
from zdbg.vm.values.hash import zend_hash_update, zend_symtable_update
from zdbg.vm.values.native import assign, to_zval
from zdbg.vm.values.string import (
    EMPTY_STRING,
    ZendString,
    zend_string_copy,
    zend_string_init,
    zend_string_release,
)
from zdbg.vm.values.zval import ZVAL_ARR, ZVAL_COPY_VALUE, Zval, new_zval

JSON_OBJECT_AS_ARRAY: IntConstant = 1
JSON_BIGINT_AS_STRING: IntConstant = 2

_INT_MAX = 2**31 - 1
#: PHP's parser has room for so many symbols, of which an open array or object takes up to six.
_PARSER_STACK, _MOST_PER_LEVEL = 10_000, 6
#: A string is matched as far as it is well formed, and its closing quote is a group of its own.
_TOKENS = re.compile(
    rb"""[ \t\r\n]*+(?:
        ([][{}:,] | null | true | false | \Z)
      | "((?>[^"\\\0-\x1f]++ | \\["\\/bfnrt] | \\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}
            | \\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})*+)(")?
      | (-?(?:0|[1-9]\d*))((?:\.\d+)?(?:[eE][+-]?\d+)?)
      | [\0-\xff])""",
    re.VERBOSE,
).finditer
_ESCAPES = re.compile(rb"((?:\\u[0-9a-fA-F]{4})+)|\\(.)")
_CONTROLS = bytes.maketrans(b"bfnrt", b"\b\f\n\r\t")
_KEYWORDS = {b"null": IS_NULL, b"false": IS_FALSE, b"true": IS_TRUE}
_is_unicode_escape = re.compile(rb"\\u[0-9a-fA-F]{4}").match


class _JsonError(Exception):
    """Its argument is the error code."""


@builtin
def zif_json_decode(
    json: bytes, assoc: bool = False, depth: int = 512, options: int = 0, *, return_value: Zval
) -> None:
    """The value that a JSON text stands for, or null."""
    JSON_G.error_code = JSON_ERROR_NONE
    if json and depth <= 0:
        raise Refusal("Depth must be greater than zero", None)
    if json and depth > _INT_MAX:
        raise Refusal(f"Depth must be lower than {_INT_MAX}", None)
    if depth >= _PARSER_STACK // _MOST_PER_LEVEL:
        json = _within_parser_stack(json)
    decoder = _Decoder(json, assoc, bool(options & JSON_BIGINT_AS_STRING))
    try:
        ZVAL_COPY_VALUE(return_value, decoder.document(depth))
    except _JsonError as error:
        JSON_G.error_code = error.args[0]
        release_elements(decoder.stack[::-1], None)


def _within_parser_stack(text: bytes) -> bytes:
    """Puts a syntax error where PHP's parser runs out of room, which it reports as one."""
    if (text.count(b"[") + text.count(b"{") + 1) * _MOST_PER_LEVEL < _PARSER_STACK:
        return text
    height, bases = 1, [0]
    for token in _TOKENS(text):
        if token[1] in (b"[", b"{"):
            bases.append(height)
            height += 2
        elif token[1] in (b",", b"]", b"}"):  # what came before is one symbol by now
            height = bases[-1] + 4
        elif token[1] != b"":
            height += 1
        if height >= _PARSER_STACK:
            return text[: token.start()] + b" ?"
        if token[1] in (b"]", b"}") and len(bases) > 1:
            height = bases.pop() + 1
    return text


def _unescape(match: re.Match[bytes]) -> bytes:
    if match[2]:
        return match[2].translate(_CONTROLS)
    return bytes.fromhex(match[1].replace(b"\\u", b"").decode()).decode("utf-16-be").encode()


def _check_utf8(val: bytes, first_only: bool = False) -> None:
    try:
        val.decode()
    except UnicodeDecodeError as error:
        if not first_only or error.start == 0:
            raise _JsonError(JSON_ERROR_UTF8) from None


class _Decoder:
    def __init__(self, text: bytes, assoc: bool, big_as_string: bool) -> None:
        self.text, self.assoc, self.big_as_string = text, assoc, big_as_string
        self.tokens = _TOKENS(text)
        #: The values that are not yet part of another, which an error must release.
        self.stack: list[Zval] = []

    def document(self, max_depth: int) -> Zval:
        self._value(self._next(), max_depth - 1)
        if self._next() != b"":
            raise _JsonError(JSON_ERROR_SYNTAX)
        return self.stack.pop()

    @hot
    def _next(self) -> bytes | None:
        """Punctuation, b"" at the end, or None for a scalar, which is then on the stack."""
        token = next(self.tokens)
        word, string, quote, whole, fraction = token.groups()
        if word is not None:
            if len(word) < 2:
                return word
            self.stack.append(new_zval(_KEYWORDS[word]))
        elif quote:
            self.stack.append(new_zval(IS_STRING, self._string(string)))
        elif whole:
            self.stack.append(self._number(whole, fraction))
        else:
            _check_utf8(string or b"")
            self._reject(token.end() - (string is None), in_string=string is not None)
        return None

    def _reject(self, position: int, in_string: bool) -> NoReturn:
        rest = self.text[position : position + 6]
        if rest < b" ":
            raise _JsonError(JSON_ERROR_CTRL_CHAR)
        _check_utf8(rest, first_only=True)
        surrogate = in_string and _is_unicode_escape(rest)
        raise _JsonError(JSON_ERROR_UTF16 if surrogate else JSON_ERROR_SYNTAX)

    @hot
    def _string(self, val: bytes) -> ZendString:
        if not val.isascii():
            _check_utf8(val)
        if b"\\" in val:
            val = _ESCAPES.sub(_unescape, val)
        return zend_string_init(val) if val else zend_string_copy(EMPTY_STRING)

    @hot
    def _number(self, whole: bytes, fraction: bytes) -> Zval:
        if not fraction:
            if len(whole) <= 20 and ZEND_LONG_MIN <= (number := int(whole)) <= ZEND_LONG_MAX:
                return new_zval(IS_LONG, number)
            if self.big_as_string:
                return to_zval(whole)
        return new_zval(IS_DOUBLE, float(whole + fraction))

    def _value(self, token: bytes | None, room: int) -> None:
        """Leaves on the stack the value that starts with `token`."""
        if token is None:
            return
        if token not in (b"[", b"{"):
            raise _JsonError(JSON_ERROR_SYNTAX)
        if room <= 0:
            raise _JsonError(JSON_ERROR_DEPTH)
        if token == b"[":
            self._array(room - 1)
        else:
            self._object(room - 1)

    def _first_item(self, closer: bytes) -> bytes | None:
        token = self._next()
        if token != closer and token in (b"]", b"}"):
            raise _JsonError(JSON_ERROR_STATE_MISMATCH)
        return token

    def _more(self, closer: bytes) -> bool:
        token = self._next()
        if token != b"," and token != closer:
            raise _JsonError(
                JSON_ERROR_STATE_MISMATCH if token in (b"]", b"}") else JSON_ERROR_SYNTAX
            )
        return token == b","

    @hot
    def _array(self, room: int) -> None:
        stack, first = self.stack, len(self.stack)
        if (token := self._first_item(b"]")) != b"]":
            self._value(token, room)
            while self._more(b"]"):
                self._value(self._next(), room)
        stack[first:] = [new_zval(IS_ARRAY, packed_array(stack[first:]))]

    @hot
    def _object(self, room: int) -> None:
        """The object is made after its first member, so inner objects may get lower handles."""
        stack, first = self.stack, len(self.stack)
        if (token := self._first_item(b"}")) != b"}":
            self._pair(token, room)
        container = new_zval()
        if self.assoc:
            ZVAL_ARR(container, array_init())
        else:
            object_init(container)
        stack.insert(first, container)
        if token != b"}":
            self._add_pair(container)
            while self._more(b"}"):
                self._pair(self._next(), room)
                self._add_pair(container)

    def _pair(self, token: bytes | None, room: int) -> None:
        if token is not None or self.stack[-1].type != IS_STRING or self._next() != b":":
            raise _JsonError(JSON_ERROR_SYNTAX)
        self._value(self._next(), room)

    @hot
    def _add_pair(self, container: Zval) -> None:
        key, value = self.stack[-2:]
        if self.assoc:
            zend_symtable_update(container.value, key.value, value)
        elif key.value.val.startswith(b"\0"):
            raise _JsonError(JSON_ERROR_INVALID_PROPERTY_NAME)
        else:
            if not key.value.val:
                assign(key, b"_empty_")
            zend_hash_update(hash_of(container), key.value, value)
        del self.stack[-2:]
        zend_string_release(key.value)
