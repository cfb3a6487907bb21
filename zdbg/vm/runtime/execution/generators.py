"""Generators: a function's frame on a stack of its own, which is resumed again and again.

`yield from` another generator makes that one the `parent`. Whoever resumes a generator really
resumes the last of its parents, which Zend calls the root. Several generators may yield from the
same one, so they form a tree. Each leaf of it holds one count of every generator up to the root.
"""

from __future__ import annotations

from typing import cast

from zdbg.vm.constants import (
    IS_OBJ_FREE_CALLED,
    IS_OBJECT,
    IS_UNDEF,
    ZEND_CALL_ALLOCATED,
    ZEND_CALL_CLOSURE,
    ZEND_CALL_RELEASE_THIS,
    ZEND_CALL_TOP,
    ZEND_GENERATOR_AT_FIRST_YIELD,
    ZEND_GENERATOR_CURRENTLY_RUNNING,
    ZEND_GENERATOR_DO_INIT,
    ZEND_GENERATOR_FORCED_CLOSE,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.macro import inline, macro
from zdbg.vm.opcodes import ZEND_YIELD_FROM
from zdbg.vm.runtime.core.errors import zend_throw_error, zend_throw_exception
from zdbg.vm.runtime.core.exceptions import (
    zend_throw_exception_internal,
    zend_throw_exception_object,
)
from zdbg.vm.runtime.core.frames import (
    init_func_execute_data,
    zend_free_compiled_variables,
    zend_vm_stack_free_extra_args,
    zend_vm_stack_push_call_frame,
)
from zdbg.vm.runtime.core.unwinding import current_opline, zend_cleanup_unfinished_execution
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry
from zdbg.vm.runtime.execution.closures import create_builtin_object
from zdbg.vm.runtime.execution.generator_state import (
    DelegationFrame,
    Generator,
    drop_delegated_values,
    replace_value,
    stop_delegating,
    take_delegated_value,
)
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.frame import ExecuteData, VmStack
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import EX_VAR_TO_NUM, Op
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.heap import heap
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    Z_RELEASE,
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_OBJ,
    Zval,
    new_zval,
)

#: The addresses kept for a generator's frame and for the calls that it makes.
_STACK_ADDRESSES = 1 << 16
_STACK_HEADER = 32


@hot
def zend_generator_create_zval(call: ExecuteData, op_array: OpArray, return_value: Zval) -> None:
    """Calls a generator function: nothing runs, and the arguments move to a frame that waits."""
    ce = builtin_class_entry("Generator")
    generator = create_builtin_object(ce)
    caller, callers_stack = EG.current_execute_data, EG.vm_stack
    generator.stack = EG.vm_stack = VmStack(heap.reserve(_STACK_ADDRESSES) + _STACK_HEADER)
    generator.execute_data = zend_create_generator_execute_data(call, op_array, generator)
    EG.current_execute_data, EG.vm_stack = caller, callers_stack
    ZVAL_OBJ(return_value, generator)


@inline
def zend_create_generator_execute_data(
    call: ExecuteData, op_array: OpArray, return_value: Zval
) -> ExecuteData:
    """Zend keeps the generator in the place of its frame's `return_value`."""
    call_info = ZEND_CALL_TOP | ZEND_CALL_ALLOCATED | call.call_info & ZEND_CALL_CLOSURE
    if call.this is not None:
        call.this.refcount += 1
        call_info |= ZEND_CALL_RELEASE_THIS
    frame = zend_vm_stack_push_call_frame(
        call_info, op_array, call.num_args, call.called_scope, call.this
    )
    frame.prev_execute_data = None
    for number in range(call.num_args):
        ZVAL_COPY_VALUE(frame.slots[number], call.slots[number])
    init_func_execute_data(frame, op_array, return_value)
    return frame


@macro
def zend_get_running_generator(execute_data: ExecuteData) -> Generator:
    return execute_data.return_value  # type: ignore[return-value]


