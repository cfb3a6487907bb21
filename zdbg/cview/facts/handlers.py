"""What the name of a handler says."""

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
    return HandlerName(opcode, tuple(rest.split("_")[:-1])) if specialised else None
