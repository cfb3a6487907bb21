"""Conditions that are all PHP, compiled once. They need only the PHP level of a target."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from zdbg.cview.datatypes.ctype import DOUBLE, INT, LONG
from zdbg.cview.expressions.literals import number_literal
from zdbg.cview.expressions.operators import COMPARISONS, INTEGER_OPERATORS
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.facts.table import Facts
from zdbg.cview.stop import REGISTERS
from zdbg.cview.syntax.parser import Node, nodes_in
from zdbg.cview.syntax.tokens import integer_literal, to_bytes
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.expressions import lookups
from zdbg.php.expressions.compiler import STEPS, Compiler, Reader, function_called
from zdbg.php.expressions.literals import path_text
from zdbg.php.expressions.operators import NUMBERS
from zdbg.php.expressions.target import PhpTarget
from zdbg.php.operands import LONGS, Operand, is_object, value_of
from zdbg.php.paths import Missing, property_slot, scope_name
from zdbg.php.values import IS_LONG, Class, Pointer, Zval
from zdbg.php.variables import find_variable

_ZVAL_MEMBERS = ("value", "u1", "u2")
#: The nodes that are never missing, and give an operand rather than a link.
_COMPUTED = (
    "number",
    "string",
    "character",
    "literal",
    "binary",
    "unary",
    "call",
    "php_comparison",
)
_TESTS = ("logical_and", "logical_or", "instanceof")
_PHP_SYNTAX = (
    *STEPS,
    *("call", "coalesce", "first_true", "instanceof", "literal", "php_comparison"),
    *("class_constant", "name", "object", "static_property"),
)
_C_OPERANDS = ("dollar", "number", "string", "character", "cast", "logical_and", "logical_or")
_INTS = range(-1 << 31, 1 << 31)
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


class NeedsC(DebuggerError):
    def __init__(self) -> None:
        super().__init__("The expression is not all PHP.")


class IntegerTest(NamedTuple):
    """`$i > 3`. It decides the condition whenever the variable holds an integer."""

    variable: bytes
    #: One of == != < <= > >=, since an integer that is equal to another is also identical.
    operator: str
    number: int


class PhpCondition(NamedTuple):
    #: After a DebuggerError the general evaluator must decide, and give the message if any.
    holds: Callable[[Frame], bool]
    #: It does not apply while a convenience variable has one of these names.
    variables: frozenset[str]


def compile_php_condition(text: str, target: PhpTarget) -> PhpCondition | None:
    """None if a part of it is C. It remembers slots, so it is good until more code is loaded."""
    return compile_tree(syntax_tree(text, target.c.facts), target)


def compile_tree(tree: Node, target: PhpTarget) -> PhpCondition | None:
    try:
        holds = _OnlyPhp(target).truth(tree)
    except (NeedsC, RecursionError):
        return None
    return PhpCondition(holds, variables_in(tree))


def integer_test_in(text: str, facts: Facts) -> IntegerTest | None:
    """If the condition is no more than that."""
    return _integer_test(syntax_tree(text, facts))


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


def _number(node: Node) -> int | float | None:
    """Of a literal with a sign or without, if it is signed in C."""
    if node[:2] == ("unary", "-"):
        return None if (inner := _number(node[2])) is None else -inner
    if node[0] != "number":
        return None
    type, _ = number_literal(node[1])
    if type is DOUBLE:
        return float(node[1].rstrip("lL"))
    return integer_literal(node[1])[0] if type in (INT, LONG) else None


def _integer_test(tree: Node) -> IntegerTest | None:
    if tree[0] not in ("binary", "php_comparison") or tree[2] == "<=>":
        return None
    _, left, symbol, right = tree
    if right[0] == "dollar":
        left, symbol, right = right, _MIRRORED.get(symbol, symbol), left
    if symbol[:2] in COMPARISONS and left[0] == "dollar" and type(number := _number(right)) is int:
        return IntegerTest(to_bytes(left[1][1:]), symbol[:2], number)
    return None


class _OnlyPhp(Compiler):
    def __init__(self, target: PhpTarget) -> None:
        super().__init__(target.engine, target.c.facts.version)
        self._c = target.c

    def other(self, node: Node) -> Reader:
        raise NeedsC

    def operand(self, node: Node, quiet: bool = False) -> Reader:
        is_computed = node[0] in _COMPUTED or node[0] in _TESTS or node[0] == "dollar"
        return self.lookup(node) if is_computed and not quiet else super().operand(node, quiet)

    def truth(self, node: Node) -> Reader:
        if test := _integer_test(node):
            return self._integer_first(test, self.lookup(node))
        if node[0] in ("string", "character"):  # true in C, whatever it holds
            raise NeedsC
        is_test = node[0] in _TESTS or (node[0] == "binary" and node[2] in COMPARISONS)
        return self.lookup(node) if is_test else super().truth(node)

    def _integer_first(self, test: IntegerTest, general: Reader) -> Reader:
        zval, compare, number = (
            self._variable(test.variable),
            COMPARISONS[test.operator],
            test.number,
        )

        def holds(frame: Frame) -> bool:
            z = zval(frame)
            return compare(z.value, number) if z.type == IS_LONG else general(frame)

        return holds

    # Operands

    def _number(self, text: str) -> Reader:
        if (number := _number(("number", text))) is None:
            raise NeedsC
        return lambda _: number

    def _variable(self, name: bytes) -> Callable[[Frame], Zval]:
        slots: dict[int, int] = {}

        def zval(frame: Frame) -> Zval:
            try:
                return frame.slots[slots[frame.op_array.opcodes_address]]
            except KeyError:
                pass
            if name == b"this" and (this := frame.this) is not None:
                return Pointer(this)
            code = frame.op_array
            if name in (names := [variable.val for variable in code.vars]):
                slots[code.opcodes_address] = names.index(name)
            if (z := find_variable(self.engine, frame, name)) is None:
                raise Missing("such variable")
            return z

        return zval

    def _dollar(self, text: str) -> Reader:
        if not text[1:].isidentifier() or text in ("$pc", "$rip"):
            raise NeedsC
        zval = self._variable(to_bytes(text[1:]))
        return lambda frame: value_of(zval(frame))

    def _name(self, word: str) -> Reader:
        """A handler's variables are in lower case, and PHP's constants hardly ever are."""
        is_c = word in REGISTERS or word in self._c.facts.types.enumerators
        if is_c or word.islower() or self._c.symbols.find(word):
            raise NeedsC
        name = to_bytes(word)

        def read(frame: Frame) -> Operand:
            if (z := lookups.constant(self.engine, frame, name)) is None:
                raise NeedsC
            return value_of(z)

        return read

    def _cast(self, spec: Any, operand: Node) -> Reader:
        if (spec, operand) != (("pointer", ("primitive", "void")), ("number", "0")):
            raise NeedsC
        return lambda _: None  # what the macro NULL expands to

    # Steps

    def _index(self, base: Node, index: Node) -> Reader:
        if base[0] == "string":
            raise NeedsC
        holder, key, text = (
            self.operand(base),
            self.operand(index),
            path_text(("index", base, index)),
        )
        return lambda frame: lookups.element(holder(frame), key(frame), text)

    def _arrow(self, base: Node, word: str) -> Reader:
        read, name, text = self.operand(base), to_bytes(word), path_text(("arrow", base, word))
        slots: dict[tuple[Class, int], int | None] = {}

        def property(frame: Frame) -> lookups.Found:
            if is_object(holder := read(frame)) and not isinstance(holder, tuple):
                key = holder.ce, frame.op_array.opcodes_address
                if key not in slots:
                    slots[key] = property_slot(holder.ce, name, scope_name(frame))
                if (slot := slots[key]) is not None and (z := holder.properties_table[slot]).type:
                    return value_of(z)
            try:
                return lookups.property_of(self.engine, frame, holder, name, text)
            except Missing:
                if word in _ZVAL_MEMBERS:
                    raise NeedsC from None
                raise

        return property

    # Operators

    def _call(self, callee: Node, nodes: tuple[Node, ...] = ()) -> Reader:
        if (name := function_called(callee)) is None:
            raise NeedsC
        return self.call(name, nodes)

    def _unary(self, symbol: str, operand: Node) -> Reader:
        if symbol == "!":
            holds = self.truth(operand)
            return lambda frame: not holds(frame)
        if (number := _number(("unary", symbol, operand))) is not None:
            return lambda _: number
        if symbol != "-":
            raise NeedsC
        return self._binary(operand, "*", ("unary", "-", ("number", "1")))

    def _binary(self, first: Node, symbol: str, second: Node) -> Reader:
        left, right, php = self.operand(first), self.operand(second), self.operators
        kinds, is_c = {first[0], second[0]}, is_plain_c(first) and is_plain_c(second)
        if "choose" in kinds:
            raise NeedsC
        if symbol in COMPARISONS:
            if "dollar" in kinds or not is_c:
                return self._comparison(left, symbol, right, php.holds)
            return self._comparison(left, symbol, right, _needs_c)
        if "cast" in kinds:
            raise NeedsC
        if is_c:
            fits = (
                LONGS if _is_long(first) or (_is_long(second) and symbol[0] not in "<>") else _INTS
            )
            return self._in_c(left, symbol, right, fits)
        return lambda frame: php.calculate(symbol, left(frame), right(frame))

    def _comparison(
        self, left: Reader, symbol: str, right: Reader, holds: Callable[..., bool]
    ) -> Reader:
        compare = COMPARISONS[symbol]

        def comparison(frame: Frame) -> bool:
            a, b = left(frame), right(frame)
            return compare(a, b) if type(a) is type(b) in NUMBERS else holds(symbol, a, b)

        return comparison

    def _in_c(self, left: Reader, symbol: str, right: Reader, fits: range) -> Reader:
        calculate, php = INTEGER_OPERATORS[symbol], self.operators

        def arithmetic(frame: Frame) -> int | float:
            a, b = left(frame), right(frame)
            if type(a) is type(b) is int:
                if (result := calculate(a, b)) in fits:
                    return result
            elif type(a) in NUMBERS and type(b) in NUMBERS and symbol in "+-*/":
                return php.calculate(symbol, a, b)
            raise NeedsC  # the operands' C types matter

        return arithmetic


def _needs_c(*_: object) -> bool:
    raise NeedsC


def _is_long(node: Node) -> bool:
    """Whether C's type for it is sure to be as wide as PHP's."""
    if node[0] == "binary" and node[2] not in COMPARISONS:
        return _is_long(node[1]) or (node[2][0] not in "<>" and _is_long(node[3]))
    return node[0] == "dollar"
