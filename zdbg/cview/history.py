"""The values that the user has printed or named: `$1`, `$$` and convenience variables."""

from __future__ import annotations

from typing import Any

from zdbg.cview.datatypes.ctype import INT, CType
from zdbg.cview.departed import Departed
from zdbg.cview.options import PrintOptions
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value, number, void
from zdbg.errors import DebuggerError


class ValueHistory:
    """It outlives runs and engines, and can be pickled."""

    def __init__(self, target: CTarget) -> None:
        self.target = target
        self.values: list[Value] = []
        self.variables: dict[str, Value] = {}
        self.options = PrintOptions()
        #: Where `x` goes on, and the format, size and count that it last used.
        self.examining: tuple[int | None, str, str, int] = None, "x", "w", 1

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"target": Departed(self.target.facts)}

    def attach(self, target: CTarget) -> None:
        """Goes on with another target. Values of another version keep their own types.

        Their addresses mean nothing there, so only numbers and strings come along in full.
        """
        if target.facts is not self.target.facts:
            self.examining = None, *self.examining[1:]
        self.target = target
        for value in (*self.values, *self.variables.values()):
            element = value.type.target if value.type.kind == "array" else value.type
            if value.target.facts is target.facts:
                value.target = target
            elif element.kind in ("int", "float", "void"):
                value.target, value.address, value.base = target, None, None
            else:
                value.target = Departed(value.target.facts)

    def adopt(self, other: ValueHistory) -> None:
        """Takes over the contents of a history that has come from another process."""
        target = self.target
        vars(self).update(vars(other))
        self.attach(target)

    def fetch(self, value: Value) -> Value:
        """A snapshot of a value, unless it is larger than the user allows."""
        self.check_size(value.type)
        return value.copy()

    def check_size(self, type: CType) -> None:
        if type.size > self.options.max_value_size:
            subject = f"value of type `{type}'" if type.form == "typedef" else "value"
            raise DebuggerError(
                f"{subject} requires {type.size} bytes, which is more than max-value-size"
            )

    def remember(self, value: Value) -> int:
        """Enters a value in the history, and gives its number."""
        self.values.append(self.fetch(value))
        return len(self.values)

    def recall(self, name: str) -> Value | None:
        """What `$`, `$$`, `$7` or `$$2` stands for. None for any other name."""
        digits = name.lstrip("$")
        if digits and not (digits.isascii() and digits.isdigit() and len(digits) < 19):
            return None
        if name.startswith("$$") or not int(digits or 0):
            return self._count_back(int(digits or len(name) - 1))
        if int(digits) > len(self.values):
            raise DebuggerError(f"History has not yet reached ${int(digits)}.")
        return self.values[int(digits) - 1].copy()

    def _count_back(self, distance: int) -> Value:
        if distance < len(self.values):
            return self.values[-1 - distance].copy()
        if not distance:
            return void(self.target)
        if not self.values:
            raise DebuggerError("History is empty.")
        if len(self.values) == 1:
            raise DebuggerError("There is only one value in the history.")
        raise DebuggerError(f"History does not go back to $${distance}.")

    def variable(self, name: str) -> Value | None:
        """A convenience variable, whose members can be assigned to. An array stays in memory."""
        if (held := self.variables.get(name)) is None:
            return None
        value = Value(
            held.target,
            held.type,
            held.data,
            held.address if held.type.kind in ("array", "function") else None,
            held.unknown,
        )

        def store(offset: int, data: bytes) -> None:
            changed = held.data[:offset] + data + held.data[offset + len(data) :]
            self.variables[name] = Value(held.target, held.type, changed, unknown=held.unknown)

        value.store = store
        return value

    def set_integer(self, name: str, value: int) -> None:
        self.variables[name] = number(self.target, INT, value)

    def unset(self, name: str) -> bool:
        return self.variables.pop(name, None) is not None
