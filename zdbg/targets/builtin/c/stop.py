"""The built-in engine at a stop: its registers, the script's variables, and calls."""

from __future__ import annotations

from typing import Any

from zdbg.cview.datatypes.ctype import VOID
from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.cview.syntax.tokens import to_bytes, to_text
from zdbg.cview.target import Function
from zdbg.cview.value import Value, void
from zdbg.errors import DebuggerError, MemoryFault
from zdbg.php.variables import find_variable
from zdbg.targets.builtin.c.declared import value_of
from zdbg.targets.builtin.c.frames import EngineFrame
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.c.values import from_python, to_python
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.targets.builtin.facts.table import named
from zdbg.targets.builtin.symbols.functions import EngineFunction, code_symbol, find_function
from zdbg.targets.builtin.symbols.signatures import parameter_annotations, type_of_local
from zdbg.vm.globals import EG
from zdbg.vm.structures.frame import ExecuteData


def scope_at(
    history: ValueHistory, frame: EngineFrame | None, execute_data: ExecuteData | None
) -> Scope:
    is_stopped = frame is not None or execute_data is not None
    return Scope(c_target(), history, BuiltinStop(frame, execute_data) if is_stopped else None)


class BuiltinStop:
    def __init__(self, frame: EngineFrame | None, execute_data: ExecuteData | None) -> None:
        self.frame = frame
        self._execute_data = execute_data

    def register(self, name: str) -> Value:
        frame = self._execute_data or EG.current_execute_data
        while name == "opline" and frame is not None and not frame.runs_php:
            frame = frame.prev_execute_data
        held = frame if name == "execute_data" else getattr(frame, "opline", None)
        return from_python(c_target(), type_of_local(name, None), held)

    def php_frame(self) -> Value:
        return from_python(c_target(), named("zend_execute_data *"), self._execute_data)

    def php_variable(self, name: str) -> Value | None:
        frame = self._execute_data
        if (cell := find_variable(BuiltinEngine(), frame, to_bytes(name))) is not None:
            return from_python(c_target(), named("zval *"), cell).dereference()
        return self.php_frame()["This"] if name == "this" and frame and frame.this else None

    def php_names(self) -> list[str]:
        frame = self._execute_data
        return (
            [to_text(name.val) for name in frame.op_array.vars] if frame and frame.runs_php else []
        )

    def callee(self, address: int) -> EngineFunction:
        name, offset = code_symbol(address) or ("", 0)
        function = None if offset else find_function(name)
        if function is None or function.kind != "function" or _positions(function) is None:
            raise DebuggerError("zdbg cannot call that function.", "`php EXPR` runs PHP code")
        return function

    def call(self, function: Function, arguments: list[Value]) -> Value:
        target, callee = c_target(), self.callee(function.address)
        annotations = parameter_annotations(callee.function).values()
        pairs = zip(_positions(callee) or (), annotations, strict=True)
        passed = [_passed(arguments[position], annotation) for position, annotation in pairs]
        result, type = target.call_engine(callee.function, *passed), function.type.target
        if callee.prototype:
            result = value_of(callee.prototype.result, {"result": result})
        return void(target) if type is VOID else from_python(target, type, result)


def _positions(function: EngineFunction) -> list[int] | None:
    """Which of C's arguments each of Python's is. None if one of them is none of C's."""
    names = list(parameter_annotations(function.function))
    prototype = function.prototype
    sources = [it.source for it in prototype.parameters.values()] if prototype else names
    return [sources.index(name) for name in names] if set(names) <= set(sources) else None


def _passed(value: Value, annotation: str) -> Any:
    passed = to_python(value)
    if passed is None and not annotation.endswith("None"):
        raise MemoryFault(0, "the function does not take NULL there")
    return passed.decode("latin-1") if annotation.startswith("str") else passed
