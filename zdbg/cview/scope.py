"""What names mean: C's in the selected engine frame, and `$name` in its PHP frame."""

from __future__ import annotations

from collections.abc import Collection
from typing import Protocol

from zdbg.cview.datatypes.ctype import VOID, CType, function_type
from zdbg.cview.history import ValueHistory
from zdbg.cview.stop import REGISTERS, Stop
from zdbg.cview.syntax.parser import Node, Spec
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value, number, void
from zdbg.errors import DebuggerError


class Evaluating(Protocol):
    def value(self, node: Node) -> Value: ...

    def truth(self, node: Node) -> bool: ...

    def resolve(self, spec: Spec) -> CType: ...


class Scope:
    def __init__(self, target: CTarget, history: ValueHistory, stop: Stop | None = None) -> None:
        """Without a stop, only what is global has a name."""
        self.target = target
        self.facts = target.facts
        self.history = history
        self.stop = stop
        self.frame = stop.frame if stop else None
        #: Whether a name has been found among the frame's own variables.
        self.used_frame = False
        #: Whether PHP's values have been read other than through memory.
        self.used_php = False
        #: What the user should know about the writes that were made, or about a result.
        self.remarks: list[str] = []

    # What a scope that also knows PHP's expressions adds

    def php_evaluator(self, dry: bool) -> Evaluating | None:
        return None

    @property
    def php_functions(self) -> Collection[str]:
        """They only read."""
        return ()

    def is_php_constant(self, name: str) -> bool:
        return False

    # Names

    def local_names(self) -> list[str]:
        return self.frame.names() if self.frame else []

    def global_names(self) -> list[str]:
        facts = self.facts
        names = [*facts.declarations.typedefs, *facts.types.enumerators, *facts.macros]
        return [*names, *self.target.symbols.names()]

    def is_global(self, name: str) -> bool:
        known = name in REGISTERS or name in self.facts.types.enumerators
        return known or self.target.symbols.find(name) is not None

    def lookup(self, name: str) -> Value:
        local = self.frame.variable(name) if self.frame else None
        if local is not None and not (local.unknown and name in REGISTERS):
            self.used_frame = True
            return local
        if self.stop and name in REGISTERS:
            return self.stop.register(name)
        if enum := self.facts.types.enumerators.get(name):
            return number(self.target, enum, enum.enumerators[name])
        if symbol := self.target.symbols.find(name):
            return Value(self.target, symbol.type, address=symbol.address)
        raise self.no_symbol(name, self.local_names())

    def php_variable(self, name: str) -> Value | None:
        return self.stop.php_variable(name) if self.stop else None

    def dollar(self, text: str) -> Value:
        """A value from the history, a convenience variable or one of the script's variables."""
        name, history = text[1:], self.history
        if found := history.recall(text) or history.variable(name) or self.php_variable(name):
            return found
        if name in ("pc", "rip"):
            if self.frame is None:
                raise DebuggerError("No registers.")
            return number(self.target, function_type(VOID, []).pointer, self.frame.pc)
        return void(self.target)

    def no_symbol(self, name: str, local_names: list[str]) -> DebuggerError:
        from difflib import get_close_matches

        from zdbg.cview.facts.later import later_name_note

        if self.php_variable(name) is not None:
            note: str | None = f"the script's variable is ${name}"
        elif name in REGISTERS:
            note = "the script is not running yet: `start` or a breakpoint stops it"
        elif not (note := later_name_note(name, self.facts)):
            known = [*local_names, *self.global_names()]
            alike = [other for other in known if other[:1].lower() == name[:1].lower()]
            near = get_close_matches(name[:100], alike, 3, 0.8)
            note = f"did you mean {' or '.join(near)}?" if near else None
        return DebuggerError(f'No symbol "{name}" in current context.', note)
