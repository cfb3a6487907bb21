"""The arguments and results of an engine function, in PHP's terms, where its type is known."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.php.explain.tracing import ARGUMENT_WIDTH, RESULT_NAMES
from zdbg.php.names import class_name, function_label, function_name, quoted
from zdbg.php.text import php_text
from zdbg.php.values import Pointer
from zdbg.targets.native.c.parameters import parameters_at_entry, return_value
from zdbg.targets.native.c.symbols import UNKNOWN_FUNCTION
from zdbg.targets.native.focus import Focus
from zdbg.targets.native.process.events import Returned
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class
from zdbg.targets.native.values.functions import Function
from zdbg.targets.native.values.zvals import Zval, counted_at

_COUNTED = "_zend_string", "_zend_array", "_zend_object", "_zend_reference", "_zend_refcounted"
_UNTOLD = "buf", "buffer", "cache_slot"
_LENGTHS = "len", "length", "str_length", "size"


class Arguments:
    def __init__(
        self, focus: Focus, names: dict[Zval, str], result: Zval | None, copies: dict[Any, Any]
    ) -> None:
        self._c, self._engine, self._memory = focus.c, focus.engine, focus.engine.memory
        self._names, self._result, self._copies = names, result, copies

    def at_entry(self, name: str) -> tuple[str, Callable[[Returned], list[str]]]:
        """Their text, and what will tell of the results."""
        symbol = self._c.symbols.find(name)
        if symbol is None or symbol.type is UNKNOWN_FUNCTION:
            return "...", lambda _: []
        given = parameters_at_entry(self._c, symbol)
        length = next((given[it].integer() for it in _LENGTHS if _is_int(given.get(it))), None)
        outputs = {n: z for n, it in given.items() if (z := self._output(name, n, it)) is not None}
        texts = {
            n: self._names.get(outputs[n], "<out>") if n in outputs else self._text(it, length)
            for n, it in given.items()
            if n not in _UNTOLD
        }
        if "error" in name and _is_int(given.get("type")):
            texts["type"] = self._level(given["type"].integer())
        source = given["source"].integer() if name == "zend_array_dup" else 0

        def results(returned: Returned) -> list[str]:
            if source:
                self._copies[Array(self._memory, returned.value)] = Array(self._memory, source)
            told = [
                f"*{n} = {php_text(z, ARGUMENT_WIDTH)}"
                for n, z in outputs.items()
                if n != "rv" or returned.value == z.address
            ]
            return self._returned(return_value(self._c, symbol.type.target, returned)) + told

        told = ", ".join(f"{n}={text}" for n, text in texts.items() if text)
        return told or "..." * bool(symbol.type.parameters), results

    def _output(self, function: str, name: str, value: Value) -> Zval | None:
        """What such a zval holds before the call is stale."""
        z = Zval(self._memory, value.integer()) if _tag(value) == "_zval_struct" else None
        is_result = z == self._result and not name.startswith("op")
        is_output = is_result or name in RESULT_NAMES or name == "arg" and "_init" in function
        return z if z and z.address and is_output else None

    def _returned(self, value: Value) -> list[str]:
        if _tag(value) == "_zval_struct" and value.integer():
            z = Zval(self._memory, value.integer())
            return [f"returns {self._names.get(z, 'a zval')} holding {php_text(z, ARGUMENT_WIDTH)}"]
        return [f"returns {text}"] if (text := self._text(value, None)) else []

    def _text(self, value: Value, length: int | None) -> str:
        """Empty for what means nothing to a script."""
        type = value.type
        if type.kind == "pointer":
            try:
                return self._pointee(value, length) if value.integer() else "NULL"
            except DebuggerError:
                return ""
        if type.kind == "void" or type.has_members or type.kind == "array":
            return ""
        if type.is_bool:
            return str(bool(value.integer())).lower()
        number = value.number()
        named = (name for name, it in type.enumerators.items() if it == number)
        return next(named, str(number)) if type.kind == "enum" else str(number)

    def _pointee(self, value: Value, length: int | None) -> str:
        memory, address, tag = self._memory, value.integer(), _tag(value)
        if tag == "_zval_struct":
            text, name = php_text(z := Zval(memory, address), ARGUMENT_WIDTH), self._names.get(z)
            return f"{name} {text}" if name else text
        if address == self._engine.globals.address:
            return "<the global variables>"
        if tag in _COUNTED:
            return self._counted(address)
        if tag == "_zend_class_entry":
            return class_name(Class(memory, address))
        if tag in ("_zend_function", "_zend_op_array"):
            return function_label(Function(memory, address))
        if tag == "_zend_execute_data":
            return self._frame(address)
        if value.type.target.is_char:
            most = 2 * ARGUMENT_WIDTH
            if length is None:
                return quoted(value.c_string(most + 1), most)
            return quoted(memory.read(address, min(length, most + 1)), most)
        return ""

    def _counted(self, address: int) -> str:
        """A table of the engine's holds no zvals, and a value about to be freed has no count."""
        value = counted_at(self._memory, address)
        if isinstance(value, Array) and any(z.type_name == "IS_PTR" for _, z in _first(value)):
            value = None
        return php_text(Pointer(value), ARGUMENT_WIDTH) if value else f"{address:#x}"

    def _frame(self, address: int) -> str:
        frame = self._engine.frame_at(address)
        if frame.runs_php or frame.func is None:
            return f"<frame of {function_label(frame.op_array)}>"
        texts = [php_text(z, ARGUMENT_WIDTH) for z in frame.arguments()[:5]]
        texts[4:] = ["..."] * (len(texts) > 4)
        return f"<frame of {function_name(frame.func)}({', '.join(texts)})>"

    def _level(self, bit: int) -> str:
        constants = self._c.facts.constants.items()
        return next((n for n, it in constants if n.startswith("E_") and it == bit), str(bit))


def _first(array: Array) -> list[tuple[object, Zval]]:
    return [it for it in [next(array.items(), None)] if it]


def _is_int(value: Value | None) -> bool:
    return value is not None and value.type.kind == "int"


def _tag(value: Value) -> str:
    return (value.type.target.tag or "") if value.type.kind == "pointer" else ""
