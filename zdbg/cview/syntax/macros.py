"""Macros, and the preprocessor that expands them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from zdbg.cview.syntax.tokens import SELECTORS, Token, tokenize
from zdbg.errors import DebuggerError

_MOST_TOKENS = 20_000


class Macro(NamedTuple):
    name: str
    #: None for a macro that takes no parentheses.
    parameters: list[str] | None
    body: str
    file: str

    def __str__(self) -> str:
        parameters = "" if self.parameters is None else f"({', '.join(self.parameters)})"
        return f"#define {self.name}{parameters} {self.body}"


def definition(text: str, file: str) -> Macro:
    """The macro that `NAME BODY` or `NAME(PARAMETERS) BODY` defines."""
    name, _, body = text.partition(" ")
    if "(" not in name:
        return Macro(name, None, body, file)
    head, _, body = text.partition(")")
    name, _, parameters = head.partition("(")
    return Macro(name, parameters.replace(",", " ").split(), body.strip(), file)


def expand(
    tokens: list[Token], macros: Mapping[str, Macro], active: frozenset[str] = frozenset()
) -> list[Token]:
    """The tokens with every macro replaced. A macro is not expanded inside itself."""
    expanded: list[Token] = []
    position = 0
    while position < len(tokens):
        kind, name, space = tokens[position]
        macro = macros.get(name) if kind == "NAME" and name not in active else None
        if expanded and expanded[-1][0] in SELECTORS:  # PHP's `Job::SUCCESS`
            macro = None
        position += 1
        called = position < len(tokens) and tokens[position][0] == "("
        if macro is None or (macro.parameters is not None and not called):
            expanded.append((kind, name, space))
            continue
        body = tokenize(macro.body)
        if macro.parameters is not None:
            arguments, position = _arguments(macro, tokens, position + 1)
            body = _substitute(body, {n: expand(a, macros, active) for n, a in arguments.items()})
        expanded += _spaced(expand(body, macros, active | {name}), space)
        if len(expanded) > _MOST_TOKENS:
            raise DebuggerError("Expression is too long once its macros are expanded.")
    return expanded


def _arguments(macro: Macro, tokens: list[Token], start: int) -> tuple[dict[str, list[Token]], int]:
    """Each parameter's tokens, and the position after the closing parenthesis."""
    arguments: list[list[Token]] = [[]]
    depth = 0
    for position in range(start, len(tokens)):
        kind = tokens[position][0]
        depth += (kind == "(") - (kind == ")")
        if depth < 0:
            return _match(macro, arguments), position + 1
        if kind == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(tokens[position])
    raise DebuggerError(f"Malformed argument list for macro `{macro.name}'.")


def _match(macro: Macro, arguments: list[list[Token]]) -> dict[str, list[Token]]:
    parameters = macro.parameters or []
    if len(arguments) != len(parameters) and (parameters or arguments != [[]]):
        raise DebuggerError(
            f"Wrong number of arguments to macro `{macro.name}' "
            f"(expected {len(parameters)}, got {len(arguments)})."
        )
    return dict(zip(parameters, arguments, strict=False))


def _substitute(body: list[Token], arguments: dict[str, list[Token]]) -> list[Token]:
    tokens: list[Token] = []
    for token in body:
        _, word, space = token
        tokens += _spaced(arguments[word], space) if word in arguments else [token]
    return tokens


def _spaced(tokens: list[Token], space: str) -> list[Token]:
    return [(tokens[0][0], tokens[0][1], space), *tokens[1:]] if tokens else []
