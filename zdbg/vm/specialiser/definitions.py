"""How an opcode is defined: one function, and the operand kinds that it is specialised for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.vm.constants import IS_CONST, IS_CV, IS_TMP_VAR, IS_UNUSED, IS_VAR
from zdbg.vm.macro import F, macro
from zdbg.vm.opcodes import OPCODES
from zdbg.vm.structures.opline import Handler

#: Either IS_TMP_VAR or IS_VAR, in one handler.
TMPVAR = IS_TMP_VAR | IS_VAR
KIND_NAMES = {
    IS_CONST: "CONST",
    IS_TMP_VAR: "TMP",
    IS_VAR: "VAR",
    TMPVAR: "TMPVAR",
    IS_UNUSED: "UNUSED",
    IS_CV: "CV",
}
_KINDS = {name: kind for kind, name in KIND_NAMES.items()}


class Definition:
    """`op1` and `op2` list the kinds. With none, one handler serves any."""

    def __init__(self, function: Callable[..., Any], op1: str, op2: str) -> None:
        self.function = function
        self.name = function.__name__.removesuffix("_HANDLER")
        self.op1 = [_KINDS[name] for name in op1.split("|") if name]
        self.op2 = [_KINDS[name] for name in op2.split("|") if name]


def specialised_name(name: str, op1: int, op2: int) -> str:
    return "_".join([name, "SPEC", *(KIND_NAMES[kind] for kind in (op1, op2) if kind)])


definitions: dict[int, Definition] = {}
helpers: dict[str, Definition] = {}


def handler(op1: str = "", op2: str = "") -> Callable[[Handler], Handler]:
    """Defines the opcode that the function is named after. Another definition may call it."""

    def define(function: Handler) -> Handler:
        definition = Definition(function, op1, op2)
        definitions[OPCODES[definition.name]] = definition
        return macro(function)

    return define


def helper(op1: str, op2: str) -> Callable[[F], F]:
    """Work that handlers share. Fast code inlines it, and exact code calls a specialised copy."""

    def define(function: F) -> F:
        helpers[function.__name__] = Definition(function, op1, op2)
        return macro(function)

    return define
