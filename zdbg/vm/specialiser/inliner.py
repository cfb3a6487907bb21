"""Rewrites a function with its macros inlined and its constants folded.

Inlined code takes the line of its caller, and its locals get a suffix such as `__3`. The names
`execute_data`, `opline`, `OP1`, `OP2` and `OP_DATA` mean the handler's own wherever they are free.
`build.exact` is false, unless the code is to be exact.

A handler that ends in a macro of its own file goes on in that macro's lines, and has its locals.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from zdbg.vm.macro import INLINE, MACROS, USUALLY_SAME
from zdbg.vm.specialiser.definitions import helpers, specialised_name
from zdbg.vm.specialiser.folding import fold
from zdbg.vm.specialiser.source import parse_function, place
from zdbg.vm.specialiser.table import helper_by_name

_AMBIENT = {"execute_data", "opline", "OP1", "OP2", "OP_DATA"}
_OPERANDS = {"OP1": "opline.op1", "OP2": "opline.op2", "OP_DATA": "opline.next.op1"}
_OPERAND_FIELDS = {"kind": "_type", "num": ""}
#: What a `return` becomes when it is not an assignment to a name.
_RETURN, _DISCARD = "<return>", "<discard>"


class _Template:
    """What inlining needs to know of a function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.tree = parse_function(function)
        self.body = self.tree.body[1:] if ast.get_docstring(self.tree) else self.tree.body
        self.parameters = [parameter.arg for parameter in self.tree.args.args]
        names = [n for s in self.body for n in ast.walk(s) if isinstance(n, ast.Name)]
        self.assigned = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
        self.used = [name.id for name in names]
        #: The parameters that are there only for a debugger to see.
        self.for_show = set(self.parameters) - {name for s in self.body for name in _fast_names(s)}
        self.is_expression = len(self.body) == 1 and isinstance(self.body[0], ast.Return)


_template = cache(_Template)


class _Scope:
    def __init__(self, function: Callable[..., Any], result: str, line: int | None) -> None:
        self.globals = function.__globals__
        #: What each parameter and local stands for.
        self.names: dict[str, ast.expr] = {}
        self.result = result
        self.line = line


