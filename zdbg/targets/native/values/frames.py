"""Frames, and the chain of calls as it runs through generators and fibers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from zdbg.php.values import IS_OBJECT
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class, Object, all_objects
from zdbg.targets.native.values.functions import Function, OpArray, function_at
from zdbg.targets.native.values.memory import Memory, Record, View
from zdbg.targets.native.values.oplines import EXCEPTION_OPLINES, Opline
from zdbg.targets.native.values.zvals import Counted, Row, Zval, zvals


class Frame(View):
    """One call: it keeps to the function that it was made with, when its memory goes to another."""

    __slots__ = ("_func", "_opcodes", "_size", "_trail")
    struct = "zend_execute_data"

    def __init__(self, memory: Memory, address: int) -> None:
        self.memory, self.address = memory, address
        self._func = self.get("func")
        function = Function(memory, self._func)
        is_php = function.get("type") > memory.layout.internal_function
        self._opcodes = function.get("opcodes") if is_php else 0
        self._size = function.get("last") * memory.layout.opline_size if is_php else 0
        #: On a way outwards: how many frames have been passed, and the address of one of them.
        self._trail = 1, address

    def __eq__(self, other: Any) -> bool:
        return super().__eq__(other) and other._opcodes == self._opcodes

    __hash__ = View.__hash__

    @property
    def func(self) -> Function | None:
        return function_at(self.memory, self._func)

    @property
    def runs_php(self) -> bool:
        return self._opcodes != 0

    @property
    def op_array(self) -> OpArray:
        return OpArray(self.memory, self._func)

    @property
    def opline(self) -> Opline:
        shown = self.memory.shown_at
        return self.opline_at(shown[1]) if shown and shown[0] == self.address else self.real_opline

    @property
    def real_opline(self) -> Opline:
        memory = self.memory
        return self.opline_at(memory.opline if self.address == memory.frame else self.get("opline"))

    def opline_at(self, address: int) -> Opline:
        if 0 <= address - self._opcodes < self._size:
            return Opline(self.memory, address, self._opcodes, self._func)
        handling = self.memory.executor.inner("exception_op", Opline)
        is_handling = handling.address <= address < handling.after(EXCEPTION_OPLINES).address
        return handling if is_handling else Opline(self.memory, address)

    def thrower_or(self, opline: Opline) -> Opline:
        """Which opline threw is lost once a destructor has thrown too."""
        if opline.op_array_address or opline.name != "ZEND_HANDLE_EXCEPTION":
            return opline
        thrower = self.opline_at(self.memory.executor.get("opline_before_exception"))
        return thrower if thrower.op_array_address else opline

    def has_flag(self, name: str) -> bool:
        return self.flagged("This.u1.type_info", name)

    @property
    def this(self) -> Object | None:
        has_this = self.get("This.u1.v.type") == IS_OBJECT
        return self.follow("This.value", Object) if has_this else None

    @property
    def called_class(self) -> Class | None:
        """What `static` means in it."""
        return this.ce if (this := self.this) else self.follow("This.value", Class)

    @property
    def symbol_table(self) -> Array | None:
        has_table = self.has_flag("ZEND_CALL_HAS_SYMBOL_TABLE")
        return Array(self.memory, self.get("symbol_table")) if has_table else None

    @property
    def num_args(self) -> int:
        return self.get("This.u2.num_args")

    def slot(self, number: int) -> Zval:
        layout = self.memory.layout
        return Zval(self.memory, self.address + layout.first_slot + number * layout.zval_size)

    @property
    def slots(self) -> Row[Zval]:
        """A call that is being prepared has all its arguments in a row."""
        return zvals(self.memory, self.slot(0).address, max(self._own_slots(), self.num_args))

    def _own_slots(self) -> int:
        function = Function(self.memory, self._func)
        return function.get("last_var") + function.get("T") if self._opcodes else 0

    def arguments(self) -> list[Zval]:
        function, count = Function(self.memory, self._func), self.num_args
        are_moved = self._opcodes and not function.is_trampoline
        in_place = min(count, function.num_args) if are_moved else count
        extra = zvals(self.memory, self.slot(self._own_slots()).address, count - in_place)
        return [*zvals(self.memory, self.slot(0).address, in_place), *extra]

    def held(self) -> Iterator[tuple[str, Counted]]:
        memory, function = self.memory, Function(self.memory, self._func)
        if self.has_flag("ZEND_CALL_RELEASE_THIS") and (this := self.this):
            yield "object", this
        closure = self._func - memory.layout["zend_closure"].offset("func")
        if self.has_flag("ZEND_CALL_CLOSURE") and (value := Object.at(memory, closure)):
            yield "closure", value
        if function.is_trampoline and (name := function.function_name):
            yield "name", name
        if self.has_flag("ZEND_CALL_HAS_EXTRA_NAMED_PARAMS"):
            if named := self.follow("extra_named_params", Array):
                yield "named arguments", named

    @property
    def generator(self) -> Record | None:
        if not self.has_flag("ZEND_CALL_GENERATOR"):
            return None
        return Record(self.memory, self.get("return_value"), "zend_generator")

    @property
    def prev_execute_data(self) -> Frame | None:
        """The frame that waits for it. A damaged chain that runs in a circle comes to an end."""
        outer, (steps, landmark) = self._outer(), self._trail
        if outer is None or outer.address == landmark:
            return None
        outer._trail = steps + 1, landmark if steps & steps - 1 else outer.address
        return outer

    def _outer(self) -> Frame | None:
        """In a generator that does not run, the member is stale."""
        memory, generator = self.memory, self.generator
        if generator and not generator.flagged("flags", "ZEND_GENERATOR_CURRENTLY_RUNNING"):
            if self.address not in _waiting(memory):
                _follow_running_chain(memory)
            return Frame.at(memory, _waiting(memory).get(self.address, 0))
        return _resolved(memory, self.get("prev_execute_data"))


def _waiting(memory: Memory) -> dict[int, int]:
    """For each generator's frame that has been met in a chain, the frame that waits for it."""
    return memory.for_stop.setdefault(_waiting, {})


