"""A cell or an opline does not know its address: that follows from whatever holds it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from zdbg.cview.datatypes.ctype import signed
from zdbg.targets.builtin.memory.blocks import (
    Block,
    Bytes,
    Field,
    Record,
    Scalar,
    as_double,
)
from zdbg.targets.builtin.memory.space import ByClass, Locators, space
from zdbg.targets.builtin.models.arrays import bucket_address
from zdbg.targets.builtin.models.classes import class_row, class_table
from zdbg.targets.builtin.models.engine import executor_member, static_trampoline
from zdbg.targets.builtin.models.functions import function_address, is_trampoline, property_offset
from zdbg.targets.builtin.models.objects import ObjectBlock
from zdbg.targets.builtin.models.oplines import OPLINE, Literals, Oplines
from zdbg.targets.builtin.models.stack import frame_address
from zdbg.targets.builtin.models.strings import StringBlock, string_bytes
from zdbg.targets.builtin.models.walk import engine_locals, everything
from zdbg.targets.builtin.models.zvals import ZVAL
from zdbg.vm import constants as c
from zdbg.vm.annotations import Out
from zdbg.vm.clock import clock
from zdbg.vm.globals import EG
from zdbg.vm.runtime.execution.closures import Closure
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.constant import Constant
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.nodes import AstZval
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.heap import heap
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Reference, Zval

#: Gives the address of a cell if the thing holds it.
Search = Callable[[Any, Zval], "int | None"]

_MOST_REMEMBERED = 1 << 12
#: What last held each cell, by its id. A loose cell has the moment at which nothing did.
_holders: dict[int, Any] = {}
_op_arrays: dict[Op, OpArray] = {}


def _position(cells: Sequence[Zval], cell: Zval) -> int | None:
    try:
        return cells.index(cell)
    except ValueError:
        return None


def _in_row(cells: Sequence[Zval], cell: Zval, row: Callable[[], Any]) -> int | None:
    position = _position(cells, cell)
    return None if position is None else space.place(row()) + 16 * position


def _in_frame(frame: ExecuteData, cell: Zval) -> int | None:
    position = _position(frame.slots, cell)
    if position is None:
        return None
    return frame_address(frame) + 16 * (c.ZEND_CALL_FRAME_SLOT + position)


def _in_array(ht: ZendArray, cell: Zval) -> int | None:
    position = _position(ht.data, cell)
    return None if position is None else bucket_address(ht, position)


def _in_members(thing: Any, cell: Zval, *names: str) -> int | None:
    """Among the zvals that a struct embeds."""
    for name in names:
        if getattr(thing, name) is cell:
            block = space.view(thing)
            assert isinstance(block, Record)
            return space.place(block) + block.model.type.members[name].offset
    return None


def _in_object(obj: ZendObject, cell: Zval) -> int | None:
    position = _position(obj.properties_table, cell)
    return None if position is None else space.place(ObjectBlock(obj)) + property_offset(position)


def _in_class(ce: ClassEntry, cell: Zval) -> int | None:
    if cell in ce.constants_table.values():
        return _in_array(class_table(ce, "constants_table"), cell)
    name = "static_members_table" if cell in ce.static_members_table else "default_properties_table"
    return _in_row(getattr(ce, name), cell, lambda: class_row(ce, name))


def _embedding(*names: str) -> Search:
    return lambda thing, cell: _in_members(thing, cell, *names)


_SEARCHES: ByClass[Search] = ByClass(
    {
        object: lambda thing, cell: None,
        ExecuteData: _in_frame,
        ZendArray: _in_array,
        ZendObject: _in_object,
        ClassEntry: _in_class,
        OpArray: lambda code, cell: _in_row(code.literals, cell, lambda: Literals(code)),
        Reference: _embedding("val"),
        AstZval: _embedding("val"),
        Constant: _embedding("value"),
        Closure: _embedding("this_ptr"),
        Generator: _embedding("value", "key", "retval", "values"),
        ObjectIterator: _embedding("data"),
    }
)


def _search(thing: Any, cell: Zval) -> int | None:
    try:
        return _SEARCHES[type(thing)](thing, cell)
    except AttributeError:  # the engine is still building it
        return None


def cell_address(cell: Zval) -> int:
    """A cell that nothing holds is a local variable in C, and so lies on the C stack."""
    for name in (
        "uninitialized_zval",
        "error_zval",
        "user_error_handler",
        "user_exception_handler",
    ):
        if getattr(EG, name) is cell:
            return executor_member(name)
    known = _holders.get(id(cell))
    if address := _search(known, cell):
        return address
    if len(_holders) > _MOST_REMEMBERED:
        _holders.clear()
    moment = cell, clock.now, heap.top
    if known != moment:
        for thing in everything():
            if address := _search(thing, cell):
                _holders[id(cell)] = thing
                return address
    _holders[id(cell)] = moment
    return space.place_temporary(Record(ZVAL, cell))


def op_array_of(op: Op) -> OpArray | None:
    """An op array that is still being compiled is looked for each time."""
    if op not in _op_arrays:
        index = getattr(op, "index", None)
        for code in everything():
            if isinstance(code, OpArray) and op in (
                code.opcodes if index is None else code.opcodes[index : index + 1]
            ):
                if code.opcodes_address:
                    _op_arrays[op] = code
                return code
    return _op_arrays.get(op)


def opline_address(op: Op) -> int:
    for name in ("exception_op", "call_trampoline_op"):
        if getattr(EG, name) is op:
            return executor_member(name)
    code = op_array_of(op)
    if code is None:
        return space.place_temporary(Record(OPLINE, op))
    index = op.index if hasattr(op, "index") else code.opcodes.index(op)
    return space.place(Oplines(code)) + 32 * index


def _op_array_address(code: OpArray) -> int:
    if is_trampoline(code) and code is static_trampoline():
        return executor_member("trampoline")
    return function_address(code)


def bytes_address(val: bytes) -> int:
    """A `char *` mostly points into a zend_string that a caller has at hand."""
    for local in engine_locals():
        string = getattr(local, "value", None) if isinstance(local, Zval) else local
        if (
            isinstance(string, ZendString)
            and hasattr(string, "address")
            and string_bytes(string) is val
        ):
            return space.place(StringBlock(string)) + 24
    block = Bytes(val + b"\0")
    block.thing = val
    return space.place(block)


def _out_block(out: Out[Any]) -> Block:
    field = Field(lambda cell: cell.value, _put_out)
    return Scalar(field, out, 8)


def _put_out(out: Out[Any], bits: int) -> None:
    out.value = as_double(bits) if isinstance(out.value, float) else signed(bits)


LOCATORS: Locators = {
    Zval: cell_address,
    OpArray: _op_array_address,
    Op: opline_address,
    Out: lambda out: space.place_temporary(_out_block(out)),
}
