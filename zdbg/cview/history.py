"""What the user has built up while looking: value history, convenience variables and options."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.cview.datatypes.ctype import INT, CType
from zdbg.cview.syntax.tokens import integer_literal
from zdbg.cview.value import Value, number, restored, void
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.memory.access import assemble, leaves
from zdbg.targets.builtin.memory.blocks import Record
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.zvals import ZVAL
from zdbg.vm.values.zval import Zval

UNLIMITED = 1 << 62


class Options:
    """gdb's `set print` settings, with its defaults."""

    def __init__(self) -> None:
        self.pretty = False
        self.array = False
        self.array_indexes = False
        self.null_stop = False
        self.address = True
        self.symbol = True
        self.union = True
        self.elements = 200
        self.repeats = 10
        self.max_depth = 20
        self.max_value_size = 65536
        self.output_radix = 10

    def change(self, name: str, text: str) -> None:
        """Sets an option from what the user has typed."""
        setattr(
            self,
            name,
            _switch(text) if isinstance(getattr(self, name), bool) else _limit(name, text),
        )

    def text(self, name: str) -> str:
        value = getattr(self, name)
        if isinstance(value, bool):
            return "on" if value else "off"
        return (
            "unlimited" if value == UNLIMITED else f"{value}{' bytes' * (name == 'max_value_size')}"
        )

    def copy(self) -> Options:
        options = Options()
        vars(options).update(vars(self))
        return options


def _switch(text: str) -> bool:
    if text not in ("", "on", "1", "yes", "enable", "off", "0", "no", "disable"):
        raise DebuggerError('"on" or "off" expected.')
    return text in ("", "on", "1", "yes", "enable")


def _limit(name: str, text: str) -> int:
    if not text:
        raise DebuggerError('Argument required (integer to set it to, or "unlimited").')
    if name == "output_radix":
        if text not in ("8", "10", "16"):
            raise DebuggerError(
                f"Unsupported output radix ``decimal {text}''; output radix unchanged."
            )
        return int(text)
    if "unlimited".startswith(text) or text == ("-1" if name.startswith("max") else "0"):
        return UNLIMITED
    if text.startswith("-"):
        raise DebuggerError(f"integer {text} out of range")
    if not text[0].isdigit():
        raise DebuggerError(f'No symbol "{text}" in current context.')
    return min(max(integer_literal(text)[0], 16 * (name == "max_value_size")), UNLIMITED)


class Workspace:
    def __init__(self) -> None:
        self.history: list[Value] = []
        self.variables: dict[str, Value] = {}
        self.options = Options()
        #: Where `x` goes on, and the format, size and count that it last used.
        self.examining: tuple[int | None, str, str, int] = None, "x", "w", 1
        #: The debugger fills these. The first is called before any change to the engine.
        self.before_write: Callable[[], None] = lambda: None
        self.call_engine: Callable[..., Any] = lambda function, *arguments: function(*arguments)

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
        self.history.append(self.fetch(value))
        return len(self.history)

    def remember_zval(self, z: Zval) -> int:
        data, _ = assemble(leaves(Record(ZVAL, z), 0, 0, 16), 0, 16)
        return self.remember(Value(ZVAL.type, data))

    def recall(self, name: str) -> Value | None:
        """What `$`, `$$`, `$7` or `$$2` stands for. None for any other name."""
        digits = name.lstrip("$")
        if digits and not (digits.isascii() and digits.isdigit() and len(digits) < 19):
            return None
        if name.startswith("$$") or not int(digits or 0):
            return self._count_back(int(digits or len(name) - 1))
        if int(digits) > len(self.history):
            raise DebuggerError(f"History has not yet reached ${int(digits)}.")
        return self.history[int(digits) - 1].copy()

    def _count_back(self, distance: int) -> Value:
        if distance < len(self.history):
            return self.history[-1 - distance].copy()
        if not distance:
            return void()
        if not self.history:
            raise DebuggerError("History is empty.")
        if len(self.history) == 1:
            raise DebuggerError("There is only one value in the history.")
        raise DebuggerError(f"History does not go back to $${distance}.")

    def variable(self, name: str) -> Value | None:
        """A convenience variable, whose members can be assigned to. An array stays in memory."""
        if (held := self.variables.get(name)) is None:
            return None
        value = Value(
            held.type,
            held.data,
            held.address if held.type.kind in ("array", "function") else None,
            held.unknown,
        )

        def store(offset: int, data: bytes) -> None:
            changed = held.data[:offset] + data + held.data[offset + len(data) :]
            self.variables[name] = Value(held.type, changed, unknown=held.unknown)

        value.store = store
        return value

    def set_integer(self, name: str, value: int) -> None:
        self.variables[name] = number(INT, value)

    def unset(self, name: str) -> bool:
        return self.variables.pop(name, None) is not None

    def export(self) -> dict[str, Any]:
        """Plain data, for another process."""
        return {
            "history": [value.export() for value in self.history],
            "variables": {name: value.export() for name, value in self.variables.items()},
            "options": dict(vars(self.options)),
            "examining": self.examining,
            "addresses": (dict(space.side), space.side_top),
        }

    def restore(self, data: dict[str, Any]) -> None:
        self.history = [restored(*value) for value in data["history"]]
        self.variables = {name: restored(*value) for name, value in data["variables"].items()}
        vars(self.options).update(data["options"])
        self.examining = data["examining"]
        space.side, space.side_top = dict(data["addresses"][0]), data["addresses"][1]

    def forget_process(self) -> None:
        space.forget()
