"""The lexer's modes inside double quotes, backticks, heredocs and nowdocs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from zdbg.vm.syntax.literals import offset_value
from zdbg.vm.syntax.spelling import (
    INTEGER,
    LABEL,
    LETTER,
    QUOTED_TEXT,
    SPELLED,
    Token,
    count_newlines,
)

if TYPE_CHECKING:
    from zdbg.vm.syntax.lexer import Lexer

#: Zend's number for the mode, which a warning shows.
_ST_VAR_OFFSET = 6


def quoted(lexer: Lexer, quote: bytes) -> Iterator[Token]:
    """One piece of a string in double quotes or backticks."""
    if text := lexer.match(QUOTED_TEXT % quote + b"++"):
        lexer.span = text.span()
        yield "T_ENCAPSED_AND_WHITESPACE", lexer.escaped_string(text[0], quote)
    if lexer.source.startswith(quote, lexer.span[1]):
        lexer.mode = lexer.code
        yield SPELLED[lexer.advance(1)]
    else:
        yield from _interpolation(lexer)


def heredoc(lexer: Lexer, label: bytes, is_nowdoc: bool) -> Iterator[Token]:
    """One piece of a heredoc, or all of a nowdoc."""
    source, start = lexer.source, lexer.span[1]
    if source[start - 1] not in b"\r\n" or not _is_closing_label(lexer, label, start):
        end, is_last = _end_of_heredoc_text(lexer, label, is_nowdoc)
        if end > start:
            text = lexer.advance(end - start)
            if is_last:
                text = text.removesuffix(b"\n").removesuffix(b"\r")
            if is_nowdoc:
                lexer.lineno += count_newlines(text)
            value = lexer.string_node(text) if is_nowdoc else lexer.escaped_string(text, b"")
            yield "T_ENCAPSED_AND_WHITESPACE", value
        if not is_last:
            yield from _interpolation(lexer)
            return
        lexer.lineno += 1
    lexer.mode = lexer.code
    lexer.advance(len(label))
    yield SPELLED[b"heredoc end"]


def _is_closing_label(lexer: Lexer, label: bytes, position: int) -> bool:
    endings = (label + b"\n", label + b";\n", label + b"\r", label + b";\r")
    return lexer.source.startswith(endings, position)


def _end_of_heredoc_text(lexer: Lexer, label: bytes, is_nowdoc: bool) -> tuple[int, bool]:
    """Where the text ends, and whether the closing label is there."""
    marks = rb"(\r\n?|\n)" if is_nowdoc else rb"(\r\n?|\n)|\\[^\r\n]|(\$\{|\{\$|\$%b)" % LETTER
    for mark in re.compile(marks).finditer(lexer.source, lexer.span[1]):
        if mark.lastindex == 2:
            return mark.start(), False
        if mark.lastindex == 1 and _is_closing_label(lexer, label, mark.end()):
            return mark.end(), True
    return len(lexer.source), False


def _interpolation(lexer: Lexer) -> Iterator[Token]:
    if variable := lexer.match(rb"\$(%b)(?=(\[)|(->%b)|)" % (LABEL, LETTER)):
        lexer.span = variable.span()
        yield "T_VARIABLE", lexer.string_node(variable[1])
        if variable[2]:
            yield from _offset(lexer)
        elif variable[3]:
            yield SPELLED[lexer.advance(2)]
            yield from lexer.member_name()
    elif lexer.span[1] == len(lexer.source):
        lexer.mode = lexer.end
    else:
        yield from _braced_interpolation(lexer)


def _braced_interpolation(lexer: Lexer) -> Iterator[Token]:
    lexer.outer_modes.append(lexer.mode)
    lexer.mode = lexer.code
    if lexer.source.startswith(b"{", lexer.span[1]):
        lexer.advance(1)
        yield SPELLED[b"{$"]
        return
    yield SPELLED[lexer.advance(2)]
    if name := lexer.match(LABEL + rb"(?=[\[}])"):
        lexer.span = name.span()
        yield "T_STRING_VARNAME", lexer.string_node(name[0])


def _offset(lexer: Lexer) -> Iterator[Token]:
    """The `[key]` of "$array[key]", where no space and no quote may stand."""
    while match := lexer.match(rb"(%b)|\$(%b)|(%b)|." % (INTEGER, LABEL, LABEL)):
        lexer.span, text = match.span(), match[0]
        if match[1]:
            value = offset_value(text)
            node = (
                lexer.string_node(value) if isinstance(value, bytes) else lexer.number_node(value)
            )
            yield "T_NUM_STRING", node
        elif match.lastindex:
            yield (
                "T_VARIABLE" if match[2] else "T_STRING",
                lexer.string_node(match[match.lastindex]),
            )
        elif text in b" \t\r\n\\'#":
            lexer.span = (match.start(), match.start())
            yield "T_ENCAPSED_AND_WHITESPACE", None
        elif text in SPELLED:
            yield SPELLED[text]
            if text == b"]":
                return
        else:
            lexer.warn_of_stray(text, _ST_VAR_OFFSET)
    lexer.mode = lexer.end
