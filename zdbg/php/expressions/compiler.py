"""Compiles the tree of an expression into closures that read PHP's values.

Each method is named after a rule of the grammar. What a `$name`, a bare name, a step or an
operator means can depend on C, so a subclass says that: `conditions.py` and `evaluator.py`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from zdbg.cview.syntax.parser import Node
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.errors import DebuggerError
from zdbg.php.engine import Engine
from zdbg.php.expressions import lookups
from zdbg.php.expressions.functions import FUNCTIONS, check_arguments
from zdbg.php.expressions.literals import path_text, string_literal
from zdbg.php.expressions.lookups import Found, operand_of
from zdbg.php.expressions.operators import Operators, identical
from zdbg.php.operands import Operand, existing, is_object, is_true, type_name
from zdbg.php.paths import Missing
from zdbg.php.values import Class

#: Takes the PHP frame, if there is one.
Reader: TypeAlias = Callable[[Any], Any]

#: What looks like a call of a function.
FUNCTION_NAMES = frozenset((*FUNCTIONS, "isset", "empty"))
STEPS = ("index", "arrow", "nullsafe", "named_property")
_LITERALS = {"true": True, "false": False, "null": None}


def function_called(callee: Node) -> str | None:
    name = callee[1].lstrip("\\") if callee[0] == "name" else None
    return name if name in FUNCTION_NAMES else None


def is_nullsafe(node: Node) -> bool:
    """Whether a `?->` lies among the steps that lead here."""
    return node[0] in STEPS and (node[0] == "nullsafe" or is_nullsafe(node[1]))


def object_title(text: str) -> tuple[bytes, int]:
    name, _, handle = text.partition("#")
    return to_bytes(name), int(handle[:20])


class Compiler:
    def __init__(self, engine: Engine, version: str) -> None:
        self.engine, self.operators = engine, Operators(version)

    def lookup(self, node: Node) -> Reader:
        """Gives what is `Found`, or raises Missing."""
        rule = getattr(self, f"_{node[0]}", None)
        return rule(*node[1:]) if rule else self.other(node)

    def other(self, node: Node) -> Reader:
        raise NotImplementedError

    def operand(self, node: Node, quiet: bool = False) -> Reader:
        """What is missing is null where that is no sign of a mistake, or if it is to be quiet."""
        lookup = self.lookup(node)

        def read(frame: Any) -> Operand:
            try:
                return operand_of(lookup(frame))
            except Missing as missing:
                if quiet or missing.is_null:
                    return None
                raise

        return read

    def truth(self, node: Node) -> Reader:
        read = self.operand(node)
        return lambda frame: is_true(read(frame))

    # Literals

    def _literal(self, word: str) -> Reader:
        value = _LITERALS[word.lower()]
        return lambda _: value

    def _character(self, quoted: str) -> Reader:
        return self._string((quoted,))

    def _string(self, pieces: tuple[str, ...]) -> Reader:
        content = b"".join(map(string_literal, pieces))
        return lambda _: content

    def _list(self, nodes: tuple[Node, ...] = ()) -> Reader:
        readers = [self.operand(node) for node in nodes]
        return lambda frame: {position: read(frame) for position, read in enumerate(readers)}

    def _class_name(self, name: str) -> Reader:
        raise DebuggerError(f"Attempt to use the class name {name} as an expression")

    def _object(self, text: str) -> Reader:
        name, handle = object_title(text)
        return lambda _: lookups.titled_object(self.engine, name, handle, text)

    # Members

    def _nullsafe(self, base: Node, name: str) -> Reader:
        return self.property(base, lambda _: to_bytes(name), path_text(("nullsafe", base, name)))

    def _named_property(self, base: Node, name: Node) -> Reader:
        read, text = self.operand(name), path_text(("named_property", base, name))
        return self.property(base, lambda frame: self.operators.text(read(frame)), text)

    def property(self, base: Node, name: Reader, text: str) -> Reader:
        holder, engine = self.operand(base), self.engine
        return lambda frame: lookups.property_of(engine, frame, holder(frame), name(frame), text)

    def _owner(self, node: Node, text: str) -> Callable[[Any], Class]:
        read = self._class_or_name(node)

        def owner(frame: Any) -> Class:
            found = read(frame)
            if type(found) is bytes:
                return lookups.class_named(self.engine, frame, found, text)
            return found

        return owner

    def _class_or_name(self, node: Node) -> Reader:
        if node[0] == "class_name":
            name = to_bytes(node[1])
            return lambda _: name
        operand = self.operand(node)

        def read(frame: Any) -> Class | bytes:
            if is_object(value := operand(frame)):
                return existing(value).ce
            if type(value) is not bytes:
                raise DebuggerError(f"A class cannot be named by {type_name(value)}.")
            return b"\\" + value.lstrip(b"\\")

        return read

    def _static_property(self, base: Node, dollar: str) -> Reader:
        text = path_text(("static_property", base, dollar))
        owner, name = self._owner(base, text), to_bytes(dollar[1:])
        return lambda frame: lookups.static_property(self.engine, owner(frame), name, text)

    def _class_constant(self, base: Node, word: str) -> Reader:
        text = path_text(("class_constant", base, word))
        owner, name = self._owner(base, text), to_bytes(word)
        if word == "class":
            return lambda frame: owner(frame).name.val
        return lambda frame: lookups.class_constant(self.engine, owner(frame), name, text)

    # Operators

    def _instanceof(self, subject: Node, wanted: Node) -> Reader:
        read, kind = self.operand(subject), self._class_or_name(wanted)

        def is_instance(frame: Any) -> bool:
            found = kind(frame)
            name = found if type(found) is bytes else b"\\" + found.name.val
            return lookups.is_instance(self.engine, frame, read(frame), name)

        return is_instance

    def _php_comparison(self, first: Node, symbol: str, second: Node) -> Reader:
        left, right = self.operand(first), self.operand(second)
        if symbol == "<=>":
            return lambda frame: self.operators.compare(left(frame), right(frame))
        wanted = symbol == "==="
        return lambda frame: identical(left(frame), right(frame)) == wanted

    def _coalesce(self, first: Node, second: Node) -> Reader:
        return self._either(first, second, lambda value: value is not None, quiet=True)

    def _first_true(self, first: Node, second: Node) -> Reader:
        return self._either(first, second, is_true, quiet=False)

    def _either(self, first: Node, second: Node, will_do: Reader, quiet: bool) -> Reader:
        left, right = self.lookup(first), self.lookup(second)

        def read(frame: Any) -> Found:
            try:
                if will_do(operand_of(found := left(frame))):
                    return found
            except Missing as missing:
                if not (quiet or missing.is_null):
                    raise
            return right(frame)

        return read

    def _choose(self, condition: Node, first: Node, second: Node) -> Reader:
        holds, left, right = self.truth(condition), self.lookup(first), self.lookup(second)
        return lambda frame: left(frame) if holds(frame) else right(frame)

    def _logical_and(self, first: Node, second: Node) -> Reader:
        left, right = self.truth(first), self.truth(second)
        return lambda frame: left(frame) and right(frame)

    def _logical_or(self, first: Node, second: Node) -> Reader:
        left, right = self.truth(first), self.truth(second)
        return lambda frame: left(frame) or right(frame)

    def call(self, name: str, nodes: tuple[Node, ...]) -> Reader:
        readers = [self.operand(node, quiet=name not in FUNCTIONS) for node in nodes]
        if name in FUNCTIONS:
            check_arguments(name, len(nodes))
            body, operators = FUNCTIONS[name], self.operators
            return lambda frame: body(operators, *[read(frame) for read in readers])
        if not nodes or (name == "empty" and len(nodes) > 1):
            raise DebuggerError(f"Too {'many' if nodes else 'few'} arguments to {name}().")
        if name == "empty":
            return lambda frame: not is_true(readers[0](frame))
        return lambda frame: all(read(frame) is not None for read in readers)
