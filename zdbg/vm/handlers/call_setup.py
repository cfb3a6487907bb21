"""The first step of a call: find the function, and push its frame on the VM stack."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.vm.constants import (
    IS_CONST,
    IS_OBJECT,
    IS_STRING,
    IS_UNUSED,
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_ACC_NEVER_CACHE,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_STATIC,
    ZEND_CALL_CLOSURE,
    ZEND_CALL_RELEASE_THIS,
    ZEND_FETCH_CLASS_EXCEPTION,
    ZEND_FETCH_CLASS_MASK,
    ZEND_FETCH_CLASS_PARENT,
    ZEND_FETCH_CLASS_SELF,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    CLASS_OPERAND,
    FREE,
    GET_DEREF,
    HANDLE_EXCEPTION,
    LITERAL_AFTER,
    NEXT_OPCODE,
    NO_CONTAINER,
    OP1,
    OP2,
    THROW,
    execute_data,
    opline,
)
from zdbg.vm.macro import USUALLY_SAME, macro
from zdbg.vm.runtime.core.errors import zend_internal_type_error, zend_throw_error
from zdbg.vm.runtime.core.frames import (
    zend_vm_stack_push_call_frame,
    zend_vm_stack_push_call_frame_ex,
)
from zdbg.vm.runtime.core.instanceof import instanceof_function
from zdbg.vm.runtime.execution.absent_functions import absent_callees
from zdbg.vm.runtime.execution.callables import resolve_callable
from zdbg.vm.runtime.execution.dynamic_calls import (
    find_static_method,
    may_call_statically,
    resolve_dynamic_call,
    undefined_function,
    undefined_method,
    zend_pass_function,
)
from zdbg.vm.runtime.execution.type_checks import uses_strict_types
from zdbg.vm.runtime.operations.conversions import zend_get_type_by_const
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import Zval

_UNCACHEABLE = ZEND_ACC_CALL_VIA_TRAMPOLINE | ZEND_ACC_NEVER_CACHE


@macro
def begin_call(call: ExecuteData) -> None:
    """The SEND oplines that follow write to this frame."""
    call.prev_execute_data = execute_data.call
    execute_data.call = call


@macro
def push_call(
    call_info: int, fbc: Function, scope: ClassEntry | None, this: ZendObject | None
) -> ExecuteData:
    return zend_vm_stack_push_call_frame(call_info, fbc, opline.extended_value, scope, this)


def _find_function(execute_data: ExecuteData, op: Op, distances: Sequence[int]) -> Function | None:
    """Tries the literals that lie so far behind op2, and remembers what it finds."""
    literals = execute_data.op_array.literals
    for distance in distances:
        if found := EG.function_table.find(literals[(op.op2 >> 4) + distance].value.val):
            found = execute_data.run_time_cache[op.op2_cache] = absent_callees.get(op, found)
            return found
    undefined_function(op.op2_literal.value.val)
    return None


@macro
def NAMED_FUNCTION(distances: Sequence[int]) -> Function | None:
    fbc = execute_data.run_time_cache[OP2.cache]
    if fbc is None:
        return _find_function(execute_data, opline, distances)
    return USUALLY_SAME(fbc)


@handler(op2="CONST")
def ZEND_INIT_FCALL_HANDLER(execute_data: ExecuteData) -> int:
    """Begins a call of a function that the compiler knew. op1 is the size of its frame in bytes."""
    fbc = NAMED_FUNCTION((0,))
    if fbc is None:
        return HANDLE_EXCEPTION()
    call = zend_vm_stack_push_call_frame_ex(OP1.num >> 4, 0, fbc, opline.extended_value, None, None)
    begin_call(call)
    return NEXT_OPCODE()


@handler(op2="CONST")
def ZEND_INIT_FCALL_BY_NAME_HANDLER(execute_data: ExecuteData) -> int:
    """Begins a call of a function that did not exist yet when this was compiled."""
    fbc = NAMED_FUNCTION((1,))
    if fbc is None:
        return HANDLE_EXCEPTION()
    call = push_call(0, fbc, None, None)
    begin_call(call)
    return NEXT_OPCODE()


@handler(op2="CONST")
def ZEND_INIT_NS_FCALL_BY_NAME_HANDLER(execute_data: ExecuteData) -> int:
    """Begins a call inside a namespace: its function of that name, or else the global one."""
    fbc = NAMED_FUNCTION((1, 2))
    if fbc is None:
        return HANDLE_EXCEPTION()
    call = push_call(0, fbc, None, None)
    begin_call(call)
    return NEXT_OPCODE()


@macro
def _lower_case_name() -> Zval | None:
    return LITERAL_AFTER(OP2, 1) if OP2.kind == IS_CONST else None


@handler("CONST|TMPVAR|UNUSED|CV", "CONST|TMPVAR|CV")
def ZEND_INIT_METHOD_CALL_HANDLER(execute_data: ExecuteData) -> int:
    """Begins `op1->op2(...)`. The opline remembers the class that it last saw, and its method."""
    function_name = GET_DEREF(OP2)
    if OP2.kind != IS_CONST and function_name.type != IS_STRING:
        return THROW("Method name must be a string")
    if OP1.kind == IS_UNUSED:
        obj = execute_data.this
        if obj is None:
            return NO_CONTAINER("")
    else:
        object = GET_DEREF(OP1)
        if object.type != IS_OBJECT:
            return THROW(_not_an_object(function_name, object))
        obj = object.value
    assert obj is not None
    cache = execute_data.run_time_cache
    if OP2.kind == IS_CONST and cache[OP2.cache] is obj.ce:
        fbc = cache[OP2.cache + 1]
    else:
        fbc = obj.handlers.get_method(obj, function_name.value, _lower_case_name())
        if fbc is None:
            return THROW(undefined_method(obj.ce, function_name.value))
        if OP2.kind == IS_CONST and not fbc.fn_flags & _UNCACHEABLE:
            cache[OP2.cache] = obj.ce
            cache[OP2.cache + 1] = fbc
    fbc = USUALLY_SAME(fbc)
    if fbc.fn_flags & ZEND_ACC_STATIC:
        call = push_call(0, fbc, obj.ce, None)
    elif OP1.kind == IS_UNUSED:
        call = push_call(0, fbc, obj.ce, obj)
    else:
        obj.refcount += 1
        call = push_call(ZEND_CALL_RELEASE_THIS, fbc, obj.ce, obj)
    begin_call(call)
    FREE(OP2)
    FREE(OP1)
    return NEXT_OPCODE()


def _not_an_object(function_name: Zval, object: Zval) -> str:
    given = zend_get_type_by_const(object.type)
    return f"Call to a member function {function_name.value}() on {given}"


@macro
def _static_method(ce: ClassEntry) -> Function | None:
    """With a literal class only the method is remembered; otherwise the class is too."""
    if OP2.kind == IS_UNUSED:
        return _constructor_to_call(ce, execute_data.this)
    cache = execute_data.run_time_cache
    if OP2.kind == IS_CONST and OP1.kind == IS_CONST and cache[OP2.cache] is not None:
        return cache[OP2.cache]
    if OP2.kind == IS_CONST and OP1.kind != IS_CONST and cache[OP2.cache] is ce:
        return cache[OP2.cache + 1]
    function_name = GET_DEREF(OP2)
    fbc = None
    if function_name.type == IS_STRING:
        fbc = find_static_method(ce, function_name.value, _lower_case_name())
    elif EG.exception is None:
        zend_throw_error("Function name must be a string")
    if OP2.kind == IS_CONST and fbc is not None and not fbc.fn_flags & _UNCACHEABLE:
        cache[OP2.cache] = ce
        cache[OP2.cache + (OP1.kind != IS_CONST)] = fbc
    FREE(OP2)
    return fbc


def _constructor_to_call(ce: ClassEntry, this: ZendObject | None) -> Function | None:
    fbc = ce.constructor
    if fbc is None:
        zend_throw_error("Cannot call constructor")
    elif this is not None and this.ce is not fbc.scope and fbc.fn_flags & ZEND_ACC_PRIVATE:
        zend_throw_error(f"Cannot call private {ce.name}::__construct()")
        return None
    return fbc


@handler("CONST|VAR", "CONST|TMPVAR|UNUSED|CV")
def ZEND_INIT_STATIC_METHOD_CALL_HANDLER(execute_data: ExecuteData) -> int:
    """Begins `op1::op2(...)`. A method that is not static keeps `$this`, as in `parent::f()`."""
    ce = CLASS_OPERAND(OP1, ZEND_FETCH_CLASS_EXCEPTION)
    if ce is None:
        return THROW(None)
    fbc = _static_method(ce)
    if fbc is None:
        return HANDLE_EXCEPTION()
    fbc = USUALLY_SAME(fbc)
    object = None
    if not fbc.fn_flags & ZEND_ACC_STATIC:
        if execute_data.this is not None and instanceof_function(execute_data.this.ce, ce):
            object = execute_data.this
            ce = object.ce
        elif not may_call_statically(fbc):
            return HANDLE_EXCEPTION()
    if OP1.kind != IS_CONST and _forwards_called_class(
        USUALLY_SAME(execute_data.op_array.opcodes)[opline.index - 1]
    ):
        ce = execute_data.called_scope
    call = push_call(0, fbc, ce, object)
    begin_call(call)
    return NEXT_OPCODE()


@macro
def _forwards_called_class(fetch: Op) -> bool:
    """`self::` and `parent::` leave the meaning of `static` as it is."""
    return (
        ZEND_FETCH_CLASS_SELF
        <= fetch.extended_value & ZEND_FETCH_CLASS_MASK
        <= ZEND_FETCH_CLASS_PARENT
    )


@macro
def push_held_call(fbc: Function, scope: ClassEntry | None, this: ZendObject | None) -> ExecuteData:
    """The frame holds the closure, or else the object, so that it outlives the call."""
    call_info = 0
    if fbc.closure is not None:
        fbc.closure.refcount += 1
        call_info = ZEND_CALL_CLOSURE
    elif this is not None:
        this.refcount += 1
        call_info = ZEND_CALL_RELEASE_THIS
    return push_call(call_info, fbc, scope, this)


@handler(op2="CONST|TMPVAR|CV")
def ZEND_INIT_DYNAMIC_CALL_HANDLER(execute_data: ExecuteData) -> int:
    """Begins `op2(...)`, where op2 is a closure, a name, or an array of an object and a method."""
    function_name = GET_DEREF(OP2)
    target = None
    if function_name.type == IS_OBJECT:
        target = function_name.value.handlers.get_closure(function_name)
    if target is None:
        target = resolve_dynamic_call(function_name)
        if target is None:
            return THROW(None)
    fbc, called_scope, object = target
    call = push_held_call(USUALLY_SAME(fbc), called_scope, object)
    begin_call(call)
    FREE(OP2)
    return NEXT_OPCODE()


@handler("CONST", "CONST|TMPVAR|CV")
def ZEND_INIT_USER_CALL_HANDLER(execute_data: ExecuteData) -> int:
    """Begins `call_user_func(op2, ...)`, which the compiler turns into a direct call."""
    function_name = GET_DEREF(OP2)
    fcc, error = resolve_callable(function_name)
    if fcc is None:
        message = f"{OP1.literal.value}() expects parameter 1 to be a valid callback, {error}"
        zend_internal_type_error(uses_strict_types(execute_data), message)
        call = push_call(0, zend_pass_function, None, None)
        begin_call(call)
    elif error is None or may_call_statically(fcc.function):
        func, called_scope, object = fcc.function_for_call(), fcc.called_scope, fcc.object
        call = push_held_call(func, called_scope, object)
        if object is not None and call.call_info == ZEND_CALL_CLOSURE:
            object.refcount += 1
            call.call_info |= ZEND_CALL_RELEASE_THIS
        begin_call(call)
    FREE(OP2)
    return NEXT_OPCODE()
