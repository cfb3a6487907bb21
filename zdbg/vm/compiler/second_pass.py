"""pass_two: from the numbers that compiling uses to the byte offsets that running uses."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from zdbg.vm.compiler.core.context import Label, compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.emit import MINUS_ONE, make_nop
from zdbg.vm.constants import (
    IS_CONST,
    IS_NULL,
    IS_TMP_VAR,
    IS_UNUSED,
    IS_VAR,
    ZEND_ACC_DONE_PASS_TWO,
    ZEND_ACC_GENERATOR,
    ZEND_ACC_HAS_FINALLY_BLOCK,
    ZEND_BRK,
    ZEND_CONT,
    ZEND_FAST_CALL_FROM_FINALLY,
    ZEND_FAST_RET_TO_CATCH,
    ZEND_FAST_RET_TO_FINALLY,
    ZEND_GOTO,
)
from zdbg.vm.globals import CG
from zdbg.vm.opcodes import (
    ZEND_DECLARE_ANON_INHERITED_CLASS,
    ZEND_DECLARE_INHERITED_CLASS,
    ZEND_FAST_CALL,
    ZEND_FAST_RET,
    ZEND_GENERATOR_RETURN,
    ZEND_JMP,
    ZEND_RETURN,
    ZEND_RETURN_BY_REF,
    ZEND_VERIFY_RETURN_TYPE,
)
from zdbg.vm.specialiser.binding import bind_oplines
from zdbg.vm.specialiser.jumps import JUMP_FIELDS
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import EX_NUM_TO_VAR, Op

OPLINE_SIZE = 32
ZVAL_SIZE = 16


def pass_two(op_array: OpArray) -> None:
    """Resolves jumps, turns operands into byte offsets, and gives each opline its handler."""
    first_temporary = EX_NUM_TO_VAR(len(op_array.vars))
    for number, opline in enumerate(op_array.opcodes):
        if opline.opcode in _RESOLVERS:
            _RESOLVERS[opline.opcode](op_array, opline, number)
        if opline.opcode in JUMP_FIELDS:
            field = JUMP_FIELDS[opline.opcode]
            setattr(opline, field, (getattr(opline, field) - number) * OPLINE_SIZE & MINUS_ONE)
        _relocate_operands(opline, first_temporary)
    op_array.fn_flags |= ZEND_ACC_DONE_PASS_TWO
    bind_oplines(op_array)


def _relocate_operands(opline: Op, first_temporary: int) -> None:
    if opline.op1_type == IS_CONST:
        opline.op1 *= ZVAL_SIZE
    elif opline.op1_type & (IS_VAR | IS_TMP_VAR):
        opline.op1 = first_temporary + opline.op1 * ZVAL_SIZE
    if opline.op2_type == IS_CONST:
        opline.op2 *= ZVAL_SIZE
    elif opline.op2_type & (IS_VAR | IS_TMP_VAR):
        opline.op2 = first_temporary + opline.op2 * ZVAL_SIZE
    if opline.result_type & (IS_VAR | IS_TMP_VAR):
        opline.result = first_temporary + opline.result * ZVAL_SIZE


def _fail_at(opline: Op, message: str) -> NoReturn:
    CG.zend_lineno = opline.lineno
    compile_error(message)


def _resolve_break(op_array: OpArray, opline: Op, number: int) -> None:
    loop = op_array.brk_cont_array[opline.op1]
    for _ in range(opline.op2 - 1):
        loop = op_array.brk_cont_array[loop.parent]
    opline.op2 = 0
    _become_jump(op_array, number, loop.brk if opline.opcode == ZEND_BRK else loop.cont)


def zend_resolve_goto_label(op_array: OpArray, opline: Op, number: int) -> None:
    name = op_array.literals[opline.op2]
    label = compiling.context.labels.get(name.value.val)
    if label is None:
        _fail_at(opline, f"'goto' to undefined label '{name.value}'")
    name.type = IS_NULL
    needed = _loops_left(op_array, opline, label) + _finally_blocks_left(op_array, number, label)
    for excess in op_array.opcodes[number - opline.op1 + needed : number]:
        make_nop(excess)
    opline.op2_type, opline.extended_value = IS_UNUSED, 0
    _become_jump(op_array, number, label.opline_num)


def _loops_left(op_array: OpArray, goto: Op, label: Label) -> int:
    """Counts those that have something to free."""
    count, current = 0, goto.extended_value
    while current != label.brk_cont:
        if current == -1:
            _fail_at(goto, "'goto' into loop or switch statement is disallowed")
        count += op_array.brk_cont_array[current].start >= 0
        current = op_array.brk_cont_array[current].parent
    return count


def _finally_blocks_left(op_array: OpArray, number: int, label: Label) -> int:
    return sum(
        block.try_op <= number < block.finally_op - 1
        and not block.try_op <= label.opline_num <= block.finally_end
        for block in op_array.try_catch_array
    )


def _become_jump(op_array: OpArray, number: int, target: int) -> None:
    opline = op_array.opcodes[number]
    opline.opcode, opline.op1 = ZEND_JMP, target
    if op_array.fn_flags & ZEND_ACC_HAS_FINALLY_BLOCK:
        for block in op_array.try_catch_array:
            starts_inside = block.finally_op <= number < block.finally_end
            if block.finally_op and starts_inside != (
                block.finally_op <= target <= block.finally_end
            ):
                way = "out of" if starts_inside else "into"
                _fail_at(opline, f"jump {way} a finally block is disallowed")


def zend_resolve_fast_call(op_array: OpArray, opline: Op, number: int) -> None:
    """A call from inside another finally block also names the call that entered that one."""
    opline.op1 = op_array.try_catch_array[opline.op1].finally_op
    for block in op_array.try_catch_array:
        if block.finally_op <= number < block.finally_end:
            opline.op2, opline.extended_value = block.finally_op - 2, ZEND_FAST_CALL_FROM_FINALLY


def zend_resolve_finally_ret(op_array: OpArray, opline: Op, number: int) -> None:
    """Finds where an exception goes that is still pending when a finally block ends."""
    for block in op_array.try_catch_array:
        if block.try_op <= number < block.catch_op:
            opline.op2, opline.extended_value = block.catch_op, ZEND_FAST_RET_TO_CATCH
        elif block.try_op <= number < block.finally_op:
            opline.op2, opline.extended_value = block.finally_op, ZEND_FAST_RET_TO_FINALLY


def _locate_parent_class(op_array: OpArray, opline: Op, number: int) -> None:
    opline.extended_value = EX_NUM_TO_VAR(len(op_array.vars) + opline.extended_value)


def _resolve_return(op_array: OpArray, opline: Op, number: int) -> None:
    if op_array.fn_flags & ZEND_ACC_GENERATOR:
        opline.opcode = ZEND_GENERATOR_RETURN


def _resolve_return_check(op_array: OpArray, opline: Op, number: int) -> None:
    """A generator's type describes the generator, not what it returns, so the check goes."""
    if not op_array.fn_flags & ZEND_ACC_GENERATOR:
        return
    if opline.op1_type != IS_UNUSED:
        while op_array.opcodes[number].opcode not in (ZEND_RETURN, ZEND_RETURN_BY_REF):
            number += 1
        op_array.opcodes[number].op1_type = opline.op1_type
        op_array.opcodes[number].op1 = opline.op1
    make_nop(opline)


_RESOLVERS: dict[int, Callable[[OpArray, Op, int], None]] = {
    ZEND_BRK: _resolve_break,
    ZEND_CONT: _resolve_break,
    ZEND_GOTO: zend_resolve_goto_label,
    ZEND_FAST_CALL: zend_resolve_fast_call,
    ZEND_FAST_RET: zend_resolve_finally_ret,
    ZEND_DECLARE_INHERITED_CLASS: _locate_parent_class,
    ZEND_DECLARE_ANON_INHERITED_CLASS: _locate_parent_class,
    ZEND_RETURN: _resolve_return,
    ZEND_RETURN_BY_REF: _resolve_return,
    ZEND_VERIFY_RETURN_TYPE: _resolve_return_check,
}
