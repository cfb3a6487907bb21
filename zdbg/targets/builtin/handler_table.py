"""How an opline finds its handler in PHP 7.0: each opcode has a grid of operand kinds."""

from __future__ import annotations

from zdbg.cview.facts.handlers import parse_handler
from zdbg.vm.opcodes import OPCODES
from zdbg.vm.specialiser.definitions import KIND_NAMES, definitions
from zdbg.vm.specialiser.table import GRID_KINDS, handler_name, zend_vm_decode
from zdbg.vm.structures.opline import Op

_SIDE = len(GRID_KINDS)


def handlers_of(name: str) -> list[str]:
    names = map(handler_name, _slots(OPCODES[name]))
    return list(dict.fromkeys(found for found in names if found.startswith(name)))


def explain_choice(name: str, handler: str | None, opline: Op | None) -> str:
    opcode = OPCODES[name]
    if opline is None:
        slots = [slot for slot in _slots(opcode) if handler_name(slot) == handler]
    else:
        row, column = zend_vm_decode[opline.op1_type], zend_vm_decode[opline.op2_type]
        slots = [(opcode * _SIDE + row) * _SIDE + column]
    lines = [f"{handler or name}: opcode {opcode}"]
    if opcode in definitions and (description := definitions[opcode].function.__doc__):
        lines.append(description.strip().splitlines()[0])
    lines.append(f"index = opcode * {_SIDE**2} + op1 * {_SIDE} + op2")
    for slot in slots[:_SIDE]:
        row, column = divmod(slot % _SIDE**2, _SIDE)
        kinds = f"op1 {KIND_NAMES[GRID_KINDS[row]]}, op2 {KIND_NAMES[GRID_KINDS[column]]}"
        lines.append(f"{opcode} * {_SIDE**2} + {row} * {_SIDE} + {column} = {slot}  ({kinds})")
    lines.append(f"\n{_grid(opcode, slots)}")
    lines.append(f"Each cell is {name}_SPEC_<cell>_HANDLER, and - is ZEND_NULL_HANDLER.\n")
    return "\n".join(lines)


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
