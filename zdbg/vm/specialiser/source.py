"""The syntax trees of the engine's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)


@cache
def _lines(path: str) -> list[str]:
    with open(path, encoding="utf-8") as file:
        return file.readlines()


def parse_function(function: Callable[..., Any]) -> ast.FunctionDef:
    """A fresh tree of a module-level function, with its true line numbers."""
    lines = _lines(function.__globals__["__file__"])
    start = end = next(
        number for number, line in enumerate(lines) if line.startswith(f"def {function.__name__}(")
    )
    while end + 1 < len(lines) and lines[end + 1][0] in " \n)":
        end += 1
    tree = ast.parse("\n" * start + "".join(lines[start : end + 1])).body[0]
    assert isinstance(tree, ast.FunctionDef)
    return tree


def compile_function(tree: ast.FunctionDef, path: str) -> CodeType:
    tree.returns = None
    for parameter in ast.walk(tree.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    module = compile(ast.fix_missing_locations(ast.Module([tree], [])), path, "exec")
    return [code for code in module.co_consts if isinstance(code, CodeType)][-1]


def place(node: Node, line: int) -> Node:
    """Puts a whole statement or expression on one line, so that it is one step."""
    for part in ast.walk(node):
        if isinstance(part, (ast.stmt, ast.expr, ast.keyword, ast.arg)):
            part.lineno = part.end_lineno = line
            part.col_offset = part.end_col_offset = 0
    return node
