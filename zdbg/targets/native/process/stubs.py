"""The stubs that count oplines: one for each slot of the handler table, in a region of zdbg's own.

The table holds the stubs' addresses, so every opline that is compiled or optimised gets one. The
region holds, in this order: the stubs and the compiler's hooks, far jumps, two gadgets, the
barrier's code, the code of traps, the barrier's tables, and a page of data.
"""

from __future__ import annotations

import mmap
import struct
from collections.abc import Sequence
from functools import cached_property

from zdbg.targets.native.process import x86
from zdbg.targets.native.process.errors import Unsupported
from zdbg.targets.native.process.memory import PAGE, Mapping, Memory
from zdbg.targets.native.process.symbols import Symbols
from zdbg.targets.native.process.tracee import GADGET, Tracee

NEVER = 1 << 62  # a count that no run reaches
DATA = struct.Struct("<qQQ")  # oplines left before a stop, a spilled register, compilations

_BLOCK = 1 << 16
_SIZE = 4 << 20
_COMPILERS = "zend_compile_file", "zend_compile_string"
_MAP_FIXED_NOREPLACE = 0x100000

# A program at a fixed, low address gets the region here. Beside it, ordinary integers of the
# script would look like the addresses of stubs.
_LOWEST_NEAR_REGION = 1 << 40
_REACH = 1 << 30
_FAR_REGION = 0x2DB6_5A7C_0000


