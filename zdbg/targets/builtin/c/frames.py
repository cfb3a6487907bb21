"""Python's call stack as the C stack of the engine."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import CodeType, FrameType

from zdbg.cview.datatypes.ctype import VOID, CType
from zdbg.cview.facts.handlers import parse_handler
from zdbg.cview.value import NOT_MODELLED, UNASSIGNED, Value, absent
from zdbg.targets.builtin.c.declared import evaluate, value_of
from zdbg.targets.builtin.c.target import c_target
from zdbg.targets.builtin.c.values import fits, from_python, to_python
from zdbg.targets.builtin.lines import line_of
from zdbg.targets.builtin.memory.blocks import UNKNOWN
from zdbg.targets.builtin.symbols.functions import (
    VM_FOLDER,
    EngineFunction,
    behind_macro,
    defined_at,
    find_function,
)
from zdbg.targets.builtin.symbols.prototypes import Declared
from zdbg.targets.builtin.symbols.signatures import (
    declared_type,
    parameter_annotations,
    type_of_local,
    variable_names,
)

_WRAPPER, _FUSED = "<builtin>", "<fused>"

_visible: dict[CodeType, bool] = {}


class EngineFrame:
    """A call of an engine function. A built-in's wrapper and its body are one."""

    def __init__(
        self, python_frame: FrameType, symbol: EngineFunction, wrapper: FrameType | None = None
    ) -> None:
        self.python_frame = python_frame
        self.symbol = symbol
        self.wrapper = wrapper
        self.name, self.file, self.path = symbol.name, symbol.file, symbol.path
        self._is_generated = python_frame.f_code.co_filename.startswith("<")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EngineFrame) and other.python_frame is self.python_frame

    def __hash__(self) -> int:
        return id(self.python_frame)

    @property
    def line(self) -> int:
        return (
            self.symbol.line
            if self._is_generated
            else line_of(self.python_frame) or self.symbol.line
        )

    @property
    def pc(self) -> int:
        return self.symbol.pc(self.line)

    def _parameters(self) -> dict[str, str]:
        """Each one's annotation."""
        if self.wrapper:
            return {"execute_data": "ExecuteData", "return_value": "Zval"}
        if self._is_generated:
            return {"execute_data": "ExecuteData"}
        if prototype := self.symbol.prototype:
            return dict.fromkeys(prototype.parameters, "")
        return parameter_annotations(self.symbol.function)

    def local_names(self) -> list[str]:
        if self._is_generated:
            return []
        own, parameters = variable_names(self.python_frame.f_code), self._parameters()
        names = dict.fromkeys([*["opline"] * ("opline" in own), *self.symbol.c_locals, *own])
        return [name for name in names if name not in parameters]

    def names(self) -> list[str]:
        return [*self._parameters(), *self.local_names()]

    def arguments(self) -> list[tuple[str, Value | None]]:
        return [(name, self._assigned(name)) for name in self._parameters()]

    def locals(self) -> list[tuple[str, Value | None]]:
        """None for one that is not assigned yet. Beside C's, Python's show if they have a value."""
        found = [(name, self._assigned(name)) for name in self.local_names()]
        if not (in_c := self.symbol.c_locals):
            return found
        return [
            (name, value)
            for name, value in found
            if name in in_c or name == "opline" or (value is not None and not value.unknown)
        ]

    def _assigned(self, name: str) -> Value | None:
        value = self.variable(name)
        return None if value is None or value.absence == UNASSIGNED else value

    def variable(self, name: str) -> Value | None:
        parameters = self._parameters()
        if name not in parameters and name not in self.local_names():
            return None
        frame = self.wrapper if self.wrapper and name in parameters else self.python_frame
        target, variables = c_target(), frame.f_locals
        held, prototype = variables.get(name), self.symbol.prototype
        if name not in parameters and (local := self.symbol.c_locals.get(name)):
            declared: CType | None = local.type
            if not self._holds(name, local) or local.type.kind == "struct":
                return self._derived(name, local)
        elif prototype and (parameter := prototype.parameters.get(name)):
            declared = parameter.type
            if parameter.source not in variables:
                return from_python(target, declared, value_of(parameter, variables), name)
            name, held = parameter.source, variables[parameter.source]
        else:
            annotations = parameter_annotations(self.symbol.function) if prototype else parameters
            declared = declared_type(self.name, name, annotations.get(name, ""))
        if name not in variables:
            return absent(
                target, declared or type_of_local(name, None) or VOID.pointer, name, UNASSIGNED
            )
        value = from_python(target, declared or type_of_local(name, held), held, name)
        if not value.unknown:
            value.store = lambda _, data: _assign(frame, name, Value(target, value.type, data))
        return value

    def _holds(self, name: str, local: Declared) -> bool:
        """Whether the Python variable of that name is C's. A built-in's argument is a parameter."""
        variables = self.python_frame.f_locals
        if "ARG(" in local.source and name not in parameter_annotations(self.symbol.function):
            return False
        return name in variables and fits(local.type, variables[name])

    def _derived(self, name: str, local: Declared) -> Value:
        """A local of C's that no Python variable holds as it is."""
        target, type, variables = c_target(), local.type, self.python_frame.f_locals
        held = variables.get(name, UNKNOWN)
        if local.source and not self._holds(name, local):
            try:
                held = evaluate(
                    local.source, {**(self.wrapper.f_locals if self.wrapper else {}), **variables}
                )
            except NameError:
                return absent(target, type, name, UNASSIGNED)
        elif name not in variables and name in variable_names(self.python_frame.f_code):
            return absent(target, type, name, UNASSIGNED)
        if held is UNKNOWN or not fits(type, held):
            return absent(target, type, name, NOT_MODELLED)
        if type.kind != "struct":
            return from_python(target, type, held, name)
        pointer = from_python(target, type.pointer, held)
        return (
            absent(target, type, name, NOT_MODELLED) if pointer.unknown else pointer.dereference()
        )


