"""gdb's `set print` settings."""

from __future__ import annotations

from zdbg.cview.syntax.tokens import integer_literal
from zdbg.errors import DebuggerError

UNLIMITED = 1 << 62


class PrintOptions:
    """The defaults are gdb's."""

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

    def copy(self) -> PrintOptions:
        options = PrintOptions()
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
