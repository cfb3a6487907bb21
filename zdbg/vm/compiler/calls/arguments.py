"""The part that all calls share: sending the arguments, and making the call."""

from __future__ import annotations

from zdbg.vm.annotations import uint32_t, zend_uchar
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.dispatch import zend_compile_expr, zend_compile_var
from zdbg.vm.compiler.core.emit import append_op, make_result, set_op2_literal, zend_emit_op
from zdbg.vm.compiler.core.literals import (
    zend_add_func_name_literal,
    zend_add_ns_func_name_literal,
    zend_alloc_cache_slot,
)
from zdbg.vm.compiler.core.tree import CALL_KINDS, WRITABLE_KINDS
from zdbg.vm.compiler.core.znodes import Znode, interned_node
from zdbg.vm.constants import (
    BP_VAR_FUNC_ARG,
    BP_VAR_R,
    BP_VAR_SHIFT,
    BP_VAR_W,
    IS_CONST,
    IS_CV,
    IS_TMP_VAR,
    IS_VAR,
    ZEND_ACC_ABSTRACT,
    ZEND_ACC_DEPRECATED,
    ZEND_ACC_GENERATOR,
    ZEND_ACC_HAS_TYPE_HINTS,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_ARG_COMPILE_TIME_BOUND,
    ZEND_ARG_SEND_BY_REF,
    ZEND_ARG_SEND_FUNCTION,
    ZEND_ARG_SEND_SILENT,
    ZEND_CALL_CTOR,
    ZEND_INTERNAL_FUNCTION,
    ZEND_SEND_BY_REF,
    ZEND_SEND_PREFER_REF,
)
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import (
    ZEND_DO_FCALL,
    ZEND_DO_FCALL_BY_NAME,
    ZEND_DO_ICALL,
    ZEND_DO_UCALL,
    ZEND_INIT_FCALL,
    ZEND_INIT_FCALL_BY_NAME,
    ZEND_INIT_NS_FCALL_BY_NAME,
    ZEND_NEW,
    ZEND_SEND_REF,
    ZEND_SEND_UNPACK,
    ZEND_SEND_VAL,
    ZEND_SEND_VAL_EX,
    ZEND_SEND_VAR,
    ZEND_SEND_VAR_EX,
    ZEND_SEND_VAR_NO_REF,
)
from zdbg.vm.runtime.execution.absent_functions import (
    AbsentFunction,
    absent_callees,
    absent_function,
)
from zdbg.vm.structures.function import Function, OpArray
from zdbg.vm.structures.opline import EX_NUM_TO_VAR, Op
from zdbg.vm.syntax.kinds import ZEND_AST_UNPACK
from zdbg.vm.syntax.nodes import Ast

_NOT_FOR_ICALL = (
    ZEND_ACC_ABSTRACT | ZEND_ACC_DEPRECATED | ZEND_ACC_HAS_TYPE_HINTS | ZEND_ACC_RETURN_REFERENCE
)


def zend_compile_call_common(init: Op, args_ast: Ast, fbc: Function | None = None) -> Znode:
    """Completes the call that `init` begins. `fbc` is the function, if it is known already."""
    set_argument_count(init, zend_compile_args(args_ast, fbc), fbc)
    call = zend_emit_op(zend_get_call_op(init.opcode, fbc))
    if init.opcode == ZEND_NEW:
        call.op1 = ZEND_CALL_CTOR
    return make_result(call)


def known_function(lcname: bytes) -> Function | None:
    return EG.function_table.find(lcname) or absent_function(lcname)


def emit_init_fcall(lcname: bytes) -> Op:
    init = zend_emit_op(ZEND_INIT_FCALL, None, interned_node(lcname))
    zend_alloc_cache_slot(init.op2)
    return init


def emit_init_by_name(name: bytes, global_fallback: bool = False) -> Op:
    init = append_op(ZEND_INIT_NS_FCALL_BY_NAME if global_fallback else ZEND_INIT_FCALL_BY_NAME)
    add_literal = zend_add_ns_func_name_literal if global_fallback else zend_add_func_name_literal
    set_op2_literal(init, add_literal(name))
    zend_alloc_cache_slot(init.op2)
    return init


def set_argument_count(init: Op, count: int, fbc: Function | None) -> None:
    """For a known function, also works out the size of its frame."""
    init.extended_value = count
    if isinstance(fbc, OpArray):
        count += len(fbc.vars) + fbc.T - min(fbc.num_args, count)
    if fbc is not None:
        init.op1 = EX_NUM_TO_VAR(count)
    if isinstance(fbc, AbsentFunction):
        absent_callees[init] = fbc


