"""Works out the parts of an expression that are constant."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def fold(node: ast.expr) -> ast.expr:
    """Folds the top of an expression whose parts are folded already."""
    match node:
        case ast.BinOp(ast.Constant(left), op, ast.Constant(right)) if type(op) in _OPERATORS:
            return ast.Constant(_OPERATORS[type(op)](left, right))
        case ast.Compare(ast.Constant(left), [comparison], [ast.Constant(right)]):
            return ast.Constant(_OPERATORS[type(comparison)](left, right))
        case ast.UnaryOp(unary, ast.Constant(value)) if type(unary) in _OPERATORS:
            return ast.Constant(_OPERATORS[type(unary)](value))
        case ast.Tuple(items, ast.Load()) if all(isinstance(i, ast.Constant) for i in items):
            return ast.Constant(ast.literal_eval(node))
        case ast.BoolOp(joint, values):
            return _fold_condition(joint, values)
    return node


def _fold_condition(joint: ast.boolop, values: list[ast.expr]) -> ast.expr:
    decisive = isinstance(joint, ast.Or)
    kept = []
    for value in values:
        if not isinstance(value, ast.Constant):
            kept.append(value)
        elif bool(value.value) == decisive:
            kept.append(value)
            break
        elif value is values[-1] and not (kept and isinstance(kept[-1], ast.Compare)):
            kept.append(value)
    return ast.BoolOp(joint, kept) if len(kept) > 1 else kept[0]
