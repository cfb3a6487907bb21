"""Opcodes, their definitions, and the slots of the handler table."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tools.record_facts.compiler import Headers
from zdbg.cview.facts.handlers import Definition, Operand, Specialisation
from zdbg.cview.facts.table import Facts
from zdbg.targets.native.c.handler_table import choices
from zdbg.targets.native.c.headers import VM_DEFINITIONS, VM_HANDLERS, sections, slot_names

_FETCH = re.compile(
    r"(?<![\w>.])(\w+) = (?:GET_(OP1|OP2|OP_DATA)_(\w*ZVAL_PTR\w*\(\w*\))"
    r"|(EX_VAR)\(opline->(op1|op2|result)\.var\)"
    r"|(RT_CONSTANT)\(opline, opline->(op1|op2)\));"
    r"|ZEND_VM_DISPATCH_TO_(?:HELPER|HANDLER)\((\w+)"
)


def opcodes(headers: Headers) -> dict[str, int]:
    text = headers.text("Zend/zend_vm_opcodes.h")
    return {n: int(v) for n, v in re.findall(r"#define (ZEND_(?!VM_)\w+) +(\d+)\n", text)}


def handlers(headers: Headers) -> list[str]:
    return slot_names(headers.text(VM_HANDLERS))


def specs(headers: Headers, names: dict[int, str]) -> dict[str, Specialisation]:
    table = re.search(
        r"uint32_t specs\[\] = \{(.*?)\}", headers.text("Zend/zend_vm_execute.h"), re.S
    )
    assert table
    rows = [row.replace("SPEC_RULE_", "").split(" | ") for row in table[1].strip().split(",")]
    return {n: Specialisation(int(rows[i][0]), tuple(rows[i][1:])) for i, n in names.items()}


def definitions(headers: Headers, facts: Facts) -> dict[str, Definition]:
    """An opcode whose definition only hands over to another's is given that one's handlers."""
    sharing: dict[str, list[str]] = {}
    for opcode in facts.opcodes:
        for slot in choices(facts, opcode):
            sharing.setdefault(facts.handlers[slot].partition("_SPEC")[0], []).append(opcode)
    found = sections(headers.text(VM_DEFINITIONS))
    bodies = {name: section.text for name, section in found.items()}
    return {
        name: Definition(
            tuple(dict.fromkeys([*section.opcodes, *sharing.get(name, ())])),
            *(tuple(words.split("|")) if words else () for words in _operand_flags(section.flags)),
            tuple(dict.fromkeys(_operands(name, bodies))),
        )
        for name, section in sorted(found.items())
        if section.opcodes
    }


def _operand_flags(flags: tuple[str, ...]) -> list[str]:
    """Those of op1, op2 and extended_value."""
    return [*(flag for flag in flags if not flag.startswith("SPEC(")), ""][:3]


def _operands(name: str, bodies: dict[str, str]) -> Iterator[Operand]:
    """A definition that fetches nothing has the variables of the one that it hands over to."""
    found = _FETCH.findall(bodies[name])
    own = [
        Operand(variable, (got or slot or literal).lower(), how or in_frame or constant)
        for variable, got, how, in_frame, slot, constant, literal, _ in found
        if variable
    ]
    yield from own
    if not own and found and found[-1][-1] != name:
        yield from _operands(found[-1][-1], bodies)
