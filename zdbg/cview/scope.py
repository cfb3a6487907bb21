"""What names mean at a stop: C's in the selected engine frame, and `$name` in its PHP frame."""

from __future__ import annotations

from functools import cache

import zdbg.targets.builtin.models  # noqa: F401
from zdbg.cview.datatypes.ctype import VOID, ctype, function_type, named
from zdbg.cview.datatypes.declarations import declarations
from zdbg.cview.history import Workspace
from zdbg.cview.syntax.macros import macro_names
from zdbg.cview.syntax.parser import Spec
from zdbg.cview.syntax.tokens import to_bytes
from zdbg.cview.value import Value, from_python, number, void
from zdbg.errors import DebuggerError
from zdbg.php.text import php_variable
from zdbg.targets.builtin.c.frames import CFrame
from zdbg.targets.builtin.models.variables import global_variables
from zdbg.targets.builtin.symbols.functions import (
    code_address,
    find_function,
    function_names,
    is_bodiless,
)
from zdbg.targets.builtin.symbols.signatures import signature_of, type_of_local
from zdbg.vm.globals import EG
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.values.zval import Zval


class Scope:
    def __init__(
        self,
        workspace: Workspace,
        frame: CFrame | None = None,
        execute_data: ExecuteData | None = None,
    ) -> None:
        self.workspace = workspace
        self.frame = frame
        self.execute_data = execute_data
        #: Whether a name has been found among the frame's own variables.
        self.used_frame = False

    @property
    def is_running(self) -> bool:
        return self.frame is not None or self.execute_data is not None

    def lookup(self, name: str) -> Value:
        local = self.frame.variable(name) if self.frame else None
        if local is not None and not (local.unknown and name in _REGISTERS):
            self.used_frame = True
            return local
        if found := self._register(name) or global_value(name):
            return found
        raise no_symbol(name, self.frame.names() if self.frame else [])

    def _register(self, name: str) -> Value | None:
        """An optimised PHP keeps these two in registers, so they work in every frame."""
        if name not in _REGISTERS or not self.is_running:
            return None
        frame = self.execute_data or EG.current_execute_data
        while name == "opline" and frame is not None and not frame.runs_php:
            frame = frame.prev_execute_data
        held = frame if name == "execute_data" else getattr(frame, "opline", None)
        return from_python(type_of_local(name, None), held)

    def php_variable(self, name: str) -> Zval | None:
        return php_variable(self.execute_data, to_bytes(name))

    def dollar(self, text: str) -> Value:
        """A value from the history, a convenience variable or one of the script's variables."""
        name = text[1:]
        if found := self.workspace.recall(text) or self.workspace.variable(name):
            return found
        if (cell := self.php_variable(name)) is not None:
            return from_python(named("zval *"), cell).dereference()
        if name == "this" and self.execute_data and self.execute_data.this:
            return from_python(named("zend_execute_data *"), self.execute_data)["This"]
        if name in ("pc", "rip"):
            if self.frame is None:
                raise DebuggerError("No registers.")
            return number(function_type(VOID, []).pointer, self.frame.pc)
        return void()


_REGISTERS = ("execute_data", "opline")


@cache
def enumerators() -> dict[str, Spec]:
    return declarations().enumerators()


def global_value(name: str) -> Value | None:
    if variable := global_variables().get(name):
        return Value(variable.type(), address=variable.address)
    if spec := enumerators().get(name):
        return number(ctype(spec), ctype(spec).enumerators[name])
    if is_bodiless(name):
        return Value(named("dtor_func_t").target, address=code_address(name))
    if function := find_function(name):
        return Value(signature_of(function), address=function.address)
    return None


def global_names() -> list[str]:
    return [*global_variables(), *enumerators(), *function_names(), *macro_names()]


def is_global(name: str) -> bool:
    known = name in _REGISTERS or name in global_variables() or name in enumerators()
    return known or is_bodiless(name) or find_function(name) is not None


def no_symbol(name: str, local_names: list[str]) -> DebuggerError:
    from difflib import get_close_matches

    if php_variable(EG.current_execute_data, to_bytes(name)) is not None:
        note: str | None = f"the script's variable is ${name}"
    elif name in _REGISTERS:
        note = "the script is not running yet: `start` or a breakpoint stops it"
    else:
        known = [*local_names, *declarations().typedefs, *global_names()]
        alike = [other for other in known if other[:1].lower() == name[:1].lower()]
        near = get_close_matches(name[:100], alike, 3, 0.8)
        note = f"did you mean {' or '.join(near)}?" if near else None
    return DebuggerError(f'No symbol "{name}" in current context.', note)
