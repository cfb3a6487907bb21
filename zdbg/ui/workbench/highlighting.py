"""Colours source. One pass finds what can span lines; the rest is done for the lines in view."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from keyword import kwlist
from typing import NamedTuple

from rich.cells import cell_len

from zdbg.ui.workbench.styled_text import Line, visible

_LONGEST_LINE, _TAB_SIZE = 1000, 4
_PHP_KEYWORDS = (
    "abstract and array as break callable case catch class clone const continue declare default "
    "die do echo else elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit "
    "extends final finally for foreach from function global goto if implements include "
    "include_once instanceof insteadof interface isset list namespace new or parent print private "
    "protected public require require_once return self static switch throw trait try unset use "
    "var while xor yield enum fn match readonly"
)
_C_KEYWORDS = (
    "break case char const continue default do double else for goto if int return sizeof static "
    "struct switch unsigned void while"
)
_NUMBER = r"\b(?:0[xob][\da-fA-F_]+|\d[\d_]*(?:\.[\d_]+)?(?:[eE][-+]?\d+)?)\b"
_QUOTED = r""""(?>[^"\\]++|\\.)*+"?|'(?>[^'\\]++|\\.)*+'?"""
_HTML = r"(?>[^<]++|<(?!\?))*+"


class Language(NamedTuple):
    """Patterns for what can span lines and for single words. A group's name is its style."""

    blocks: str
    words: str


PHP = Language(
    rf"(?s)(?P<muted>(?:\A|\?>){_HTML}(?:<\?(?:php|=)?)?)"
    r"|(?P<comment>(?://|#(?!\[))(?>[^\n?]++|\?(?!>))*+|/\*.*?(?:\*/|\Z))"
    rf"|(?P<string>{_QUOTED}|<<<[ \t]*['\"]?(?P<end>\w+)['\"]?\n(?:.*?\n)??[ \t]*(?P=end)\b)",
    rf"(?i)(?P<variable>\$\w+)|(?P<number>{_NUMBER}|\b(?:true|false|null)\b)"
    rf"|(?P<keyword>\?->|(?<!->)\b(?:{_PHP_KEYWORDS.replace(' ', '|')})\b)"
    r"|(?P<note>#\[[\w\\]*\]?)|(?P<function>\b\w+(?=\())",
)
PYTHON = Language(
    rf'(?s)(?P<comment>#[^\n]*|""".*?""")|(?P<string>{_QUOTED})',
    rf"(?P<keyword>\b(?:{'|'.join(kwlist)})\b)|(?P<function>@?\b\w+(?=\())"
    rf"|(?P<number>{_NUMBER}|\b[A-Z][A-Z\d_]+\b)",
)
C = Language(
    rf"(?s)(?P<comment>//[^\n]*|/\*.*?\*/)|(?P<string>{_QUOTED})",
    rf"(?P<keyword>^#\s*\w+|\b(?:{_C_KEYWORDS.replace(' ', '|')})\b)|(?P<function>\b\w+(?=\())"
    rf"|(?P<number>{_NUMBER}|\b[A-Z][A-Z\d_]+\b)",
)
_VALUE = (
    r'(?P<string>"(?:[^"\\]|\\.)*"?)|(?P<variable>\$\w+)|(?P<muted>\bundefined\b)'
    r"|(?P<number>(?<![#\w])-?\d[\d.E+-]*|\b(?:true|false|null)\b)|(?P<function>[\w\\@]+#\d+)"
)
#: Headings, frames and places, and then the engine's names and values.
_ANSWER = (
    r"(?P<bold>^[A-Z][a-z ]+:$|^#\d+|^\$\d+(?= = ))|(?P<comment>(?<=  )// .*)"
    r'|(?P<string>"(?:[^"\\]|\\.)*"|(?<= at )\S+:\d+$)|(?P<variable>\$\w+)'
    r"|(?P<muted>\b0x[\da-f]{6,}\b|^\d+ {2,})|(?P<note>^=> |\b[TV]\d+\b)"
    r"|(?P<function>(?<![\w\\])[\w\\]++(?:#\d+|::\w+|(?= \((?:\)|\$|\w+=)))|\{main\})"
    r"|(?P<keyword>\b(?!PHP\b)[A-Z][A-Z\d_]{2,}\b)"
    r"|(?P<number>(?<![\w.])-?\d(?>[\da-fx]|[.,]\d)*+(?!\w)|\b(?:true|false|null)\b)"
)


def _words(pattern: str, text: str) -> Line:
    line, done = [], 0
    for found in re.finditer(pattern, text):
        line += [(text[done : found.start()], ""), (found[0], found.lastgroup or "")]
        done = found.end()
    return [*line, (text[done:], "")]


def value_spans(text: str) -> Line:
    """Colours the text of a PHP value or an operand."""
    return _words(_VALUE, visible(text))


def answer_spans(text: str) -> Line:
    """Colours a line of the debugger's answer."""
    return [span for span in _words(_ANSWER, text) if span[0]]


class Document:
    def __init__(self, lines: list[str], language: Language) -> None:
        self.lines, self._language = lines, language
        self._done: dict[int, Line] = {}

    @cached_property
    def usual_width(self) -> int:
        """Nineteen lines in twenty are no longer than this."""
        lengths = sorted(map(len, self.lines))
        return lengths[len(lengths) * 19 // 20] if lengths else 0

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def _blocks(self) -> list[tuple[int, int, str]]:
        """The end, start and style of each comment, string or stretch of HTML."""
        blocks = re.finditer(self._language.blocks, "\n".join(self.lines))
        return [(found.end(), found.start(), found.lastgroup or "") for found in blocks]

    def line(self, index: int) -> Line:
        if index not in self._done:
            self._done[index] = _made_visible(self._highlight(index))
        return self._done[index]

    def _highlight(self, index: int) -> Line:
        text, offset = self.lines[index][:_LONGEST_LINE], self._starts[index]
        first = bisect_right(self._blocks, offset, key=lambda block: block[0])
        line, done = [], 0
        for end, start, style in self._blocks[first : first + len(text)]:
            if (start := max(start - offset, 0)) >= len(text):
                break
            line += _words(self._language.words, text[done:start])
            done = end - offset
            line.append((text[start:done], style))
        line += _words(self._language.words, text[done:])
        return line + [("…", "muted")] * (len(self.lines[index]) > len(text))


def _made_visible(line: Line) -> Line:
    shown, width = [], 0
    for text, style in line:
        indent = width % _TAB_SIZE
        if text := visible(" " * indent + text, _TAB_SIZE)[indent:]:
            shown.append((text, style))
            width += cell_len(text)
    return shown
