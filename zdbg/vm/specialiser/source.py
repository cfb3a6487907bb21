"""The syntax trees of the engine's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any, TypeVar, cast

Node = TypeVar("Node", bound=ast.AST)


@cache
def _lines(path: str) -> list[str]:
    with open(path, encoding="utf-8") as file:
        return file.readlines()


def parse_function(function: Callable[..., Any]) -> ast.FunctionDef:
    """A fresh tree of a function or a method, with its true line numbers."""
    lines = _lines(function.__code__.co_filename)
    start = function.__code__.co_firstlineno - 1
    while not lines[start].lstrip().startswith("def "):
        start += 1
    indent = " " * lines[start].index("def ")
    end = start + 1
    while end < len(lines) and lines[end].startswith((f"{indent} ", f"{indent})", "\n")):
        end += 1
    head = "\n" * (start - 1) + ("if True:\n" if indent else "\n")
    tree = ast.parse(head + "".join(lines[start:end])).body[0]
    return cast(ast.FunctionDef, tree.body[0] if isinstance(tree, ast.If) else tree)


def compile_function(tree: ast.FunctionDef, path: str) -> CodeType:
    """Each part of a statement is put on the statement's own line, so that it is one step."""
    tree.returns = None
    for parameter in ast.walk(tree.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    _spread_line(tree, tree.lineno)
    module = compile(ast.Module([tree], []), path, "exec")
    return [code for code in module.co_consts if isinstance(code, CodeType)][-1]


def _spread_line(node: Any, line: int) -> None:
    if isinstance(node, (ast.stmt, ast.ExceptHandler)):
        line = getattr(node, "lineno", line)
    if node._attributes:
        node.lineno = node.end_lineno = line
        node.col_offset = node.end_col_offset = 0
    for field in node._fields:
        value = getattr(node, field, None)
        for part in value if type(value) is list else (value,):
            if isinstance(part, ast.AST) and part._fields or isinstance(part, ast.stmt):
                _spread_line(part, line)


def place(statement: Node, line: int) -> Node:
    cast(ast.stmt, statement).lineno = line
    return statement
