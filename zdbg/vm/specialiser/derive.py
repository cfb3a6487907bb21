"""Builds derived code from the engine's source. Only a cache miss imports this."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import Any

from zdbg.vm.specialiser.inliner import Inliner
from zdbg.vm.specialiser.source import compile_function, parse_function, place
from zdbg.vm.specialiser.store import Derived
from zdbg.vm.structures.opline import Handler


def specialise(
    function: Handler,
    name: str,
    op1: int,
    op2: int,
    also: Iterable[Callable[..., Any]] = (),
    exact: bool = False,
) -> tuple[ast.FunctionDef, Inliner]:
    """A definition for one pair of operand kinds. A kind of 0 is read from the opline."""
    inliner = Inliner({"OP1": op1, "OP2": op2}, also, exact)
    tree = inliner.rewrite(function)
    tree.name = name
    return tree, inliner


def specialised_code(
    function: Handler, name: str, op1: int, op2: int, exact: bool, probed_lines: Iterable[int]
) -> Derived:
    tree, inliner = specialise(function, name, op1, op2, exact=exact)
    first_line = tree.body[0].lineno
    _insert_probes(tree.body, set(probed_lines))
    tree.body.insert(0, place(ast.parse("opline = execute_data.opline").body[0], first_line))
    return compile_function(tree, function.__code__.co_filename), inliner.imports


def inlined_code(function: Callable[..., Any]) -> Derived:
    """An engine function with its macros inlined."""
    inliner = Inliner({})
    return compile_function(
        inliner.rewrite(function), function.__code__.co_filename
    ), inliner.imports


def probed_code(function: Callable[..., Any], lines: Iterable[int]) -> Derived:
    tree = parse_function(function)
    _insert_probes(tree.body, set(lines))
    return compile_function(tree, function.__globals__["__file__"]), {}


def _insert_probes(block: list[ast.stmt], lines: set[int]) -> None:
    """Calls `_probe` before the first statement that reaches each line."""
    for statement in list(block):
        nested = [
            part
            for node in [
                statement,
                *getattr(statement, "handlers", ()),
                *getattr(statement, "cases", ()),
            ]
            for field in ("body", "orelse", "finalbody")
            if isinstance(part := getattr(node, field, None), list) and part
        ]
        last = nested[0][0].lineno - 1 if nested else getattr(statement, "end_lineno", None)
        for line in sorted(
            lines.intersection(range(statement.lineno, max(statement.lineno, last or 0) + 1))
        ):
            lines.remove(line)
            probe = place(ast.parse(f"_probe({line})").body[0], line)
            if isinstance(statement, ast.While) and isinstance(statement.test, ast.Constant):
                statement.body.insert(0, probe)  # as a label in C, it is passed on every turn
            else:
                block.insert(block.index(statement), probe)
        for part in nested:
            _insert_probes(part, lines)