class Stubs:
    """Where everything is. That is the same in a process and in all its copies."""

    def __init__(self, handlers: Sequence[int], mappings: Sequence[Mapping]) -> None:
        if len(handlers) * x86.STUB_SIZE > _BLOCK - len(_COMPILERS) * x86.HOOK_SIZE:
            raise Unsupported("This PHP has more handlers than zdbg has room for.")
        self.handlers = handlers
        self.start = _place(handlers[0], mappings)
        self._is_near = self.start != _FAR_REGION
        self.end = self.start + _SIZE
        self.slots = range(self.start, self.address(len(handlers)))
        self.hooks = [self.start + _BLOCK - x86.HOOK_SIZE * n for n in (2, 1)]
        self.far_jumps = range(self.start + _BLOCK, self.start + 2 * _BLOCK)
        self.gadget = self.start + 2 * _BLOCK
        self.landing = self.gadget + len(GADGET)  # an int3 for called functions to return to
        self.counter = self.end - PAGE
        self.spill, self._compilations = self.counter + 8, self.counter + 16
        self.saved_rcx, self.last_opline = self.spill + 16, self.spill + 32
        self.protector = self.gadget + 16
        self.comparison = range(self.gadget + 64, self.gadget + 256)
        self.searches = range(self.comparison.stop, self.counter - 16 * _BLOCK)
        self.detours = range(self.comparison.start, self.searches.stop)
        self.onward = range(self.searches.stop, self.searches.stop + _BLOCK)
        self.runs = range(self.onward.stop, self.onward.stop + _BLOCK)
        self.compared = range(self.runs.stop, self.counter)

        addresses = range(self.start, self.far_jumps.start, x86.STUB_SIZE)
        self._real = dict(zip(addresses, handlers, strict=False))
        self._slots = dict(zip(reversed(handlers), reversed(range(len(handlers))), strict=True))
        self._high_bytes = (self.start >> 16).to_bytes(6, "little")

    def address(self, slot: int) -> int:
        return self.start + slot * x86.STUB_SIZE

    def slot_of(self, address: int) -> int | None:
        """The slot of a stub, or the first that has a real handler: several may share one."""
        if address in self.slots:
            return (address - self.start) // x86.STUB_SIZE
        return self._slots.get(address)

    def way_to_handler(self, slot: int) -> int:
        """An address that the region's code can jump to."""
        return self.handlers[slot] if self._is_near else self.far_jumps.start + slot * x86.STUB_SIZE

    def code(self, slot: int, target: int) -> bytes:
        return x86.stubs(self.address(slot), self.counter, [target])

    @cached_property
    def plain(self) -> bytes:
        """All the stubs, each going straight to its handler."""
        far = self.far_jumps[:: x86.STUB_SIZE][: len(self.handlers)]
        return x86.stubs(self.start, self.counter, self.handlers if self._is_near else far)

    @cached_property
    def diverted(self) -> tuple[bytes, bytes]:
        """All the stubs, each going through the barrier's comparison; and where that goes on."""
        slots = range(len(self.handlers))
        onward = (self.way_to_handler(s).to_bytes(x86.STUB_SIZE, "little") for s in slots)
        stubs = x86.stubs(self.start, self.counter, [self.comparison.start] * len(slots))
        return stubs, b"".join(onward)

    def install(self, tracee: Tracee, symbols: Symbols, table: int) -> None:
        self._map(tracee)
        memory, slots = tracee.memory, self.slots[:: x86.STUB_SIZE]
        memory.write(self.start, self.plain)
        if not self._is_near:
            memory.write(self.far_jumps.start, b"".join(map(x86.far_jump, self.handlers)))
        memory.write(self.gadget, GADGET + x86.INT3)
        memory.write(self.protector, x86.PROTECTOR)
        memory.set_word(self.counter, NEVER)
        tracee.gadget = self.gadget

        memory.write(table, struct.pack(f"<{len(slots)}Q", *slots))
        for name, hook in zip(_COMPILERS, self.hooks, strict=True):
            self._real[hook] = memory.word(symbols[name])
            memory.write(hook, x86.compile_hook(hook, self._real[hook], self._compilations))
            memory.set_word(symbols[name], hook)

        # The exception and trampoline oplines were given their handlers at start-up. The halt
        # opline is left alone: it has no slot and no frame, and is only how execute_ex returns.
        engine = symbols.find("executor_globals")
        assert engine
        self.adopt(memory, engine.address, engine.size & -8)

    def adopt(self, memory: Memory, start: int, size: int) -> None:
        """Gives stubs to the oplines in some memory that were made before there were any."""
        for index, word in enumerate(_words(memory.read(start, size))):
            if word in self._slots:
                memory.set_word(start + 8 * index, self.address(self._slots[word]))

    def _map(self, tracee: Tracee) -> None:
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED_NOREPLACE
        code, data = mmap.PROT_READ | mmap.PROT_EXEC, mmap.PROT_READ | mmap.PROT_WRITE
        if tracee.system_call("mmap", self.start, _SIZE, code, flags, -1, 0) != self.start:
            raise Unsupported("This system does not let zdbg add code to the php process.")
        tracee.system_call("mprotect", self.counter, PAGE, data)

    def hide(self, data: bytes) -> bytes:
        """Whole, aligned words as the engine would hold them without zdbg."""
        found = data.find(self._high_bytes)
        if found < 0:
            return data
        shown = bytearray(data)
        while found >= 0:
            if found & 7 == 2:
                word = slice(found - 2, found + 6)
                if real := self._real.get(int.from_bytes(data[word], "little")):
                    shown[word] = real.to_bytes(8, "little")
            found = data.find(self._high_bytes, found + 1)
        return bytes(shown)

    def unhide(self, wanted: bytes, held: bytes) -> bytes:
        """The words to store over `held` so that they read as `wanted`, and still count."""
        if self._high_bytes not in held:
            return wanted
        words = _words(wanted)
        for index, (new, old) in enumerate(zip(words, _words(held), strict=True)):
            if self._real.get(old) == new:
                words[index] = old
            elif old in self._real and new in self._slots:
                words[index] = self.address(self._slots[new])
        return struct.pack(f"<{len(words)}Q", *words)


def _place(handler: int, mappings: Sequence[Mapping]) -> int:
    """The first room below the program. Opcache may have taken what is right beside it."""
    start = handler & -_BLOCK
    for mapping in reversed(mappings):
        if mapping.start < start + _SIZE and mapping.end > start:
            start = (mapping.start - _SIZE) & -_BLOCK
    return start if start > max(_LOWEST_NEAR_REGION, handler - _REACH) else _FAR_REGION


def _words(data: bytes) -> list[int]:
    return memoryview(data).cast("Q").tolist()