def zend_get_call_op(init_op: zend_uchar, fbc: Function | None) -> zend_uchar:
    if fbc is None:
        by_name = init_op in (ZEND_INIT_FCALL_BY_NAME, ZEND_INIT_NS_FCALL_BY_NAME)
        return ZEND_DO_FCALL_BY_NAME if by_name else ZEND_DO_FCALL
    if fbc.type == ZEND_INTERNAL_FUNCTION:
        return ZEND_DO_FCALL if fbc.fn_flags & _NOT_FOR_ICALL else ZEND_DO_ICALL
    return ZEND_DO_FCALL if fbc.fn_flags & ZEND_ACC_GENERATOR else ZEND_DO_UCALL


def zend_compile_args(ast: Ast, fbc: Function | None) -> uint32_t:
    """Emits a SEND for each argument, and counts those that are not unpacked."""
    count, unpacking = 0, False
    for arg in ast.child:
        if arg.kind == ZEND_AST_UNPACK:
            unpacking = True
            number_send(zend_emit_op(ZEND_SEND_UNPACK, zend_compile_expr(arg.child[0])), count)
        elif unpacking:
            compile_error("Cannot use positional argument after argument unpacking")
        elif fbc is None:
            count += 1
            _send_to_unknown(arg, count)
        else:
            count += 1
            send = _send_to_known(arg, count, fbc.send_mode(count))
            send.extended_value |= ZEND_ARG_COMPILE_TIME_BOUND
    return count


def emit_send(opcode: int, value: Znode, arg_num: int, flags: int = 0) -> Op:
    return number_send(append_op(opcode, value), arg_num, flags)


def number_send(send: Op, arg_num: int, flags: int = 0) -> Op:
    send.op2, send.result, send.extended_value = arg_num, EX_NUM_TO_VAR(arg_num - 1), flags
    return send


def _compile_value(arg: Ast) -> Znode:
    return zend_compile_var(arg, BP_VAR_R) if arg.kind in CALL_KINDS else zend_compile_expr(arg)


def _send_to_unknown(arg: Ast, arg_num: int) -> Op:
    """The handlers will ask the function whether it wants a reference."""
    if arg.kind in WRITABLE_KINDS:
        variable = zend_compile_var(arg, BP_VAR_FUNC_ARG | arg_num << BP_VAR_SHIFT)
        return emit_send(ZEND_SEND_VAR_EX, variable, arg_num)
    value, is_call = _compile_value(arg), arg.kind in CALL_KINDS
    if value.op_type == IS_VAR:
        flags = ZEND_ARG_SEND_FUNCTION if is_call else 0
        return emit_send(ZEND_SEND_VAR_NO_REF, value, arg_num, flags)
    if value.op_type == IS_CV:
        return emit_send(ZEND_SEND_VAR_EX, value, arg_num)
    return emit_send(ZEND_SEND_VAL if is_call else ZEND_SEND_VAL_EX, value, arg_num)


def _send_to_known(arg: Ast, arg_num: int, mode: int) -> Op:
    if arg.kind in WRITABLE_KINDS:
        variable = zend_compile_var(arg, BP_VAR_W if mode else BP_VAR_R)
        return emit_send(ZEND_SEND_REF if mode else ZEND_SEND_VAR, variable, arg_num)
    value, is_call = _compile_value(arg), arg.kind in CALL_KINDS
    if value.op_type & (IS_CONST | IS_TMP_VAR):
        if mode == ZEND_SEND_BY_REF and not is_call:
            compile_error("Only variables can be passed by reference")
        return emit_send(ZEND_SEND_VAL, value, arg_num)
    if mode and is_call:
        silent = ZEND_ARG_SEND_SILENT if mode == ZEND_SEND_PREFER_REF else 0
        flags = ZEND_ARG_SEND_BY_REF | ZEND_ARG_SEND_FUNCTION | silent
        return emit_send(ZEND_SEND_VAR_NO_REF, value, arg_num, flags)
    if mode == ZEND_SEND_BY_REF and value.op_type == IS_VAR:
        return emit_send(ZEND_SEND_VAR_NO_REF, value, arg_num, ZEND_ARG_SEND_BY_REF)
    return emit_send(ZEND_SEND_VAR, value, arg_num)
