"""Compiles a condition once, into closures that read the engine's objects directly.

They cover what conditions mostly are. Whenever one meets something else, or anything goes wrong,
the general evaluator decides, and gives gdb's error if there is one.
"""

from __future__ import annotations

from types import FrameType
from typing import Any

from zdbg.cview.datatypes.ctype import INT
from zdbg.cview.expressions.evaluator import Evaluator, evaluator_for
from zdbg.cview.expressions.operators import COMPARISONS, INTEGER_OPERATORS
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.history import ValueHistory
from zdbg.cview.stop import REGISTERS
from zdbg.cview.syntax.parser import Node, Spec
from zdbg.cview.syntax.tokens import unescape
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.php.expressions.conditions import compile_tree
from zdbg.php.expressions.scope import PhpScope
from zdbg.php.expressions.target import PhpTarget
from zdbg.php.text import php_scalar
from zdbg.php.values import IS_LONG, IS_OBJECT, IS_TRUE, plain
from zdbg.targets.builtin.c.frames import each_c_frame
from zdbg.targets.builtin.c.stop import scope_at
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.conditions.operands import (
    FixedPlace,
    Pointees,
    Reader,
    dollar_reader,
    local_value,
    register_value,
)
from zdbg.targets.builtin.conditions.shortcuts import (
    GLOBAL_STRUCTS,
    MemberChain,
    TooHard,
    give_up,
    zval_at,
)
from zdbg.targets.builtin.facts.table import FACTS
from zdbg.targets.builtin.memory.blocks import Block
from zdbg.targets.target import Condition
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval

_ZVAL_POINTER = ("pointer", ("typedef", "zval"))
_CHAR_POINTER = ("pointer", ("primitive", "char"))
_NUMBERS = (int, float, bool)


def compile_condition(text: str, target: PhpTarget) -> Condition:
    tree = syntax_tree(text, FACTS)

    def general(frame: FrameType | None, execute_data: Any, history: ValueHistory) -> bool:
        execute_data = execute_data or innermost_php_frame()
        stop = scope_at(
            history, next(each_c_frame(frame, show_macro=True), None), execute_data
        ).stop
        return evaluator_for(PhpScope(target, history, stop, execute_data)).truth(tree)

    try:
        quick = _Compiler(target).truth(tree)
    except TooHard:
        return general

    def condition(frame: FrameType | None, execute_data: Any, history: ValueHistory) -> bool:
        execute_data = execute_data or innermost_php_frame()
        try:
            return quick(frame, execute_data, history)
        except (TooHard, DebuggerError, AttributeError, LookupError, TypeError):
            return general(frame, execute_data, history)

    return condition


