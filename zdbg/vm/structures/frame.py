"""zend_execute_data, and the VM stack that frames lie on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from zdbg.vm.constants import ZEND_CALL_FRAME_SLOT, ZEND_INTERNAL_FUNCTION
from zdbg.vm.values.heap import efree_size, take_memory
from zdbg.vm.values.zval import Zval, new_zval

if TYPE_CHECKING:
    from zdbg.vm.structures.class_entry import ClassEntry
    from zdbg.vm.structures.function import Function, InternalFunction, OpArray
    from zdbg.vm.structures.opline import Op
    from zdbg.vm.values.array import ZendArray
    from zdbg.vm.values.object import ZendObject


_REUSE_BELOW = 1 << 14


class VmStack:
    """A run of cells that frames take and give back. A generator has a stack of its own."""

    __slots__ = ("address", "cells", "frames", "top")

    #: Once a script has run for a while, a frame's object serves the next call in its place.
    reuses_frames = False

    def __init__(self, address: int) -> None:
        self.address = address
        self.cells: list[Zval] = []
        #: Frames that can be reused, by where they end.
        self.frames: dict[int, ExecuteData] = {}
        #: The first cell that no frame uses.
        self.top = 0

    def new_frame(self, base: int) -> ExecuteData:
        """A frame from `base` up to the top."""
        if self.top > len(self.cells):
            self.grow()
        frame = ExecuteData()
        frame.stack = self
        frame.base = base
        frame.slots = self.cells[base + ZEND_CALL_FRAME_SLOT : self.top]
        if self.reuses_frames and self.top < _REUSE_BELOW:
            self.frames[self.top] = frame
        return frame

    def grow(self) -> None:
        """Makes the cells up to `top`, and a quarter more."""
        count = self.top + (self.top >> 2) - len(self.cells)
        take_memory(16 * count)
        for _ in range(count):
            self.cells.append(new_zval())

    def free(self) -> None:
        efree_size(16 * len(self.cells))
        self.cells, self.frames = [], {}


class ExecuteData:
    """A call: being prepared, running or waiting for another to return."""

    #: Set once an op array begins to run.
    opline: Op
    #: The innermost call that this frame is preparing.
    call: ExecuteData | None
    return_value: Zval | None
    #: None in the dummy frame of a call from the engine.
    func: Function | None
    # The three parts of C's `This`.
    this: ZendObject | None
    call_info: int
    num_args: int
    called_scope: ClassEntry | None
    #: The caller. While the call is being prepared, the call that was being prepared before it.
    prev_execute_data: ExecuteData | None
    symbol_table: ZendArray | None
    run_time_cache: list[Any]
    #: The stack's cells after the header: variables, temporaries, then extra arguments.
    slots: list[Zval]
    stack: VmStack
    #: Where on the stack the header starts.
    base: int
    __slots__ = tuple(__annotations__)

    # Other names for `func`, as in C's union, for code that knows what kind of function it is.
    common: Function
    op_array: OpArray
    internal_function: InternalFunction

    @property
    def address(self) -> int:
        return self.stack.address + 16 * self.base

    def slot_address(self, number: int) -> int:
        return self.address + 16 * (ZEND_CALL_FRAME_SLOT + number)

    @property
    def runs_php(self) -> bool:
        """ZEND_USER_CODE: whether `func` is an op array."""
        return self.func is not None and self.func.type != ZEND_INTERNAL_FUNCTION

    def arguments(self) -> list[Zval]:
        """The cells of the arguments of a call that has begun."""
        func, count = self.op_array, self.num_args
        if not self.runs_php or count <= func.num_args or not func.slot_count:
            return self.slots[:count]
        extra = self.slots[func.slot_count : func.slot_count + count - func.num_args]
        return self.slots[: func.num_args] + extra


FUNC_ALIASES = ("common", "op_array", "internal_function")
for _alias in FUNC_ALIASES:  # they share the slot, since a property would cost a call
    setattr(ExecuteData, _alias, vars(ExecuteData)["func"])
