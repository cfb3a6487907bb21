"""Evaluates C and PHP in one expression. Each side hands the other's nodes over."""

from __future__ import annotations

from zdbg.cview.datatypes.ctype import DOUBLE, INT, LONG, CType
from zdbg.cview.expressions.calls import call_intrinsic
from zdbg.cview.expressions.evaluator import Evaluator
from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.expressions.operators import COMPARISONS, binary, unary
from zdbg.cview.scope import Scope
from zdbg.cview.syntax.parser import Node
from zdbg.cview.syntax.tokens import to_bytes, unescape
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value, member_hint, number, string
from zdbg.errors import DebuggerError
from zdbg.php.code import Frame
from zdbg.php.expressions import lookups
from zdbg.php.expressions.compiler import Compiler, Reader, function_called, is_nullsafe
from zdbg.php.expressions.literals import path_text
from zdbg.php.expressions.lookups import Found, operand_of
from zdbg.php.expressions.operators import USE_PHP
from zdbg.php.expressions.target import PhpTarget
from zdbg.php.links import Link
from zdbg.php.operands import Operand, existing, is_object, is_true, operand_text, value_of
from zdbg.php.paths import Missing, find_property
from zdbg.php.text import php_text
from zdbg.php.values import IS_NULL, Pointer

_TRUTHS = ("logical_and", "logical_or")


class PhpValue(Value):
    """The result of PHP's own syntax: a path's zval, or a C number or string for an operand."""

    __slots__ = ("found",)

    def __init__(
        self, target: CTarget, type: CType, data: bytes | None, address: int | None, found: Found
    ) -> None:
        super().__init__(target, type, data, address)
        self.found = found

    def truth(self) -> bool:
        return is_true(operand_of(self.found))

    def text(self) -> str:
        return php_text(self.found.zval) if type(self.found) is Link else operand_text(self.found)

    def as_text(self) -> Value:
        if self.is_zval or type(self.found) is bytes:
            return super().as_text()
        return string(self.target, to_bytes(self.text()))


class _WithC(Compiler):
    """Leaves to an evaluator what may be C."""

    def __init__(self, evaluator: PhpEvaluator, target: PhpTarget) -> None:
        super().__init__(target.engine, target.c.facts.version)
        self._evaluator = evaluator

    def other(self, node: Node) -> Reader:
        return lambda _: self._evaluator.found_in(node, self._evaluator.value(node))

    def truth(self, node: Node) -> Reader:
        return lambda _: self._evaluator.truth(node)


