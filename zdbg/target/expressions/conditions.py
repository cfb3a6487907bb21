"""Compiles a condition once, into closures that read the engine's objects directly.

They cover what conditions mostly are. Whenever one meets something else, or anything goes wrong,
the general evaluator decides, and gives gdb's error if there is one.
"""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType
from typing import Any

from zdbg.target.datatypes.ctype import INT
from zdbg.target.errors import DebuggerError
from zdbg.target.expressions.evaluator import Evaluator
from zdbg.target.expressions.operators import COMPARISONS, INTEGER_OPERATORS, compare_scalars
from zdbg.target.expressions.parsing import parse_expression
from zdbg.target.expressions.shortcuts import GLOBAL_STRUCTS, MemberChain, TooHard, zval_at
from zdbg.target.frames import each_c_frame, to_python
from zdbg.target.memory.access import live_block
from zdbg.target.memory.blocks import Block
from zdbg.target.php_values import php_scalar
from zdbg.target.scope import Scope
from zdbg.target.syntax.parser import Node, Spec
from zdbg.target.syntax.tokens import to_bytes, tokenize, unescape
from zdbg.target.value import Value
from zdbg.target.workspace import Workspace
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval

#: Takes the Python frame, the PHP frame and the workspace.
Closure = Callable[[Any, Any, Any], Any]
Condition = Callable[[FrameType | None, ExecuteData | None, Workspace], bool]

_ZVAL_POINTER = ("pointer", ("typedef", "zval"))
_CHAR_POINTER = ("pointer", ("primitive", "char"))
_NUMBERS = (int, float, bool)


def compile_condition(text: str) -> Condition:
    tree = parse_expression(text, lambda: [word for _, word, _ in tokenize(text)])

    def general(
        frame: FrameType | None, execute_data: ExecuteData | None, workspace: Workspace
    ) -> bool:
        scope = Scope(workspace, next(each_c_frame(frame, show_macro=True), None), execute_data)
        return Evaluator(scope).value(tree).truth()

    try:
        quick = _Compiler().truth(tree)
    except TooHard:
        return general

    def condition(
        frame: FrameType | None, execute_data: ExecuteData | None, workspace: Workspace
    ) -> bool:
        try:
            return quick(frame, execute_data, workspace)
        except (TooHard, DebuggerError, AttributeError, LookupError, TypeError):
            return general(frame, execute_data, workspace)

    return condition


