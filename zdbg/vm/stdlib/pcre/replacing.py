"""Replacing matches with a template, or with what a callback gives."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from zdbg.vm.constants import E_WARNING, IS_ARRAY, IS_NULL, IS_OBJECT, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.execution.callables import callable_name, callback_for_engine, zend_is_callable
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.runtime.operations.conversions import (
    convert_to_string,
    zval_get_bytes,
    zval_get_string,
)
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import Ref, Refusal, builtin
from zdbg.vm.stdlib.pcre.captures import captures
from zdbg.vm.stdlib.pcre.patterns import PCRE_G, PREG_NO_ERROR, Pattern, Span, compiled_pattern
from zdbg.vm.stdlib.strings.common import c_int
from zdbg.vm.values.array import ZendArray, array_init
from zdbg.vm.values.heap import heap
from zdbg.vm.values.native import Native, array_set, assign
from zdbg.vm.values.string import ZendString, cstr, zend_string_init, zend_string_release
from zdbg.vm.values.zval import Zval, new_zval, zval_ptr_dtor

#: Gives the text for one match.
Replacer = Callable[[Pattern, bytes, list[Span]], bytes]
#: Below this length, making the result's string checks the memory limit soon enough.
_LONG_RESULT = 1 << 16


@lru_cache(256)
def _template(text: bytes) -> Replacer:
    parts: list[bytes | int] = []
    for piece in re.finditer(rb"(?s)\\([\\$])|[\\$](\d\d?)|\$\{(\d\d?)\}|.[^\\$]*", text):
        number = piece[2] or piece[3]
        parts.append(int(number) if number else piece[1] or piece[0])

    def expand(pattern: Pattern, subject: bytes, spans: list[Span]) -> bytes:
        result = b""
        for part in parts:
            if isinstance(part, bytes):
                result += part
            elif part < len(spans):
                result += subject[spans[part][0] : spans[part][1]]
        return result

    return expand


def _calling(function: Zval) -> Replacer:
    """A name is looked up for each match, as any complaint about it is repeated."""
    closure = callback_for_engine(function) if function.type == IS_OBJECT else None
    return lambda pattern, subject, spans: preg_do_repl_func(
        closure or callback_for_engine(function), pattern, subject, spans
    )


@hot
def preg_do_repl_func(
    callback: Callback | None, pattern: Pattern, subject: bytes, spans: list[Span]
) -> bytes:
    """What the callback gives for a match. If the call fails, the match stays as it is."""
    groups = new_zval(IS_ARRAY, captures(pattern, subject, spans, False))
    result = None if EG.exception or callback is None else callback.call([groups], False)
    if result is not None:
        text = zval_get_bytes(result)
        zval_ptr_dtor(result)
    else:
        if EG.exception is None:
            php_error_docref(E_WARNING, "Unable to call custom replacement function")
        text = subject[spans[0][0] : spans[0][1]]
    zval_ptr_dtor(groups)
    return text


class Replacement:
    """One call's work, in which each pattern is applied in turn to each subject."""

    def __init__(self, limit: int, filters: bool = False) -> None:
        self._limit = limit if limit == -1 else c_int(limit)
        self._filters = filters
        self.count = 0

    def apply(self, regex: Zval, replace: Zval | Replacer, subject: Zval) -> Native:
        if regex.type != IS_ARRAY and regex.type != IS_STRING:
            convert_to_string(regex)
        if subject.type != IS_ARRAY:
            return self._in_subject(regex, replace, subject)
        results = array_init(subject.value.count)
        for key, entry in subject.value.items():
            if (result := self._in_subject(regex, replace, entry)) is not None:
                array_set(results, key, result)
        return results

    def report(self, count: Zval | None) -> None:
        if count is not None:
            assign(count, self.count)

    @hot
    def _in_subject(self, regex: Zval, replace: Zval | Replacer, entry: Zval) -> ZendString | None:
        """The subject itself if nothing matches."""
        subject, count_before = zval_get_string(entry), self.count
        text: bytes | None = subject.val
        if regex.type == IS_STRING:
            replacer = _template(replace.value.val) if isinstance(replace, Zval) else replace
            text = self._replace(regex.value.val, replacer, subject.val)
        else:
            for pattern, replacer in _pairs(regex.value, replace):
                if text is None or (text := self._replace(pattern, replacer, text)) is None:
                    break
        if text is not None and self.count == count_before and not self._filters:
            return subject
        zend_string_release(subject)
        return None if text is None or self.count == count_before else zend_string_init(text)

    def _replace(self, regex: bytes, replacer: Replacer, subject: bytes) -> bytes | None:
        if (pattern := compiled_pattern(regex)) is None:
            return None
        if "e" in pattern.modifiers:
            advice = "use preg_replace_callback instead"
            php_error_docref(E_WARNING, f"The /e modifier is no longer supported, {advice}")
            return None
        PCRE_G.error_code = PREG_NO_ERROR
        result, at, left, inner_error = bytearray(), 0, self._limit, PREG_NO_ERROR
        for spans in pattern.search_all(subject) if left else ():
            self.count += 1
            result += subject[at : spans[0][0]]
            result += replacer(pattern, subject, spans)
            if len(result) > _LONG_RESULT:
                heap.require(len(result))
            # A callback's own failed match is not this one's.
            inner_error, PCRE_G.error_code = PCRE_G.error_code, PREG_NO_ERROR
            at, left = spans[0][1], left - 1
            if not left:
                break
        if PCRE_G.error_code:
            return None
        PCRE_G.error_code = inner_error
        return bytes(result) + subject[at:]


