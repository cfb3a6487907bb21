"""How a compiled condition gets at a frame's locals, at `$name` and at fixed addresses."""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType
from typing import Any

from zdbg.cview.expressions.evaluator import Evaluator
from zdbg.cview.history import ValueHistory
from zdbg.cview.syntax.parser import Node
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.cview.value import Value
from zdbg.targets.builtin.c.stop import scope_at
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.c.values import to_python
from zdbg.targets.builtin.conditions.shortcuts import TooHard, give_up, integer_getter
from zdbg.targets.builtin.memory.access import Leaf, leaves_at, live_block, trails
from zdbg.targets.builtin.memory.blocks import Block
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval

#: Takes the Python frame, the PHP frame and the value history.
Reader = Callable[[Any, Any, ValueHistory], Any]


def register_value(name: str, frame: FrameType | None, execute_data: Any) -> Any:
    if frame is not None and name in frame.f_code.co_varnames:
        if (held := frame.f_locals.get(name)) is not None:
            return held
    return (execute_data if name == "execute_data" else execute_data.opline) or give_up(
        execute_data
    )


def local_value(held: Any) -> Any:
    if isinstance(held, (list, tuple, dict, str)) or (type(held) is int and held < 0):
        raise TooHard
    return held


def dollar_reader(
    text: str, of_zval: Callable[[Zval], Any], of_value: Callable[[Value], Any]
) -> Reader:
    """A convenience variable, or else the script's."""
    name, php_name = text[1:], to_bytes(text[1:])
    if not name.isidentifier():
        raise TooHard
    place: list[Any] = [None, 0]  # the function that was last seen, and the variable's slot in it

    def read(f: FrameType | None, x: Any, w: ValueHistory) -> Any:
        if name in w.variables:
            return of_value(w.variables[name])
        if x.func is not place[0]:
            names = [variable.val for variable in x.func.vars]
            if php_name not in names:
                raise TooHard
            place[:] = x.func, names.index(php_name)
        return of_zval(x.slots[place[1]])

    return read


class Pointees:
    """What a convenience variable holds, worked out again only when it or its block changes."""

    def __init__(self, saw_unsigned: list[bool]) -> None:
        self.saw_unsigned = saw_unsigned
        self.value: Value | None = None

    def convert(self, value: Value) -> Any:
        if value.type.kind != "pointer":
            self.saw_unsigned[0] |= not value.type.signed
            return value.number() if value.type.is_scalar else give_up(value)
        if (
            value is not self.value
            or self.block.shape() != self.shape
            or self.block.gone(self.offset)
        ):
            if value.target is not c_target():
                raise TooHard
            self.block: Block = live_block(value.integer())
            self.shape: object = self.block.shape()
            self.offset: int = value.integer() - self.block.address
            self.thing = to_python(value)
            # Another frame may come to lie at a frame's address.
            self.value = None if isinstance(self.thing, ExecuteData) else value
        return self.thing


_PLACE_NODES = ("dot", "arrow", "dereference", "address_of", "index", "binary", "cast", "number")


def _variables_in(node: Node) -> list[str]:
    """The convenience variables that alone decide which place an expression names."""
    if node[0] == "dollar" and node[1][1:].isidentifier():
        return [node[1][1:]]
    if node[0] not in _PLACE_NODES:
        raise TooHard
    children = node[2:] if node[0] == "cast" else node[1:]
    return [name for child in children if isinstance(child, tuple) for name in _variables_in(child)]


class FixedPlace:
    """Reads an integer such as `*$count` or `*(zend_long *)0x7ffff7a14090` from its field."""

    def __init__(self, node: Node, saw_unsigned: list[bool]) -> None:
        self.node, self.saw_unsigned = node, saw_unsigned
        self.names = _variables_in(node)
        self.variables: list[Value] | None = None
        self.block, self.offset, self.shape = Block(), 0, object()

    def read(
        self, frame: FrameType | None, execute_data: ExecuteData | None, history: ValueHistory
    ) -> int:
        variables = [history.variables[name] for name in self.names]
        if variables != self.variables or self.block.shape() != self.shape:
            self._resolve(history)
            self.variables = variables
        if self.block.gone(self.offset):
            raise TooHard
        return self.get(self.owner)

    def _resolve(self, history: ValueHistory) -> None:
        self.variables = None
        trail: list[tuple[Block, list[Leaf]]] = []
        trails.append(trail)
        try:
            place = Evaluator(scope_at(history, None, None)).value(self.node)
        finally:
            trails.pop()
        if (
            trail
            or place.address is None
            or not place.type.is_integer
            or place.target is not c_target()
        ):
            raise TooHard
        self.block = live_block(place.address)
        self.offset, self.shape = place.address - self.block.address, self.block.shape()
        found = leaves_at(self.block, place.address, place.type.size)
        start, size, field, self.owner = found[0]
        # Another frame may come to lie at a frame's address.
        if len(found) > 1 or place.type.size > size or isinstance(self.owner, ExecuteData):
            raise TooHard
        self.saw_unsigned[0] |= place.type.size >= 4 and not place.type.signed
        self.get = integer_getter(field.get, 8 * (place.address - start), place.type)
