"""zend_opcode_handlers: 25 slots for each opcode, one for each pair of operand kinds."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from types import CodeType, FunctionType
from typing import NamedTuple

from zdbg.vm.annotations import zend_uchar
from zdbg.vm.constants import E_ERROR, IS_CONST, IS_CV, IS_TMP_VAR, IS_UNUSED, IS_VAR
from zdbg.vm.macro import build
from zdbg.vm.opcodes import OPCODES, ZEND_VM_LAST_OPCODE
from zdbg.vm.specialiser.definitions import definitions, helpers, specialised_name
from zdbg.vm.specialiser.store import derived, link
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Handler, Op
from zdbg.vm.upcalls import upcalls

#: From an operand's type to its row or column in an opcode's 5 x 5 grid.
zend_vm_decode = [3, 0, 1, 3, 2, *[3] * 11, 4]
GRID_KINDS = (IS_CONST, IS_TMP_VAR, IS_VAR, IS_UNUSED, IS_CV)


class Specialisation(NamedTuple):
    name: str
    function: Handler
    #: The kinds that are known in this handler; 0 where it serves any.
    op1: int
    op2: int


def ZEND_NULL_HANDLER(execute_data: ExecuteData) -> int:
    """Fills the slots of the operand kinds that the compiler never gives an opcode."""
    op = execute_data.opline
    upcalls.error(E_ERROR, f"Invalid opcode {op.opcode}/{op.op1_type}/{op.op2_type}.")
    return 0


def specialisation(index: int) -> Specialisation | None:
    """What fills a slot of the table, unless it is ZEND_NULL_HANDLER."""
    definition = definitions.get(index // 25)
    if definition is None:
        return None
    op1 = _accepted(definition.op1, GRID_KINDS[index // 5 % 5])
    op2 = _accepted(definition.op2, GRID_KINDS[index % 5])
    if op1 is None or op2 is None:
        return None
    name = specialised_name(definition.name, op1, op2)
    return Specialisation(f"{name}_HANDLER", definition.function, op1, op2)


def _accepted(kinds: list[int], kind: int) -> int | None:
    return next((accepted for accepted in kinds if accepted & kind), None) if kinds else 0


def handler_name(index: int) -> str:
    found = specialisation(index)
    return found.name if found else ZEND_NULL_HANDLER.__name__


@cache
def handler_names() -> dict[str, int]:
    """Each handler's name, and the first slot that holds it."""
    names: dict[str, int] = {}
    for opcode in range(ZEND_VM_LAST_OPCODE + 1):
        names |= _grid_names(opcode, names)
    return names


def _grid_names(opcode: int, known: Mapping[str, int]) -> dict[str, int]:
    slots = reversed(range(opcode * 25, opcode * 25 + 25))
    grid = {name: index for index in slots if (name := handler_name(index)) not in known}
    return dict(sorted(grid.items(), key=lambda item: item[1]))


def handler_by_name(name: str) -> Handler | None:
    if name == ZEND_NULL_HANDLER.__name__:
        return ZEND_NULL_HANDLER
    opcode = OPCODES.get(name.partition("_SPEC_")[0])
    index = None if opcode is None else _grid_names(opcode, {}).get(name)
    return None if index is None else zend_opcode_handlers[index]


@cache
def helper_copies(name: str) -> dict[str, Specialisation]:
    """The specialised copies of a helper, by their names. Any other function has none."""
    if (found := helpers.get(name)) is None:
        return {}
    names = {(a, b): specialised_name(name, a, b) for a in found.op1 for b in found.op2}
    return {it: Specialisation(it, found.function, *kinds) for kinds, it in names.items()}


def helper_by_name(name: str) -> Handler | None:
    spec = helper_copies(name.partition("_SPEC_")[0]).get(name)
    return _make_handler(spec) if spec else None


#: The handlers and helpers made so far, and what each was made from.
specialisations: dict[Handler, Specialisation] = {}


@cache
def handler_code(spec: Specialisation, exact: bool, probed_lines: tuple[int, ...] = ()) -> CodeType:
    entry = "-".join([spec.name, *["exact"] * exact, *map(str, probed_lines)])
    arguments = (spec.function, spec.name, spec.op1, spec.op2, exact, probed_lines)
    code, imports = derived(entry, "derive.specialised_code", *arguments)
    link(imports, spec.function.__globals__)
    return code


def calls_helper(handler: Handler) -> bool:
    """Whether it leaves its work to a helper."""
    spec = specialisations.get(handler)
    return spec is not None and helper_by_name.__name__ in handler_code(spec, True).co_names


@cache
def _make_handler(spec: Specialisation) -> Handler:
    function = FunctionType(handler_code(spec, build.exact), spec.function.__globals__)
    function.__doc__ = spec.function.__doc__
    function.__annotations__ = spec.function.__annotations__
    specialisations[function] = spec
    return function


class HandlerTable(dict[int, "Handler"]):
    """A handler is derived, or read from the cache, when its slot is first looked at."""

    def __missing__(self, index: int) -> Handler:
        if not 0 <= index < len(self):
            raise IndexError(index)
        spec = specialisation(index)
        return self.setdefault(index, _make_handler(spec) if spec else ZEND_NULL_HANDLER)

    def __len__(self) -> int:
        return (ZEND_VM_LAST_OPCODE + 1) * 25


zend_opcode_handlers = HandlerTable()


def zend_vm_get_opcode_handler(opcode: zend_uchar, op: Op) -> Handler:
    """Picks the handler that is specialised for the kinds of this opline's operands."""
    index = opcode * 25 + zend_vm_decode[op.op1_type] * 5 + zend_vm_decode[op.op2_type]
    return zend_opcode_handlers[index]


def zend_vm_set_opcode_handler(op: Op) -> None:
    op.handler = zend_vm_get_opcode_handler(op.opcode, op)
    op.run = op.handler
