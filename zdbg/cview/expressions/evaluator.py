"""Evaluates the tree of an expression. Each method is named after a rule of the grammar."""

from __future__ import annotations

from contextlib import suppress

from zdbg.cview.datatypes.ctype import INT, ULONG, VOID, CType, function_type, is_primitive
from zdbg.cview.datatypes.declarations import Declarations
from zdbg.cview.expressions.calls import call_function, call_intrinsic
from zdbg.cview.expressions.intrinsics import INTRINSICS
from zdbg.cview.expressions.literals import character_literal, number_literal
from zdbg.cview.expressions.operators import binary, cast, php_operand, unary
from zdbg.cview.expressions.parsing import parse_expression
from zdbg.cview.scope import Evaluating, Scope
from zdbg.cview.syntax.parser import Node, Spec
from zdbg.cview.syntax.tokens import unescape
from zdbg.cview.value import Value, encoded, number, string
from zdbg.errors import DebuggerError, MemoryFault


def evaluate(text: str, scope: Scope) -> Value:
    tree = parse_expression(text, scope)
    if _is_member_access(tree):  # the commonest kind, for which PHP's side need not be loaded
        with suppress(DebuggerError):
            return Evaluator(scope).value(tree)
    return evaluator_for(scope).value(tree)


def _is_member_access(node: Node) -> bool:
    """On a zval, `->value` may be a property of PHP's. After a name, it is on a pointer."""
    if node[0] == "arrow" and node[2] in ("value", "u1", "u2"):
        return node[1][0] == "name"
    if node[0] in ("dot", "arrow", "dereference", "address_of"):
        return _is_member_access(node[1])
    return node[0] == "name"


def is_true(text: str, scope: Scope) -> bool:
    return evaluator_for(scope).truth(parse_expression(text, scope))


def evaluator_for(scope: Scope, dry: bool = False) -> Evaluating:
    return scope.php_evaluator(dry) or Evaluator(scope, dry)


def type_of(text: str, scope: Scope) -> tuple[CType, bool]:
    """The type of an expression or a type name, and whether it was a type name."""
    tree = parse_expression(text, scope)
    evaluator = evaluator_for(scope, dry=True)
    if tree[0] == "type":
        return evaluator.resolve(tree[1]), True
    return evaluator.value(tree).type, False


