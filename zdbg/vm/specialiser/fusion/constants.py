"""The objects that are built into one fused function, and their fields that never change."""

from __future__ import annotations

from typing import Any

from zdbg.vm.structures.function import ArgInfo, InternalFunction, OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.zval import Zval

_FIXED_FIELDS: dict[type, set[str]] = {
    OpArray: {
        "type",
        "fn_flags",
        "num_args",
        "slot_count",
        "vars",
        "this_var",
        "opcodes",
        "arg_info",
        "scope",
        "closure",
        "return_info",
    },
    InternalFunction: {"type", "fn_flags", "num_args", "arg_info", "scope", "closure"},
    ArgInfo: {"pass_by_reference", "type_hint", "class_name"},
    Op: {"extended_value", "opcode"},
    # The debugger can change a literal, and then has all fused code made again.
    Zval: {"type", "value"},
}


class Constants:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._names: dict[int, str] = {}

    def text(self, value: Any) -> str:
        """A number as itself, and an object as a global such as `k3`."""
        if value is None or isinstance(value, bool):
            return str(value)
        if isinstance(value, (int, float)) and abs(value) < float("inf"):
            return f"({value!r})"
        name = self._names.setdefault(id(value), f"k{len(self._names)}")
        self._namespace[name] = value
        return name

    def field(self, name: str, field: str) -> str | None:
        value = self._namespace[name]
        return (
            self.text(getattr(value, field))
            if field in _FIXED_FIELDS.get(type(value), ())
            else None
        )

    def items(self, name: str) -> list[Any] | None:
        """The lists that are built in, such as a function's parameters, never change."""
        value = self._namespace[name]
        return value if type(value) is list else None
