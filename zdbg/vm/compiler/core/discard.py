"""Throwing away the value of an expression that nobody uses."""

from __future__ import annotations

from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.emit import append_op
from zdbg.vm.compiler.core.znodes import Znode
from zdbg.vm.constants import (
    EXT_TYPE_UNUSED,
    IS_CONST,
    IS_TMP_VAR,
    IS_VAR,
    ZEND_CALL_CTOR_RESULT_UNUSED,
)
from zdbg.vm.opcodes import (
    ZEND_BOOL,
    ZEND_BOOL_NOT,
    ZEND_END_SILENCE,
    ZEND_FETCH_DIM_R,
    ZEND_FETCH_LIST,
    ZEND_FETCH_OBJ_R,
    ZEND_FETCH_R,
    ZEND_FREE,
    ZEND_NEW,
    ZEND_OP_DATA,
)
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.zval import zval_ptr_dtor_nogc


def zend_do_free(node: Znode) -> None:
    if node.op_type == IS_VAR:
        _free_var(node)
    elif node.op_type == IS_TMP_VAR:
        _free_tmp(node)
    elif node.op_type == IS_CONST:
        zval_ptr_dtor_nogc(node.constant)


def _last_opline(*passed_over: int) -> Op:
    opcodes = compiling.op_array.opcodes
    number = -1
    while opcodes[number].opcode in passed_over:
        number -= 1
    return opcodes[number]


def _produces(opline: Op, node: Znode) -> bool:
    return opline.result_type == node.op_type and opline.result == node.var


def _free_tmp(node: Znode) -> None:
    last = _last_opline(ZEND_END_SILENCE)
    if not (_produces(last, node) and last.opcode in (ZEND_BOOL, ZEND_BOOL_NOT)):
        append_op(ZEND_FREE, node)


def _free_var(node: Znode) -> None:
    """Most handlers can be told not to keep their result, which saves a FREE."""
    last = _last_opline(ZEND_END_SILENCE, ZEND_OP_DATA)
    if not _produces(last, node):
        _free_earlier_var(node)
    elif last.opcode in (ZEND_FETCH_R, ZEND_FETCH_DIM_R, ZEND_FETCH_OBJ_R):
        append_op(ZEND_FREE, node)
    else:
        last.result_type |= EXT_TYPE_UNUSED


def _free_earlier_var(node: Znode) -> None:
    """The value is the right side of a `list()` assignment, or a new object."""
    for opline in reversed(compiling.op_array.opcodes):
        if opline.opcode == ZEND_FETCH_LIST and (opline.op1_type, opline.op1) == (IS_VAR, node.var):
            append_op(ZEND_FREE, node)
            return
        if _produces(opline, node):
            if opline.opcode == ZEND_NEW:
                opline.result_type |= EXT_TYPE_UNUSED
                _last_opline(ZEND_END_SILENCE).op1 |= ZEND_CALL_CTOR_RESULT_UNUSED
            return
