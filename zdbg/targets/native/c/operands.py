"""The variables that a handler's definition sets to its opline's operands."""

from __future__ import annotations

from zdbg.cview.datatypes.ctype import INT
from zdbg.cview.facts.handlers import Definition, Operand
from zdbg.cview.value import Value, absent
from zdbg.targets.native.c.reader import Reader, member
from zdbg.targets.native.c.target import NativeCTarget

UNUSED = "not used by this opline"


def operand_variables(
    target: NativeCTarget, definition: Definition, frame: int, opline: int
) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for operand in definition.operands:
        name = operand.variable
        if name not in found or found[name].unknown:
            if address := fetch(target, operand, frame, opline):
                found[name] = target.pointer("zval", address)
            else:
                found[name] = absent(target, target.facts.types.named("zval *"), name, UNUSED)
    return found


def fetch(target: NativeCTarget, operand: Operand, frame: int, opline: int) -> int:
    """The zval that the definition's macro gives for this opline's kind of operand, or 0."""
    assert target.inferior
    facts, (_, place, macro) = target.facts, operand
    constants, read = facts.constants, Reader(facts, target.inferior).number
    if place == "op_data":
        opline, place = opline + facts.types.named("zend_op").size, "op1"
    kind, offset = read("zend_op", opline, f"{place}_type"), read("zend_op", opline, f"{place}.var")
    if kind == constants["IS_UNUSED"]:
        return frame + member(facts, "zend_execute_data", "This")[0] if macro[:4] == "OBJ_" else 0
    if kind == constants["IS_CONST"]:
        return 0 if macro == "EX_VAR" else opline + INT.wrap(offset)
    if macro == "RT_CONSTANT":
        return 0
    z = frame + offset
    type, is_cv = read("zval", z, "u1.v.type"), kind == constants["IS_CV"]
    if type == constants["IS_INDIRECT"] and "PTR_PTR" in macro:
        return read("zval", z, "value.zv")
    if type == constants["IS_REFERENCE"] and "DEREF" in macro:
        return read("zval", z, "value.ref") + member(facts, "zend_reference", "val")[0]
    is_read = is_cv and macro.endswith("(BP_VAR_R)") and "UNDEF" not in macro
    if type == constants["IS_UNDEF"] and is_read:
        return target.variable("executor_globals")["uninitialized_zval"].pointer().integer()
    return z
