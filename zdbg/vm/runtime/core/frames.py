"""Pushing, entering and popping call frames."""

from __future__ import annotations

from zdbg.vm import constants as c
from zdbg.vm.globals import EG
from zdbg.vm.macro import USUALLY_SAME, inline, macro
from zdbg.vm.runtime.core.symbol_tables import zend_attach_symbol_table
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.values.hash import zend_hash_add_new, zend_hash_find
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import intern, rc_dtor
from zdbg.vm.values.typeinfo import THIS_IN_CODE, is_refcounted
from zdbg.vm.values.zval import (
    Z_RELEASE,
    ZVAL_COPY_VALUE,
    ZVAL_OBJ,
    Zval,
    gc_check_possible_root,
    new_zval,
)


@inline
def zend_vm_calc_used_stack(num_args: int, func: Function) -> int:
    """The cells that a call takes. Declared arguments share the slots of their variables."""
    if func.type == c.ZEND_INTERNAL_FUNCTION:
        return c.ZEND_CALL_FRAME_SLOT + num_args
    assert isinstance(func, OpArray)
    if num_args <= func.num_args:
        return c.ZEND_CALL_FRAME_SLOT + func.slot_count
    return c.ZEND_CALL_FRAME_SLOT + func.slot_count + num_args - func.num_args


@inline
def zend_vm_stack_push_call_frame_ex(
    used_stack: int,
    call_info: int,
    func: Function | None,
    num_args: int,
    called_scope: ClassEntry | None,
    this: ZendObject | None,
) -> ExecuteData:
    """A frame whose argument slots are still stale. The caller sets `prev_execute_data`."""
    stack = EG.vm_stack
    base = stack.top
    stack.top = top = base + used_stack
    frame = stack.frames.get(top)
    if frame is None or frame.base != base:
        frame = stack.new_frame(base)
    frame.func = func
    frame.call_info = call_info
    frame.num_args = num_args
    frame.called_scope = called_scope
    frame.this = this
    frame.call = None
    frame.symbol_table = None
    return frame


@inline
def zend_vm_stack_push_call_frame(
    call_info: int,
    func: Function,
    num_args: int,
    called_scope: ClassEntry | None,
    this: ZendObject | None,
) -> ExecuteData:
    used_stack = zend_vm_calc_used_stack(num_args, func)
    return zend_vm_stack_push_call_frame_ex(
        used_stack, call_info, func, num_args, called_scope, this
    )


def zend_vm_stack_extend_call_frame(call: ExecuteData, additional_args: int) -> None:
    """Gives the topmost frame room for more arguments."""
    stack = call.stack
    stack.frames.pop(stack.top, None)
    stack.top += additional_args
    if stack.top > len(stack.cells):
        stack.grow()
    call.slots = stack.cells[call.base + c.ZEND_CALL_FRAME_SLOT : stack.top]


@inline
def zend_vm_stack_free_call_frame(call: ExecuteData) -> None:
    call.stack.top = call.base


@inline
def zend_vm_stack_free_args(call: ExecuteData) -> None:
    """Releases the arguments of a built-in, or of a call that never began: the last first."""
    for argument in reversed(call.slots[: call.num_args]):
        Z_RELEASE(argument)


def zend_vm_stack_free_extra_args(call: ExecuteData) -> None:
    if call.call_info & c.ZEND_CALL_FREE_EXTRA_ARGS:
        for argument in reversed(call.arguments()[call.common.num_args :]):
            if argument.type > c.IS_DOUBLE:
                free_variable(argument)


@inline
def zend_free_compiled_variables(frame: ExecuteData) -> None:
    names = USUALLY_SAME(frame.op_array.vars)
    for variable in frame.slots[: len(names)]:
        if variable.type > c.IS_DOUBLE:
            free_variable(variable)


def free_variable(variable: Zval) -> None:
    counted = variable.value
    counted.refcount -= 1
    if not counted.refcount:
        variable.type = c.IS_NULL  # a destructor may look at this frame
        rc_dtor(counted)
    elif variable.type != c.IS_STRING:
        gc_check_possible_root(variable)


@inline
def init_func_execute_data(frame: ExecuteData, op_array: OpArray, result: Zval | None) -> None:
    """Enters a function whose arguments have been sent. The caller sets EG.scope."""
    _enter_function(frame, op_array, result)


@inline
def i_init_execute_data(frame: ExecuteData, op_array: OpArray, result: Zval | None) -> None:
    """The same, for a call that the engine makes."""
    _enter_function(frame, op_array, result)


@macro
def _enter_function(frame: ExecuteData, op_array: OpArray, result: Zval | None) -> None:
    frame.return_value = result
    passed = frame.num_args
    if passed > op_array.num_args:
        passed = _move_extra_args(frame, op_array)
    # RECV has nothing to do for an argument that is there, unless it has a type to check.
    frame.opline = op_array.opcodes[0 if op_array.fn_flags & c.ZEND_ACC_HAS_TYPE_HINTS else passed]
    for variable in frame.slots[passed : len(op_array.vars)]:
        variable.type = c.IS_UNDEF
    if op_array.this_var >= 0 and frame.this is not None:
        ZVAL_OBJ(frame.slots[(op_array.this_var >> 4) - c.ZEND_CALL_FRAME_SLOT], frame.this)
        frame.this.refcount += 1
    _enter(frame, op_array)


def _move_extra_args(frame: ExecuteData, op_array: OpArray) -> int:
    """Arguments without a parameter move behind the temporaries. Gives the number that stay."""
    declared = op_array.num_args
    if op_array.fn_flags & c.ZEND_ACC_CALL_VIA_TRAMPOLINE:
        return 0
    for argument in frame.slots[declared : frame.num_args]:
        if argument.type > c.IS_DOUBLE and is_refcounted(argument):
            frame.call_info |= c.ZEND_CALL_FREE_EXTRA_ARGS
            break
    if distance := op_array.slot_count - declared:
        for number in reversed(range(declared, frame.num_args)):
            ZVAL_COPY_VALUE(frame.slots[number + distance], frame.slots[number])
            frame.slots[number].type = c.IS_UNDEF
    return declared


def init_code_execute_data(frame: ExecuteData, op_array: OpArray, result: Zval | None) -> None:
    """Enters a script or eval'd code, whose variables live in `frame.symbol_table`."""
    frame.return_value = result
    frame.opline = op_array.opcodes[0]
    table = frame.symbol_table
    assert table is not None
    if op_array.this_var >= 0 and frame.this is not None:
        name = intern(b"this")
        if zend_hash_find(table, name) is None:
            frame.this.refcount += 1
            zend_hash_add_new(table, name, new_zval(THIS_IN_CODE, frame.this))
    zend_attach_symbol_table(frame)
    _enter(frame, op_array)


@macro
def _enter(frame: ExecuteData, op_array: OpArray) -> None:
    cache = op_array.run_time_cache
    if cache is None:
        cache = op_array.run_time_cache = [None] * (op_array.cache_size >> 3)
    frame.run_time_cache = cache
    EG.current_execute_data = frame


def innermost_php_frame() -> ExecuteData | None:
    """The running op array's frame, past any built-ins that it has called."""
    frame = EG.current_execute_data
    while frame is not None and not frame.runs_php:
        frame = frame.prev_execute_data
    return frame
