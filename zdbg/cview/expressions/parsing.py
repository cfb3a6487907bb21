"""From the text of an expression to its tree."""

from __future__ import annotations

from functools import lru_cache

from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.facts.table import Facts
from zdbg.cview.scope import Scope
from zdbg.cview.syntax.macros import expand
from zdbg.cview.syntax.parser import NAMING, BadSyntax, Node, classify, classify_php, parse
from zdbg.cview.syntax.tokens import Token, spelling, tokenize
from zdbg.cview.target import Function
from zdbg.errors import DebuggerError

_MOST_TOKENS = 2000


def limited_tokens(text: str) -> list[Token]:
    tokens = tokenize(text)
    if len(tokens) > _MOST_TOKENS:
        raise DebuggerError(f"Expression is too long: the limit is {_MOST_TOKENS} tokens.")
    return tokens


@lru_cache(maxsize=1024)
def _tokens(text: str, facts: Facts) -> list[Token]:
    typedefs = facts.declarations.typedefs
    expanded = expand(classify_php(limited_tokens(text)), facts.macros)
    return classify(expanded, lambda name, _: name in typedefs)


@lru_cache(maxsize=1024)
def _tree(text: str, facts: Facts) -> Node:
    return parse(_tokens(text, facts))


def parse_expression(text: str, scope: Scope, local_names: list[str] | None = None) -> Node:
    """As in gdb, an unknown name is reported in place of a syntax error that comes after it."""
    try:
        return syntax_tree(text, scope.facts)
    except BadSyntax as error:
        _check(error.accepted, scope, scope.local_names() if local_names is None else local_names)
        raise


def syntax_tree(text: str, facts: Facts) -> Node:
    """Whether its names exist is not looked at."""
    if not text.strip():
        raise DebuggerError("Argument required (expression to compute).")
    return _tree(text, facts)


def _check(tokens: list[Token], scope: Scope, local_names: list[str]) -> set[str]:
    pairs = zip([("", "", ""), *tokens], tokens, strict=False)
    names = [
        name for (before, _, _), (kind, name, _) in pairs if kind == "NAME" and before not in NAMING
    ]
    for name in names:
        is_known = name in local_names or name in INTRINSICS or name in scope.php_functions
        if not (is_known or scope.is_global(name) or scope.is_php_constant(name)):
            raise scope.no_symbol(name, local_names)
    return set(names) & set(local_names)


def check_names(text: str, scope: Scope, function: Function | None) -> set[str]:
    """Which of a function's variables the expression uses. An unknown name is an error."""
    names = function.variable_names() if function else []
    parse_expression(text, scope, names)
    return _check(_tokens(text, scope.facts), scope, names)


@lru_cache(maxsize=256)
def split_arguments(text: str) -> list[str]:
    """The expressions of a list such as `printf` takes."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokenize(text):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "," and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return [spelling(piece) for piece in pieces]
