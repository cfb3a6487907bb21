"""The second step of a call: each argument is written straight into the new frame."""

from __future__ import annotations

from typing import cast

from zdbg.vm.constants import (
    BP_VAR_W,
    E_NOTICE,
    E_WARNING,
    IS_ARRAY,
    IS_CV,
    IS_OBJECT,
    IS_REFERENCE,
    IS_STRING,
    IS_UNDEF,
    IS_VAR,
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_ARG_COMPILE_TIME_BOUND,
    ZEND_ARG_SEND_SILENT,
    ZEND_CALL_CLOSURE,
    ZEND_SEND_BY_REF,
    ZEND_SEND_BY_VAL,
    ZEND_SEND_PREFER_REF,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.foreach import start_iterator
from zdbg.vm.handlers.operands import (
    EX_VAR,
    FREE,
    FREE_PTR,
    GET,
    GET_DEREF,
    GET_PTR,
    NEXT_OPCODE,
    OP1,
    OP2,
    THROW,
    execute_data,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import (
    qualified_name,
    zend_error,
    zend_internal_type_error,
    zend_throw_error,
)
from zdbg.vm.runtime.core.frames import zend_vm_stack_extend_call_frame
from zdbg.vm.runtime.execution.dynamic_calls import zend_pass_function
from zdbg.vm.runtime.execution.type_checks import uses_strict_types
from zdbg.vm.runtime.operations.assignment import ZVAL_TAKE
from zdbg.vm.runtime.operations.conversions import zend_get_type_by_const
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import SEND_MODE
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import SEPARATE_ARRAY, ZVAL_DUP
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    ZVAL_MAKE_REF,
    ZVAL_NEW_REF,
    Zval,
    new_zval,
    zval_ptr_dtor_nogc,
)


@macro
def PENDING_CALL() -> ExecuteData:
    return cast(ExecuteData, execute_data.call)


@macro
def ARGUMENT() -> Zval:
    return PENDING_CALL().slots[opline.result_slot]


@macro
def ARGUMENT_MODE() -> int:
    return SEND_MODE(PENDING_CALL().common, OP2.num)


@handler("CONST|TMP")
def ZEND_SEND_VAL_HANDLER(execute_data: ExecuteData) -> int:
    """Passes a literal or the result of an expression."""
    value = GET(OP1)
    arg = ARGUMENT()
    ZVAL_TAKE(arg, value, OP1.kind)
    return NEXT_OPCODE()


@handler("CONST|TMP")
def ZEND_SEND_VAL_EX_HANDLER(execute_data: ExecuteData) -> int:
    """As SEND_VAL, to a function that the compiler did not know: it may want a reference."""
    if ARGUMENT_MODE() == ZEND_SEND_BY_REF:
        ARGUMENT().type = IS_UNDEF
        return THROW(f"Cannot pass parameter {OP2.num} by reference")
    return ZEND_SEND_VAL_HANDLER(execute_data)


@handler("VAR|CV")
def ZEND_SEND_VAR_HANDLER(execute_data: ExecuteData) -> int:
    """Passes a variable by value. Nothing is duplicated: the value gains a holder."""
    varptr = GET(OP1)
    arg = ARGUMENT()
    if OP1.kind == IS_CV:
        varptr = ZVAL_DEREF(varptr)
        ZVAL_COPY(arg, varptr)
    else:
        ZVAL_TAKE(arg, varptr, OP1.kind)
    return NEXT_OPCODE()


@handler("VAR|CV")
def ZEND_SEND_REF_HANDLER(execute_data: ExecuteData) -> int:
    """Passes a variable by reference, which makes it one."""
    varptr = GET_PTR(OP1, BP_VAR_W)
    arg = ARGUMENT()
    if varptr is None:
        arg.type = IS_UNDEF
        return THROW("Only variables can be passed by reference")
    if OP1.kind == IS_VAR and varptr is EG.error_zval:
        ZVAL_NEW_REF(arg, EG.uninitialized_zval)
        return NEXT_OPCODE()
    ZVAL_MAKE_REF(varptr)
    ZVAL_COPY(arg, varptr)
    FREE_PTR(OP1)
    return NEXT_OPCODE()


@handler("VAR|CV")
def ZEND_SEND_VAR_EX_HANDLER(execute_data: ExecuteData) -> int:
    """Passes a variable to a function that the compiler did not know, in the way that it wants."""
    if ARGUMENT_MODE() != ZEND_SEND_BY_VAL:
        return ZEND_SEND_REF_HANDLER(execute_data)
    return ZEND_SEND_VAR_HANDLER(execute_data)


@handler("VAR")
def ZEND_SEND_VAR_NO_REF_HANDLER(execute_data: ExecuteData) -> int:
    """Passes the result of a call, where the function may want a reference."""
    if opline.extended_value & ZEND_ARG_COMPILE_TIME_BOUND:
        silent = bool(opline.extended_value & ZEND_ARG_SEND_SILENT)
    elif ARGUMENT_MODE() == ZEND_SEND_BY_VAL:
        return ZEND_SEND_VAR_HANDLER(execute_data)
    else:
        silent = ARGUMENT_MODE() == ZEND_SEND_PREFER_REF
    varptr = EX_VAR(OP1)
    if varptr.type != IS_REFERENCE and not silent:
        zend_error(E_NOTICE, "Only variables should be passed by reference")
    arg = ARGUMENT()
    ZVAL_COPY_VALUE(arg, varptr)
    return NEXT_OPCODE()


@handler("VAR|CV")
def ZEND_SEND_USER_HANDLER(execute_data: ExecuteData) -> int:
    """Passes an argument of `call_user_func`, which cannot make a reference."""
    arg = GET(OP1)
    _send_as_it_is(PENDING_CALL(), OP2.num, arg)
    FREE(OP1)
    return NEXT_OPCODE()


def _send_as_it_is(call: ExecuteData, arg_num: int, arg: Zval) -> bool:
    """Cancels the call if it needs a reference and the argument is none."""
    mode, param = SEND_MODE(call.common, arg_num), call.slots[arg_num - 1]
    if mode == ZEND_SEND_BY_REF and arg.type != IS_REFERENCE:
        name = qualified_name(call.common)
        zend_error(
            E_WARNING, f"Parameter {arg_num} to {name}() expected to be a reference, value given"
        )
        _cancel(call)
        param.type = IS_UNDEF
        return False
    keeps_references = mode or call.common.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE
    ZVAL_COPY(param, arg if keeps_references else ZVAL_DEREF(arg))
    return True


def _cancel(call: ExecuteData) -> None:
    if call.call_info & ZEND_CALL_CLOSURE:
        OBJ_RELEASE(cast(ZendObject, call.common.closure))
    if call.this is not None:
        OBJ_RELEASE(call.this)
    call.func = zend_pass_function
    call.called_scope = call.this = None
    call.call_info = 0


@handler()
def ZEND_SEND_ARRAY_HANDLER(execute_data: ExecuteData) -> int:
    """Passes the elements of the array of `call_user_func_array`."""
    args = GET_DEREF(OP1)
    call = PENDING_CALL()
    if args.type == IS_ARRAY:
        _send_array(call, args.value)
    else:
        given = zend_get_type_by_const(args.type)
        message = f"call_user_func_array() expects parameter 2 to be array, {given} given"
        zend_internal_type_error(uses_strict_types(execute_data), message)
        _cancel(call)
    FREE(OP1)
    return NEXT_OPCODE()


def _send_array(call: ExecuteData, ht: ZendArray) -> None:
    zend_vm_stack_extend_call_frame(call, ht.count)
    for arg in ht.values():
        if not _send_as_it_is(call, call.num_args + 1, arg):
            break
        call.num_args += 1


@handler()
def ZEND_SEND_UNPACK_HANDLER(execute_data: ExecuteData) -> int:
    """`...op1`: passes each element of an array or a Traversable, and makes the frame longer."""
    args = GET_DEREF(OP1)
    if args.type == IS_ARRAY:
        _unpack_array(PENDING_CALL(), args, OP1.kind)
    elif args.type == IS_OBJECT and args.value.ce.get_iterator is not None:
        _unpack_traversable(PENDING_CALL(), args)
    else:
        zend_error(E_WARNING, "Only arrays and Traversables can be unpacked")
    FREE(OP1)
    return NEXT_OPCODE()


def _unpack_array(call: ExecuteData, args: Zval, args_type: int) -> None:
    zend_vm_stack_extend_call_frame(call, args.value.count)
    numbers = range(call.num_args + 1, call.num_args + args.value.count + 1)
    if args_type & (IS_VAR | IS_CV) and any(SEND_MODE(call.common, n) for n in numbers):
        SEPARATE_ARRAY(args)
    for key, arg in args.value.items():
        if not isinstance(key, int):
            zend_throw_error("Cannot unpack array with string keys")
            return
        top = call.slots[call.num_args]
        call.num_args += 1
        if not SEND_MODE(call.common, call.num_args):
            ZVAL_COPY(top, ZVAL_DEREF(arg))
        elif args.value.refcount == 1:
            ZVAL_MAKE_REF(arg)
            ZVAL_COPY(top, arg)
        else:
            ZVAL_DUP(top, arg)


def _unpack_traversable(call: ExecuteData, args: Zval) -> None:
    iterator = start_iterator(args, False, "Exception")
    if iterator is None:
        return
    while EG.exception is None and iterator.valid() and EG.exception is None:
        arg, key = iterator.current(), new_zval()
        if EG.exception is None:
            iterator.key(key)
            zval_ptr_dtor_nogc(key)
        if EG.exception is None and key.type == IS_STRING:
            zend_throw_error("Cannot unpack Traversable with string keys")
        if arg is not None and EG.exception is None:
            _append_by_value(call, arg)
            iterator.move_forward()
    OBJ_RELEASE(iterator)


def _append_by_value(call: ExecuteData, arg: Zval) -> None:
    if SEND_MODE(call.common, call.num_args + 1) == ZEND_SEND_BY_REF:
        zend_error(
            E_WARNING,
            f"Cannot pass by-reference argument {call.num_args + 1} of"
            f" {qualified_name(call.common)}()"
            " by unpacking a Traversable, passing by-value instead",
        )
    zend_vm_stack_extend_call_frame(call, 1)
    ZVAL_COPY(call.slots[call.num_args], ZVAL_DEREF(arg))
    call.num_args += 1
