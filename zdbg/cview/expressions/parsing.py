"""From the text of an expression to its tree."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from zdbg.cview.datatypes.declarations import declarations
from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.scope import is_global, no_symbol
from zdbg.cview.syntax.macros import expand
from zdbg.cview.syntax.parser import BadSyntax, Node, classify, parse
from zdbg.cview.syntax.tokens import Token, spelling, tokenize
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.c.frames import variable_names
from zdbg.targets.builtin.symbols.functions import EngineFunction, function_of

_MOST_TOKENS = 2000
#: After these, a name is a member or a tag.
_NAMING = (".", "->", "TAG")


def limited_tokens(text: str) -> list[Token]:
    tokens = tokenize(text)
    if len(tokens) > _MOST_TOKENS:
        raise DebuggerError(f"Expression is too long: the limit is {_MOST_TOKENS} tokens.")
    return tokens


@lru_cache(maxsize=1024)
def _tokens(text: str) -> list[Token]:
    typedefs = declarations().typedefs
    return classify(expand(limited_tokens(text)), lambda name, _: name in typedefs)


@lru_cache(maxsize=1024)
def _tree(text: str) -> Node:
    return parse(_tokens(text))


def parse_expression(text: str, local_names: Callable[[], list[str]] = list) -> Node:
    """As in gdb, an unknown name is reported in place of a syntax error that comes after it."""
    if not text.strip():
        raise DebuggerError("Argument required (expression to compute).")
    try:
        return _tree(text)
    except BadSyntax as error:
        _check(error.accepted, local_names())
        raise


def _check(tokens: list[Token], local_names: list[str]) -> set[str]:
    pairs = zip([("", "", ""), *tokens], tokens, strict=False)
    names = [
        name
        for (before, _, _), (kind, name, _) in pairs
        if kind == "NAME" and before not in _NAMING
    ]
    for name in names:
        if name not in local_names and name not in INTRINSICS and not is_global(name):
            raise no_symbol(name, local_names)
    return set(names) & set(local_names)


def check_names(text: str, function: EngineFunction | Callable[..., Any] | None) -> set[str]:
    """Which of a function's variables the expression uses. An unknown name is an error."""
    python = function.function if isinstance(function, EngineFunction) else function
    names = [*variable_names(python.__code__)] if python else []
    if python and (symbol := function_of(python)) and symbol.name.startswith(("zif_", "zim_")):
        names.append("return_value")
    parse_expression(text, lambda: names)
    return _check(_tokens(text), names)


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