def zend_generator_resume(orig_generator: Generator) -> None:
    """Runs a generator, or the one that it yields from, until it yields or ends."""
    while orig_generator.execute_data is not None:
        generator = orig_generator
        if generator.parent is not None:
            generator = zend_generator_get_current(generator)
        frame = generator.execute_data
        if frame is None:
            return
        if generator.generator_flags & ZEND_GENERATOR_CURRENTLY_RUNNING:
            zend_throw_error("Cannot resume an already running generator")
            return
        if orig_generator.generator_flags & ZEND_GENERATOR_DO_INIT and generator.value.type:
            return  # it yields from a generator that has a value ready
        if generator.values.type:
            if take_delegated_value(generator):
                return
            if EG.exception is not None:
                zend_generator_throw_exception(generator, None)
        orig_generator.generator_flags &= ~ZEND_GENERATOR_AT_FIRST_YIELD

        caller, scope, stack = EG.current_execute_data, EG.scope, EG.vm_stack
        frame.prev_execute_data = (
            caller if generator is orig_generator else DelegationFrame(orig_generator)
        )
        EG.current_execute_data, EG.scope, EG.vm_stack = frame, frame.common.scope, generator.stack
        generator.generator_flags |= ZEND_GENERATOR_CURRENTLY_RUNNING
        upcalls.execute_ex(frame)
        generator.generator_flags &= ~ZEND_GENERATOR_CURRENTLY_RUNNING
        EG.current_execute_data, EG.scope, EG.vm_stack = caller, scope, stack

        if EG.exception is not None:
            if generator is orig_generator:
                zend_generator_close(generator, False)
                zend_throw_exception_internal(None)
                return
            zend_generator_throw_exception(zend_generator_get_current(orig_generator), None)
        elif generator.execute_data is not None:
            if frame.op_array.opcodes[frame.opline.index - 1].opcode != ZEND_YIELD_FROM:
                return


def zend_generator_ensure_initialized(generator: Generator) -> None:
    """A generator runs to its first `yield` when it is first used."""
    if not generator.value.type and generator.execute_data and generator.parent is None:
        generator.generator_flags |= ZEND_GENERATOR_DO_INIT
        zend_generator_resume(generator)
        generator.generator_flags &= ~ZEND_GENERATOR_DO_INIT
        generator.generator_flags |= ZEND_GENERATOR_AT_FIRST_YIELD


def zend_generator_throw_exception(generator: Generator, exception: Zval | None) -> None:
    """Throws at the `yield` where a generator waits. None passes on the pending exception."""
    drop_delegated_values(generator)
    frame = generator.execute_data
    assert frame is not None
    caller, EG.current_execute_data = EG.current_execute_data, frame
    if frame.opline is not EG.exception_op:
        frame.opline = _last_opline(frame)
    if exception is None:
        zend_throw_exception_internal(None)
    else:
        zend_throw_exception_object(exception)
    EG.current_execute_data = caller


def _last_opline(frame: ExecuteData) -> Op:
    """What a waiting frame ran last."""
    if frame.opline is EG.exception_op:
        return current_opline(frame)
    return frame.op_array.opcodes[max(frame.opline.index - 1, 0)]


@hot
def zend_generator_close(generator: Generator, finished_execution: bool) -> None:
    """Frees a generator's frame. Its last key and value, and its return value, stay."""
    frame = generator.execute_data
    if frame is None:
        return
    generator.execute_data = None
    if frame.symbol_table is not None:
        frame.symbol_table.refcount = 0
        frame.symbol_table.destroy()
    zend_free_compiled_variables(frame)
    if frame.this is not None:
        OBJ_RELEASE(frame.this)
    if CG.unclean_shutdown:
        return
    zend_vm_stack_free_extra_args(frame)
    if not finished_execution:
        _free_temporaries(frame, 0)
    if frame.call_info & ZEND_CALL_CLOSURE:
        OBJ_RELEASE(cast(ZendObject, frame.common.closure))
    generator.stack.free()


