"""What a call frame holds: variables, arguments, temporaries and the calls that it prepares."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.vm.constants import (
    IS_TMP_VAR,
    IS_UNDEF,
    IS_VAR,
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_CALL_CLOSURE,
    ZEND_CALL_FREE_EXTRA_ARGS,
    ZEND_CALL_RELEASE_THIS,
)
from zdbg.vm.globals import EG
from zdbg.vm.opcodes import (
    ZEND_FAST_RET,
    ZEND_GENERATOR_RETURN,
    ZEND_HANDLE_EXCEPTION,
    ZEND_OP_DATA,
    ZEND_RETURN,
    ZEND_RETURN_BY_REF,
)
from zdbg.vm.runtime.core.errors import qualified_name
from zdbg.vm.runtime.core.temporaries import live_slots
from zdbg.vm.runtime.core.unwinding import current_opline, pending_arguments
from zdbg.vm.runtime.references.holding import Holding, held_by, names_of, string_keys, uncertain
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import Function
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import Zval

_LEAVING = (
    ZEND_RETURN,
    ZEND_RETURN_BY_REF,
    ZEND_GENERATOR_RETURN,
    ZEND_HANDLE_EXCEPTION,
    ZEND_FAST_RET,
)


def is_leaving(frame: ExecuteData) -> bool:
    """Whether the frame's opline may release all its variables."""
    return frame.runs_php and frame.opline.opcode in _LEAVING


def function_label(func: Function) -> str:
    return "{main}" if func.function_name is None else f"{qualified_name(func)}()"


def symbol_table_holdings(table: ZendArray, place: str) -> Iterator[Holding]:
    for name, cell in table.items():
        yield from held_by(cell, "variable", f"{place}${name}")
    for name in string_keys(table):
        yield Holding(name, "name", f"name of {place}${name}")


def frame_holdings(frame: ExecuteData, place: str, in_opline: bool) -> Iterator[Holding]:
    """`place` goes before each name. `in_opline` says that the frame's opline is half done."""
    func = frame.func
    label = function_label(func)
    yield from _call_holdings(frame, label)
    if not frame.runs_php or func.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE:
        yield from _arguments(frame.slots[: frame.num_args], 1, label)
        return
    if frame.symbol_table is None:  # otherwise the table knows where each variable is now
        for name, slot in zip(func.vars, frame.slots, strict=False):
            yield from held_by(slot, "variable", f"{place}${name}")
    if frame.call_info & ZEND_CALL_FREE_EXTRA_ARGS:
        yield from _arguments(frame.arguments()[func.num_args :], func.num_args + 1, label)
    yield from temporary_holdings(frame, place, in_opline)
    yield from _delayed_exceptions(frame, label)
    for call, sent in pending_arguments(frame):
        pending = f"the coming call of {function_label(call.func)}"
        yield from _call_holdings(call, pending)
        yield from _arguments(call.slots[:sent], 1, pending)


def _arguments(cells: list[Zval], first: int, label: str) -> Iterator[Holding]:
    for number, cell in enumerate(cells, first):
        yield from held_by(cell, "argument", f"argument {number} of {label}")


def _call_holdings(call: ExecuteData, label: str) -> Iterator[Holding]:
    if call.call_info & ZEND_CALL_RELEASE_THIS and call.this is not None:
        yield Holding(call.this, "call", f"object of {label}")
    if call.call_info & ZEND_CALL_CLOSURE:
        yield Holding(call.func.closure, "call", f"closure of {label}")
    if call.func.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE:
        yield from names_of(f"name of {label}", call.func.function_name)


def temporary_holdings(frame: ExecuteData, place: str, in_opline: bool) -> Iterator[Holding]:
    """An opline that is half done may have used up its operands, and an exception anything."""
    doubtful = live = live_slots(frame)
    if frame.opline is not EG.exception_op:
        doubtful = _operand_slots(frame.opline) if in_opline else []
    for slot in live:
        cell, name = frame.slots[slot], f"{place}temporary {slot}"
        holdings = held_by(cell, "temporary", name)
        if cell.type == IS_UNDEF and isinstance(cell.value, list):  # a rope
            holdings = [Holding(part, "temporary", name) for part in cell.value]
        yield from uncertain(holdings) if slot in doubtful else holdings


def _operand_slots(op: Op) -> list[int]:
    slots = [op.op1_slot] if op.op1_type & (IS_TMP_VAR | IS_VAR) else []
    if op.op2_type & (IS_TMP_VAR | IS_VAR):
        slots.append(op.op2_slot)
    following = getattr(op, "next", None)
    if following is not None and following.opcode == ZEND_OP_DATA:
        slots += _operand_slots(following)
    return slots


def _delayed_exceptions(frame: ExecuteData, label: str) -> Iterator[Holding]:
    index, op_array = current_opline(frame).index, frame.func
    slots = {
        op_array.opcodes[region.finally_end].op1_slot: None
        for region in op_array.try_catch_array
        if region.finally_op and region.finally_op <= index <= region.finally_end
    }
    for slot in slots:
        if isinstance(exception := frame.slots[slot].value, ZendObject):
            yield Holding(exception, "exception", f"exception waiting for finally in {label}")
