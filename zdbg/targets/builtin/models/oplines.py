"""zend_op, and the oplines and literals of an op array."""

from __future__ import annotations

from zdbg.errors import WriteRefused
from zdbg.targets.builtin.memory.blocks import Field, Model, Record, Row, stored, writable
from zdbg.targets.builtin.memory.space import Views, space
from zdbg.targets.builtin.models.zvals import ZVAL_WITH_U2
from zdbg.targets.builtin.symbols.functions import code_symbol
from zdbg.vm.constants import IS_CV, IS_TMP_VAR, IS_VAR
from zdbg.vm.specialiser.binding import bind_opline
from zdbg.vm.specialiser.table import handler_by_name, zend_vm_decode
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Handler, Op


def _set_handler(op: Op, handler: Handler, old_handler: Handler, old_run: Handler) -> None:
    """A breakpoint's trap stays in front of it."""
    op.handler, op.run = handler, handler if old_run is old_handler else old_run


def _put_handler(op: Op, bits: int) -> None:
    name, offset = code_symbol(bits) or ("", 0)
    if offset or (handler := handler_by_name(name)) is None:
        raise WriteRefused(f"no handler lies at {bits:#x}")
    _set_handler(op, handler, op.handler, op.run)


def _put_kind(name: str) -> Field:
    def put(op: Op, bits: int) -> None:
        if bits >= len(zend_vm_decode):
            raise WriteRefused(f"{bits} is no kind of operand")
        setattr(op, name, bits)

    return stored(name, put)


OPLINE = Model(
    "zend_op",
    {
        "handler": Field(lambda op: getattr(op, "handler", None), _put_handler, stored=True),
        **{f"{name}.num": writable(name) for name in ("op1", "op2", "result")},
        **{name: writable(name) for name in ("extended_value", "lineno", "opcode", "result_type")},
        **{name: _put_kind(name) for name in ("op1_type", "op2_type")},
    },
)


def _rebind(op_array: OpArray, op: Op) -> None:
    """Handlers read operands that are resolved ahead, so these must be resolved again."""
    handler, run = op.handler, op.run
    try:
        bind_opline(op_array, op)
        slots = [slot for kind, slot in _operands(op) if kind & (IS_TMP_VAR | IS_VAR | IS_CV)]
        if not all(0 <= slot < op_array.slot_count for slot in slots):
            raise IndexError
    except IndexError:
        op.handler, op.run = handler, run
        raise WriteRefused("the opline would point outside its op array or its frame") from None
    _set_handler(op, op.handler, handler, run)
    if op.handler is not handler:
        space.remarks.append(f"the opline's handler is now {op.handler.__name__}")


def _operands(op: Op) -> list[tuple[int, int]]:
    result_kind = op.result_type if op.result_used else 0
    return [(op.op1_type, op.op1_slot), (op.op2_type, op.op2_slot), (result_kind, op.result_slot)]


class Oplines(Row):
    """While the op array is being compiled, they lie at an address of zdbg's."""

    def __init__(self, op_array: OpArray) -> None:
        super().__init__("zend_op", lambda: len(op_array.opcodes), lambda n: op_array.opcodes[n])
        self.op_array, self.address = op_array, op_array.opcodes_address
        self.keyed("opcodes", op_array.address)

    def written(self, start: int) -> None:
        number, offset = divmod(start, 32)
        if self.op_array.opcodes_address and offset >= 8:
            _rebind(self.op_array, self.op_array.opcodes[number])


class Literals(Row):
    def __init__(self, op_array: OpArray) -> None:
        super().__init__(
            "zval",
            lambda: len(op_array.literals),
            lambda n: Record(ZVAL_WITH_U2, op_array.literals[n]),
        )
        self.op_array, self.address = op_array, op_array.literals_address
        self.keyed("literals", op_array.address)

    def written(self, start: int) -> None:
        if start % 16 >= 12 and self.op_array.opcodes_address:  # the cache slot
            for op in self.op_array.opcodes:
                _rebind(self.op_array, op)


VIEWS: Views = {Op: lambda op: Record(OPLINE, op)}