class PhpEvaluator(Evaluator):
    def __init__(self, scope: Scope, target: PhpTarget, frame: Frame | None, dry: bool) -> None:
        super().__init__(scope, dry)
        self._php_target, self._frame = target, frame
        self._php = _WithC(self, target)

    def value(self, node: Node) -> Value:
        try:
            if hasattr(self, f"_{node[0]}"):
                return super().value(node)
            return self._as_c(self._php.lookup(node)(self._frame))
        except Missing as missing:
            self.scope.used_php = True
            if missing.is_null and is_nullsafe(node):
                return self._as_c(None)
            raise

    def truth(self, node: Node) -> bool:
        return self._or_null(node).truth()

    def operand(self, node: Node) -> Operand:
        return self._php.operand(node)(self._frame)

    # From one language to the other

    def _or_null(self, node: Node) -> Value:
        try:
            return self.value(node)
        except Missing as missing:
            if missing.is_null:
                return self._as_c(None)
            raise

    def found_in(self, node: Node, value: Value) -> Found:
        """What the value of a node is to PHP."""
        if isinstance(value, PhpValue):
            return value.found
        if node[0] in ("string", "character"):
            return self._php.lookup(node)(None)
        if value.is_zval:
            if value.target is not self.target:
                raise DebuggerError(f"That value is from PHP {value.target.facts.version}.")
            return value_of(self._php_target.structs.zval_of(value))
        type = value.type
        if node[0] == "choose" and type.is_char:  # `$c ? 'a' : 'b'`
            return value.data
        if type.kind == "void":
            raise Missing(path_text(node), "it is no variable of this frame")
        if type.kind == "pointer" and not value.integer():
            return None
        if type.kind in ("array", "pointer") and type.target.is_char:
            return value.c_string()
        return value.truth() if type.is_bool or _is_test(node) else value.number()

    def _as_c(self, found: Found) -> PhpValue:
        self.scope.used_php = True
        target, zval = self._php_target, self.scope.facts.types.named("zval")
        if type(found) is Link:
            if address := target.structs.address_of(found):
                return PhpValue(self.target, zval, None, address, found)
            return PhpValue(self.target, zval, target.zval_value(found.zval).data, None, found)
        if found is None:
            plain = Value(self.target, zval, bytes(8) + IS_NULL.to_bytes(8, "little"))
        elif type(found) is bytes:
            plain = string(self.target, found)
        elif type(found) is bool:
            plain = number(self.target, zval.types.of(("primitive", "_Bool")), bool(found))
        elif isinstance(found, int | float):
            plain = number(self.target, LONG if type(found) is int else DOUBLE, found)
        elif type(found) is dict:
            raise DebuggerError("A list in brackets can only be compared or searched.", USE_PHP)
        else:
            plain = target.zval_value(Pointer(existing(found)))
        return PhpValue(self.target, plain.type, plain.data, None, found)

    # Operands

    def _name(self, name: str) -> Value:
        try:
            return super()._name(name)
        except DebuggerError:
            if (z := lookups.constant(self._php.engine, self._frame, to_bytes(name))) is None:
                raise
        return self._as_c(value_of(z))

    def _dollar(self, text: str) -> Value:
        value = super()._dollar(text)
        if text == "$GLOBALS" and value.type.kind == "void" and self._frame is not None:
            return self._as_c(self._php.engine.globals)  # from PHP 8.1 on, it is no variable
        return value

    def _character(self, text: str) -> Value:
        if len(unescape(text[1:-1])) > 1:
            return self._as_c(self._php.lookup(("character", text))(None))
        return super()._character(text)

    # Steps

    def _arrow(self, base: Node, name: str) -> Value:
        value = self._or_null(base)
        if not (value.is_zval or isinstance(value, PhpValue) or _is_unknown(base, value)):
            return value.select(name, "structure pointer")
        if value.is_zval and name in value.type.members and not self._has(base, value, name):
            return value.select(name)
        holder, text = operand_of(self.found_in(base, value)), path_text(("arrow", base, name))
        try:
            link = lookups.property_of(self._php.engine, self._frame, holder, to_bytes(name), text)
        except Missing as missing:
            if value.is_zval and not is_object(holder):
                missing.note = member_hint(value.type, name, listed=False) or missing.note
            raise
        return self._as_c(link)

    def _has(self, base: Node, value: Value, name: str) -> bool:
        try:
            holder = operand_of(self.found_in(base, value))
        except DebuggerError:  # a zval that is no value of PHP's still has its members
            return False
        return is_object(holder) and find_property(holder, to_bytes(name)) is not None

    def _index(self, base: Node, index: Node) -> Value:
        if base[0] == "list":
            holder = self.operand(base)
        else:
            value = self._or_null(base)
            if not (value.is_zval or isinstance(value, PhpValue) or _is_unknown(base, value)):
                return self.subscript(value, index)
            holder = operand_of(self.found_in(base, value))
        text = path_text(("index", base, index))
        return self._as_c(lookups.element(holder, self.operand(index), text))

    # Operators

    def _binary(self, first: Node, symbol: str, second: Node) -> Value:
        left, right = self._side(first), self._side(second)
        sides = [side for side in (left, right) if side is not None]
        is_php = len(sides) < 2 or any(isinstance(side, PhpValue) for side in sides)
        compares_zval = symbol in COMPARISONS and any(side.is_zval for side in sides)
        if not (is_php or compares_zval) or (
            symbol in "+-" and any(side.type.kind == "pointer" for side in sides)
        ):
            left, right = left or self.value(first), right or self.value(second)
            if symbol == "/" and (left.is_zval or right.is_zval):
                return self._quotient(left, right)
            return binary(symbol, left, right)
        a, b = self._operand(first, left), self._operand(second, right)
        if symbol in COMPARISONS:
            holds = self._php.operators.holds(symbol, a, b)
            as_int = number(self.target, INT, holds)  # what C's comparisons give
            return PhpValue(self.target, INT, as_int.data, None, holds) if is_php else as_int
        return self._as_c(self._php.operators.calculate(symbol, a, b))

    def _side(self, node: Node) -> Value | None:
        """None for what only PHP can evaluate, and C may have no value for."""
        is_php = node[0] in ("list", "class_constant") or node == ("character", "''")
        return None if is_php else self._or_null(node)

    def _operand(self, node: Node, value: Value | None) -> Operand:
        return self.operand(node) if value is None else operand_of(self.found_in(node, value))

    def _quotient(self, left: Value, right: Value) -> Value:
        quotient = binary("/", left, right)
        if quotient.type.is_integer and binary("%", left, right).integer():
            self.scope.remarks.append("between variables and numbers, `/` is C's: it has rounded")
        return quotient

    def _unary(self, symbol: str, operand: Node) -> Value:
        value = self._or_null(operand)
        if symbol == "!" or not isinstance(value, PhpValue):
            return unary(symbol, value)
        symbol, other = {"-": ("*", -1), "+": ("*", 1), "~": ("^", -1)}[symbol]
        return self._as_c(self._php.operators.calculate(symbol, operand_of(value.found), other))

    def _call(self, callee: Node, nodes: tuple[Node, ...] = ()) -> Value:
        name = function_called(callee)
        if name in INTRINSICS and len(nodes) == 1:  # strlen
            value = self._or_null(nodes[0])
            if not (value.is_zval or isinstance(value, PhpValue)):
                return call_intrinsic(INTRINSICS[name], [value], self.target)
            text = self._php.operators.text(operand_of(self.found_in(nodes[0], value)))
            return self._as_c(len(text))
        if name and name not in INTRINSICS:
            return self._as_c(self._php.call(name, nodes)(self._frame))
        is_method = callee[0] in ("nullsafe", "class_constant")
        if is_method or (callee[0] == "arrow" and self._is_zval(callee[1])):
            raise DebuggerError(f"{path_text(callee)}() would run the script's code.", USE_PHP)
        return super()._call(callee, nodes)

    def _is_zval(self, node: Node) -> bool:
        return PhpEvaluator(self.scope, self._php_target, self._frame, dry=True).value(node).is_zval


def _is_test(node: Node) -> bool:
    if node[0] == "binary":
        return node[2] in COMPARISONS
    return node[0] in _TRUTHS or node[:2] == ("unary", "!")


def _is_unknown(node: Node, value: Value) -> bool:
    """Whether it is a `$name` that neither the user nor the script has set."""
    return node[0] == "dollar" and node[1][1:].isidentifier() and value.type.kind == "void"
