"""How an opline finds its handler."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from zdbg.cview.facts.handlers import parse_handler
from zdbg.debugger.commands.registry import command
from zdbg.debugger.locations import Locator
from zdbg.errors import DebuggerError
from zdbg.vm.opcodes import OPCODE_NAMES, OPCODES
from zdbg.vm.specialiser.definitions import KIND_NAMES, definitions
from zdbg.vm.specialiser.table import GRID_KINDS, handler_name, handler_names, zend_vm_decode

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

_SIDE = len(GRID_KINDS)


@command("info handler", usage="info handler [HANDLER | OPCODE]", complete="location")
def info_handler(session: Session, argument: str) -> None:
    """Work out a handler's index in zend_opcode_handlers, and show its opcode's grid.

    With no argument it is the handler of the current opline.
    """
    opcode, slots = _slots_named(session, argument) if argument else _current_slot(session)
    name = OPCODE_NAMES[opcode]
    session.out(f"{handler_name(slots[0]) if slots else name}: opcode {opcode}\n")
    if opcode in definitions and (description := definitions[opcode].function.__doc__):
        session.out(f"{description.strip().splitlines()[0]}\n")
    session.out(f"index = opcode * {_SIDE**2} + op1 * {_SIDE} + op2\n")
    for slot in slots[:_SIDE]:
        row, column = divmod(slot % _SIDE**2, _SIDE)
        kinds = f"op1 {KIND_NAMES[GRID_KINDS[row]]}, op2 {KIND_NAMES[GRID_KINDS[column]]}"
        session.out(f"{opcode} * {_SIDE**2} + {row} * {_SIDE} + {column} = {slot}  ({kinds})\n")
    session.out(f"\n{_grid(opcode, slots)}\n")
    session.out(f"Each cell is {name}_SPEC_<cell>_HANDLER, and - is ZEND_NULL_HANDLER.\n")


def _current_slot(session: Session) -> tuple[int, list[int]]:
    frame = session.php_frame
    if frame is None:
        raise DebuggerError(
            "No opline is running.", "name a handler or an opcode: `info handler ZEND_ADD`"
        )
    op = frame.opline
    row, column = zend_vm_decode[op.op1_type], zend_vm_decode[op.op2_type]
    return op.opcode, [(op.opcode * _SIDE + row) * _SIDE + column]


def _slots_named(session: Session, text: str) -> tuple[int, list[int]]:
    locator = Locator(session)
    name = text.upper() if text.upper().startswith("ZEND_") else f"ZEND_{text.upper()}"
    name = OPCODE_NAMES.get(int(text), name) if re.fullmatch(r"[0-9]{1,3}", text) else name
    if name in OPCODES:
        return OPCODES[name], []
    name = next((place.function for place in locator.find(name).places), name)
    if name not in handler_names() or not parse_handler(name):
        raise DebuggerError(f'"{text}" is not a handler or an opcode.')
    opcode = handler_names()[name] // _SIDE**2
    return opcode, [slot for slot in _slots(opcode) if handler_name(slot) == name]


def _slots(opcode: int) -> range:
    return range(opcode * _SIDE**2, (opcode + 1) * _SIDE**2)


def _grid(opcode: int, marked: list[int]) -> str:
    def cell(slot: int) -> str:
        handler = parse_handler(handler_name(slot))
        text = ("_".join(handler.variant) or "(any)") if handler else "-"
        return f"[{text}]" if slot in marked else text

    labels = [f"{number} {KIND_NAMES[kind]}" for number, kind in enumerate(GRID_KINDS)]
    cells = [cell(slot) for slot in _slots(opcode)]
    rows = [["op1 \\ op2", *labels]]
    rows += [[label, *cells[row * _SIDE :][:_SIDE]] for row, label in enumerate(labels)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
