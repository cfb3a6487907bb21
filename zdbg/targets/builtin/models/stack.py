"""The VM stack, and the frames that lie on it."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from typing import Any

from zdbg.errors import WriteRefused
from zdbg.targets.builtin.memory.access import thing_at
from zdbg.targets.builtin.memory.blocks import ITSELF, Block, Field, Model, Part, Record, row_of
from zdbg.targets.builtin.memory.space import Locators, Views, space
from zdbg.targets.builtin.models.functions import run_time_cache
from zdbg.targets.builtin.models.oplines import Literals
from zdbg.targets.builtin.models.zvals import ZVAL_WITH_U2
from zdbg.vm import constants as c
from zdbg.vm import opcodes as o
from zdbg.vm.clock import clock
from zdbg.vm.globals import EG
from zdbg.vm.structures.frame import ExecuteData, VmStack
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.heap import HEAP_START

_HEADER_SIZE = 16 * c.ZEND_CALL_FRAME_SLOT


def _put_opline(frame: ExecuteData, bits: int) -> None:
    op = thing_at(bits, Op)
    if op is None or op not in frame.op_array.opcodes:
        raise WriteRefused("a frame can only go on at an opline of its own op array")
    frame.opline = op


def _literals(frame: ExecuteData) -> Any:
    """A frame gets them when it begins to run, as it gets its opline."""
    return frame.opline and (Literals(frame.op_array) if frame.op_array.literals else None)


FRAME = Model(
    "zend_execute_data",
    {
        **{name: name for name in ("call", "return_value", "func", "called_scope")},
        **{name: name for name in ("prev_execute_data", "symbol_table")},
        "opline": Field(lambda frame: frame.func and frame.opline, _put_opline, stored=True),
        "This.value.obj": "this",
        "This.u1.type_info": Field(
            lambda frame: c.IS_OBJECT_EX | frame.call_info << 24, stored=True
        ),
        "This.u2.num_args": "num_args",
        "run_time_cache": lambda frame: run_time_cache(frame.func, frame.run_time_cache),
        "literals": _literals,
    },
)


def with_pending_calls(frame: ExecuteData) -> Iterator[ExecuteData]:
    """The calls that a frame is preparing, and the frame: from the top of the stack down."""
    call = frame.call
    while call is not None and call is not frame:
        yield call
        call = getattr(call, "prev_execute_data", None)
    yield frame


def live_frames() -> Iterator[ExecuteData]:
    frame = EG.current_execute_data
    while frame is not None:
        yield from (call for call in with_pending_calls(frame) if call.func is not None)
        frame = getattr(frame, "prev_execute_data", None)


class Stack(Block):
    """Frames are listed from the top, and only as far down as someone looks."""

    def __init__(self, stack: VmStack) -> None:
        self.stack, self.address = stack, stack.address
        #: The frame whose address was last asked for, and when. It may be linked nowhere.
        self.recent: tuple[ExecuteData, int] | None = None
        self._moment: object = None
        self._size = 0

    @property
    def size(self) -> int:  # type: ignore[override]
        self._size = max(self._size, 16 * len(self.stack.cells))
        return self._size

    def _frames(self) -> Iterator[ExecuteData]:
        yield from (frame for frame in live_frames() if frame.stack is self.stack)
        if self.recent and self.stack.address < HEAP_START:  # a generator's, which may be waiting
            yield from with_pending_calls(self.recent[0])

    def frame_at(self, index: int) -> ExecuteData | None:
        current = EG.current_execute_data
        moment = clock.now, self.stack.top, current, current and current.call
        if moment != self._moment or not self._bases:
            self._moment, self._unseen = moment, self._frames()
            self._bases: list[int] = []
            self._seen: dict[int, ExecuteData] = {}
        while not self._bases or -self._bases[-1] > index:
            if (frame := next(self._unseen, None)) is None:
                break
            if self._seen.setdefault(frame.base, frame) is frame:
                insort(self._bases, -frame.base)
        candidates = [
            self._seen[-base] for base in self._bases[bisect_left(self._bases, -index) :][:1]
        ]
        if self.recent and self.recent[1] == clock.now:
            candidates.append(self.recent[0])
        return next((frame for frame in candidates if _covers(frame, index)), None)

    def gone(self, offset: int) -> str | None:
        if not self.stack.cells:
            return "the generator that had this frame has finished"
        if offset >= 16 * self.stack.top and self.frame_at(offset // 16) is None:
            return "that is above the top of the VM stack: any frame that was there has returned"
        return None

    def parts(self, start: int, end: int) -> Iterable[Part]:
        parts: list[Part] = []
        index = start // 16
        while 16 * index < end and index < len(self.stack.cells):
            frame = self.frame_at(index)
            first, size, block = self._piece(frame, index) if frame else self._cell(index)
            parts.append((16 * first, size, True, ITSELF, block))
            index = first + size // 16
        return parts

    def _cell(self, index: int) -> tuple[int, int, Block]:
        return index, 16, Record(ZVAL_WITH_U2, self.stack.cells[index])

    def _piece(self, frame: ExecuteData, index: int) -> tuple[int, int, Block]:
        """The header, a rope or a cell: its first index, its size and its block."""
        slot = index - frame.base - c.ZEND_CALL_FRAME_SLOT
        if slot < 0:
            return frame.base, _HEADER_SIZE, Record(FRAME, frame)
        if start := _rope_over(frame, slot):
            rope = row_of("zend_string *", frame.slots[start.result_slot].value)
            return index - slot + start.result_slot, 16 * _rope_slots(start), rope
        return self._cell(index)


def _covers(frame: ExecuteData, index: int) -> bool:
    return 0 <= index - frame.base < c.ZEND_CALL_FRAME_SLOT + len(frame.slots)


def _rope_slots(start: Op) -> int:
    return (start.extended_value + 1) // 2


def _rope_over(frame: ExecuteData, slot: int) -> Op | None:
    """The ROPE_INIT of the unfinished rope whose pointers take up this temporary."""
    if not frame.runs_php or slot < len(frame.op_array.vars) or not hasattr(frame, "opline"):
        return None
    for op in reversed(frame.op_array.opcodes[: frame.opline.index + 1]):
        if op.opcode == o.ZEND_ROPE_INIT and 0 <= slot - op.result_slot < _rope_slots(op):
            first = frame.slots[op.result_slot]
            return op if type(first.value) is list and first.type == c.IS_UNDEF else None
    return None


def stack_block(stack: VmStack) -> Stack:
    block = space.known_block(stack.address)
    if not (isinstance(block, Stack) and block.stack is stack):
        space.place(block := Stack(stack))
    return block


def frame_address(frame: ExecuteData) -> int:
    if frame.func is None:  # a marker of a call from the engine, or of delegating generators
        return space.place_temporary(Record(FRAME, frame))
    block = stack_block(frame.stack)
    if frame.stack.address >= HEAP_START or not block.recent or frame.base <= block.recent[0].base:
        block.recent = frame, clock.now
    return frame.address


VIEWS: Views = {ExecuteData: lambda frame: Record(FRAME, frame)}
LOCATORS: Locators = {ExecuteData: frame_address}
