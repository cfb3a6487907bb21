"""Tokens by the calls that Zend makes for them, in the exact build.

The lexer itself passes over white space, comments and `<?php`. Zend's gives a token for each.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from zdbg.vm.globals import CG
from zdbg.vm.syntax.lexer import Lexer
from zdbg.vm.syntax.nodes import AstZval
from zdbg.vm.syntax.spelling import Token
from zdbg.vm.values.zval import ZVAL_COPY_VALUE, Zval, new_zval

_PASSED_OVER = re.compile(
    rb"(?is)[ \t\r\n]+|/\*.*?(?:\*/|\Z)|(?:#|//)[^\r\n]*(?:\r\n?|\n)?|<\?(?:php(?:\r\n|.))?"
)


class Scanner:
    def __init__(self, lexer: Lexer) -> None:
        self.lexer, self.tokens = lexer, lexer.tokens()
        #: The token that the lexer has read, and how many that it has passed over come first.
        self.ahead: Token | None = None
        self.passed_over = 0


def scan_exactly(lexer: Lexer) -> Iterator[Token]:
    return iter(partial(zendlex, Scanner(lexer)), None)


def zendlex(scanner: Scanner) -> Token:
    """The next token that the parser cares about."""
    while (token := lex_scan(scanner, new_zval())) is None:
        pass
    return token


def lex_scan(scanner: Scanner, zendlval: Zval) -> Token | None:
    """Reads one token, whose value goes to `zendlval`. None for one that means nothing."""
    lexer = scanner.lexer
    if scanner.ahead is None:
        end = lexer.span[1]
        scanner.ahead = next(scanner.tokens)
        scanner.passed_over = len(_PASSED_OVER.findall(lexer.source, end, lexer.span[0]))
    if scanner.passed_over:
        scanner.passed_over -= 1
        return None
    token, scanner.ahead, CG.zend_lineno = scanner.ahead, None, lexer.lineno
    if isinstance(token[1], AstZval):
        ZVAL_COPY_VALUE(zendlval, token[1].val)
    return token
