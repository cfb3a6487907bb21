"""Turns tokens into nested tuples, each starting with the alias of its rule in c.lark."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeAlias

from zdbg.cview.syntax.tokens import SELECTORS, Token, integer_literal, spelling
from zdbg.errors import DebuggerError
from zdbg.lalr.parser import Action, Parser, TooDeep, UnexpectedToken

#: An expression, such as `("arrow", ("name", "z"), "value")`.
Node: TypeAlias = tuple[Any, ...]
#: A type, such as `("pointer", ("typedef", "zval"))`.
Spec: TypeAlias = tuple[Any, ...]
#: What a declarator does to its base type, in order. A declared name comes last.
Steps: TypeAlias = tuple[tuple[Any, ...], ...]

GRAMMAR = os.path.join(os.path.dirname(__file__), "c.lark")
#: `sizeof(int) - 1` is a difference, not the size of a cast.
_PRECEDENCE = (("left", "+", "-", "*", "&"), ("left", "->size_of_type"))
_PRIMITIVES = ("void", "char", "short", "int", "long", "signed", "unsigned", "float", "double")
KEYWORDS = {
    **dict.fromkeys((*_PRIMITIVES, "_Bool"), "PRIMITIVE"),
    **dict.fromkeys(("struct", "union", "enum"), "TAG"),
    **{word: word for word in ("sizeof", "_Alignof", "const", "typedef", "typeof")},
    "__typeof__": "typeof",
}
#: After these, a name is a member or a tag.
NAMING = (*SELECTORS, "TAG")
_PHP_WORDS = {
    **dict.fromkeys(("true", "false", "null", "TRUE", "FALSE"), "LITERAL"),
    **{word: word for word in ("instanceof", "and", "or")},
}


class BadSyntax(DebuggerError):
    def __init__(self, tokens: list[Token], position: int) -> None:
        super().__init__(f"A syntax error in expression, near `{spelling(tokens[position:])}'.")
        #: The tokens that were read before the unexpected one.
        self.accepted = tokens[:position]


def classify(tokens: list[Token], is_type: Callable[[str, str], bool]) -> list[Token]:
    """Marks keywords and type names. `is_type` is given a name and the kind of token before it."""
    marked, previous = [], ""
    for kind, word, space in tokens:
        if kind == "NAME" and previous not in NAMING:
            kind = KEYWORDS.get(word) or ("TYPE_NAME" if is_type(word, previous) else kind)
        marked.append((kind, word, space))
        previous = kind
    return marked


def classify_php(tokens: list[Token]) -> list[Token]:
    """Marks PHP's keywords and names of classes, before they can be taken for macros or types."""
    marked, previous = [], ""
    for position, (kind, word, space) in enumerate(tokens, 1):
        if kind == "NAME" and previous not in NAMING:
            is_owner = position < len(tokens) and tokens[position][0] == "::"
            kind = "CLASS" if is_owner or previous == "instanceof" else _PHP_WORDS.get(word, kind)
        marked.append((kind, word, space))
        previous = kind
    return marked


def parse(tokens: list[Token]) -> Node:
    position = 0

    def feed() -> Iterator[tuple[str, str]]:
        nonlocal position
        for kind, word, _ in tokens:
            yield kind, word
            position += 1
        yield "END", ""

    try:
        return _parser().parse(feed(), None)
    except (UnexpectedToken, TooDeep):
        raise BadSyntax(tokens, position) from None


@cache
def _parser() -> Parser:
    return Parser(GRAMMAR, _PRECEDENCE, _action)


def _action(alias: str) -> Action:
    if build := _BUILDERS.get(alias):
        return lambda _, *children: build(*children)
    return lambda _, *children: (alias, *children)


def nodes_in(node: Node) -> Iterator[Node]:
    """A tree's nodes, outermost first. Lists of arguments and types come too."""
    waiting = [node]
    while waiting:
        if node := waiting.pop():
            yield node
            waiting += [child for child in reversed(node) if isinstance(child, tuple)]


def _derive(base: Spec, steps: Steps) -> Spec:
    for form, *details in steps:
        base = (form, base, *details)
    return base


def primitive(words: tuple[str, ...]) -> Spec:
    """gdb's spelling: `long unsigned int` is `unsigned long`."""
    size = " ".join(word for word in words if word not in ("signed", "unsigned", "int")) or "int"
    sign = "unsigned" if "unsigned" in words else "signed" * ("signed" in words and size == "char")
    return "primitive", f"{sign} {size}".lstrip()


def _array_of(count: str | None = None) -> Steps:
    return (("array", None if count is None else integer_literal(count)[0]),)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "first": lambda item: (item,),
    "next": lambda items, item: (*items, item),
    "named": lambda name: ("typedef", name),
    "tagged": lambda form, tag: (form, tag),
    "primitive": primitive,
    "derived": _derive,
    "pointer_to": lambda rest=(): (("pointer",), *rest),
    "array_of": _array_of,
    "function_of": lambda parameters=(): (("function", parameters),),
    "suffixed": lambda inner, suffix: suffix + inner,
    "identifier": lambda name: ((name,),),
    "declared": lambda base, steps: (steps[-1][0], _derive(base, steps[:-1])),
    "nameless": lambda base: (None, base),
    "enumerator": lambda name, *number: (name, int("".join(number))),
    "anonymous": lambda form, members: (form, None, members),
    "defined": lambda form, tag, members: (form, tag, members),
}