def _pairs(regexes: ZendArray, replace: Zval | Replacer) -> Iterator[tuple[bytes, Replacer]]:
    """Patterns beyond the end of an array of templates get an empty one."""
    is_array = isinstance(replace, Zval) and replace.type == IS_ARRAY
    templates = iter(replace.value.values() if isinstance(replace, Zval) and is_array else ())
    for entry in regexes.values():
        pattern = zval_get_bytes(entry)
        template = next(templates, EG.uninitialized_zval) if is_array else replace
        yield (
            pattern,
            _template(zval_get_bytes(template)) if isinstance(template, Zval) else template,
        )


def _replace_with_template(
    replacement: Replacement, regex: Zval, replace: Zval, subject: Zval, count: Zval | None
) -> Native:
    if replace.type != IS_ARRAY:
        convert_to_string(replace)
    elif regex.type != IS_ARRAY:
        raise Refusal("Parameter mismatch, pattern is a string while replacement is an array")
    result = replacement.apply(regex, replace, subject)
    replacement.report(count)
    return result


@builtin
def zif_preg_replace(
    regex: Zval, replace: Zval, subject: Zval, limit: int = -1, count: Ref | None = None
) -> Native:
    return _replace_with_template(Replacement(limit), regex, replace, subject, count)


@builtin
def zif_preg_filter(
    regex: Zval, replace: Zval, subject: Zval, limit: int = -1, count: Ref | None = None
) -> Native:
    return _replace_with_template(Replacement(limit, filters=True), regex, replace, subject, count)


@builtin
def zif_preg_replace_callback(
    regex: Zval, callback: Zval, subject: Zval, limit: int = -1, count: Ref | None = None
) -> Native:
    if not zend_is_callable(callback):
        name = cstr(callable_name(callback))
        raise Refusal(f"Requires argument 2, '{name}', to be a valid callback", subject)
    replacement = Replacement(limit)
    result = replacement.apply(regex, _calling(callback), subject)
    replacement.report(count)
    return result


@builtin
def zif_preg_replace_callback_array(
    pattern: ZendArray,
    subject: Zval,
    limit: int = -1,
    count: Ref | None = None,
    *,
    return_value: Zval,
) -> None:
    replacement = Replacement(limit)
    for regex, callback in pattern.items():
        if isinstance(regex, int):
            php_error_docref(E_WARNING, "Delimiter must not be alphanumeric or backslash")
            return assign(return_value, None)
        if not zend_is_callable(callback):
            php_error_docref(
                E_WARNING, f"'{cstr(callable_name(callback))}' is not a valid callback"
            )
            return assign(return_value, subject)
        current = subject if return_value.type <= IS_NULL else return_value
        result = replacement.apply(new_zval(IS_STRING, regex), _calling(callback), current)
        assign(return_value, result)
        if result is None or EG.exception is not None:
            return assign(return_value, None)
    return replacement.report(count)
