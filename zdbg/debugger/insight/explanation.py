"""What an opline is about to do, in words."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from inspect import cleandoc
from textwrap import wrap
from typing import NamedTuple

from zdbg.debugger.insight.calls import Call
from zdbg.debugger.insight.census import MOST_CELLS, Census, routine_label
from zdbg.debugger.insight.differences import worded, zval_text
from zdbg.debugger.insight.trial import Outcome, Trial
from zdbg.debugger.processes.forks import in_throwaway_fork
from zdbg.php.text import describe_zval
from zdbg.vm.compiler.listing import list_opline, operand_text
from zdbg.vm.constants import IS_CONST, IS_CV, IS_INDIRECT, IS_TMP_VAR, IS_VAR
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import OPCODE_NAMES, ZEND_OP_DATA
from zdbg.vm.runtime.core.temporaries import live_slots
from zdbg.vm.specialiser.definitions import KIND_NAMES, definitions
from zdbg.vm.specialiser.table import GRID_KINDS, zend_vm_decode
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.zval import Zval

_KINDS = {
    IS_CONST: "a literal",
    IS_TMP_VAR: "a temporary",
    IS_VAR: "a temporary that may stand for a variable",
    IS_CV: "a variable",
}
_SIDE, _COLUMNS = len(GRID_KINDS), 96


class Explanation(NamedTuple):
    #: The `id` of no object survives a replay, so the opline goes by its handler and number.
    opline: tuple[str, int]
    text: str
    cautions: list[str]


def identity_of(op: Op) -> tuple[str, int]:
    return op.handler.__name__, getattr(op, "index", -1)


def explain(
    frame: ExecuteData, ahead: Callable[[Callable[[], Outcome]], Outcome] = in_throwaway_fork
) -> Explanation:
    """The frame's handler has done nothing yet. `ahead` calls a function in a fork."""
    op, before = frame.opline, Census(frame, frame)
    operands = list(_operands(frame))
    outcome = ahead(Trial(frame, before, [z for *_, z in operands]).run)
    changes = outcome.differences
    nothing = "none" if before.is_complete else "none among those compared"
    sections = {
        "Handler": _choice(op),
        "Operands": [_operand_line(*operand, before) for operand in operands],
        "Calls": list(_call_lines(outcome.handler, set()))
        or ["none: the handler and its macros do it all"],
        "Zvals that change": (worded(changes.zvals, before) or [nothing]) if changes else [],
        "Refcounts that change": (worded(changes.values, before) or [nothing]) if changes else [],
        "Untouched": changes.untouched if changes else [],
        "Effects": outcome.effects,
        "Next": [outcome.sequel],
    }
    lines = _heading(frame)
    for title, body in sections.items():
        if body:
            lines += [f"{title}:", *(f"  {line}" for line in body)]
    cautions = outcome.cautions
    if not before.is_complete:
        cautions.append(f"only the nearest {MOST_CELLS:,} zvals were compared")
    return Explanation(identity_of(op), "".join(f"{line}\n" for line in lines), cautions)


def _is_the_engines(op: Op) -> bool:
    """These two oplines lie in no op array."""
    return op is EG.exception_op or op is EG.call_trampoline_op


def _heading(frame: ExecuteData) -> list[str]:
    op, place = frame.opline, routine_label(frame.func)
    if _is_the_engines(op):
        title = f"The engine's own opline, in {place}:  {OPCODE_NAMES[op.opcode][5:]}"
    else:
        title = f"Opline {op.index} of {place}, line {op.lineno}:  {list_opline(frame.func, op)}"
    meaning = cleandoc(op.handler.__doc__ or "")
    return [title, *wrap(meaning, _COLUMNS, initial_indent="  ", subsequent_indent="  ")]


def _choice(op: Op) -> list[str]:
    row, column = zend_vm_decode[op.op1_type], zend_vm_decode[op.op2_type]
    kinds = [KIND_NAMES[GRID_KINDS[number]] for number in (row, column)]
    lines = [
        f"{op.handler.__name__}, for op1 {kinds[0]} and op2 {kinds[1]}",
        f"zend_opcode_handlers[{op.opcode} * {_SIDE**2} + {row} * {_SIDE} + {column} = "
        f"{(op.opcode * _SIDE + row) * _SIDE + column}]: {OPCODE_NAMES[op.opcode]} is {op.opcode}, "
        + ", ".join(dict.fromkeys([f"{kinds[0]} is {row}", f"{kinds[1]} is {column}"])),
    ]
    definition = definitions[op.opcode]
    unheeded = [name for name in ("op1", "op2") if not getattr(definition, name)]
    if unheeded:
        lines.append(f"this handler serves every kind of {' and '.join(unheeded)}")
    if "TMPVAR" in op.handler.__name__:
        lines.append("TMPVAR serves both TMP and VAR")
    return lines


def _operands(frame: ExecuteData) -> Iterator[tuple[str, str, int, Zval]]:
    """Each one's role, name, kind and zval. A third operand lies in the next opline, OP_DATA."""
    op = frame.opline
    if _is_the_engines(op):
        return
    fields = [("op1", op, "op1"), ("op2", op, "op2")]
    if op.next.opcode == ZEND_OP_DATA:
        fields.append(("data", op.next, "op1"))
    live = live_slots(frame)
    for role, holder, field in fields:
        kind = getattr(holder, f"{field}_type")
        name = operand_text(frame.func, kind, getattr(holder, field))
        if kind == IS_CONST:
            yield role, name, kind, getattr(holder, f"{field}_literal")
        elif kind in _KINDS:
            slot = getattr(holder, f"{field}_slot")
            if kind == IS_CV or slot in live:
                yield role, name, kind, frame.slots[slot]


def _operand_line(role: str, name: str, kind: int, z: Zval, census: Census) -> str:
    is_plain = z.type != IS_INDIRECT and (z.type or kind == IS_CV)
    content = describe_zval(z) if is_plain else zval_text(z, census)
    subject = _KINDS[kind] if kind == IS_CONST else f"{name}, {_KINDS[kind]}"
    return f"{role} is {subject}: {content}"


def _call_lines(outer: Call, described: set[str]) -> Iterator[str]:
    """A function's purpose is given the first time that it is met."""
    for call in outer.inner:
        if [inner.name for inner in call.inner] == [f"_{call.name}"]:  # a mere wrapper
            call = call.inner[0]
        yield f"{call.name} ({call.arguments})"
        body = [f"// {call.purpose}"] if call.purpose and call.name not in described else []
        described.add(call.name)
        body += _call_lines(call, described)
        if call.results != []:
            body.append("; ".join(call.results or ["does not return"]))
        yield from (f"  {line}" for line in body)
    if outer.left_out:
        yield f"... and {outer.left_out} more call{'s' * (outer.left_out > 1)}"
