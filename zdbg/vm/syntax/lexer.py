"""Source bytes to tokens.

PHP's lexer is modal. Each mode is a generator here, which ends after naming the next. Tokens are
made only when the parser asks, since line numbers and doc comments depend on how far it has read.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from zdbg.vm.constants import E_COMPILE_WARNING, IS_DOUBLE, IS_LONG, IS_STRING
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.interpolation import heredoc, quoted
from zdbg.vm.syntax.literals import (
    BadLiteral,
    double_quoted_value,
    integer_value,
    single_quoted_value,
)
from zdbg.vm.syntax.nodes import AstZval
from zdbg.vm.syntax.spelling import INTEGER, LABEL, QUOTED_TEXT, SPELLED, Token, count_newlines
from zdbg.vm.values.string import zend_string_init
from zdbg.vm.values.zval import new_zval

Mode = Callable[[], Iterator[Token]]
Warn = Callable[[int, str, int], None]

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
_CODE_PATTERNS = (
    rb"[;,)\[\]@~\\]|=(?:==?|>)?|\((?![ \t]*[a-zA-Z]+[ \t]*\))",
    rb"\$" + LABEL,
    rb"[\r\n][ \t\r\n]*",
    rb"(?![bB](?:['\"]|<<<))" + LABEL,
    rb"[{}]",
    rb"->",
    rb"[bB]?'(?>[^'\\]++|\\.)*+'",
    rb"(?:[0-9]++\.[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[0-9]++[eE][+-]?[0-9]+",
    INTEGER,
    rb'[bB]?"' + QUOTED_TEXT % b'"' + b'*+"',
    rb"(?:#|//)(?>[^\r\n?]++|\?(?!>))*+|/\*.*?(?:\*/|\Z)",
    rb"\?>(?:\r\n?|\n)?|[bB]?(?:\"|'.*|<<<[ \t]*(?:'%b'|\"%b\"|%b)(?:\r\n?|\n))|[`(bB]"
    % (LABEL, LABEL, LABEL),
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
_PROPERTY = re.compile(rb"[ \t\r\n]*+(->|%b|)" % LABEL)

#: Zend's number for the mode, which a warning shows.
_ST_IN_SCRIPTING = 0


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
        self.mode: Mode = self.code if in_code else self._html
        #: The mode to go back to at each `}` to come.
        self.outer_modes: list[Mode] = []
        self._stopped = False

    @property
    def text(self) -> bytes:
        """The last token as it is spelled."""
        return self.source[slice(*self.span)]

    def tokens(self) -> Iterator[Token]:
        return chain.from_iterable(iter(lambda: self.mode(), None))

    def stop(self) -> None:
        """Ends the source after the `;` or `?>` that was just read."""
        self._stopped = True

    def advance(self, length: int) -> bytes:
        start = self.span[1]
        self.span = (start, start + length)
        return self.text

    def match(self, pattern: bytes) -> re.Match[bytes] | None:
        return re.compile(pattern, re.DOTALL).match(self.source, self.span[1])

    def string_node(self, text: bytes) -> AstZval:
        return AstZval(new_zval(IS_STRING, zend_string_init(text)), self.lineno)

    def number_node(self, value: int | float) -> AstZval:
        return AstZval(new_zval(IS_LONG if type(value) is int else IS_DOUBLE, value), self.lineno)

    def end(self) -> Iterator[Token]:
        self.span = (len(self.source), len(self.source))
        yield "END", None

    def _html(self) -> Iterator[Token]:
        source, start = self.source, self.span[1]
        if self._stopped or start == len(source):
            self.mode = self.end
        elif tag := self._open_tag():
            self.mode = self.code
            self.lineno += count_newlines(self.advance(len(tag)))
            if tag == b"<?=":
                yield SPELLED[b"echo"]
        else:
            next_tag = re.compile(rb"<\?|\Z" if self._short_tags else rb"(?i)<\?(?:php|=)|\Z")
            text = self.advance(next(next_tag.finditer(source, start + 1)).start() - start)
            self.lineno += count_newlines(text)
            yield "T_INLINE_HTML", self.string_node(text)

    def _open_tag(self) -> bytes:
        ahead = self.source[self.span[1] : self.span[1] + 7].lower()
        if ahead == b"<?php\r\n":
            return ahead
        if ahead[:5] == b"<?php" and ahead[5:6].isspace() and ahead[5:6] not in b"\v\f":
            return ahead[:6]
        if ahead[:3] == b"<?=":
            return b"<?="
        return b"<?" if self._short_tags and ahead[:2] == b"<?" else b""

    def code(self) -> Iterator[Token]:
        for match in _CODE.finditer(self.source, self.span[1]):
            kind = match.lastindex or 0
            text = match[kind]
            self.span = match.span(kind)
            if kind == _PUNCTUATION or kind == _OPERATOR:
                yield SPELLED[text]
                if self._stopped:
                    self.mode = self.end
                    return
            elif kind == _VARIABLE:
                yield "T_VARIABLE", self.string_node(text[1:])
            elif kind == _NEWLINES:
                self.lineno += count_newlines(text)
            elif kind == _WORD:
                keyword = SPELLED.get(text.lower())
                if keyword is None:
                    yield "T_STRING", self.string_node(text)
                elif keyword[0] == "yield" and self._extend(rb"[ \t\r\n]+[fF][rR][oO][mM]"):
                    yield SPELLED[b"yield from"]
                    return
                else:
                    yield keyword
            elif kind == _BRACE:
                leaves_code = self._enter_or_leave_braces(text)
                yield SPELLED[text]
                if leaves_code:
                    return
            elif kind == _ARROW:
                yield SPELLED[text]
                yield from self.member_name()
                return
            elif kind <= _DOUBLE_QUOTED:
                yield self._literal(kind, text)
            elif kind == _COMMENT:
                self._comment(text)
            elif kind == _OPENING:
                yield from self._opening(text)
                return
            elif text:
                self.warn_of_stray(text, _ST_IN_SCRIPTING)
        self.mode = self.end

    def _extend(self, pattern: bytes) -> bool:
        """Makes what follows part of the token, if it matches."""
        if match := self.match(pattern):
            self.span = (self.span[0], match.end())
            self.lineno += count_newlines(match[0])
        return match is not None

    def _enter_or_leave_braces(self, brace: bytes) -> bool:
        """Whether a string goes on after it."""
        if brace == b"{":
            self.outer_modes.append(self.code)
            return False
        self.doc_comment = None
        if self.outer_modes:
            self.mode = self.outer_modes.pop()
        return self.mode != self.code

    def member_name(self) -> Iterator[Token]:
        """After `->`, a keyword is a name."""
        match = next(_PROPERTY.finditer(self.source, self.span[1]))
        if match.start(1) != self.span[1]:
            self.lineno += count_newlines(match[0])
        self.span = match.span(1)
        if match[1] == b"->":
            yield SPELLED[b"->"]
        elif match[1]:
            yield "T_STRING", self.string_node(match[1])

    def _literal(self, kind: int, text: bytes) -> Token:
        if kind == _FLOAT:
            return "T_DNUMBER", self.number_node(float(text))
        if kind == _WHOLE_NUMBER:
            try:
                value = integer_value(text)
            except BadLiteral as bad:
                raise PhpSyntaxError(bad.message, self.lineno) from None
            return "T_LNUMBER" if type(value) is int else "T_DNUMBER", self.number_node(value)
        body = text[2:-1] if text[0] in b"bB" else text[1:-1]
        if kind == _DOUBLE_QUOTED:
            return "T_CONSTANT_ENCAPSED_STRING", self.escaped_string(body, b'"')
        self.lineno += count_newlines(body)
        return "T_CONSTANT_ENCAPSED_STRING", self.string_node(single_quoted_value(body))

    def escaped_string(self, text: bytes, quote: bytes) -> AstZval:
        try:
            value = double_quoted_value(text, quote)
        except BadLiteral as bad:
            lineno = self.lineno + count_newlines(text[: bad.offset])
            raise PhpSyntaxError(bad.message, lineno) from None
        self.lineno += count_newlines(text)
        return self.string_node(value)

    def _comment(self, text: bytes) -> None:
        if not text.startswith(b"/*"):
            return
        if not text.endswith(b"*/", 2):
            message = f"Unterminated comment starting line {self.lineno}"
            self.warn(E_COMPILE_WARNING, message, self.lineno)
        if text[:4] in (b"/** ", b"/**\t", b"/**\r", b"/**\n"):
            self.doc_comment = text
        self.lineno += count_newlines(text)

    def warn_of_stray(self, text: bytes, state: int) -> None:
        message = (
            f"Unexpected character in input:  '{text.decode()}' (ASCII={text[0]}) state={state}"
        )
        self.warn(E_COMPILE_WARNING, message.partition("\0")[0], self.lineno)

    def _opening(self, text: bytes) -> Iterator[Token]:
        """A token that changes the mode, or that only what follows can tell."""
        bare = text.lstrip(b"bB")
        if not bare:
            yield "T_STRING", self.string_node(text)
        elif bare == b"(":
            yield self._cast_or_bracket()
        elif bare.startswith(b"?>"):
            self.mode = self._html
            yield SPELLED[b";"]
            self.lineno += count_newlines(text)
        elif bare.startswith(b"'"):
            yield "T_ENCAPSED_AND_WHITESPACE", None
        elif bare.startswith(b"<<<"):
            label = bare.strip(b"< \t\r\n")
            self.mode = partial(heredoc, self, label.strip(b"'\""), label.startswith(b"'"))
            self.lineno += 1
            yield SPELLED[b"<<<"]
        else:
            self.mode = partial(quoted, self, bare)
            yield SPELLED[bare]

    def _cast_or_bracket(self) -> Token:
        start, after = self.span
        end = self.source.index(b")", after)
        cast = _CASTS.get(self.source[after:end].strip().lower())
        if cast is None:
            return SPELLED[b"("]
        self.span = (start, end + 1)
        return cast, cast
