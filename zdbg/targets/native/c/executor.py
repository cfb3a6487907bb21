"""What Zend's functions that only look would answer, read from memory so that nothing runs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from zdbg.cview.datatypes.ctype import INT, ULONG
from zdbg.cview.target import CTarget
from zdbg.cview.value import Value
from zdbg.errors import DebuggerError
from zdbg.targets.native.c.inferior import Inferior
from zdbg.targets.native.values.arrays import string_hash

#: No chain of buckets or of frames is followed further: it must have a loop in it.
_LONGEST_CHAIN = 1 << 16
#: How far out from a stop the handler's registers are looked for.
_MOST_CALLS = 64
#: zend_mm_heap is private to the allocator. It lies in its first chunk, and every chunk starts
#: with its address. Its third word counts the bytes in use.
_HEAP_IN_CHUNK, _USED_IN_HEAP = 64, 16


class _Target(CTarget, Protocol):
    inferior: Inferior | None

    def pointer(self, type_name: str, address: int) -> Value: ...

    def variable(self, name: str) -> Value: ...


class NativeExecutor:
    def __init__(self, target: _Target) -> None:
        self._target = target
        self._constants = target.facts.constants
        #: A frame and an opline to show it at, though it has moved on.
        self.shown_at: tuple[int, int] | None = None

    @property
    def _globals(self) -> Value:
        return self._target.variable("executor_globals")

    # Tables

    def find(self, table: int, key: bytes | int) -> int:
        ht = self._target.pointer("HashTable", table).dereference().copy()
        if ht["u.flags"].integer() & self._constants["HASH_FLAG_PACKED"]:
            if isinstance(key, bytes) or not 0 <= key < ht["nNumUsed"].integer():
                return 0
            z = self._packed(ht, key)
            return z.integer() if z.zval_type() != "IS_UNDEF" else 0
        h = self.hash(key) if isinstance(key, bytes) else ULONG.wrap(key)
        buckets = ht["arData"]
        slots = self._target.pointer("uint32_t", buckets.integer())
        index = slots.element(INT.wrap(h | ht["nTableMask"].integer())).integer()
        for _ in range(_LONGEST_CHAIN):
            if index == self._constants["HT_INVALID_IDX"]:
                return 0
            bucket = buckets.element(index).copy()
            if bucket["h"].integer() == h and self._has_key(bucket["key"], key):
                return bucket["val"].pointer().integer()
            index = bucket["val.u2.next"].integer()
        raise DebuggerError(f"The HashTable at {table:#x} is damaged.")

    def _packed(self, ht: Value, index: int) -> Value:
        if "arPacked" in ht.type.members:
            return ht["arPacked"].plus(index)
        return ht["arData"].element(index)["val"].pointer()

    def _has_key(self, string: Value, key: bytes | int) -> bool:
        if isinstance(key, int) or not string.integer():
            return isinstance(key, int) and not string.integer()
        if string["len"].integer() != len(key):
            return False
        return self._target.memory.read(string["val"].integer(), len(key))[0] == key

    def count(self, table: int) -> int:
        """A table of variables or properties also counts the slots that are unset."""
        ht = self._target.pointer("HashTable", table)
        count = ht["nNumOfElements"].integer()
        has_unset = ht["u.flags"].integer() & self._constants["HASH_FLAG_HAS_EMPTY_IND"]
        if has_unset or table == self._globals["symbol_table"].address:
            cells = (ht["arData"].element(n)["val"] for n in range(ht["nNumUsed"].integer()))
            slots = (z["value.zv"] for z in cells if z.zval_type() == "IS_INDIRECT")
            count -= sum(z.zval_type() == "IS_UNDEF" for z in slots)
        return count

    def hash(self, key: bytes) -> int:
        return string_hash(key)

    # Frames

    def current_frame(self) -> int:
        return self._globals["current_execute_data"].integer()

    def frames(self, start: int | None = None) -> Iterator[Value]:
        """A `zend_execute_data *`, by default the current one, and those that wait for it."""
        address = self.current_frame() if start is None else start
        for _ in range(_LONGEST_CHAIN):
            if not address:
                return
            yield (frame := self._target.pointer("zend_execute_data", address))
            address = frame["prev_execute_data"].integer()

    def runs_php(self, frame: Value) -> bool:
        internal = self._constants["ZEND_INTERNAL_FUNCTION"]
        return bool(frame["func"].integer()) and frame["func.type"].integer() != internal

    def script_frame(self, start: int | None = None) -> Value | None:
        """The first that runs PHP code, past any built-ins."""
        return next(filter(self.runs_php, self.frames(start)), None)

    def opline(self, frame: int) -> int:
        """The VM has the running frame's in r15, and saves it only before it might be needed."""
        if self.shown_at and self.shown_at[0] == frame:
            return self.shown_at[1]
        pointer, inferior = self._target.pointer("zend_execute_data", frame), self._target.inferior
        if inferior and frame == self.current_frame() and self.runs_php(pointer):
            registers = inferior.registers
            if registers.r14 == frame and self._is_opline_of(pointer, registers.r15):
                return registers.r15
            for caller in islice(inferior.backtrace(), _MOST_CALLS):
                if caller.execute_data == frame and self._is_opline_of(pointer, caller.opline):
                    return caller.opline
        return pointer["opline"].integer()

    def _is_opline_of(self, frame: Value, address: int) -> bool:
        first, size = frame["func.op_array.opcodes"], self._target.facts.types.named("zend_op").size
        end = first.plus(frame["func.op_array.last"].integer())
        is_own = address in range(first.integer(), end.integer(), size)
        return is_own or address == self._globals["exception_op"].address

    def function_name(self) -> int:
        frame = next(self.frames(), None)
        if frame is None or not frame["func"].integer():
            return 0
        if (name := frame["func.common.function_name"]).integer():
            return name["val"].integer()
        return self._target.memory.place_string(b"main")

    def file_name(self) -> int:
        if (frame := self.script_frame()) is None:
            return self._target.memory.place_string(b"[no active file]")
        return frame["func.op_array.filename.val"].integer()

    def line(self) -> int:
        if (frame := self.script_frame()) is None:
            return 0
        opline = self._target.pointer("zend_op", self.opline(frame.integer()))
        if opline.integer() == self._globals["exception_op"].address:
            opline = self._globals["opline_before_exception"]
        return opline["lineno"].integer()

    # The allocator and the collector

    def memory_usage(self) -> int:
        """The first page of the VM's stack is small enough to lie in a chunk."""
        page, chunk_size = self._globals["vm_stack"], self._constants["ZEND_MM_CHUNK_SIZE"]
        for _ in range(_LONGEST_CHAIN):
            if not page["prev"].integer():
                break
            page = page["prev"].copy()
        heap = self._word(page.integer() & -chunk_size)
        if heap % chunk_size != _HEAP_IN_CHUNK or self._word(heap - _HEAP_IN_CHUNK) != heap:
            raise DebuggerError("This PHP does not use its own allocator.")
        return self._word(heap + _USED_IN_HEAP)

    def root_of(self, counted: int) -> int | None:
        """A header has room for 20 bits of its place, so several places may have to be tried."""
        info = self._target.pointer("zend_refcounted", counted)["gc.u.type_info"].integer()
        place = info >> self._constants["GC_INFO_SHIFT"] & self._constants["GC_ADDRESS"]
        if not place:
            return None
        collector = self._target.variable("gc_globals")
        stride = (self._constants["GC_ADDRESS"] + 1) // 2
        for index in range(place, collector["first_unused"].integer(), stride):
            root = collector["buf"].plus(index)
            if root["ref"].integer() & -4 == counted:  # the low bits mark garbage
                return root.integer()
        return None

    def _word(self, address: int) -> int:
        return self._target.pointer("size_t", address).dereference().integer()
