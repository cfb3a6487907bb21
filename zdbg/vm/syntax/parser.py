"""Source bytes to Zend's tree."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache

from zdbg.lalr.parser import MAX_DEPTH, Action, Parser, TooDeep, UnexpectedToken
from zdbg.vm.syntax import actions, declarations, kinds
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.lexer import Lexer, Warn
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.syntax.operators import PRECEDENCE
from zdbg.vm.syntax.spelling import Token
from zdbg.vm.syntax.tokens import syntax_error_message

GRAMMAR_PATH = os.path.join(os.path.dirname(__file__), "php.lark")


def _ignore(level: int, message: str, lineno: int) -> None:
    pass


def parse(
    source: bytes,
    *,
    in_code: bool = False,
    start_line: int = 1,
    short_tags: bool = True,
    warn: Warn = _ignore,
    after_error: bool = False,
    read: Callable[[Lexer], Iterator[Token]] = Lexer.tokens,
) -> tuple[Ast, int]:
    """The statements, and the line on which the source ends. Raises PhpSyntaxError."""
    lexer = Lexer(source, in_code, start_line, short_tags, warn)
    try:
        return php_parser().parse(read(lexer), lexer), lexer.lineno
    except UnexpectedToken as error:
        message = syntax_error_message(error.token, lexer.text, error.expected, after_error)
        note = _note_newer_syntax(Lexer(source, in_code, start_line, short_tags, _ignore), lexer)
    except TooDeep:
        message = "memory exhausted"
        note = f"the code is nested too deeply: at most {MAX_DEPTH} symbols may be open at once"
    raise PhpSyntaxError(message, lexer.lineno, note)


def _note_newer_syntax(fresh: Lexer, failed: Lexer) -> str | None:
    from zdbg.vm.syntax.newer import note_for_syntax_error

    return note_for_syntax_error(fresh, failed.span[0])


@cache
def php_parser() -> Parser:
    return Parser(GRAMMAR_PATH, PRECEDENCE, _find_action)


def _find_action(alias: str) -> Action:
    action = getattr(actions, alias, None) or getattr(declarations, alias, None)
    return action or actions.builder_of(getattr(kinds, f"ZEND_AST_{alias.upper()}"))
