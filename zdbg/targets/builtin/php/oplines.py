"""Decodes the operands of PHP 7.0's oplines."""

from __future__ import annotations

from zdbg.php.code import Operand
from zdbg.vm.compiler.second_pass import ZVAL_SIZE
from zdbg.vm.constants import IS_CONST, IS_CV, IS_TMP_VAR, IS_VAR
from zdbg.vm.opcodes import ZEND_CATCH
from zdbg.vm.specialiser.jumps import JUMP_FIELDS
from zdbg.vm.structures.opline import EX_VAR_TO_NUM, Op

_UNUSED = Operand("UNUSED")


def jump_target(opline: Op) -> int | None:
    if opline.opcode in JUMP_FIELDS or (opline.opcode == ZEND_CATCH and not opline.result):
        return opline.target.index
    return None


def operands(op: Op) -> tuple[Operand, Operand, Operand]:
    jump = JUMP_FIELDS.get(op.opcode)
    return (
        Operand("JUMP", op.target.index) if jump == "op1" else _operand(op.op1_type, op.op1),
        Operand("JUMP", op.target.index) if jump == "op2" else _operand(op.op2_type, op.op2),
        _operand(op.result_type, op.result),
    )


def _operand(kind: int, offset: int) -> Operand:
    if kind == IS_CONST:
        return Operand("CONST", offset // ZVAL_SIZE)
    if kind == IS_CV:
        return Operand("CV", EX_VAR_TO_NUM(offset))
    if kind in (IS_TMP_VAR, IS_VAR):
        return Operand("VAR" if kind == IS_VAR else "TMP", EX_VAR_TO_NUM(offset))
    return _UNUSED