def _assign(frame: FrameType, name: str, value: Value) -> None:
    c_target().before_write()
    frame.f_locals[name] = to_python(value)
    if sys.version_info < (3, 13):  # f_locals is only a copy
        import ctypes

        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))


def _symbol(code: CodeType) -> EngineFunction | None:
    if "_SPEC" in code.co_name:
        return find_function(code.co_name)
    return defined_at(code.co_name, code.co_filename, code.co_firstlineno)


def is_visible(python_frame: FrameType) -> bool:
    """Whether it runs a function that C has too. A built-in's body counts, and its wrapper not."""
    code = python_frame.f_code
    if code not in _visible:
        symbol = _symbol(code) if code.co_filename.startswith(VM_FOLDER) else None
        _visible[code] = symbol is not None and not symbol.is_helper
    return _visible[code]


def c_frames(python_frame: FrameType | None, show_macro: bool = False) -> list[EngineFrame]:
    """Innermost first. With `show_macro`, the innermost is shown even if it is a helper's."""
    return list(each_c_frame(python_frame, show_macro))


def each_c_frame(frame: FrameType | None, show_macro: bool = False) -> Iterator[EngineFrame]:
    callee = ""
    while frame is not None:
        code, caller = frame.f_code, frame.f_back
        found = None
        if code.co_filename == _WRAPPER:
            symbol = find_function(code.co_name) or behind_macro(code.co_name)
            found = symbol and EngineFrame(frame, symbol, frame)
        elif code.co_filename == _FUSED:
            found = None if parse_handler(callee) else _fused_frame(frame)
        elif (is_visible(frame) or show_macro) and (symbol := _symbol(code)):
            if caller and caller.f_code.co_filename == _WRAPPER and symbol.kind == "builtin":
                found, caller = EngineFrame(frame, symbol, caller), caller.f_back
            else:
                found = EngineFrame(frame, symbol)
        if found:
            yield found
        frame, callee, show_macro = caller, code.co_name, False


def _fused_frame(frame: FrameType) -> EngineFrame | None:
    """Hot code stands for the handler of the opline that it has come to."""
    execute_data = frame.f_locals.get("execute_data")
    symbol = execute_data and find_function(execute_data.opline.handler.__name__)
    return EngineFrame(frame, symbol) if symbol else None


def return_value(function: EngineFunction, result: object) -> Value | None:
    """What `finish` shows. None for a function that is void, or whose result C does not have."""
    type = function.type.target
    if function.prototype:
        result = value_of(function.prototype.result, {"result": result})
    value = None if type is VOID else from_python(c_target(), type, result)
    return None if value is None or value.unknown else value