class Evaluator:
    def __init__(self, scope: Scope, dry: bool = False) -> None:
        """A dry one only works out types: it neither reads nor writes."""
        self.scope = scope
        self.target = scope.target
        self.history = scope.history
        self.dry = dry

    def value(self, node: Node) -> Value:
        if (rule := getattr(self, f"_{node[0]}", None)) is None:
            raise DebuggerError("A PHP expression cannot be used here.")
        value = rule(*node[1:])
        if self.dry and (value.unknown or not value.is_loaded) and value.type.is_scalar:
            return Value(value.target, value.type, encoded(value.type, 1), value.address)
        return value

    def truth(self, node: Node) -> bool:
        return self.value(node).truth()

    def resolve(self, spec: Spec) -> CType:
        """The type that the user has written, if there is such a type."""
        form = spec[0]
        if form == "type_of":
            return evaluator_for(self.scope, dry=True).value(spec[1]).type
        if form in ("struct", "union", "enum"):
            _check_tag(self.scope.facts.declarations, form, spec[1])
        elif form == "primitive" and not is_primitive(spec[1]):
            raise DebuggerError(f'No symbol "{spec[1]}" in current context.')
        elif form == "function":
            parameters = [self.resolve(inner) for inner in spec[2] if inner != VOID.spec]
            return function_type(self.resolve(spec[1]), parameters)
        elif form in ("pointer", "array", "const"):
            inner = self.resolve(spec[1])
            return inner.types.of((form, inner.spec, *spec[2:]))
        return self.scope.facts.types.of(spec)

    # Operands

    def _type(self, spec: Spec) -> Value:
        self.resolve(spec)
        raise DebuggerError("Attempt to use a type name as an expression")

    def _name(self, name: str) -> Value:
        if name in INTRINSICS and not self.scope.is_global(name):
            type = INTRINSICS[name].type(self.scope.facts.types)
            return Value(self.target, type, address=self.target.memory.place_string(name.encode()))
        return self.scope.lookup(name)

    def _dollar(self, text: str) -> Value:
        return self.scope.dollar(text)

    def _number(self, text: str) -> Value:
        return Value(self.target, *number_literal(text))

    def _character(self, text: str) -> Value:
        return Value(self.target, *character_literal(text))

    def _string(self, pieces: tuple[str, ...]) -> Value:
        return string(self.target, b"".join(unescape(piece[1:-1]) for piece in pieces))

    def _array(self, nodes: tuple[Node, ...]) -> Value:
        elements = [self.history.fetch(self.value(node)) for node in nodes]
        type = elements[0].type
        if any(element.type.size != type.size for element in elements):
            raise DebuggerError("array elements must all be the same size")
        unknown = sum(element.unknown << n * type.size for n, element in enumerate(elements))
        data = b"".join(element.data for element in elements)
        return Value(elements[0].target, type.array(len(elements)), data, unknown=unknown)

    # Reaching into values

    def _dot(self, base: Node, name: str) -> Value:
        return self.value(base).select(name)

    def _arrow(self, base: Node, name: str) -> Value:
        return self.value(base).select(name, "structure pointer")

    def _index(self, base: Node, index: Node) -> Value:
        return self.subscript(self.value(base), index)

    def subscript(self, value: Value, index: Node) -> Value:
        if value.type.kind not in ("array", "pointer"):
            raise DebuggerError(
                f"cannot subscript something of type `{value.type.real}'".replace("`struct ", "`")
            )
        position = php_operand(self.value(index)).integer()
        return value.element(0 if self.dry else position)

    def _dereference(self, operand: Node) -> Value:
        return self.value(operand).dereference()

    def _address_of(self, operand: Node) -> Value:
        value = self.value(operand)
        if value.address is None and operand[0] == "name" and value.store:
            raise DebuggerError(
                f'Address requested for identifier "{operand[1]}" which is in a register.'
            )
        return value.pointer()

    def _repeat(self, first: Node, times: Node) -> Value:
        value, count = self.value(first), self.value(times).integer()
        if value.address is None:
            raise DebuggerError("Only values in memory can be extended with '@'.")
        if count < 1:
            raise DebuggerError(f"Invalid number {count} of repetitions.")
        self.history.check_size(value.type.array(count))
        array = Value(value.target, value.type.array(count), address=value.address)
        array.base = value.base
        return array

    def _typed_memory(self, spec: Spec, address: Node) -> Value:
        return Value(
            self.target, self.resolve(spec), address=ULONG.wrap(self.value(address).integer())
        )

    def _cast(self, spec: Spec, operand: Node) -> Value:
        return cast(self.target, self.resolve(spec), self.value(operand))

    def _size_of(self, operand: Node) -> Value:
        return self._size_of_type(("type_of", operand))

    def _size_of_type(self, spec: Spec) -> Value:
        return number(self.target, INT, self.resolve(spec).size)  # gdb's choice, where C has size_t

    def _align_of_type(self, spec: Spec) -> Value:
        return number(self.target, INT, self.resolve(spec).alignment)

    # Operators

    def _unary(self, symbol: str, operand: Node) -> Value:
        return unary(symbol, self.value(operand))

    def _binary(self, left: Node, symbol: str, right: Node) -> Value:
        return binary(symbol, self.value(left), self.value(right))

    def _logical_and(self, left: Node, right: Node) -> Value:
        return number(self.target, INT, self.truth(left) and self.truth(right))

    def _logical_or(self, left: Node, right: Node) -> Value:
        return number(self.target, INT, self.truth(left) or self.truth(right))

    def _choose(self, condition: Node, if_true: Node, if_false: Node) -> Value:
        return self.value(if_true if self.truth(condition) else if_false)

    def _sequence(self, first: Node, second: Node) -> Value:
        self.value(first)
        return self.value(second)

    def _call(self, callee: Node, nodes: tuple[Node, ...] = ()) -> Value:
        name = callee[1] if callee[0] in ("name", "dollar") else ""
        if name == "$_isvoid" and len(nodes) == 1:
            return number(self.target, INT, self.value(nodes[0]).type.kind == "void")
        if intrinsic := INTRINSICS.get(name):
            if self.dry:
                return Value(self.target, intrinsic.type(self.scope.facts.types).target, address=0)
            return call_intrinsic(intrinsic, [self.value(node) for node in nodes], self.target)
        function = self.value(callee).decayed()
        if function.type.kind != "pointer" or function.type.target.kind != "function":
            raise DebuggerError("Invalid data type for function to be called.")
        if self.dry:
            return Value(self.target, function.type.target.target, address=0)
        return call_function(function, [self.value(node) for node in nodes], self.scope)

    # Assignment

    def _assign(self, left: Node, source: Node) -> Value:
        return self._store(left, self.value(source))

    def _modify(self, left: Node, symbol: str, source: Node) -> Value:
        return self._store(left, binary(symbol[:-1], self.value(left), self.value(source)))

    def _step_before(self, symbol: str, left: Node) -> Value:
        return self._modify(left, symbol, ("number", "1"))

    def _step_after(self, left: Node, symbol: str) -> Value:
        old = self.value(left).copy()
        self._step_before(symbol, left)
        return old

    def _store(self, left: Node, value: Value) -> Value:
        if left[0] == "dollar" and self.history.recall(left[1]) is None:
            return value if self.dry else self._set_variable(left[1][1:], value)
        place = self.value(left)
        if self.dry:
            return place
        if place.frozen:
            raise DebuggerError("Left operand of assignment is not a modifiable lvalue.")
        if not place.is_lvalue:
            raise DebuggerError("Left operand of assignment is not an lvalue.")
        data = place.fitted(self._bytes_for(place, value))
        if place.address is not None and self.scope.stop is None:
            raise MemoryFault(place.address, "the script is not running")
        # Assigning a zval leaves its u2, as ZVAL_COPY_VALUE does.
        keeps_u2 = place.is_zval and place.address is not None
        self.scope.remarks += place.assign(
            data[: place.type.members["u2"].offset] if keeps_u2 else data
        )
        result = Value(
            place.target, place.type, data if place.address is None else None, place.address
        )
        result.parent, result.member = place.parent, place.member
        return result

    def _bytes_for(self, place: Value, value: Value) -> bytes:
        if place.type.kind == value.type.kind == "array" and value.address is None:
            if value.type.size - 1 > place.type.size:
                raise DebuggerError("Too many array elements")
            return value.data[: place.type.size].ljust(place.type.size, b"\0")
        if place.is_zval and not value.is_zval:
            raise DebuggerError(
                "Invalid cast.", "set a member, such as value.lval, or use `php EXPR`"
            )
        converted = self.history.fetch(cast(place.target, place.type, value))
        if converted.unknown:
            raise DebuggerError(f"The value is {converted.absence}.")
        return converted.data

    def _set_variable(self, name: str, value: Value) -> Value:
        if name not in self.history.variables and self.scope.php_variable(name) is not None:
            self.scope.remarks.append(
                f"this convenience variable hides the script's ${name}: `php ${name} = ...` "
                f"changes that, and `unset convenience ${name}` shows it again"
            )
        self.history.variables[name] = self.history.fetch(value)
        return self.history.variables[name]


def _check_tag(declared: Declarations, form: str, tag: str) -> None:
    if (form, tag) in declared.typedefs.values() or declared.tags.get(tag, ("",))[0] == form:
        return
    if tag in declared.tags:
        others = {
            "struct": "class, union or enum",
            "union": "class, struct or enum",
            "enum": "class, struct or union",
        }
        raise DebuggerError(
            f"This context has {others[form]} {tag}, not a{'n' * (form == 'enum')} {form}."
        )
    hint = f"the typedef is {tag}, without `{form}`" if tag in declared.typedefs else None
    raise DebuggerError(f"No {form} type named {tag}.", hint)
