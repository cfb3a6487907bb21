"""What the tree of an expression tells before anything is evaluated."""

from __future__ import annotations

from typing import NamedTuple

from zdbg.cview.datatypes.ctype import DOUBLE, INT, LONG
from zdbg.cview.expressions.literals import number_literal
from zdbg.cview.expressions.operators import COMPARISONS
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.facts.table import Facts
from zdbg.cview.syntax.parser import Node, nodes_in
from zdbg.cview.syntax.tokens import integer_literal, to_bytes
from zdbg.php.expressions.compiler import STEPS

_PHP_SYNTAX = (
    *STEPS,
    *("call", "coalesce", "first_true", "instanceof", "literal", "php_comparison"),
    *("class_constant", "name", "object", "static_property"),
)
_C_OPERANDS = ("dollar", "number", "string", "character", "cast", "logical_and", "logical_or")
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


class IntegerTest(NamedTuple):
    """`$i > 3`. It decides the condition whenever the variable holds an integer."""

    variable: bytes
    #: One of == != < <= > >=, since an integer that is equal to another is also identical.
    operator: str
    number: int


def integer_test_in(text: str, facts: Facts) -> IntegerTest | None:
    """If the condition is no more than that."""
    return integer_test(syntax_tree(text, facts))


def variables_in(tree: Node) -> frozenset[str]:
    return frozenset(node[1][1:] for node in nodes_in(tree) if node[0] == "dollar")


def has_php_syntax(tree: Node) -> bool:
    """For a tree that compiles: whether there is more to it than `$name`s and C's operators."""
    return any(node[0] in _PHP_SYNTAX for node in nodes_in(tree))


def is_plain_c(node: Node) -> bool:
    """Whether an operator on it follows C's rules, since it has none of PHP's own syntax."""
    if node[0] == "binary":
        return node[2] in COMPARISONS or (is_plain_c(node[1]) and is_plain_c(node[3]))
    if node[0] == "unary":
        return node[1] == "!" or is_plain_c(node[2])
    return node[0] in _C_OPERANDS


def literal_number(node: Node) -> int | float | None:
    """Of a literal with a sign or without, if it is signed in C."""
    if node[:2] == ("unary", "-"):
        return None if (inner := literal_number(node[2])) is None else -inner
    if node[0] != "number":
        return None
    type, _ = number_literal(node[1])
    if type is DOUBLE:
        return float(node[1].rstrip("lL"))
    return integer_literal(node[1])[0] if type in (INT, LONG) else None


def integer_test(tree: Node) -> IntegerTest | None:
    if tree[0] not in ("binary", "php_comparison") or tree[2] == "<=>":
        return None
    _, left, symbol, right = tree
    if right[0] == "dollar":
        left, symbol, right = right, _MIRRORED.get(symbol, symbol), left
    if (
        symbol[:2] in COMPARISONS
        and left[0] == "dollar"
        and type(number := literal_number(right)) is int
    ):
        return IntegerTest(to_bytes(left[1][1:]), symbol[:2], number)
    return None


def is_long(node: Node) -> bool:
    """Whether C's type for it is sure to be as wide as PHP's."""
    if node[0] == "binary" and node[2] not in COMPARISONS:
        return is_long(node[1]) or (node[2][0] not in "<>" and is_long(node[3]))
    return node[0] == "dollar"