class _Compiler:
    """A closure gives a number, a string's bytes, None, or the object that a pointer points to."""

    def __init__(self) -> None:
        #: Negative numbers are safe until an unsigned member has been read.
        self.saw_unsigned = [False]

    def truth(self, node: Node) -> Closure:
        if node[0] == "dollar":
            return _variable(node[1], lambda z: bool(php_scalar(z, containers=True)), Value.truth)
        operand = self.operand(node)
        if node[0] in ("logical_and", "logical_or") or (
            node[0] == "binary" and node[2] in COMPARISONS
        ):
            return operand
        return lambda f, x, w: (value := operand(f, x, w)) is not None and value != 0

    def operand(self, node: Node) -> Closure:
        if (constant := _constant(node)) is not None:
            return lambda f, x, w: constant
        method = getattr(self, f"_{node[0]}", None)
        if method is None:
            raise TooHard
        return method(*node[1:])

    def _name(self, name: str) -> Closure:
        if name in ("execute_data", "opline"):
            return lambda f, x, w: _register(name, f, x)
        return lambda f, x, w: _local(f.f_locals[name])

    def _dollar(self, text: str) -> Closure:
        return _variable(text, php_scalar, _Pointees(self.saw_unsigned).convert)

    def _dot(self, base: Node, name: str) -> Closure:
        return self._members(base, [name])

    _arrow = _dot

    def _members(self, base: Node, names: list[str]) -> Closure:
        while base[0] in ("dot", "arrow", "dereference", "address_of"):
            base, names = base[1], [*base[2:], *names]
        follow = MemberChain(names, self.saw_unsigned).follow
        if base[0] == "name" and (struct := GLOBAL_STRUCTS.get(base[1])):
            return lambda f, x, w: follow(struct)
        if base[0] == "dollar":
            start = _variable(base[1], lambda z: z, _Pointees(self.saw_unsigned).convert)
        else:
            start = self.operand(base)
        return lambda f, x, w: follow(start(f, x, w))

    def _cast(self, spec: Spec, operand: Node) -> Closure:
        if spec == _ZVAL_POINTER and operand[0] == "binary" and operand[2] == "+":
            return self._cell(operand[1], _CHAR_POINTER, operand[3], 1)
        if spec == _CHAR_POINTER and operand[0] in ("dot", "arrow") and operand[2] == "val":
            return self.operand(operand)
        if spec != INT.spec:
            raise TooHard
        value = self.operand(operand)
        return lambda f, x, w: INT.wrap(value(f, x, w))

    def _cell(self, base: Node, base_type: Spec, distance: Node, stride: int) -> Closure:
        """What EX_VAR, ZEND_CALL_ARG and EX_CONSTANT expand to."""
        if base[:2] != ("cast", base_type):
            raise TooHard
        start, steps = self.operand(base[2]), self.operand(distance)
        return lambda f, x, w: zval_at(start(f, x, w), stride * steps(f, x, w))

    def _call(self, callee: Node, arguments: tuple[Node, ...] = ()) -> Closure:
        if callee == ("name", "zval_get_type") and len(arguments) == 1:
            return self._members(arguments[0], ["u1", "v", "type"])
        if callee != ("dollar", "$_streq") or len(arguments) != 2:
            raise TooHard
        left, right = map(self._text, arguments)
        return lambda f, x, w: (
            left(f, x, w).partition(b"\0")[0] == right(f, x, w).partition(b"\0")[0]
        )

    def _text(self, node: Node) -> Closure:
        if node[0] != "string":
            return self.operand(node)
        content = b"".join(unescape(piece[1:-1]) for piece in node[1]).partition(b"\0")[0]
        return lambda f, x, w: content

    def _logical_and(self, first: Node, second: Node) -> Closure:
        left, right = self.truth(first), self.truth(second)
        return lambda f, x, w: left(f, x, w) and right(f, x, w)

    def _logical_or(self, first: Node, second: Node) -> Closure:
        left, right = self.truth(first), self.truth(second)
        return lambda f, x, w: left(f, x, w) or right(f, x, w)

    def _unary(self, symbol: str, operand: Node) -> Closure:
        if symbol != "!":
            raise TooHard
        value = self.truth(operand)
        return lambda f, x, w: not value(f, x, w)

    def _binary(self, first: Node, symbol: str, second: Node) -> Closure:
        if symbol in COMPARISONS:
            return self._comparison(first, symbol, second)
        if symbol == "+" and first[0] == "cast" and first[1] != INT.spec:
            return self._cell(first, _ZVAL_POINTER, second, 16)
        left, right, calculate = (
            self.operand(first),
            self.operand(second),
            INTEGER_OPERATORS[symbol],
        )

        def arithmetic(f: Any, x: Any, w: Any) -> int:
            a, b = left(f, x, w), right(f, x, w)
            if (
                type(a) is type(b) is int
                and a >= 0 <= b
                and 0 <= (result := calculate(a, b)) < 1 << 31
            ):
                return result
            raise TooHard  # the operands' C types matter

        return arithmetic

    def _comparison(self, first: Node, symbol: str, second: Node) -> Closure:
        if {first[0], second[0]} == {"dollar", "string"}:
            left, right = (
                _variable(n[1], php_scalar, _refuse) if n[0] == "dollar" else self._text(n)
                for n in (first, second)
            )
            return lambda f, x, w: compare_scalars(symbol, left(f, x, w), right(f, x, w))
        left, right, compare = self.operand(first), self.operand(second), COMPARISONS[symbol]
        unsigned = self.saw_unsigned

        def comparison(f: Any, x: Any, w: Any) -> bool:
            a, b = left(f, x, w), right(f, x, w)
            if type(a) in _NUMBERS and type(b) in _NUMBERS:
                if not unsigned[0] or a >= 0 <= b:
                    return compare(a, b)
                raise TooHard
            return _compare_pointers(symbol, a, b)

        return comparison


