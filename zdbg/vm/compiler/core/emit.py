"""Appending oplines to the op array being compiled."""

from __future__ import annotations

from zdbg.vm.annotations import zend_uchar
from zdbg.vm.compiler.core.context import compiling
from zdbg.vm.compiler.core.literals import zend_add_literal
from zdbg.vm.compiler.core.znodes import Znode
from zdbg.vm.constants import IS_CONST, IS_CV, IS_TMP_VAR, IS_UNUSED, IS_VAR
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import (
    ZEND_CASE,
    ZEND_DEFINED,
    ZEND_INSTANCEOF,
    ZEND_IS_EQUAL,
    ZEND_IS_IDENTICAL,
    ZEND_IS_NOT_EQUAL,
    ZEND_IS_NOT_IDENTICAL,
    ZEND_IS_SMALLER,
    ZEND_IS_SMALLER_OR_EQUAL,
    ZEND_ISSET_ISEMPTY_DIM_OBJ,
    ZEND_ISSET_ISEMPTY_PROP_OBJ,
    ZEND_ISSET_ISEMPTY_VAR,
    ZEND_JMP,
    ZEND_NOP,
    ZEND_OP_DATA,
    ZEND_TYPE_CHECK,
)
from zdbg.vm.structures.function import BrkCont, OpArray
from zdbg.vm.structures.opline import Op

#: -1, in the unsigned fields of an opline.
MINUS_ONE = 0xFFFFFFFF

#: These take the jump that follows them by themselves, whatever its operand is.
_SMART_BRANCHES = {
    ZEND_IS_IDENTICAL,
    ZEND_IS_NOT_IDENTICAL,
    ZEND_IS_EQUAL,
    ZEND_IS_NOT_EQUAL,
    ZEND_IS_SMALLER,
    ZEND_IS_SMALLER_OR_EQUAL,
    ZEND_CASE,
    ZEND_ISSET_ISEMPTY_VAR,
    ZEND_ISSET_ISEMPTY_DIM_OBJ,
    ZEND_ISSET_ISEMPTY_PROP_OBJ,
    ZEND_INSTANCEOF,
    ZEND_TYPE_CHECK,
    ZEND_DEFINED,
}


def init_op_array(op_array: OpArray, type: zend_uchar) -> None:
    """Begins the code of a file or a function."""
    op_array.type = type


def get_next_op(opline: Op) -> Op:
    """Gives an opline the next place in the op array."""
    compiling.op_array.opcodes.append(opline)
    return opline


def zend_emit_op(opcode: zend_uchar, op1: Znode | None = None, op2: Znode | None = None) -> Op:
    """Appends an opline. Constant operands move into the literal table."""
    return _set_operands(get_next_op(Op(opcode, CG.zend_lineno)), op1, op2)


def append_op(opcode: int, op1: Znode | None = None, op2: Znode | None = None) -> Op:
    """The same, where Zend fills in the opline by itself."""
    return _set_operands(get_next_op(Op(opcode, CG.zend_lineno)), op1, op2)


def zend_emit_op_tmp(
    opcode: zend_uchar,
    op1: Znode | None = None,
    op2: Znode | None = None,
    extended_value: int = 0,
    into: Znode | None = None,
) -> Znode:
    """Appends an opline whose result is a temporary: a new one, unless it goes `into` another."""
    opline = append_op(opcode, op1, op2)
    opline.extended_value = extended_value
    set_result(opline, place := into or get_temporary_variable(IS_TMP_VAR))
    return place


def zend_emit_op_data(value: Znode) -> None:
    """The third operand of the opline before."""
    zend_emit_op(ZEND_OP_DATA, value)


def last_op() -> Op:
    return compiling.op_array.opcodes[-1]


def _set_operands(opline: Op, op1: Znode | None, op2: Znode | None) -> Op:
    if op1 is not None:
        set_op1(opline, op1)
    if op2 is not None:
        set_op2(opline, op2)
    return opline


def set_op1(opline: Op, node: Znode) -> None:
    opline.op1_type = node.op_type
    opline.op1 = zend_add_literal(node.constant) if node.op_type == IS_CONST else node.var


def set_op2(opline: Op, node: Znode) -> None:
    opline.op2_type = node.op_type
    opline.op2 = zend_add_literal(node.constant) if node.op_type == IS_CONST else node.var


def set_op1_literal(opline: Op, literal: int) -> None:
    opline.op1_type, opline.op1 = IS_CONST, literal


def set_op2_literal(opline: Op, literal: int) -> None:
    opline.op2_type, opline.op2 = IS_CONST, literal


def set_result(opline: Op, node: Znode) -> None:
    opline.result_type, opline.result = node.op_type, node.var


def get_temporary_variable(op_type: int) -> Znode:
    op_array = compiling.op_array
    op_array.T += 1
    return Znode(op_type, op_array.T - 1)


def make_result(opline: Op, op_type: int = IS_VAR) -> Znode:
    result = get_temporary_variable(op_type)
    opline.result_type = op_type
    opline.result = result.var
    return result


def make_nop(opline: Op) -> None:
    opline.opcode = ZEND_NOP
    opline.op1 = opline.op2 = opline.result = 0
    opline.op1_type = opline.op2_type = opline.result_type = IS_UNUSED


def get_next_op_number() -> int:
    return len(compiling.op_array.opcodes)


# Jumps. Their targets are opline numbers until pass_two.


def zend_emit_jump(target: int = 0) -> Op:
    opline = zend_emit_op(ZEND_JMP)
    opline.op1 = target
    return opline


def zend_emit_cond_jump(opcode: zend_uchar, cond: Znode, target: int = 0) -> Op:
    opcodes = compiling.op_array.opcodes
    if cond.op_type & (IS_CV | IS_CONST) and opcodes and opcodes[-1].opcode in _SMART_BRANCHES:
        zend_emit_op(ZEND_NOP)
    opline = zend_emit_op(opcode, cond)
    opline.op2 = target
    return opline


def jump_to_next(jump: Op) -> None:
    """Points a jump at the opline that will be emitted next."""
    if jump.opcode == ZEND_JMP:
        jump.op1 = get_next_op_number()
    else:
        jump.op2 = get_next_op_number()


def add_live_range(start: int, parent: int) -> None:
    """Records that a temporary must be freed if something throws before the last opline."""
    element = BrkCont(start, parent)
    element.cont = element.brk = get_next_op_number() - 1
    compiling.op_array.brk_cont_array.append(element)


# Delayed oplines. In `$a[f()][g()] = h()` all three calls run before the first fetch, since a
# fetch for writing yields a pointer that a call could leave dangling.


def zend_delayed_emit_op(opcode: zend_uchar, op1: Znode | None, op2: Znode | None = None) -> Op:
    opline = _set_operands(Op(opcode, CG.zend_lineno), op1, op2)
    compiling.context.delayed_oplines.append(opline)
    return opline


def zend_delayed_compile_begin() -> int:
    return len(compiling.context.delayed_oplines)


def zend_delayed_compile_end(offset: int) -> None:
    delayed = compiling.context.delayed_oplines
    if len(delayed) > offset:
        for opline in delayed[offset:]:
            get_next_op(opline)
        del delayed[offset:]
