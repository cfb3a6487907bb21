"""What the name of a handler says, and what its definition does."""

from __future__ import annotations

from typing import NamedTuple


class HandlerName(NamedTuple):
    #: Such as ZEND_ADD.
    opcode: str
    #: What it is specialised for, such as CV and CONST. Nothing, if it serves any operands.
    variant: tuple[str, ...]

    def __str__(self) -> str:
        return "_".join([self.opcode, "SPEC", *self.variant, "HANDLER"])


def parse_handler(name: str) -> HandlerName | None:
    """None for the name of any other function, ZEND_NULL_HANDLER among them."""
    opcode, specialised, rest = name.partition("_SPEC_")
    is_handler = specialised and opcode.isupper()
    return HandlerName(opcode, tuple(rest.split("_")[:-1])) if is_handler else None


class Operand(NamedTuple):
    """A variable that a definition sets to one of the opline's operands."""

    variable: str
    #: "op1", "op2", "result", or "op_data" for op1 of the next opline.
    place: str
    #: How it is got: EX_VAR, RT_CONSTANT, or the end of a macro such as GET_OP1_ZVAL_PTR(BP_VAR_R).
    fetch: str


class Definition(NamedTuple):
    """What zend_vm_def.h says of the handlers whose names start alike."""

    #: ZEND_ADD_LONG runs ZEND_ADD, where the optimiser knows the types. A few serve two opcodes.
    opcodes: tuple[str, ...]
    #: The kinds of operand, such as CONST, and what an unused one holds, such as JMP_ADDR.
    op1: tuple[str, ...]
    op2: tuple[str, ...]
    extended_value: tuple[str, ...]
    #: In the order of the code. Of several for one variable, the first that applies counts.
    operands: tuple[Operand, ...]


class Specialisation(NamedTuple):
    """Where an opcode's handlers are in the table."""

    first_slot: int
    #: What chooses among them, such as OP1, OP2 and RETVAL.
    rules: tuple[str, ...]
