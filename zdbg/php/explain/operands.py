"""An opline's operands, with what they hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from zdbg.php.code import Frame, Opline
from zdbg.php.disassembly import operand_text
from zdbg.php.engine import Engine
from zdbg.php.text import describe_zval, temporary_text
from zdbg.php.values import Zval

_KINDS = {
    "CONST": "a literal",
    "TMP": "a temporary",
    "VAR": "a temporary that may stand for a variable",
    "CV": "a variable",
}
#: Their oplines lie in no op array.
ENGINES_OWN = ("ZEND_HANDLE_EXCEPTION", "ZEND_CALL_TRAMPOLINE")
_WIDTH = 56


class Operand(NamedTuple):
    role: str
    name: str
    kind: str
    zval: Zval

    def line(self, other: Callable[[Zval], str] = lambda z: temporary_text(z, _WIDTH)) -> str:
        """`other` describes a temporary that holds no value of its own."""
        role, name, kind, z = self
        is_plain = z.type_name != "IS_INDIRECT" and (z.type or kind == "CV")
        subject = _KINDS[kind] if kind == "CONST" else f"{name}, {_KINDS[kind]}"
        return f"{role} is {subject}: {describe_zval(z) if is_plain else other(z)}"


def data_opline(frame: Frame, opline: Opline) -> Opline | None:
    """A third operand lies in the next opline."""
    following = frame.op_array.opcodes[opline.index + 1 : opline.index + 2]
    return next((it for it in following if it.name == "ZEND_OP_DATA"), None)


def operands_of(engine: Engine, frame: Frame) -> Iterator[Operand]:
    code, opline = frame.op_array, frame.opline
    if opline.name in ENGINES_OWN:
        return
    roles = dict(zip(("op1", "op2"), engine.operands(code, opline), strict=False))
    if data := data_opline(frame, opline):
        roles["data"] = engine.operands(code, data)[0]
    live = engine.temporaries(frame)
    for role, operand in roles.items():
        kind, number = operand
        if kind in ("CONST", "CV") or (kind in _KINDS and number in live):
            z = code.literals[number] if kind == "CONST" else live.get(number, frame.slots[number])
            yield Operand(role, operand_text(code, operand), kind, z)
