"""Conditions that are all PHP, compiled once. They need only the PHP level of a target."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from zdbg.cview.expressions.operators import COMPARISONS, INTEGER_OPERATORS
from zdbg.cview.expressions.parsing import syntax_tree
from zdbg.cview.stop import REGISTERS
from zdbg.cview.syntax.parser import Node
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame, Opline
from zdbg.php.expressions import lookups
from zdbg.php.expressions.compiler import Compiler, Reader, function_called
from zdbg.php.expressions.literals import path_text
from zdbg.php.expressions.operators import NUMBERS
from zdbg.php.expressions.target import PhpTarget
from zdbg.php.expressions.trees import (
    IntegerTest,
    integer_test,
    is_long,
    is_plain_c,
    literal_number,
    variables_in,
)
from zdbg.php.names import function_name
from zdbg.php.operands import LONGS, Operand, existing, is_object, value_of
from zdbg.php.paths import Missing, property_slot, scope_name
from zdbg.php.values import IS_LONG, Class, Zval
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
_INTS = range(-1 << 31, 1 << 31)


class NeedsC(DebuggerError):
    def __init__(self) -> None:
        super().__init__("The expression is not all PHP.")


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
        if test := integer_test(node):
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
        if (number := literal_number(("number", text))) is None:
            raise NeedsC
        return lambda _: number

    def _remembers(self, frame: Frame) -> bool:
        """What is found out is kept by opline, which costs the least to read. One is shared."""
        return frame.opline != self.engine.exception_opline

    def _variable(self, name: bytes) -> Callable[[Frame], Zval]:
        slots: dict[Opline, int] = {}

        def zval(frame: Frame) -> Zval:
            if (slot := slots.get(frame.opline)) is not None:
                return frame.slots[slot]
            names = [variable.val for variable in frame.op_array.vars]
            if name in names and self._remembers(frame):
                slots[frame.opline] = names.index(name)
            if (z := find_variable(self.engine, frame, name)) is None:
                raise Missing("such variable")
            return z

        return zval

    def _dollar(self, text: str) -> Reader:
        if not text[1:].isidentifier() or text in ("$pc", "$rip"):
            raise NeedsC
        zval = self._variable(to_bytes(text[1:]))
        if text == "$this":
            return lambda frame: frame.this or value_of(zval(frame))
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
        slots: dict[tuple[Class, Opline], int | None] = {}

        def property(frame: Frame) -> lookups.Found:
            if is_object(holder := read(frame)) and not isinstance(holder, tuple):
                key = holder.ce, frame.opline
                if key not in slots and self._remembers(frame):
                    slots[key] = _fixed_slot(holder.ce, name, frame)
                if (slot := slots.get(key)) is not None and (
                    z := holder.properties_table[slot]
                ).type:
                    return value_of(z)
            try:
                return lookups.property_of(self.engine, frame, holder, name, text)
            except Missing:
                if word in _ZVAL_MEMBERS:
                    raise NeedsC from None
                raise

        return property

    def _owner(self, node: Node, text: str) -> Callable[[Any], Class]:
        owner = super()._owner(node, text)
        if node[0] != "class_name" or node[1].lower() == "static":
            return owner
        known: dict[Opline, Class] = {}

        def remembered(frame: Frame) -> Class:
            if (ce := known.get(frame.opline)) is None:
                ce = owner(frame)
                if self._remembers(frame) and not _is_closure(frame):
                    known[frame.opline] = ce
            return ce

        return remembered

    # Operators

    def _instanceof(self, subject: Node, wanted: Node) -> Reader:
        if wanted[0] != "class_name" or wanted[1].lower() in ("self", "static", "parent"):
            return super()._instanceof(subject, wanted)
        read, name = self.operand(subject), to_bytes(wanted[1])
        known: dict[tuple[Class, Opline], bool] = {}

        def is_instance(frame: Frame) -> bool:
            if not is_object(value := read(frame)):
                return False
            if (key := (existing(value).ce, frame.opline)) not in known:
                known[key] = lookups.is_instance(self.engine, frame, value, name)
            return known[key]

        return is_instance

    def _call(self, callee: Node, nodes: tuple[Node, ...] = ()) -> Reader:
        if (name := function_called(callee)) is None:
            raise NeedsC
        return self.call(name, nodes)

    def _unary(self, symbol: str, operand: Node) -> Reader:
        if symbol == "!":
            holds = self.truth(operand)
            return lambda frame: not holds(frame)
        if (number := literal_number(("unary", symbol, operand))) is not None:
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
            is_word = second[0] in ("string", "character") and php.numeric(right(None)) is None
            if is_word and (first[0] == "dollar" or not is_c):
                return self._against_word(left, symbol, right(None))
            if "dollar" in kinds or not is_c:
                return self._comparison(left, symbol, right, php.holds)
            return self._comparison(left, symbol, right, _needs_c)
        if "cast" in kinds:
            raise NeedsC
        if is_c:
            fits = LONGS if is_long(first) or (is_long(second) and symbol[0] not in "<>") else _INTS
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

    def _against_word(self, left: Reader, symbol: str, word: bytes) -> Reader:
        """A string that is no number compares with any other by its bytes."""
        compare, holds = COMPARISONS[symbol], self.operators.holds

        def comparison(frame: Frame) -> bool:
            value = left(frame)
            return compare(value, word) if type(value) is bytes else holds(symbol, value, word)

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


def _is_closure(frame: Frame) -> bool:
    """Its oplines may run in the scope of any class."""
    return "{closure" in function_name(frame.op_array)


def _fixed_slot(ce: Class, name: bytes, frame: Frame) -> int | None:
    slot = property_slot(ce, name, scope_name(frame))
    return None if _is_closure(frame) and slot != property_slot(ce, name, b"") else slot


def _needs_c(*_: object) -> bool:
    raise NeedsC
