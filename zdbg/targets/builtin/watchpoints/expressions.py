"""A watched expression: which fields it depends on, and a quick way to see if it has changed."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from zdbg.cview.datatypes.ctype import INT
from zdbg.cview.expressions.effects import check_only_reads
from zdbg.cview.expressions.evaluator import evaluate
from zdbg.cview.scope import Scope
from zdbg.cview.value import Value, absent
from zdbg.errors import DebuggerError, MemoryFault
from zdbg.targets.builtin.c.frames import EngineFrame
from zdbg.targets.builtin.memory.access import Leaf, ask, assemble, trails
from zdbg.targets.builtin.memory.blocks import Block
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.arrays import Buckets
from zdbg.targets.watchers import pinned_text

#: The snapshot of an expression that cannot be evaluated at the moment.
UNREADABLE = "<unreadable>"


class Watched:
    """The expression is evaluated again only when something that steers it has changed."""

    def __init__(self, text: str, scope: Scope, location: bool) -> None:
        check_only_reads(text, scope, "A watched expression")
        self._scope = scope = copy(scope)
        scope.used_frame = scope.used_php = False
        self._text = text
        self._location = location
        self._leaves: list[Leaf] = []
        self._blocks: list[Block] = []
        self._steering: list[Leaf] = []
        self._result: Value | None = None
        #: The frame whose variables the expression uses, if any.
        self.frame: EngineFrame | None = None
        #: For a location: an expression for it that means the same in every frame.
        self.pinned_text = text
        if location:
            self._text = self.pinned_text = pinned_text(evaluate(text, scope))
            scope.used_php = False
        try:
            self._resolve()
        except MemoryFault:
            if location:
                raise
        if scope.used_frame and not location and isinstance(scope.frame, EngineFrame):
            self.frame = scope.frame
        self._uses_variables = not location and (self.frame is not None or "$" in text)
        self._context = self._surroundings()

    def owners(self) -> list[object]:
        """The engine's objects whose attributes it reads."""
        return self._owners

    def _resolve(self) -> None:
        trail: list[tuple[Block, list[Leaf]]] = []
        trails.append(trail)
        try:
            result = evaluate(self._text, self._scope)
            steps, in_memory = len(trail), not result.is_loaded
            self._scope.history.fetch(result)
        except DebuggerError:
            if not self._location:
                self._follow(None, trail, len(trail))
            raise
        finally:
            trails.pop()
        self._follow(result, trail, steps if in_memory else len(trail))

    def _follow(
        self, result: Value | None, trail: list[tuple[Block, list[Leaf]]], steps: int
    ) -> None:
        self._result = result
        self._blocks = [block for block, _ in trail if type(block).shape is not Block.shape]
        self._steering = [leaf for _, found in trail[:steps] for leaf in found]
        self._leaves = [leaf for _, found in trail[steps:] for leaf in found]
        self._snapshot = self._reader()
        found = [*self._steering, *self._leaves]
        #: Whether it can change without a write to an attribute of one of its owners.
        self.polled = result is None or not all(field.stored for _, _, field, _ in found)
        self.polled |= self._scope.used_php
        owners = [owner for _, _, field, owner in found if field.stored]
        owners += [block.ht for block in self._blocks if isinstance(block, Buckets)]
        self._owners = list({id(o): o for o in owners if type(o).__module__ != "builtins"}.values())

    def _reader(self) -> Callable[[], object]:
        result = self._result
        if result is None or not self._leaves:
            fixed = result.data if result else UNREADABLE
            return lambda: fixed
        if len(self._leaves) > 1 or not result.type.is_scalar or result.type.is_char:
            return lambda: self.value().data
        start, _, field, owner = self._leaves[0]
        get, shift = field.get, 8 * ((result.address or 0) - start)
        mask = (1 << 8 * result.type.size) - 1

        def read() -> int:
            try:
                thing = get(owner)
            except AttributeError:
                return 0
            if type(thing) is int:
                return thing >> shift & mask
            return int.from_bytes(self.value().data, "little")

        return read

    def _surroundings(self) -> list[object]:
        """All that decides where the expression leads."""
        found = [block.shape() for block in self._blocks]
        for _, _, field, owner in self._steering:
            found.append(_identity(ask(field, owner)))
        if self._uses_variables:
            found += self._scope.history.variables.values()
            found += self.frame.python_frame.f_locals.values() if self.frame else ()
        return found

    def read(self) -> object:
        """Something that compares equal for as long as the value stays the same."""
        steps_in_php = self._scope.used_php  # they leave no trail
        if self._blocks or self._steering or self._uses_variables or steps_in_php:
            if steps_in_php or self._surroundings() != self._context:
                try:
                    self._resolve()
                except DebuggerError:
                    pass
                self._context = self._surroundings()
        return self._snapshot()

    def value(self) -> Value:
        """The value now. A count that has just reached zero can still be read this way."""
        result = self._result
        if result is None:
            return absent(self._scope.target, INT, "", UNREADABLE.strip("<>"))
        if not self._leaves or result.address is None:
            return result
        data, unknown = assemble(self._leaves, result.address, result.type.size)
        value = Value(result.target, result.type, data, result.address, unknown)
        value.parent, value.member = result.parent, result.member
        return value


def _identity(thing: object) -> object:
    """A block is made anew each time that it is asked for."""
    return space.address_of(thing) if isinstance(thing, Block) else thing
