"""Which of a frame's temporaries hold a value. The others are stale. Only looking needs this."""

from __future__ import annotations

from zdbg.vm import opcodes as o
from zdbg.vm.runtime.core.unwinding import current_opline
from zdbg.vm.specialiser.jumps import JUMPS
from zdbg.vm.specialiser.operand_use import FETCHES_ELEMENT, TEMPORARY, consumed_slots
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op

_RESULT_ONLY_IF_JUMPING = {o.ZEND_JMP_SET, o.ZEND_COALESCE}
_NEVER_GOES_ON = {
    o.ZEND_JMP,
    o.ZEND_JMPZNZ,
    o.ZEND_FAST_RET,
    o.ZEND_RETURN,
    o.ZEND_RETURN_BY_REF,
    o.ZEND_GENERATOR_RETURN,
    o.ZEND_THROW,
}

_analysed: dict[Op, dict[int, frozenset[int]]] = {}


def live_slots(execute_data: ExecuteData) -> list[int]:
    """The slots of the temporaries that earlier oplines have written and later ones will read."""
    op_array, index = execute_data.op_array, current_opline(execute_data).index
    if op_array.opcodes[0] not in _analysed:
        _analysed[op_array.opcodes[0]] = _analyse(op_array)
    live = _analysed[op_array.opcodes[0]]
    slots = set(live.get(index, ()))
    for region in op_array.try_catch_array:
        if region.finally_op <= index <= region.finally_end and region.finally_op:
            # What was live where the finally block was called, such as a value being returned.
            called_at = execute_data.slots[op_array.opcodes[region.finally_end].op1_slot].u2
            slots.update(set(live.get(called_at, ())).difference(live.get(region.try_op, ())))
    return sorted(slots)


def _analyse(op_array: OpArray) -> dict[int, frozenset[int]]:
    """For each opline that can be reached, the slots that are live before it."""
    opcodes = op_array.opcodes
    handlers: dict[int, list[int]] = {}
    for region in op_array.try_catch_array:
        starts = [start for start in (region.catch_op, region.finally_op) if start]
        handlers.setdefault(region.try_op, []).extend(starts)
    live: dict[int, frozenset[int]] = {}
    work = [(opcodes[0], frozenset[int]())]
    while work:
        op, before = work.pop()
        if op.index not in live:
            live[op.index] = before
            work += [(opcodes[start], before) for start in handlers.get(op.index, ())]
            work += _successors(op, before)
    return live


def _successors(op: Op, before: frozenset[int]) -> list[tuple[Op, frozenset[int]]]:
    written = {op.op2_slot} if op.op2_type & TEMPORARY and op.opcode in FETCHES_ELEMENT else set()
    if op.result_type & TEMPORARY and op.result_used and op.opcode != o.ZEND_FAST_CALL:
        written.add(op.result_slot)
    kept = before.difference(consumed_slots(op))
    after = kept | written
    successors = []
    if op.opcode in JUMPS and op.opcode != o.ZEND_FAST_CALL:
        successors.append((op.target, kept if op.opcode in FETCHES_ELEMENT else after))
    if op.opcode == o.ZEND_JMPZNZ:
        successors.append((op.other_target, after))
    if op.opcode not in _NEVER_GOES_ON:
        successors.append((op.next, kept if op.opcode in _RESULT_ONLY_IF_JUMPING else after))
    return successors