class Inliner:
    def __init__(
        self, kinds: Mapping[str, int], also: Iterable[Callable[..., Any]] = (), exact: bool = False
    ) -> None:
        """`kinds` are the known kinds of OP1 and OP2. `also` are inlined as if macros."""
        self._exact = exact
        self._kinds = kinds
        self._also = set(also)
        self._count = 0
        self._objects: dict[str, object] = {}
        self._active: list[object] = []
        #: Those of the function being rewritten, which may hide a global that a macro needs.
        self._locals: set[str] = set()
        #: For each global that the result uses, the module that has it and its name there.
        self.imports: dict[str, tuple[str, str]] = {}
        #: The names of the functions of `also` that were inlined.
        self.inlined: set[str] = set()

    def rewrite(self, function: Callable[..., Any]) -> ast.FunctionDef:
        template, scope = _template(function), _Scope(function, _RETURN, None)
        tree = parse_function(function)
        parameters = [node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)]
        scope.names = {name: _load(name) for name in [*parameters, *template.assigned]}
        self._active, self._locals = [function], set(scope.names)
        tree.body = self._block(template.body, scope) or [place(ast.Pass(), tree.lineno)]
        return tree

    # Statements

    def _block(self, statements: list[ast.stmt], scope: _Scope) -> list[ast.stmt]:
        block: list[ast.stmt] = []
        for index, statement in enumerate(statements):
            line = scope.line or statement.lineno
            if isinstance(statement, ast.If):
                test = self._expression(statement.test, scope, block, line)
                body, orelse, rest = statement.body, statement.orelse, statements[index + 1 :]
                if isinstance(test, ast.Constant):
                    return block + self._block((body if test.value else orelse) + rest, scope)
                if scope.result != _RETURN and _has_return(statement):
                    # An inlined return cannot jump, so what follows moves into the branches.
                    return [*block, self._if(test, body + rest, orelse + rest, scope, line)]
                block.append(self._if(test, body, orelse, scope, line))
            elif isinstance(statement, ast.Return):
                self._give(statement.value or ast.Constant(None), scope, scope.result, block, line)
                break
            else:
                self._statement(statement, scope, block, line)
        return block

    def _if(
        self, test: ast.expr, body: list[ast.stmt], orelse: list[ast.stmt], scope: _Scope, line: int
    ) -> ast.If:
        node = place(ast.If(test, [place(ast.Pass(), line)], []), line)
        node.body = self._block(body, scope) or node.body
        node.orelse = self._block(orelse, scope)
        return node

    def _statement(self, node: ast.stmt, scope: _Scope, block: list[ast.stmt], line: int) -> None:
        match node:
            case ast.Assert() | ast.Pass() | ast.AnnAssign(value=None):
                pass
            case ast.Expr(value):
                self._give(value, scope, _DISCARD, block, line)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), value=ast.expr() as value
            ):
                self._give(value, scope, ast.unparse(scope.names[name]), block, line)
            case ast.For() | ast.While() | ast.Try() | ast.With():
                if scope.result != _RETURN and _has_return(node):
                    raise SyntaxError(
                        f"an inlined function returns from a loop, line {node.lineno}"
                    )
                block.append(self._compound(node, scope, line))
            case _:
                block.append(place(self._copy(node, scope, block, line), line))

    def _compound(self, node: Any, scope: _Scope, line: int) -> Any:
        copy = type(node)(**dict(ast.iter_fields(node)))
        nested = {}
        for field, value in ast.iter_fields(node):
            if field in ("body", "orelse", "finalbody"):
                nested[field] = self._block(value, scope) or (value and [place(ast.Pass(), line)])
                setattr(copy, field, [])
            elif field == "handlers":
                nested[field] = [self._compound(handler, scope, line) for handler in value]
                setattr(copy, field, [])
            else:
                setattr(copy, field, self._part(value, scope, None, line))
        place(copy, line)
        for field, value in nested.items():
            setattr(copy, field, value)
        return copy

    def _give(
        self, node: ast.expr, scope: _Scope, result: str, block: list[ast.stmt], line: int
    ) -> None:
        """Computes `node`, and returns it, drops it or assigns it to the name `result`."""
        if isinstance(node, ast.Call) and (function := self._inlinable(node, scope)):
            self._inline(function, node, scope, result, block, line)
            return
        if (
            isinstance(node, ast.IfExp)
            and isinstance(node.body, ast.Call)
            and self._inlinable(node.body, scope)
        ):
            outer, scope.result, scope.line = (scope.result, scope.line), result, line
            block += self._block(
                [ast.If(node.test, [ast.Return(node.body)], [ast.Return(node.orelse)])], scope
            )
            scope.result, scope.line = outer
            return
        value = self._expression(node, scope, block, line)
        if result == _RETURN:
            block.append(place(ast.Return(value), line))
        elif result != _DISCARD:
            if not (isinstance(value, ast.Name) and value.id == result):
                block.append(place(_assign(result, value), line))
        elif any(isinstance(part, ast.Call) for part in ast.walk(value)):
            block.append(place(ast.Expr(value), line))

    # Calls

    def _inlinable(self, call: ast.Call, scope: _Scope) -> Any:
        if not isinstance(call.func, ast.Name) or call.keywords:
            return None
        known = scope.names.get(call.func.id)
        if known is None:
            function = scope.globals.get(call.func.id)
        else:
            function = self._objects.get(known.id) if isinstance(known, ast.Name) else None
        if not isinstance(function, FunctionType) or function in self._active:
            return None
        if self._exact and (function in INLINE or function.__name__ in helpers):
            return None
        if function is USUALLY_SAME and self._also:  # the fuser wants to see its hints
            return None
        if any(isinstance(argument, ast.Starred) for argument in call.args):
            return None
        return function if function in MACROS or function in self._also else None

    def _inline(
        self,
        function: Any,
        call: ast.Call,
        caller: _Scope,
        result: str,
        block: list[ast.stmt],
        line: int,
    ) -> None:
        template, scope = _template(function), _Scope(function, result, line)
        self._count += 1
        suffix = f"__{self._count}"
        is_tail = result == _RETURN and caller.line is None and scope.globals is caller.globals
        if is_tail and self._kinds and not self._also and function.__name__ not in helpers:
            scope.line, suffix = None, ""
            self._locals |= template.assigned
            block.append(place(ast.Pass(), line))
        arguments = [self._expression(argument, caller, block, line) for argument in call.args]
        if missing := len(template.parameters) - len(arguments):
            defaults = template.tree.args.defaults[-missing:]
            arguments += [self._expression(default, scope, block, line) for default in defaults]
        for name in template.assigned:
            scope.names[name] = _load(name + suffix)
        for name, argument in zip(template.parameters, arguments, strict=True):
            in_place = template.is_expression and (
                template.used.count(name) <= 1 or _root(argument) is not None
            )
            if name in template.for_show and not self._exact and _root(argument):
                continue
            if name not in template.assigned and (in_place or _is_fixed(argument)):
                scope.names[name] = argument
            else:
                block.append(place(_assign(name + suffix, argument), line))
                scope.names[name] = _load(name + suffix)
        if function in self._also:
            self.inlined.add(function.__name__)
        self._active.append(function)
        block += self._block([*template.body, ast.Return(None)], scope)
        self._active.pop()

    # Expressions

    def _expression(
        self, node: ast.expr, scope: _Scope, block: list[ast.stmt] | None, line: int
    ) -> ast.expr:
        """Statements that must run first go to `block`. It is None where there is no place."""
        match node:
            case ast.Name():
                return self._name(node, scope)
            case ast.Attribute(ast.Name("build"), "exact") if not self._exact:
                return ast.Constant(False)
            case ast.Attribute(ast.Name(name), attribute) if name not in scope.names and isinstance(
                module := scope.globals.get(name), ModuleType
            ):
                return self._global(module.__name__, attribute, getattr(module, attribute))
            case ast.Attribute(value, attribute, context):
                owner = self._expression(value, scope, block, line)
                if isinstance(owner, ast.Name) and owner.id in _OPERANDS:
                    return self._operand_field(owner.id, attribute)
                return ast.Attribute(owner, attribute, context)
            case ast.Call(ast.Name("cast"), [_, value]):
                return self._expression(value, scope, block, line)
            case ast.Call(ast.Name("USUALLY_SAME")) if self._also and block is not None:
                self._count += 1
                name = f"same__{self._count}"
                block.append(place(_assign(name, self._copy(node, scope, block, line)), line))
                return _load(name)
            case ast.Call(ast.Name(name), arguments) if self._exact and name in helpers:
                return ast.Call(self._helper(name), self._part(arguments, scope, block, line), [])
            case ast.Call() if function := self._inlinable(node, scope):
                return self._call(function, node, scope, block, line)
            case ast.IfExp(test, body, orelse):
                test = self._expression(test, scope, block, line)
                if isinstance(test, ast.Constant):
                    return self._expression(body if test.value else orelse, scope, block, line)
                return ast.IfExp(test, *self._part([body, orelse], scope, None, line))
            case ast.BoolOp(joint, values):
                parts = []
                for value in values:
                    parts.append(part := self._expression(value, scope, block, line))
                    if not isinstance(part, ast.Constant):
                        block = None
                    elif bool(part.value) == isinstance(joint, ast.Or):
                        break
                return fold(ast.BoolOp(joint, parts))
            case ast.ListComp() | ast.DictComp() | ast.SetComp() | ast.GeneratorExp():
                return self._copy(node, scope, None, line)
        return fold(self._copy(node, scope, block, line))

    def _call(
        self, function: Any, call: ast.Call, scope: _Scope, block: list[ast.stmt] | None, line: int
    ) -> ast.expr:
        self._count += 1
        result, statements = f"value__{self._count}", list[ast.stmt]()
        self._inline(function, call, scope, result, statements, line)
        match statements:
            case [ast.Assign([ast.Name(name)], value)] if name == result:
                return value
        if block is not None:
            block += statements
            return _load(result)
        if _AMBIENT & set(_template(function).used) - set(_template(function).parameters):
            raise SyntaxError(f"{function.__name__} needs a statement of its own, line {line}")
        return self._copy(call, scope, None, line)

    def _helper(self, name: str) -> ast.expr:
        """The copy of a helper that is specialised as this handler is."""
        find = self._global(helper_by_name.__module__, "helper_by_name", helper_by_name)
        symbol = specialised_name(name, self._kinds["OP1"], self._kinds["OP2"])
        return ast.Call(find, [ast.Constant(symbol)], [])

    def _copy(self, node: Any, scope: _Scope, block: list[ast.stmt] | None, line: int) -> Any:
        fields = ast.iter_fields(node)
        return type(node)(**{name: self._part(part, scope, block, line) for name, part in fields})

    def _part(self, part: Any, scope: _Scope, block: list[ast.stmt] | None, line: int) -> Any:
        if isinstance(part, list):
            return [self._part(item, scope, block, line) for item in part]
        if isinstance(part, ast.expr):
            return self._expression(part, scope, block, line)
        if isinstance(part, ast.AST) and part._fields:
            return self._copy(part, scope, block, line)
        return part

    def _name(self, node: ast.Name, scope: _Scope) -> ast.expr:
        if known := scope.names.get(node.id):
            return ast.Name(known.id, node.ctx) if isinstance(known, ast.Name) else _clone(known)
        if node.id in self._locals - _AMBIENT and node.id not in scope.globals:
            return self._global("builtins", node.id, getattr(builtins, node.id))
        if node.id in _AMBIENT or node.id not in scope.globals:
            return ast.Name(node.id, node.ctx)
        return self._global(scope.globals["__name__"], node.id, scope.globals[node.id])

    def _global(self, module: str, name: str, value: Any) -> ast.expr:
        if isinstance(value, int) and name.isupper():
            return ast.Constant(value)
        # A private name, or one from a library, may mean something else in another module.
        unique = name[0] != "_" and module.startswith("zdbg.") and name not in self._locals
        alias = name if unique else f"{module.rpartition('.')[2]}_{name}"
        if self._objects.setdefault(alias, value) != value:
            raise SyntaxError(f"two inlined functions mean different things by {name}")
        self.imports[alias] = (module, name)
        return _load(alias)

    def _operand_field(self, operand: str, field: str) -> ast.expr:
        if field == "kind" and self._kinds.get(operand):
            return ast.Constant(self._kinds[operand])
        path = _OPERANDS[operand] + _OPERAND_FIELDS.get(field, f"_{field}")
        return ast.parse(path, mode="eval").body


def _fast_names(node: ast.AST) -> Iterator[str]:
    """The names in a statement, outside its `if build.exact`."""
    if isinstance(node, ast.Name):
        yield node.id
    is_exact = isinstance(node, ast.If) and ast.unparse(node.test) == "build.exact"
    for part in node.orelse if is_exact else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from _fast_names(part)


def _load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _clone(node: Any) -> Any:
    if isinstance(node, list):
        return [_clone(item) for item in node]
    if isinstance(node, ast.AST):
        return type(node)(**{name: _clone(part) for name, part in ast.iter_fields(node)})
    return node


@cache
def _has_return(node: ast.stmt) -> bool:
    return any(isinstance(part, ast.Return) for part in ast.walk(node))


def _root(node: ast.expr) -> str | None:
    """The name that a chain of attributes starts from."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _is_fixed(node: ast.expr) -> bool:
    """Whether it means the same wherever a macro uses it."""
    return isinstance(node, (ast.Name, ast.Constant)) or _root(node) == "opline"
