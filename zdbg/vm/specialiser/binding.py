"""Resolves an op array's raw operands, once, into what handlers can use directly."""

from __future__ import annotations

from zdbg.vm import opcodes as o
from zdbg.vm.constants import EXT_TYPE_UNUSED, IS_CONST, ZEND_CALL_FRAME_SLOT
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.specialiser.jumps import JUMP_FIELDS, JUMPS
from zdbg.vm.specialiser.routing import router
from zdbg.vm.specialiser.table import zend_vm_set_opcode_handler
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.heap import heap

#: One handler runs a whole row of these, and their `target` is the opline after it.
_REPEATED = {o.ZEND_RECV_INIT, o.ZEND_BIND_GLOBAL}


def bind_oplines(op_array: OpArray) -> None:
    op_array.slot_count = len(op_array.vars) + op_array.T
    op_array.opcodes_address = heap.reserve(32 * len(op_array.opcodes))
    op_array.literals_address = heap.reserve(16 * len(op_array.literals))
    for index, op in enumerate(op_array.opcodes):
        op.index = index
        bind_opline(op_array, op)
    router.add(op_array)
    hooks.compiled(op_array)


def bind_opline(op_array: OpArray, op: Op) -> None:
    opcodes = op_array.opcodes
    zend_vm_set_opcode_handler(op)
    op.next = opcodes[min(op.index + 1, len(opcodes) - 1)]
    if op.op1_type == IS_CONST:
        op.op1_literal = literal = op_array.literals[op.op1 >> 4]
        op.op1_cache = literal.u2 >> 3
    if op.op2_type == IS_CONST:
        op.op2_literal = literal = op_array.literals[op.op2 >> 4]
        op.op2_cache = literal.u2 >> 3
    op.op1_slot = (op.op1 >> 4) - ZEND_CALL_FRAME_SLOT
    op.op2_slot = (op.op2 >> 4) - ZEND_CALL_FRAME_SLOT
    op.result_slot = (op.result >> 4) - ZEND_CALL_FRAME_SLOT
    op.result_used = not op.result_type & EXT_TYPE_UNUSED
    if op.opcode in JUMPS:
        _bind_jump(opcodes, op)
    elif op.opcode in _REPEATED:
        op.target = next(after for after in opcodes[op.index :] if after.opcode != op.opcode)


def _bind_jump(opcodes: list[Op], op: Op) -> None:
    def at(offset: int) -> Op:
        """An offset in bytes from `op`, which may be a negative number stored as unsigned."""
        return opcodes[op.index + ((offset + 0x80000000 & 0xFFFFFFFF) - 0x80000000 >> 5)]

    if op.opcode == o.ZEND_CATCH:
        op.target = opcodes[op.extended_value]
    else:
        op.target = at(getattr(op, JUMP_FIELDS[op.opcode]))
    if op.opcode == o.ZEND_JMPZNZ:
        op.other_target = at(op.extended_value)


def bind_engine_oplines() -> None:
    """The two oplines that belong to no op array."""
    for op in (EG.exception_op, EG.call_trampoline_op):
        zend_vm_set_opcode_handler(op)
        op.next = op
        op.index = 0
