"""Makes the steps of a handler from its definition. Only a cache miss imports this."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

from zdbg.vm.constants import ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.specialiser.derive import specialise
from zdbg.vm.specialiser.fusion.steps import (
    ALL,
    ANY,
    BRANCH,
    GOTO_OPLINE,
    NOT,
    PIN,
    RETURN,
    RUN,
    SET_LOCAL,
    SET_TYPE,
    Step,
)
from zdbg.vm.specialiser.table import Specialisation

#: Calls that cannot reach the rest of the engine.
_HARMLESS = {
    *vars(builtins),
    "append",
    "get",
    "join",
    "bit_length",
    "Zval",
    "ZendString",
    "ZendArray",
    "ZendObject",
    "Reference",
    "ExecuteData",
}
#: Letters that stand for the braces of a field while the text is still Python.
_OPEN, _CLOSE = "\u1438", "\u1433"
_END = -1
_LONG = (ZEND_LONG_MIN, ZEND_LONG_MAX)


def build(spec: Specialisation, also: Iterable[Callable[..., Any]]) -> tuple[Any, ...] | None:
    """What a Recipe is made of. None if the handler cannot be fused."""
    tree, inliner = specialise(spec.function, spec.name, spec.op1, spec.op2, also)
    builder = _Builder(tree)
    try:
        start = builder.block(tree.body, _END)
    except NotImplementedError:
        return None
    steps = [tuple(step) for step in builder.steps]
    return steps, start, builder.last_use, inliner.inlined, inliner.imports


class _Builder(ast.NodeTransformer):
    """Numbers the steps from the handler's end backwards, so each leads only to lower ones."""

    def __init__(self, tree: ast.FunctionDef) -> None:
        self.steps: list[Step] = []
        self.locals = _assigned(tree)
        #: For each local, the lowest step that mentions it.
        self.last_use: dict[str, int] = {}

    def block(self, statements: list[ast.stmt], after: int) -> int:
        statements = list(statements)
        while statements:
            statement = statements.pop()
            if target := _goto_target(statement, statements[-1] if statements else None):
                statements.pop()
                after = self._add(Step(GOTO_OPLINE, target, "", (), (), ()))
            elif not isinstance(statement, ast.Pass):
                after = self._statement(statement, after)
        return after

    def _statement(self, node: ast.stmt, after: int) -> int:
        match node:
            case ast.If(test, body, orelse):
                links = (after, self.block(body, after), self.block(orelse, after))
                return self._add(Step(BRANCH, self._test(test), "", (), (), links))
            case ast.Return(ast.expr() as value):
                return self._text_step(RETURN, value, "", ())
            case ast.Assign(targets, ast.IfExp(test, body, orelse)):
                sides: list[list[ast.stmt]] = [
                    [ast.Assign(deepcopy(targets), side)] for side in (body, orelse)
                ]
                return self._statement(ast.If(test, *sides), after)
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("USUALLY_SAME"), [value])):
                return self._text_step(PIN, value, name, (after,))
            case ast.Assign([ast.Name(name)], value):
                return self._text_step(SET_LOCAL, value, name, (after,))
            case ast.Assign([ast.Attribute(cell, "type")], value):
                return self._text_step(SET_TYPE, value, self._template(cell), (after,))
        if any(isinstance(part, ast.Return) for part in ast.walk(node)):
            raise NotImplementedError
        return self._text_step(RUN, node, "", (after,))

    def _test(self, node: ast.expr) -> int:
        match node:
            case ast.BoolOp(joint, values):
                kind = ALL if isinstance(joint, ast.And) else ANY
                return self._add(Step(kind, "", "", (), (), tuple(map(self._test, values))))
            case ast.Compare(ast.Constant(low), _, [number, ast.Constant(high)]) if (
                low,
                high,
            ) == _LONG:
                return self._test(_fits_long(number))
            case ast.IfExp(test, body, orelse):
                unless = ast.UnaryOp(ast.Not(), deepcopy(test))
                sides = [ast.BoolOp(ast.And(), pair) for pair in ([test, body], [unless, orelse])]
                return self._test(ast.BoolOp(ast.Or(), list(sides)))
            case ast.UnaryOp(ast.Not(), operand):
                return self._add(Step(NOT, "", "", (), (), (self._test(operand),)))
            case ast.Compare(ast.Attribute(cell, "type"), [_], [_]) if not _assigned(node):
                return self._text_step(RUN, node, self._template(deepcopy(cell)), ())
        return self._text_step(RUN, node, "", ())

    def _text_step(self, kind: int, node: ast.AST, target: str, links: tuple[int, ...]) -> int:
        called = [ast.unparse(part.func) for part in ast.walk(node) if isinstance(part, ast.Call)]
        calls = tuple(name for name in called if name.rpartition(".")[2] not in _HARMLESS)
        assigns = tuple(sorted(_assigned(node)))
        return self._add(Step(kind, self._template(node), target, assigns, calls, links))

    def _add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def _template(self, node: Any) -> str:
        text = ast.unparse(ast.fix_missing_locations(self.visit(node)))
        return text.replace("{", "{{").replace("}", "}}").replace(_OPEN, "{").replace(_CLOSE, "}")

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self.locals and node.id != "opline":
            return node
        self.last_use.setdefault(node.id, len(self.steps))
        return ast.Name(f"{_OPEN}{node.id}{_CLOSE}", node.ctx)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        chain = ast.unparse(node)
        if re.fullmatch(r"opline(\.next|\.target)*\.\w+", chain):
            return ast.Name(f"{_OPEN}{chain}{_CLOSE}", node.ctx)
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if slot := re.fullmatch(r"execute_data\.slots\[(opline[.\w]+_slot)\]", ast.unparse(node)):
            return ast.Name(f"{_OPEN}{slot[1]}_cell{_CLOSE}", node.ctx)
        return self.generic_visit(node)


def _fits_long(number: ast.expr) -> ast.expr:
    """Python compares integers of up to 30 bits several times as fast, so those are tried first."""
    again = ast.unparse(number.target if isinstance(number, ast.NamedExpr) else number)
    small = f"-0x3FFFFFFF <= ({ast.unparse(number)}) <= 0x3FFFFFFF"
    return ast.parse(f"{small} or -1 << 63 <= {again} < 1 << 63", mode="eval").body


def _assigned(node: ast.AST) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _goto_target(statement: ast.stmt, previous: ast.stmt | None) -> str | None:
    """Recognises `execute_data.opline = opline.x; return 0`, and gives the chain `x`."""
    if (
        previous is None
        or not isinstance(statement, ast.Return)
        or not isinstance(previous, ast.Assign)
    ):
        return None
    text = f"{ast.unparse(previous)}; {ast.unparse(statement)}"
    found = re.fullmatch(
        r"execute_data\.opline = (?:execute_data\.)?opline\.([.\w]+); return 0", text
    )
    return found[1] if found else None
