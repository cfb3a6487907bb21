"""Source bytes to tokens.

PHP's lexer is modal. Each mode is a generator here, which ends after naming the next. Tokens are
made only when the parser asks, since line numbers and doc comments depend on how far it has read.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from zdbg.vm.constants import E_COMPILE_WARNING, IS_DOUBLE, IS_LONG, IS_STRING
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.literals import (
    BadLiteral,
    double_quoted_value,
    integer_value,
    offset_value,
    single_quoted_value,
)
from zdbg.vm.syntax.nodes import AstZval
from zdbg.vm.syntax.tokens import TOKEN_NAMES
from zdbg.vm.values.string import zend_string_init
from zdbg.vm.values.zval import new_zval

Token = tuple[str, Any]
Mode = Callable[[], Iterator[Token]]
Warn = Callable[[int, str, int], None]

# A negated class, because `re` compiles it faster than a long range.
_LETTER = rb"[^\0-@[-^`{-~]"
_LABEL = _LETTER + rb"[^\0-/:-@[-^`{-~]*+"
_INTEGER = rb"0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+"
#: Text up to an interpolation, or up to the closing quote that is filled in.
_TEXT = rb"(?:[^%b\\${]++|\\.?|\$(?!\{|" + _LETTER + rb")|\{(?!\$))"

_CASTS = {
    b"int": "(int)",
    b"integer": "(int)",
    b"real": "(double)",
    b"double": "(double)",
    b"float": "(double)",
    b"string": "(string)",
    b"binary": "(string)",
    b"array": "(array)",
    b"object": "(object)",
    b"bool": "(bool)",
    b"boolean": "(bool)",
    b"unset": "(unset)",
}
_SPELLED = {token.lower().encode(): (token, token) for token in TOKEN_NAMES if token[0] not in "TE"}
_SPELLED |= {b"die": _SPELLED[b"exit"], b"<>": _SPELLED[b"!="]}

_CODE_PATTERNS = (
    rb"[;,)\[\]@~\\]|=(?:==?|>)?|\((?![ \t]*[a-zA-Z]+[ \t]*\))",
    rb"\$" + _LABEL,
    rb"[\r\n][ \t\r\n]*",
    rb"(?![bB](?:['\"]|<<<))" + _LABEL,
    rb"[{}]",
    rb"->",
    rb"[bB]?'(?:[^'\\]++|\\.)*+'",
    rb"(?:[0-9]++\.[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[0-9]++[eE][+-]?[0-9]+",
    _INTEGER,
    rb'[bB]?"' + _TEXT % b'"' + b'*+"',
    rb"(?:#|//)(?:[^\r\n?]++|\?(?!>))*+|/\*.*?(?:\*/|\Z)",
    rb"\?>(?:\r\n?|\n)?|[bB]?(?:\"|'.*|<<<[ \t]*(?:'%b'|\"%b\"|%b)(?:\r\n?|\n))|[`(bB]"
    % (_LABEL, _LABEL, _LABEL),
    rb"!==|<=>|<>|\.\.\.|::|\?\?|\+\+|--|&&|\|\||(?:<<|>>|\*\*|[-+*/.%&|^!<>])=?|[:?$]",
    rb".|\Z",
)
(
    _PUNCTUATION,
    _VARIABLE,
    _NEWLINES,
    _WORD,
    _BRACE,
    _ARROW,
    _SINGLE_QUOTED,
    _FLOAT,
    _WHOLE_NUMBER,
    _DOUBLE_QUOTED,
    _COMMENT,
    _OPENING,
    _OPERATOR,
    _STRAY,
) = range(1, len(_CODE_PATTERNS) + 1)
_CODE = re.compile(rb"[ \t]*+(?:(%b))" % b")|(".join(_CODE_PATTERNS), re.DOTALL)
_PROPERTY = re.compile(rb"[ \t\r\n]*+(->|%b|)" % _LABEL)

# Zend's numbers for the modes, which a warning shows
_ST_IN_SCRIPTING = 0
_ST_VAR_OFFSET = 6


def count_newlines(text: bytes) -> int:
    if b"\r" in text:
        return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")
    return text.count(b"\n")


class Lexer:
    def __init__(
        self, source: bytes, in_code: bool, lineno: int, short_tags: bool, warn: Warn
    ) -> None:
        self.source = source
        self.lineno = lineno
        self.warn = warn
        self.doc_comment: bytes | None = None
        #: Where the last token starts and ends. A mode begins at its end.
        self.span = (0, 0)
        self._short_tags = short_tags
        self._mode: Mode = self._code if in_code else self._html
        #: The mode to go back to at each `}` to come.
        self._outer_modes: list[Mode] = []
        self._stopped = False

    @property
    def text(self) -> bytes:
        """The last token as it is spelled."""
        return self.source[slice(*self.span)]

    def tokens(self) -> Iterator[Token]:
        return chain.from_iterable(iter(lambda: self._mode(), None))

    def stop(self) -> None:
        """Ends the source after the `;` or `?>` that was just read."""
        self._stopped = True

    def _advance(self, length: int) -> bytes:
        start = self.span[1]
        self.span = (start, start + length)
        return self.text

    def _match(self, pattern: bytes) -> re.Match[bytes] | None:
        return re.compile(pattern, re.DOTALL).match(self.source, self.span[1])

    def _string(self, text: bytes) -> AstZval:
        return AstZval(new_zval(IS_STRING, zend_string_init(text)), self.lineno)

    def _number(self, value: int | float) -> AstZval:
        return AstZval(new_zval(IS_LONG if type(value) is int else IS_DOUBLE, value), self.lineno)

    def _end(self) -> Iterator[Token]:
        self.span = (len(self.source), len(self.source))
        yield "END", None

    def _html(self) -> Iterator[Token]:
        source, start = self.source, self.span[1]
        if self._stopped or start == len(source):
            self._mode = self._end
        elif tag := self._open_tag():
            self._mode = self._code
            self.lineno += count_newlines(self._advance(len(tag)))
            if tag == b"<?=":
                yield _SPELLED[b"echo"]
        else:
            next_tag = re.compile(rb"<\?|\Z" if self._short_tags else rb"(?i)<\?(?:php|=)|\Z")
            text = self._advance(next(next_tag.finditer(source, start + 1)).start() - start)
            self.lineno += count_newlines(text)
            yield "T_INLINE_HTML", self._string(text)

    def _open_tag(self) -> bytes:
        ahead = self.source[self.span[1] : self.span[1] + 7].lower()
        if ahead == b"<?php\r\n":
            return ahead
        if ahead[:5] == b"<?php" and ahead[5:6].isspace() and ahead[5:6] not in b"\v\f":
            return ahead[:6]
        if ahead[:3] == b"<?=":
            return b"<?="
        return b"<?" if self._short_tags and ahead[:2] == b"<?" else b""

    def _code(self) -> Iterator[Token]:
        for match in _CODE.finditer(self.source, self.span[1]):
            kind = match.lastindex or 0
            text = match[kind]
            self.span = match.span(kind)
            if kind == _PUNCTUATION or kind == _OPERATOR:
                yield _SPELLED[text]
                if self._stopped:
                    self._mode = self._end
                    return
            elif kind == _VARIABLE:
                yield "T_VARIABLE", self._string(text[1:])
            elif kind == _NEWLINES:
                self.lineno += count_newlines(text)
            elif kind == _WORD:
                keyword = _SPELLED.get(text.lower())
                if keyword is None:
                    yield "T_STRING", self._string(text)
                elif keyword[0] == "yield" and self._extend(rb"[ \t\r\n]+[fF][rR][oO][mM]"):
                    yield _SPELLED[b"yield from"]
                    return
                else:
                    yield keyword
            elif kind == _BRACE:
                leaves_code = self._enter_or_leave_braces(text)
                yield _SPELLED[text]
                if leaves_code:
                    return
            elif kind == _ARROW:
                yield _SPELLED[text]
                yield from self._property()
                return
            elif kind <= _DOUBLE_QUOTED:
                yield self._literal(kind, text)
            elif kind == _COMMENT:
                self._comment(text)
            elif kind == _OPENING:
                yield from self._opening(text)
                return
            elif text:
                self._warn_of_stray(text, _ST_IN_SCRIPTING)
        self._mode = self._end

    def _extend(self, pattern: bytes) -> bool:
        """Makes what follows part of the token, if it matches."""
        if match := self._match(pattern):
            self.span = (self.span[0], match.end())
            self.lineno += count_newlines(match[0])
        return match is not None

    def _enter_or_leave_braces(self, brace: bytes) -> bool:
        """Whether a string goes on after it."""
        if brace == b"{":
            self._outer_modes.append(self._code)
            return False
        self.doc_comment = None
        if self._outer_modes:
            self._mode = self._outer_modes.pop()
        return self._mode != self._code

    def _property(self) -> Iterator[Token]:
        """After `->`, a keyword is a name."""
        match = next(_PROPERTY.finditer(self.source, self.span[1]))
        if match.start(1) != self.span[1]:
            self.lineno += count_newlines(match[0])
        self.span = match.span(1)
        if match[1] == b"->":
            yield _SPELLED[b"->"]
        elif match[1]:
            yield "T_STRING", self._string(match[1])

    def _literal(self, kind: int, text: bytes) -> Token:
        if kind == _FLOAT:
            return "T_DNUMBER", self._number(float(text))
        if kind == _WHOLE_NUMBER:
            try:
                value = integer_value(text)
            except BadLiteral as bad:
                raise PhpSyntaxError(bad.message, self.lineno) from None
            return "T_LNUMBER" if type(value) is int else "T_DNUMBER", self._number(value)
        body = text[2:-1] if text[0] in b"bB" else text[1:-1]
        if kind == _DOUBLE_QUOTED:
            return "T_CONSTANT_ENCAPSED_STRING", self._escaped_string(body, b'"')
        self.lineno += count_newlines(body)
        return "T_CONSTANT_ENCAPSED_STRING", self._string(single_quoted_value(body))

    def _escaped_string(self, text: bytes, quote: bytes) -> AstZval:
        try:
            value = double_quoted_value(text, quote)
        except BadLiteral as bad:
            lineno = self.lineno + count_newlines(text[: bad.offset])
            raise PhpSyntaxError(bad.message, lineno) from None
        self.lineno += count_newlines(text)
        return self._string(value)

    def _comment(self, text: bytes) -> None:
        if not text.startswith(b"/*"):
            return
        if not text.endswith(b"*/", 2):
            message = f"Unterminated comment starting line {self.lineno}"
            self.warn(E_COMPILE_WARNING, message, self.lineno)
        if text[:4] in (b"/** ", b"/**\t", b"/**\r", b"/**\n"):
            self.doc_comment = text
        self.lineno += count_newlines(text)

    def _warn_of_stray(self, text: bytes, state: int) -> None:
        message = (
            f"Unexpected character in input:  '{text.decode()}' (ASCII={text[0]}) state={state}"
        )
        self.warn(E_COMPILE_WARNING, message.partition("\0")[0], self.lineno)

    def _opening(self, text: bytes) -> Iterator[Token]:
        """A token that changes the mode, or that only what follows can tell."""
        bare = text.lstrip(b"bB")
        if not bare:
            yield "T_STRING", self._string(text)
        elif bare == b"(":
            yield self._cast_or_bracket()
        elif bare.startswith(b"?>"):
            self._mode = self._html
            yield _SPELLED[b";"]
            self.lineno += count_newlines(text)
        elif bare.startswith(b"'"):
            yield "T_ENCAPSED_AND_WHITESPACE", None
        elif bare.startswith(b"<<<"):
            label = bare.strip(b"< \t\r\n")
            self._mode = partial(self._heredoc, label.strip(b"'\""), label.startswith(b"'"))
            self.lineno += 1
            yield _SPELLED[b"<<<"]
        else:
            self._mode = partial(self._quoted, bare)
            yield _SPELLED[bare]

    def _cast_or_bracket(self) -> Token:
        start, after = self.span
        end = self.source.index(b")", after)
        cast = _CASTS.get(self.source[after:end].strip().lower())
        if cast is None:
            return _SPELLED[b"("]
        self.span = (start, end + 1)
        return cast, cast

    def _quoted(self, quote: bytes) -> Iterator[Token]:
        """One piece of a string in double quotes or backticks."""
        if text := self._match(_TEXT % quote + b"++"):
            self.span = text.span()
            yield "T_ENCAPSED_AND_WHITESPACE", self._escaped_string(text[0], quote)
        if self.source.startswith(quote, self.span[1]):
            self._mode = self._code
            yield _SPELLED[self._advance(1)]
        else:
            yield from self._interpolation()

    def _heredoc(self, label: bytes, is_nowdoc: bool) -> Iterator[Token]:
        """One piece of a heredoc, or all of a nowdoc."""
        source, start = self.source, self.span[1]
        if source[start - 1] not in b"\r\n" or not self._is_closing_label(label, start):
            end, is_last = self._end_of_heredoc_text(label, is_nowdoc)
            if end > start:
                text = self._advance(end - start)
                if is_last:
                    text = text.removesuffix(b"\n").removesuffix(b"\r")
                if is_nowdoc:
                    self.lineno += count_newlines(text)
                value = self._string(text) if is_nowdoc else self._escaped_string(text, b"")
                yield "T_ENCAPSED_AND_WHITESPACE", value
            if not is_last:
                yield from self._interpolation()
                return
            self.lineno += 1
        self._mode = self._code
        self._advance(len(label))
        yield _SPELLED[b"heredoc end"]

    def _is_closing_label(self, label: bytes, position: int) -> bool:
        endings = (label + b"\n", label + b";\n", label + b"\r", label + b";\r")
        return self.source.startswith(endings, position)

    def _end_of_heredoc_text(self, label: bytes, is_nowdoc: bool) -> tuple[int, bool]:
        """Where the text ends, and whether the closing label is there."""
        marks = rb"(\r\n?|\n)" if is_nowdoc else rb"(\r\n?|\n)|\\[^\r\n]|(\$\{|\{\$|\$%b)" % _LETTER
        for mark in re.compile(marks).finditer(self.source, self.span[1]):
            if mark.lastindex == 2:
                return mark.start(), False
            if mark.lastindex == 1 and self._is_closing_label(label, mark.end()):
                return mark.end(), True
        return len(self.source), False

    def _interpolation(self) -> Iterator[Token]:
        if variable := self._match(rb"\$(%b)(?=(\[)|(->%b)|)" % (_LABEL, _LETTER)):
            self.span = variable.span()
            yield "T_VARIABLE", self._string(variable[1])
            if variable[2]:
                yield from self._offset()
            elif variable[3]:
                yield _SPELLED[self._advance(2)]
                yield from self._property()
        elif self.span[1] == len(self.source):
            self._mode = self._end
        else:
            yield from self._braced_interpolation()

    def _braced_interpolation(self) -> Iterator[Token]:
        self._outer_modes.append(self._mode)
        self._mode = self._code
        if self.source.startswith(b"{", self.span[1]):
            self._advance(1)
            yield _SPELLED[b"{$"]
            return
        yield _SPELLED[self._advance(2)]
        if name := self._match(_LABEL + rb"(?=[\[}])"):
            self.span = name.span()
            yield "T_STRING_VARNAME", self._string(name[0])

    def _offset(self) -> Iterator[Token]:
        """The `[key]` of "$array[key]", where no space and no quote may stand."""
        while match := self._match(rb"(%b)|\$(%b)|(%b)|." % (_INTEGER, _LABEL, _LABEL)):
            self.span, text = match.span(), match[0]
            if match[1]:
                value = offset_value(text)
                node = self._string(value) if isinstance(value, bytes) else self._number(value)
                yield "T_NUM_STRING", node
            elif match.lastindex:
                yield "T_VARIABLE" if match[2] else "T_STRING", self._string(match[match.lastindex])
            elif text in b" \t\r\n\\'#":
                self.span = (match.start(), match.start())
                yield "T_ENCAPSED_AND_WHITESPACE", None
            elif text in _SPELLED:
                yield _SPELLED[text]
                if text == b"]":
                    return
            else:
                self._warn_of_stray(text, _ST_VAR_OFFSET)
        self._mode = self._end