def _compare_pointers(symbol: str, left: Any, right: Any) -> bool:
    """One object is one address. Two of different classes may be too, if one embeds the other."""
    left, right = (None if side == 0 else side for side in (left, right))
    is_plain = not any(isinstance(side, (*_NUMBERS, bytes, Block)) for side in (left, right))
    if symbol in ("==", "!=") and is_plain and (None in (left, right) or type(left) is type(right)):
        return (left is right) == (symbol == "==")
    raise TooHard


def _constant(node: Node) -> int | float | None:
    """The value of a signed number, or of arithmetic on such numbers alone."""
    if not _is_constant(node):
        return None
    try:
        value = Evaluator(Scope(Workspace())).value(node)
    except DebuggerError:
        raise TooHard from None
    if value.type.kind == "pointer" and not value.integer():
        return 0
    if not value.type.is_scalar or not value.type.signed:
        raise TooHard
    return value.number()


def _is_constant(node: Node) -> bool:
    if node[0] in ("unary", "cast"):
        return _is_constant(node[2])
    if node[0] == "binary":
        return _is_constant(node[1]) and _is_constant(node[3])
    return node[0] in ("number", "character")


def _refuse(_: Value) -> Any:
    raise TooHard


def _register(name: str, frame: FrameType | None, execute_data: Any) -> Any:
    if frame is not None and name in frame.f_code.co_varnames:
        if (held := frame.f_locals.get(name)) is not None:
            return held
    return (execute_data if name == "execute_data" else execute_data.opline) or _refuse(
        execute_data
    )


def _local(held: Any) -> Any:
    if isinstance(held, (list, tuple, dict, str)) or (type(held) is int and held < 0):
        raise TooHard
    return held


def _variable(
    text: str, of_zval: Callable[[Zval], Any], of_value: Callable[[Value], Any]
) -> Closure:
    """A convenience variable, or else the script's."""
    name, php_name = text[1:], to_bytes(text[1:])
    if not name.isidentifier():
        raise TooHard
    place: list[Any] = [None, 0]  # the function that was last seen, and the variable's slot in it

    def read(f: Any, x: Any, w: Any) -> Any:
        if name in w.variables:
            return of_value(w.variables[name])
        if x.func is not place[0]:
            names = [variable.val for variable in x.func.vars]
            if php_name not in names:
                raise TooHard
            place[:] = x.func, names.index(php_name)
        return of_zval(x.slots[place[1]])

    return read


class _Pointees:
    """What a convenience variable holds, worked out again only when it or its block changes."""

    def __init__(self, saw_unsigned: list[bool]) -> None:
        self.saw_unsigned = saw_unsigned
        self.value: Value | None = None

    def convert(self, value: Value) -> Any:
        if value.type.kind != "pointer":
            self.saw_unsigned[0] |= not value.type.signed
            return value.number() if value.type.is_scalar else _refuse(value)
        if (
            value is not self.value
            or self.block.shape() != self.shape
            or self.block.gone(self.offset)
        ):
            self.block: Block = live_block(value.integer())
            self.shape: object = self.block.shape()
            self.offset: int = value.integer() - self.block.address
            self.thing = to_python(value, value.type)
            # Another frame may come to lie at a frame's address.
            self.value = None if isinstance(self.thing, ExecuteData) else value
        return self.thing