def _free_temporaries(frame: ExecuteData, catch_op_num: int) -> None:
    if frame.opline is not frame.op_array.opcodes[0]:
        zend_cleanup_unfinished_execution(frame, _last_opline(frame).index, catch_op_num)


def zend_generator_dtor_storage(generator: Generator) -> None:
    """A generator that is dropped half way still runs the `finally` block that it is under."""
    stop_delegating(generator)
    frame = generator.execute_data
    if (
        frame is None
        or not frame.op_array.try_catch_array
        or frame.opline is frame.op_array.opcodes[0]
    ):
        return
    op_num = _last_opline(frame).index
    blocks = [
        block
        for block in frame.op_array.try_catch_array
        if block.try_op <= op_num < block.finally_op
    ]
    if blocks:
        block, opcodes = blocks[-1], frame.op_array.opcodes
        _free_temporaries(frame, block.finally_op)
        fast_call = frame.slots[EX_VAR_TO_NUM(opcodes[block.finally_end].op1)]
        fast_call.type, fast_call.value, fast_call.u2 = IS_UNDEF, EG.exception, -1
        EG.exception = None
        frame.opline = opcodes[block.finally_op]
        generator.generator_flags |= ZEND_GENERATOR_FORCED_CLOSE
        zend_generator_resume(generator)


# Yielding from another generator


def zend_generator_yield_from(generator: Generator, source: Generator) -> None:
    """Lets `source` run in a generator's place, and drops the caller's count of it."""
    if source.execute_data is not None:
        leaf = generator.leaf or generator
        zend_generator_get_current(leaf)  # its path may lag behind, if another leaf is running
        generator.parent = source
        if source.leaf is None:  # it is a leaf no more, and hands on its counts
            source.refcount += 1
            path, source.path = [source, *source.path], []
            leaf.path += path
            for ancestor in path:
                ancestor.leaf = leaf
        zend_generator_get_current(generator)
    Z_RELEASE(new_zval(IS_OBJECT, source))


def zend_generator_get_current(generator: Generator) -> Generator:
    """The generator that runs, and has the current value, in this one's place."""
    if generator.parent is None:
        return generator
    leaf = generator.leaf or generator
    root = leaf.path[-1] if leaf.path else leaf
    if root.parent is None and root.execute_data is not None:
        return root
    return zend_generator_update_current(generator, leaf)


def zend_generator_update_current(generator: Generator, leaf: Generator) -> Generator:
    """Makes the leaf's path end at the root again, after that has finished or yielded from."""
    path, finished = leaf.path, []
    while path and path[-1].execute_data is None:
        finished.append(path.pop())
    root = path[-1] if path else leaf
    while (parent := root.parent) is not None and parent.execute_data is not None:
        parent.refcount += 1
        parent.leaf = parent.leaf or leaf
        path.append(root := parent)
    aborted = parent is not None and _continue_after_parent(generator, root, parent)
    for ancestor in finished:
        OBJ_RELEASE(ancestor)
    if not aborted:
        return root
    zend_generator_resume(leaf)
    return zend_generator_get_current(generator)


def _continue_after_parent(generator: Generator, root: Generator, parent: Generator) -> bool:
    """The parent has finished, so `yield from` has a result. True if it throws instead."""
    root.parent = None
    frame = root.execute_data
    if frame is None or EG.exception is not None:
        return False
    if not parent.retval.type or parent.flags & IS_OBJ_FREE_CALLED:
        _throw_closed(generator, frame)
        return True
    replace_value(root.value, parent.value)
    if (yield_from := _last_opline(frame)).result_used:
        ZVAL_COPY(frame.slots[yield_from.result_slot], parent.retval)
    return False


def _throw_closed(generator: Generator, frame: ExecuteData) -> None:
    caller = EG.current_execute_data
    is_own = frame is generator.execute_data
    frame.prev_execute_data = caller if is_own else DelegationFrame(generator)
    EG.current_execute_data = frame
    message = "Generator yielded from aborted, no return value available"
    zend_throw_exception("ClosedGeneratorException", message)
    EG.current_execute_data = caller
