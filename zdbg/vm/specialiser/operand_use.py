"""Which temporaries an opline reads for the last time."""

from __future__ import annotations

from zdbg.vm import opcodes as o
from zdbg.vm.constants import IS_TMP_VAR, IS_VAR, ZEND_FETCH_GLOBAL_LOCK, ZEND_FETCH_TYPE_MASK
from zdbg.vm.structures.opline import Op

TEMPORARY = IS_TMP_VAR | IS_VAR
#: These write their op2.
FETCHES_ELEMENT = {o.ZEND_FE_FETCH_R, o.ZEND_FE_FETCH_RW}
_KEEPS_OP1 = {
    o.ZEND_CASE,
    o.ZEND_FETCH_LIST,
    o.ZEND_FE_FETCH_R,
    o.ZEND_FE_FETCH_RW,
    o.ZEND_SEPARATE,
    o.ZEND_VERIFY_RETURN_TYPE,
}


def consumed_slots(op: Op) -> list[int]:
    fetch_type = op.extended_value & ZEND_FETCH_TYPE_MASK
    keeps_name = op.opcode == o.ZEND_FETCH_W and fetch_type == ZEND_FETCH_GLOBAL_LOCK
    slots = []
    if op.op1_type & TEMPORARY and op.opcode not in _KEEPS_OP1 and not keeps_name:
        slots.append(op.op1_slot)
    if op.op2_type & TEMPORARY and op.opcode not in FETCHES_ELEMENT:
        slots.append(op.op2_slot)
    if op.next.opcode == o.ZEND_OP_DATA and op.next.op1_type & TEMPORARY:
        slots.append(op.next.op1_slot)
    return slots
