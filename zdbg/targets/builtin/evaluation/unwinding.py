"""Lets go of the calls that the user's code was in when it was cut short.

PHP never needs to, since a bailout ends the script. Here the script goes on.
"""

from __future__ import annotations

from contextlib import suppress

from zdbg.php.flow import exits
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.frames import (
    zend_free_compiled_variables,
    zend_vm_stack_free_args,
    zend_vm_stack_free_extra_args,
)
from zdbg.vm.runtime.core.symbol_tables import zend_attach_symbol_table, zend_detach_symbol_table
from zdbg.vm.runtime.core.unwinding import cleanup_live_vars, cleanup_unfinished_calls, release_this
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.runtime.execution.generators import zend_generator_close
from zdbg.vm.runtime.objects.accessors import IN_GET, IN_ISSET, IN_SET, IN_UNSET
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.object import objects_store
from zdbg.vm.values.zval import OBJ_RELEASE

_GUARDS = {b"__get": IN_GET, b"__set": IN_SET, b"__unset": IN_UNSET, b"__isset": IN_ISSET}


def abandon_calls(stopped: ExecuteData | None, interrupted: bool) -> None:
    """Unwinds to the script's own frames, of which `stopped` is the innermost."""
    own = list(BuiltinEngine().call_chain(stopped))
    pending, EG.exception = EG.exception, None
    while (
        frame := next(BuiltinEngine().call_chain(EG.current_execute_data), None)
    ) and frame not in own:
        EG.current_execute_data = frame.prev_execute_data
        with suppress(Bailout):  # a destructor's own calls are then the next to go
            _abandon(frame, interrupted)
        EG.exception, interrupted = None, False
    EG.exception = pending


def _abandon(frame: ExecuteData, between_oplines: bool) -> None:
    if frame.op_array.fn_flags & c.ZEND_ACC_GENERATOR:
        _close_generator(frame)
        return
    if not frame.runs_php:
        zend_vm_stack_free_args(frame)
    elif frame.call_info & c.ZEND_CALL_CODE:
        _leave_code(frame, between_oplines)
    elif between_oplines or frame.opline not in exits(
        BuiltinEngine(), frame.op_array
    ):  # else it is half freed
        _leave_function(frame, between_oplines)
    if frame.call_info & c.ZEND_CALL_RELEASE_THIS:
        release_this(frame, True)


def _free_temporaries(frame: ExecuteData, between_oplines: bool) -> None:
    """An opline that has not begun has not yet made what PHP's clean-up takes it to have."""
    if frame.opline is not EG.exception_op:
        if not between_oplines:
            cleanup_unfinished_calls(frame, frame.opline.index)
        cleanup_live_vars(frame, frame.opline.index, 0)


def _leave_code(frame: ExecuteData, between_oplines: bool) -> None:
    zend_detach_symbol_table(frame)
    for outer in BuiltinEngine().call_chain(frame.prev_execute_data):
        if outer.runs_php and outer.symbol_table is frame.symbol_table:
            zend_attach_symbol_table(outer)
            break
    _free_temporaries(frame, between_oplines)


def _leave_function(frame: ExecuteData, between_oplines: bool) -> None:
    name = frame.op_array.function_name
    if frame.this and frame.this.guards and name and (flag := _GUARDS.get(name.val.lower())):
        member = getattr(frame.slots[0].value, "val", None)
        if guard := (frame.this.guards.index or {}).get(member or b""):
            guard.value &= ~flag
        frame.this.refcount -= 1  # the property handler's own count
    _free_temporaries(frame, between_oplines)
    zend_free_compiled_variables(frame)
    if frame.symbol_table is not None:
        frame.symbol_table.refcount = 0
        frame.symbol_table.destroy()
    zend_vm_stack_free_extra_args(frame)
    if frame.call_info & c.ZEND_CALL_CLOSURE:
        assert frame.op_array.closure is not None
        OBJ_RELEASE(frame.op_array.closure)


def _close_generator(frame: ExecuteData) -> None:
    """It ends as it would have if an exception had left it."""
    for found in objects_store.object_buckets:
        if isinstance(found, Generator) and found.execute_data is frame:
            found.generator_flags = 0
            zend_generator_close(found, True)
