"""zend_op: one instruction."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from zdbg.vm.constants import IS_UNUSED, ZEND_CALL_FRAME_SLOT
from zdbg.vm.opcodes import OPCODE_NAMES

if TYPE_CHECKING:
    from zdbg.vm.specialiser.fusion.fuser import Heat
    from zdbg.vm.structures.frame import ExecuteData
    from zdbg.vm.values.zval import Zval

#: Gives 0 to go on in this frame, more to go on in EG.current_execute_data, and -1 to return.
Handler: TypeAlias = "Callable[[ExecuteData], int]"


class Op:
    # Zend's fields. After pass_two the operands are byte offsets, as `p *opline` shows them.
    handler: Handler
    op1: int
    op2: int
    result: int
    extended_value: int
    lineno: int
    opcode: int
    op1_type: int
    op2_type: int
    result_type: int

    # The same facts in the form that is quick to run, set by `bind_oplines`.
    #: What the executor calls: the handler, a fused run that starts here, or a debugger's trap.
    run: Handler
    #: The opline's number in its op array.
    index: int
    next: Op
    #: Where the opline may jump, and for JMPZNZ where it goes on true.
    target: Op
    other_target: Op
    op1_slot: int
    op2_slot: int
    result_slot: int
    result_used: bool
    op1_literal: Zval
    op2_literal: Zval
    #: Where in the run-time cache the literal's entries start.
    op1_cache: int
    op2_cache: int
    #: Belongs to the fuser.
    heat: Heat
    __slots__ = tuple(__annotations__)

    def __init__(self, opcode: int, lineno: int) -> None:
        self.opcode = opcode
        self.lineno = lineno
        self.op1 = self.op2 = self.result = self.extended_value = 0
        self.op1_type = self.op2_type = self.result_type = IS_UNUSED

    @property
    def name(self) -> str:
        return OPCODE_NAMES[self.opcode]


def EX_VAR_TO_NUM(var: int) -> int:
    """A variable's number, from its byte offset in the frame."""
    return (var >> 4) - ZEND_CALL_FRAME_SLOT


def EX_NUM_TO_VAR(number: int) -> int:
    return (number + ZEND_CALL_FRAME_SLOT) << 4
