"""A condition on a handler, compiled once if it is all integers and pointers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from zdbg.cview.datatypes.ctype import CType
from zdbg.cview.expressions.evaluator import Evaluator
from zdbg.cview.expressions.operators import COMPARISONS, INTEGER_OPERATORS, promoted
from zdbg.cview.scope import Scope
from zdbg.cview.syntax.parser import Node
from zdbg.errors import DebuggerError
from zdbg.targets.native.c.operands import fetch
from zdbg.targets.native.c.symbols import NativeSymbol
from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.process.events import Opline

#: After a DebuggerError the general evaluator must decide, and give the message if any.
Number: TypeAlias = Callable[[Opline], int]


class _TooHard(DebuggerError):
    def __init__(self) -> None:
        super().__init__("The condition needs the general evaluator.")


def compile_for_handler(
    tree: Node, target: NativeCTarget, scope: Scope, handler: NativeSymbol | None
) -> Number | None:
    """`scope` is that of a stop in the handler, and tells the types."""
    try:
        return _Compiler(target, scope, handler).number(tree)
    except (DebuggerError, RecursionError):
        return None


class _Compiler:
    def __init__(self, target: NativeCTarget, scope: Scope, handler: NativeSymbol | None) -> None:
        self._target, self._scope = target, scope
        self._operands = handler.definition.operands if handler and handler.definition else ()

    def _type(self, node: Node) -> CType:
        return Evaluator(self._scope, dry=True).value(node).type

    def number(self, node: Node) -> Number:
        type = self._type(node)
        if type.kind == "array":
            return self._address(node)
        if not (type.is_integer or type.kind == "pointer"):
            raise _TooHard
        match node:
            case ("number" | "character" | "size_of" | "size_of_type", _):
                return self._constant(node)
            case ("name", name) if name in self._target.facts.types.enumerators:
                return self._constant(node)
            case ("name", "execute_data"):
                return lambda at: at.execute_data
            case ("name", "opline"):
                return lambda at: at.opline
            case ("name", name) if name in self._scope.local_names():
                return self._operand(name)
            case ("address_of", operand):
                return self._address(operand)
            case ("cast", _, operand) if not type.is_bool:
                inner = self.number(operand)
                return lambda at: type.wrap(inner(at))
            case ("unary", "!", operand):
                inner = self.number(operand)
                return lambda at: not inner(at)
            case ("unary", "-" | "~" as symbol, operand):
                inner, less = self.number(operand), symbol == "~"
                return lambda at: type.wrap(-inner(at) - less)
            case ("logical_and", first, second):
                left, right = self.number(first), self.number(second)
                return lambda at: bool(left(at) and right(at))
            case ("logical_or", first, second):
                left, right = self.number(first), self.number(second)
                return lambda at: bool(left(at) or right(at))
            case ("binary", first, symbol, second):
                return self._binary(first, symbol, second, type)
        address, read, size, signed = self._address(node), self._read, type.size, type.signed
        return lambda at: int.from_bytes(read(address(at), size), "little", signed=signed)

    def _read(self, address: int, size: int) -> bytes:
        return self._target.memory.read(address, size)[0]

    def _constant(self, node: Node) -> Number:
        number = Evaluator(self._scope).value(node).integer()
        return lambda _: number

    def _operand(self, name: str) -> Number:
        target, operands = self._target, [it for it in self._operands if it.variable == name]

        def address(at: Opline) -> int:
            for operand in operands:
                if found := fetch(target, operand, at.execute_data, at.opline):
                    return found
            raise _TooHard

        return address

    def _address(self, node: Node) -> Number:
        match node:
            case ("dereference", pointer):
                return self.number(pointer)
            case ("index", base, index):
                return self._advanced(base, self.number(index))
            case ("dot" | "arrow", base, name):
                type = self._type(base)
                struct = type if type.has_members else type.target
                member = struct.members.get(name) if struct.has_members else None
                if member and not member.width:
                    start = self._address(base) if type.has_members else self.number(base)
                    offset = member.offset
                    return lambda at: start(at) + offset
            case ("name", name) if name not in self._scope.local_names():
                if symbol := self._target.symbols.find(name):
                    address = symbol.address
                    return lambda _: address
        raise _TooHard

    def _advanced(self, pointer: Node, count: Number) -> Number:
        start, step = self.number(pointer), self._type(pointer).target.size or 1
        return lambda at: start(at) + step * count(at)

    def _binary(self, first: Node, symbol: str, second: Node, type: CType) -> Number:
        left, right = self.number(first), self.number(second)
        types = self._type(first), self._type(second)
        if "array" in (types[0].kind, types[1].kind):
            raise _TooHard
        if symbol not in COMPARISONS and not (types[0].is_integer and types[1].is_integer):
            if not types[1].is_integer:
                raise _TooHard
            moved = self._advanced(first, right if symbol == "+" else lambda at: -right(at))
            return lambda at: type.wrap(moved(at))
        if symbol in ("<<", ">>"):
            shift = INTEGER_OPERATORS[symbol]
            return lambda at: type.wrap(shift(left(at), right(at)))
        wrap = promoted(*types).wrap
        if compare := COMPARISONS.get(symbol):
            return lambda at: compare(wrap(left(at)), wrap(right(at)))
        calculate = INTEGER_OPERATORS[symbol]
        return lambda at: wrap(calculate(wrap(left(at)), wrap(right(at))))
