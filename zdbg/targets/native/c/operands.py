"""The variables that a handler's definition sets to its opline's operands."""

from __future__ import annotations

from zdbg.cview.datatypes.ctype import INT
from zdbg.cview.facts.handlers import Definition, Operand
from zdbg.cview.value import Value, absent
from zdbg.targets.native.c.target import NativeCTarget

UNUSED = "not used by this opline"


def operand_variables(
    target: NativeCTarget, definition: Definition, frame: Value, opline: Value
) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for operand in definition.operands:
        name = operand.variable
        if name not in found or found[name].unknown:
            zval = _fetch(target, operand, frame, opline)
            found[name] = zval or absent(target, target.facts.types.named("zval *"), name, UNUSED)
    return found


def _fetch(target: NativeCTarget, operand: Operand, frame: Value, opline: Value) -> Value | None:
    """What the definition's macro gives for the kind of operand that this opline has."""
    _, place, fetch = operand
    if place == "op_data":
        opline, place = opline.plus(1), "op1"
    constants = target.facts.constants
    kind, offset = opline[f"{place}_type"].integer(), opline[f"{place}.var"].integer()
    if kind == constants["IS_UNUSED"]:
        return frame["This"].pointer() if fetch.startswith("OBJ_") else None
    if kind == constants["IS_CONST"]:
        is_literal = fetch != "EX_VAR"
        return target.pointer("zval", opline.integer() + INT.wrap(offset)) if is_literal else None
    if fetch == "RT_CONSTANT":
        return None
    z = target.pointer("zval", frame.integer() + offset)
    type, is_cv = z.zval_type(), kind == constants["IS_CV"]
    if type == "IS_INDIRECT" and "PTR_PTR" in fetch:
        return target.pointer("zval", z["value.zv"].integer())
    if type == "IS_REFERENCE" and "DEREF" in fetch:
        return z["value.ref.val"].pointer()
    if type == "IS_UNDEF" and is_cv and fetch.endswith("(BP_VAR_R)") and "UNDEF" not in fetch:
        return target.variable("executor_globals")["uninitialized_zval"].pointer()
    return z
