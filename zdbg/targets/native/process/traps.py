"""Stops before chosen oplines and handlers, and after compiling.

A trap writes nothing to its opline. It turns the stub of the opline's slot to a search for the
opline's address. So the heap is the same with any traps, and an op array may be freed at any time.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from zdbg.targets.native.process import x86
from zdbg.targets.native.process.errors import ProcessError, Unreadable
from zdbg.targets.native.process.layout import Layout
from zdbg.targets.native.process.memory import Memory
from zdbg.targets.native.process.stubs import Stubs
from zdbg.targets.native.process.tracee import signed

_OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LONGEST_FILENAME = 1 << 16


class Comparison(NamedTuple):
    """Is false only if the variable holds an integer for which it is: anything else stops."""

    variable: int  # a compiled variable's offset in its frame, in bytes, as in `opline->op1.var`
    operator: str
    constant: int


class Trap:
    def __init__(
        self,
        opline: int,
        slot: int,
        conditions: tuple[Comparison, ...],
        identity: tuple[bytes, bytes] | None,
    ) -> None:
        self.opline, self.slot, self.conditions = opline, slot, conditions
        self.identity = identity  # the opline's bytes and its file's name, if it can go
        self.checked_at = -1  # how many compilations there had been when the identity last held


class Traps:
    """Changes reach the process when it is resumed."""

    def __init__(self, memory: Memory, stubs: Stubs, layout: Layout) -> None:
        self.report_compiles = False
        self.entries: set[int] = set()  # where searches begin
        self._memory, self._stubs, self._layout = memory, stubs, layout
        self._oplines: dict[int, Trap] = {}
        self._by_slot: dict[int, dict[int, Trap]] = {}
        self.handlers: set[int] = set()  # to read: `add_handler` and `remove_handler` change it
        self._suspended = False
        self._stale_slots: set[int] = set()
        self._turned_slots: set[int] = set()
        self._reporting = self._diverted = False
        self._free = stubs.searches.start

    def __contains__(self, opline: int) -> bool:
        return opline in self._oplines

    def __iter__(self) -> Iterator[int]:
        return iter(list(self._oplines))

    def add(self, opline: int, op_array: int, conditions: Iterable[Comparison] = ()) -> None:
        """Stops before an opline: always, or if any of the conditions may be true.

        `op_array` is 0 for one of the engine's own oplines. It replaces any trap that is there.
        An opline that the VM runs as part of the one before it
        never stops: OP_DATA, the jump of a smart branch, and all but the first of a row of
        RECV_INIT or BIND_GLOBAL. Nor does a RECV that a call skips.
        """
        conditions = tuple(conditions)
        for condition in conditions:
            if condition.operator not in _OPERATORS or not -(2**63) <= condition.constant < 2**63:
                raise ValueError(f"{condition} cannot be tested in the process")
        identity = self._identity(opline, op_array) if op_array else None
        self._insert(Trap(opline, self.slot_at(opline), conditions, identity))

    def remove(self, opline: int) -> None:
        if trap := self._oplines.pop(opline, None):
            del self._by_slot[trap.slot][opline]
            self._stale_slots.add(trap.slot)

    def forget(self, start: int = 0, end: int = 1 << 64) -> None:
        """Removes the traps on oplines in a range of memory, which need not be there any more."""
        for opline in self:
            if start <= opline < end:
                self.remove(opline)

    def add_handler(self, slot: int) -> None:
        if not 0 <= slot < len(self._stubs.handlers):
            raise ProcessError(f"This PHP has no handler in slot {slot}.")
        self.handlers.add(slot)
        self._stale_slots.add(slot)

    def remove_handler(self, slot: int) -> None:
        if slot in self.handlers:
            self.handlers.remove(slot)
            self._stale_slots.add(slot)

    def slot_at(self, opline: int) -> int:
        slot = self._stubs.slot_of(self._memory.word(opline + self._layout.opline_handler))
        if slot is None:
            raise ProcessError(f"There is no opline at {opline:#x}.")
        return slot

    def copy_from(self, other: Traps) -> None:
        self.forget()
        for trap in other._oplines.values():
            self._insert(Trap(trap.opline, trap.slot, trap.conditions, trap.identity))
        self._stale_slots |= self.handlers ^ other.handlers
        self.handlers = set(other.handlers)
        self.report_compiles = other.report_compiles

    def written(self, start: int, end: int) -> None:
        """Keeps the traps on oplines that the user has changed."""
        size = self._layout.opline_size
        for trap in [t for t in self._oplines.values() if start - size < t.opline < end]:
            self.remove(trap.opline)
            identity = trap.identity and (self._memory.read(trap.opline, size), trap.identity[1])
            slot = self._stubs.slot_of(self._memory.word(trap.opline + self._layout.opline_handler))
            if slot is not None:
                self._insert(Trap(trap.opline, slot, trap.conditions, identity))

    def _insert(self, trap: Trap) -> None:
        self.remove(trap.opline)
        self._oplines[trap.opline] = self._by_slot.setdefault(trap.slot, {})[trap.opline] = trap
        self._stale_slots.add(trap.slot)

    def is_on(self, opline: int, op_array: int) -> bool:
        """Whether there is a trap that was set for this very code."""
        trap = self._oplines.get(opline)
        if trap is None or trap.identity is None:
            return trap is not None
        return op_array != 0 and trap.identity == self._identity(opline, op_array)

    def fires(self, opline: int, frame: int, compilations: int) -> bool:
        """Whether a trap stops here. One whose memory now holds other code is forgotten."""
        trap = self._oplines.get(opline)
        if trap is None:
            return False
        if trap.identity and trap.checked_at != compilations:
            op_array = self._memory.word(frame + self._layout.frame_function)
            if self._identity(opline, op_array) != trap.identity:
                self.remove(opline)
                return False
            trap.checked_at = compilations
        return not trap.conditions or any(self._may_hold(c, frame) for c in trap.conditions)

    def _identity(self, opline: int, op_array: int) -> tuple[bytes, bytes]:
        memory, layout = self._memory, self._layout
        filename = b""
        if string := memory.word(op_array + layout.op_array_filename):
            length = min(memory.word(string + layout.string_length), _LONGEST_FILENAME)
            filename = memory.read(string + layout.string_text, length)
        return memory.read(opline, layout.opline_size), filename

    def _may_hold(self, condition: Comparison, frame: int) -> bool:
        """As the process tests it, for an opline that stops for another reason too."""
        memory, layout = self._memory, self._layout
        zval = frame + condition.variable
        try:
            for type_, offset in (
                (layout.is_indirect, 0),
                (layout.is_reference, layout.reference_value),
            ):
                if memory.read(zval + layout.zval_type, 1)[0] == type_:
                    zval = memory.word(zval) + offset
            if memory.read(zval + layout.zval_type, 1)[0] != layout.is_long:
                return True
            return _OPERATORS[condition.operator](signed(memory.word(zval)), condition.constant)
        except Unreadable:
            return True

    @contextmanager
    def suspended(self) -> Iterator[None]:
        self._suspended = True
        self._stale_slots |= self._turned_slots
        try:
            yield
        finally:
            self._suspended = False
            self._stale_slots |= self._by_slot.keys() | self.handlers

    def divert(self, is_wanted: bool) -> None:
        """Has every opline go through the barrier's comparison first, or no longer."""
        if is_wanted == self._diverted:
            return
        memory, stubs, self._diverted = self._memory, self._stubs, is_wanted
        self._stale_slots |= self._turned_slots
        memory.write(stubs.start, stubs.diverted[0] if is_wanted else stubs.plain)
        if is_wanted:
            at, onward = stubs.comparison.start, stubs.onward.start - stubs.start
            memory.write(stubs.onward.start, stubs.diverted[1])
            memory.write(
                at, x86.comparison(at, stubs.compared.start, stubs.spill, onward, self._layout)
            )

    def arm(self) -> None:
        """Brings the process's code up to date."""
        if self._stale_slots:
            if not self._turn(self._stale_slots):
                # The room of replaced searches is taken back only when it is needed.
                self._free = self._stubs.searches.start
                self.entries.clear()
                self._stale_slots |= self._turned_slots
                if not self._turn(self._stale_slots):
                    raise ProcessError(f"There is no room for {len(self._oplines)} traps.")
            self._stale_slots.clear()
        if self._reporting != (self.report_compiles and not self._suspended):
            self._reporting = not self._reporting
            self._set_hooks(self._memory, x86.INT3 if self._reporting else x86.NOP)

    def disarm(self, copy: Memory) -> None:
        """Takes the traps out of a copy of the process."""
        if self._turned_slots or self._diverted:
            copy.write(self._stubs.start, self._stubs.plain)
        if self._reporting:
            self._set_hooks(copy, x86.NOP)

    def _turn(self, slots: set[int]) -> bool:
        """Points stubs to where they should go now. False if their searches do not fit."""
        code = x86.Code(self._free)
        targets = {slot: self._target(slot, code) for slot in slots}
        if code.here > self._stubs.searches.stop:
            return False
        self._memory.write(code.start, bytes(code))
        self._free = code.here
        for slot, target in targets.items():
            self._point(slot, target)
            if target in self._stubs.searches:
                self.entries.add(target)
            if target == self._stubs.way_to_handler(slot):
                self._turned_slots.discard(slot)
            else:
                self._turned_slots.add(slot)
        return True

    def _target(self, slot: int, code: x86.Code) -> int:
        handler = self._stubs.way_to_handler(slot)
        if self._suspended:
            return handler
        if slot in self.handlers:
            return self._stubs.address(slot) + x86.STUB_INT3
        if not self._by_slot.get(slot):
            return handler
        traps = sorted((trap.opline, trap.conditions) for trap in self._by_slot[slot].values())
        return x86.search(code, traps, handler, self._stubs.spill, self._layout)

    def _point(self, slot: int, target: int) -> None:
        if self._diverted:
            self._memory.set_word(self._stubs.onward.start + slot * x86.STUB_SIZE, target)
        else:
            self._memory.write(self._stubs.address(slot), self._stubs.code(slot, target))

    def _set_hooks(self, memory: Memory, instruction: bytes) -> None:
        for hook in self._stubs.hooks:
            memory.write(hook + x86.HOOK_INT3, instruction)