class _Compiler:
    """A reader gives a number, a string's bytes, None, or the object that a pointer points to."""

    def __init__(self, target: PhpTarget) -> None:
        self._target = target
        #: Negative numbers are safe until an unsigned member has been read.
        self.saw_unsigned = [False]

    def truth(self, node: Node) -> Reader:
        """A part that is all PHP is read as PHP, unless it names a convenience variable."""
        php = compile_tree(node, self._target)
        try:
            in_c = self._truth_in_c(node)
        except TooHard:
            if php is None:
                raise
            in_c = _unsupported
        if php is None:
            return in_c
        holds, names = php.holds, php.variables
        return lambda f, x, w: holds(x) if names.isdisjoint(w.variables) else in_c(f, x, w)

    def _truth_in_c(self, node: Node) -> Reader:
        if node[0] == "dollar":
            return dollar_reader(
                node[1], lambda z: bool(php_scalar(z, containers=True)), Value.truth
            )
        operand = self.operand(node)
        if node[0] in ("logical_and", "logical_or") or (
            node[0] == "binary" and node[2] in COMPARISONS
        ):
            return operand
        return lambda f, x, w: (value := operand(f, x, w)) is not None and value != 0

    def operand(self, node: Node) -> Reader:
        if (constant := _constant(node)) is not None:
            return lambda f, x, w: constant
        try:
            return getattr(self, f"_{node[0]}", _unsupported)(*node[1:])
        except TooHard:
            if node[0] not in ("dereference", "index", "dot", "arrow"):
                raise
            return FixedPlace(node, self.saw_unsigned).read

    def _name(self, name: str) -> Reader:
        if name in REGISTERS:
            return lambda f, x, w: register_value(name, f, x)
        return lambda f, x, w: local_value(f.f_locals[name])

    def _dollar(self, text: str) -> Reader:
        return dollar_reader(text, _number_in, Pointees(self.saw_unsigned).convert)

    def _dot(self, base: Node, name: str) -> Reader:
        return self._members(base, [name])

    def _arrow(self, base: Node, name: str) -> Reader:
        return self._members(base, [name], is_arrow=True)

    def _members(self, base: Node, names: list[str], is_arrow: bool = False) -> Reader:
        while base[0] in ("dot", "arrow", "dereference", "address_of"):
            is_arrow = base[0] == "arrow"
            base, names = base[1], [*base[2:], *names]
        follow = MemberChain(names, self.saw_unsigned).follow
        if base[0] == "name" and (struct := GLOBAL_STRUCTS.get(base[1])):
            return lambda f, x, w: follow(struct)
        if base[0] == "dollar":
            of_zval = _unless_object if is_arrow else lambda z: z
            start = dollar_reader(base[1], of_zval, Pointees(self.saw_unsigned).convert)
        else:
            start = self.operand(base)
        return lambda f, x, w: follow(start(f, x, w))

    def _cast(self, spec: Spec, operand: Node) -> Reader:
        if spec == _ZVAL_POINTER and operand[0] == "binary" and operand[2] == "+":
            return self._cell(operand[1], _CHAR_POINTER, operand[3], 1)
        if spec == _CHAR_POINTER and operand[0] in ("dot", "arrow") and operand[2] == "val":
            return self.operand(operand)
        if spec != INT.spec:
            raise TooHard
        value = self.operand(operand)
        return lambda f, x, w: INT.wrap(value(f, x, w))

    def _cell(self, base: Node, base_type: Spec, distance: Node, stride: int) -> Reader:
        """What EX_VAR, ZEND_CALL_ARG and EX_CONSTANT expand to."""
        if base[:2] != ("cast", base_type):
            raise TooHard
        start, steps = self.operand(base[2]), self.operand(distance)
        return lambda f, x, w: zval_at(start(f, x, w), stride * steps(f, x, w))

    def _call(self, callee: Node, arguments: tuple[Node, ...] = ()) -> Reader:
        if callee == ("name", "zval_get_type") and len(arguments) == 1:
            return self._members(arguments[0], ["u1", "v", "type"])
        if callee == ("name", "zval_refcount_p") and len(arguments) == 1:
            return self._members(arguments[0], ["value", "counted", "gc", "refcount"])
        if callee != ("dollar", "$_streq") or len(arguments) != 2:
            raise TooHard
        left, right = map(self._text, arguments)
        return lambda f, x, w: (
            left(f, x, w).partition(b"\0")[0] == right(f, x, w).partition(b"\0")[0]
        )

    def _text(self, node: Node) -> Reader:
        if node[0] != "string":
            return self.operand(node)
        content = b"".join(unescape(piece[1:-1]) for piece in node[1]).partition(b"\0")[0]
        return lambda f, x, w: content

    def _logical_and(self, first: Node, second: Node) -> Reader:
        left, right = self.truth(first), self.truth(second)
        return lambda f, x, w: left(f, x, w) and right(f, x, w)

    def _logical_or(self, first: Node, second: Node) -> Reader:
        left, right = self.truth(first), self.truth(second)
        return lambda f, x, w: left(f, x, w) or right(f, x, w)

    def _unary(self, symbol: str, operand: Node) -> Reader:
        if symbol != "!":
            raise TooHard
        value = self.truth(operand)
        return lambda f, x, w: not value(f, x, w)

    def _binary(self, first: Node, symbol: str, second: Node) -> Reader:
        if symbol in COMPARISONS:
            return self._comparison(first, symbol, second)
        if symbol == "+" and first[0] == "cast" and first[1] != INT.spec:
            return self._cell(first, _ZVAL_POINTER, second, 16)
        left, right = self.operand(first), self.operand(second)
        calculate = INTEGER_OPERATORS[symbol]

        def arithmetic(f: FrameType | None, x: ExecuteData | None, w: ValueHistory) -> int:
            a, b = left(f, x, w), right(f, x, w)
            if (
                type(a) is type(b) is int
                and a >= 0 <= b
                and 0 <= (result := calculate(a, b)) < 1 << 31
            ):
                return result
            raise TooHard  # the operands' C types matter

        return arithmetic

    def _comparison(self, first: Node, symbol: str, second: Node) -> Reader:
        left, right, compare = self.operand(first), self.operand(second), COMPARISONS[symbol]
        unsigned = self.saw_unsigned

        def comparison(f: FrameType | None, x: ExecuteData | None, w: ValueHistory) -> bool:
            a, b = left(f, x, w), right(f, x, w)
            if type(a) in _NUMBERS and type(b) in _NUMBERS:
                if not unsigned[0] or a >= 0 <= b:
                    return compare(a, b)
                raise TooHard
            return _compare_pointers(symbol, a, b)

        return comparison


def _number_in(z: Zval) -> Any:
    """PHP compares null and the booleans by rules of its own."""
    return (
        z.value if z.type == IS_LONG else php_scalar(z) if plain(z).type > IS_TRUE else give_up(z)
    )


def _unless_object(z: Zval) -> Zval:
    """`->` may name one of its properties."""
    return give_up(z) if plain(z).type == IS_OBJECT else z


def _unsupported(*_: object) -> Reader:
    raise TooHard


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
        value = Evaluator(scope_at(ValueHistory(c_target()), None, None)).value(node)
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
