"""The dispatch loop."""

from __future__ import annotations

from typing import Any

from zdbg.vm.clock import clock
from zdbg.vm.constants import E_ERROR, ZEND_CALL_CODE, ZEND_CALL_TOP
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error
from zdbg.vm.runtime.core.frames import (
    init_code_execute_data,
    innermost_php_frame,
    zend_vm_stack_free_call_frame,
    zend_vm_stack_push_call_frame,
)
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.execution.class_lookup import zend_get_called_scope, zend_get_this_object
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.values.zval import Zval

#: How often callbacks, magic methods, destructors and generators may enter the loop inside one
#: another. Real PHP has no limit, and crashes when the C stack runs out.
MAX_NESTING = 10_000
#: Any Python has room for this many levels.
_SHALLOW = 100


class _Nesting:
    __slots__ = ("depth", "room")
    depth: int
    room: int


_nesting = _Nesting()
_nesting.depth, _nesting.room = 0, _SHALLOW


@hot
def execute_ex(ex: ExecuteData) -> None:
    """Runs one handler after another. A call in PHP only changes the frame: nothing recurses."""
    execute_data: Any = ex
    _enter_loop()
    while True:
        if clock.now >= clock.due:
            clock.ring(execute_data)
        clock.now += 1
        handler = execute_data.opline.run
        if ret := handler(execute_data):
            if ret < 0:
                break
            execute_data = EG.current_execute_data
    _nesting.depth -= 1


@macro
def _enter_loop() -> None:
    _nesting.depth += 1
    if _nesting.depth > _nesting.room:
        _go_deeper()


def _go_deeper() -> None:
    if _nesting.room < MAX_NESTING:
        from zdbg.vm.runtime.execution.c_stack import make_room

        make_room(MAX_NESTING)
        _nesting.room = MAX_NESTING
    else:
        _nesting.depth = 0
        zend_error(E_ERROR, f"Maximum nesting level of {MAX_NESTING} callbacks reached")


def zend_execute(op_array: OpArray, return_value: Zval | None) -> None:
    """Runs a script or evaluated code, in the variables of the frame that is running, if any."""
    if EG.exception is not None:
        return
    caller, running = EG.current_execute_data, innermost_php_frame()
    execute_data = zend_vm_stack_push_call_frame(
        ZEND_CALL_TOP | ZEND_CALL_CODE,
        op_array,
        0,
        zend_get_called_scope(caller),
        zend_get_this_object(caller),
    )
    execute_data.symbol_table = zend_rebuild_symbol_table(running) if running else EG.symbol_table
    execute_data.prev_execute_data = caller
    init_code_execute_data(execute_data, op_array, return_value)
    execute_ex(execute_data)
    zend_vm_stack_free_call_frame(execute_data)
