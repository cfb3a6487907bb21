"""Python's call stack as the C stack of the engine."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FrameType
from typing import Any

from zdbg.cview.datatypes.ctype import VOID, CType
from zdbg.cview.formatting.values import variable_text
from zdbg.cview.history import Workspace
from zdbg.cview.value import UNASSIGNED, Value, absent, from_python
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.memory.access import things_at
from zdbg.targets.builtin.symbols.functions import (
    VM_FOLDER,
    EngineFunction,
    defined_at,
    find_function,
    function_of,
)
from zdbg.targets.builtin.symbols.signatures import (
    class_name_for,
    declared_type,
    parameter_annotations,
    signature_of,
    type_of_local,
)
from zdbg.vm.macro import MACROS

_WRAPPER, _FUSED = "<builtin>", "<fused>"

_visible: dict[CodeType, bool] = {}


class CFrame:
    """A call of an engine function. A built-in's wrapper and its body are one."""

    def __init__(
        self, python_frame: FrameType, symbol: EngineFunction, wrapper: FrameType | None = None
    ) -> None:
        self.python_frame = python_frame
        self.symbol = symbol
        self.wrapper = wrapper
        self.name, self.file, self.path = symbol.name, symbol.file, symbol.path
        self._is_generated = python_frame.f_code.co_filename.startswith("<")

    @property
    def line(self) -> int:
        return (
            self.symbol.line
            if self._is_generated
            else self.python_frame.f_lineno or self.symbol.line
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
        return parameter_annotations(self.symbol.function)

    def local_names(self) -> list[str]:
        if self._is_generated:
            return []
        parameters = self._parameters()
        return [name for name in variable_names(self.python_frame.f_code) if name not in parameters]

    def names(self) -> list[str]:
        return [*self._parameters(), *self.local_names()]

    def arguments(self) -> list[tuple[str, Value | None]]:
        return [(name, self._assigned(name)) for name in self._parameters()]

    def locals(self) -> list[tuple[str, Value | None]]:
        """None for one that has not been assigned yet."""
        return [(name, self._assigned(name)) for name in self.local_names()]

    def _assigned(self, name: str) -> Value | None:
        value = self.variable(name)
        return None if value is None or value.absence == UNASSIGNED else value

    def variable(self, name: str) -> Value | None:
        parameters = self._parameters()
        if name not in parameters and name not in self.local_names():
            return None
        frame = self.wrapper if self.wrapper and name in parameters else self.python_frame
        variables = frame.f_locals
        held = variables.get(name)
        declared = declared_type(self.name, name, parameters.get(name, ""))
        if name not in variables:
            return absent(declared or type_of_local(name, None) or VOID.pointer, name, UNASSIGNED)
        value = from_python(declared or type_of_local(name, held), held, name)
        if not value.unknown:
            value.store = lambda _, data: _assign(frame, name, Value(value.type, data))
        return value


@cache
def variable_names(code: CodeType) -> list[str]:
    """Without those that inlining and Python itself bring in."""
    names = dict.fromkeys(code.co_varnames + code.co_cellvars)
    return [name for name in names if "__" not in name and name != "_" and name.isidentifier()]


def to_python(value: Value, type: CType) -> Any:
    """What the engine would hold in a variable of this C type."""
    if type.kind == "float":
        return float(value.number())
    if type.kind != "pointer":
        return type.wrap(value.integer())
    if type.target.is_char:
        return value.c_string() if value.integer() else b""
    address, wanted = value.integer(), class_name_for(type)
    for thing in things_at(address):
        if any(kind.__name__ == wanted for kind in thing.__class__.__mro__):
            return thing
    if address:
        raise DebuggerError(f"No {type.target} lies at {address:#x}.")
    return None


def _assign(frame: FrameType, name: str, value: Value) -> None:
    frame.f_locals[name] = to_python(value, value.type)
    if sys.version_info < (3, 13):  # f_locals is only a copy
        import ctypes

        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))


def _symbol(code: CodeType) -> EngineFunction | None:
    if "_SPEC_" in code.co_name:
        return find_function(code.co_name)
    return defined_at(code.co_name, code.co_filename, code.co_firstlineno)


def is_visible(python_frame: FrameType) -> bool:
    """Whether it runs a function that C has too. A built-in's body counts, and its wrapper not."""
    code = python_frame.f_code
    if code not in _visible:
        is_macro = any(function is python_frame.f_globals.get(code.co_name) for function in MACROS)
        is_engine = code.co_filename.startswith(VM_FOLDER)
        _visible[code] = is_engine and not is_macro and _symbol(code) is not None
    return _visible[code]


def c_frames(python_frame: FrameType | None, show_macro: bool = False) -> list[CFrame]:
    """Innermost first. With `show_macro`, the innermost is shown even if it is a macro's."""
    return list(each_c_frame(python_frame, show_macro))


def each_c_frame(frame: FrameType | None, show_macro: bool = False) -> Iterator[CFrame]:
    callee = ""
    while frame is not None:
        code, caller = frame.f_code, frame.f_back
        found = None
        if code.co_filename == _WRAPPER:
            symbol = find_function(code.co_name)
            found = symbol and CFrame(frame, symbol, frame)
        elif code.co_filename == _FUSED:
            found = None if "_SPEC_" in callee else _fused_frame(frame)
        elif (is_visible(frame) or show_macro) and (symbol := _symbol(code)):
            if (
                caller
                and caller.f_code.co_filename == _WRAPPER
                and symbol.name.startswith(("zif_", "zim_"))
            ):
                found, caller = CFrame(frame, symbol, caller), caller.f_back
            else:
                found = CFrame(frame, symbol)
        if found:
            yield found
        frame, callee, show_macro = caller, code.co_name, False


def _fused_frame(frame: FrameType) -> CFrame | None:
    """Hot code stands for the handler of the opline that it has come to."""
    execute_data = frame.f_locals.get("execute_data")
    symbol = execute_data and find_function(execute_data.opline.handler.__name__)
    return CFrame(frame, symbol) if symbol else None


def describe(frame: CFrame, workspace: Workspace) -> str:
    arguments = ", ".join(
        f"{name}={variable_text(value, workspace)}" for name, value in frame.arguments()
    )
    return f"{frame.name} ({arguments}) at {frame.file}:{frame.line}"


def return_value(
    function: CFrame | EngineFunction | Callable[..., Any], result: Any
) -> Value | None:
    """What `finish` shows. None for a function that is void, or whose result C does not have."""
    symbol = function.symbol if isinstance(function, CFrame) else function
    if not isinstance(symbol, EngineFunction):
        if (found := function_of(symbol)) is None:
            return None
        symbol = found
    type = signature_of(symbol).target
    value = None if type is VOID else from_python(type, result)
    return None if value is None or value.unknown else value
