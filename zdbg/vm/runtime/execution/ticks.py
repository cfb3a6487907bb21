"""Calls that a script registers for later: on each tick, and at shutdown."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.vm.constants import E_WARNING
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import php_error_docref, zend_error
from zdbg.vm.runtime.execution.callables import call_user_function, callable_name, zend_is_callable
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import Zval, zval_ptr_dtor


class RegisteredCall:
    """Holds a callable and its arguments."""

    def __init__(self, function: Zval, arguments: Sequence[Zval]) -> None:
        self.cells = [to_zval(cell) for cell in (function, *arguments)]
        self.function = self.cells[0]
        self.running = False

    def run(self) -> bool:
        self.running = True
        result = call_user_function(self.function, self.cells[1:])
        self.running = False
        if result is not None:
            zval_ptr_dtor(result)
        return result is not None

    def release(self) -> None:
        for cell in self.cells:
            zval_ptr_dtor(cell)


tick_functions: list[RegisteredCall] = []
shutdown_functions: list[RegisteredCall] = []
keepers["tick function"] = lambda: [cell for call in tick_functions for cell in call.cells]
keepers["shutdown function"] = lambda: [cell for call in shutdown_functions for cell in call.cells]


def run_ticks() -> None:
    """Calls each tick function, except one whose own code has caused the tick."""
    for call in tick_functions:
        if not call.running and not call.run() and EG.exception is None:
            name = cstr(callable_name(call.function))
            php_error_docref(E_WARNING, f"Unable to call {name}() - function does not exist")


def php_call_shutdown_functions() -> None:
    """Calls the shutdown functions in order, with those that they register themselves."""
    for call in shutdown_functions:
        if zend_is_callable(call.function):
            call.run()
        else:
            name = cstr(callable_name(call.function))
            message = f"Unable to call {name}() - function does not exist"
            zend_error(E_WARNING, f"(Registered shutdown functions) {message}")