def _resolved(memory: Memory, address: int) -> Frame | None:
    """One placeholder stands for all the generators that wait in `yield from`."""
    frame = Frame.at(memory, address)
    if frame is None or frame.get("func") or not (this := frame.this):
        return frame
    if not this.is_of("zend_ce_generator"):
        return frame
    waiting, outer, seen = _waiting(memory), frame.get("prev_execute_data"), set()
    generator = Record(memory, this.address, "zend_generator")
    while (parent := generator.get("node.parent")) and parent not in seen:
        seen.add(parent)
        if inner := generator.get("execute_data"):
            waiting[inner], outer = outer, inner
        generator = Record(memory, parent, "zend_generator")
    return Frame.at(memory, outer)


def _follow_running_chain(memory: Memory) -> None:
    if _follow_running_chain in memory.for_stop:
        return
    memory.for_stop[_follow_running_chain] = True
    waiting, frame, seen = _waiting(memory), current_frame(memory), set()
    while frame is not None and frame.address not in seen:
        seen.add(frame.address)
        outer = _resolved(memory, waiting.get(frame.address, frame.get("prev_execute_data")))
        if frame.generator:
            waiting[frame.address] = outer.address if outer else 0
        frame = outer


def current_frame(memory: Memory) -> Frame | None:
    return _resolved(memory, memory.executor.get("current_execute_data"))


def outwards(frame: Frame | None) -> Iterator[Frame]:
    """A frame and all that wait for it, the engine's own too."""
    while frame is not None:
        yield frame
        frame = frame.prev_execute_data


def call_chain(frame: Frame | None) -> Iterator[Frame]:
    """A fiber starts with a built-in function that has no name."""
    for outer in outwards(frame):
        if outer.runs_php or ((function := outer.func) and function.function_name):
            yield outer


def is_running(frame: Frame) -> bool:
    """Within one page of the VM's stack, a caller lies below what it calls."""
    executor = frame.memory.executor
    page = range(executor.get("vm_stack"), executor.get("vm_stack_end"))
    for live in outwards(current_frame(frame.memory)):
        if live.address == frame.address:
            return live == frame
        if page.start <= live.address < frame.address < page.stop:
            break
    return False


def is_suspended(frame: Frame) -> bool:
    memory = frame.memory
    if frame != Frame(memory, frame.address):
        return False
    if generator := frame.generator:
        obj = Object.at(memory, generator.address)
        return bool(obj and obj.refcount) and generator.get("execute_data") == frame.address
    *_, bottom = outwards(frame)
    if bottom.runs_php or not bottom.func or not memory.symbol("zend_ce_fiber"):
        return False  # a fiber's chain ends in a built-in function
    fibers = (it for it in all_objects(memory) if it.is_of("zend_ce_fiber"))
    return any(frame in suspended_frames(fiber) for fiber in fibers)


def suspended_frames(obj: Object) -> Iterator[Frame]:
    """A fiber's. One that has started another is part of that one's chain instead."""
    memory, fiber = obj.memory, Record(obj.memory, obj.address, "zend_fiber")
    is_suspended = fiber.get("context.status") == memory.layout.enumerator(
        "ZEND_FIBER_STATUS_SUSPENDED"
    )
    if is_suspended and not fiber.get("caller"):
        for frame in outwards(fiber.follow("execute_data", Frame)):
            if frame.address == fiber.get("stack_bottom"):
                return
            yield frame
