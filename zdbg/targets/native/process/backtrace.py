"""Unwinding the C stack by .eh_frame, which even a stripped program has."""

from __future__ import annotations

import bisect
import functools
import io
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from zdbg.targets.native.process import x86
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.stubs import Stubs
from zdbg.targets.native.process.symbols import Module, Symbol, Symbols

_RSP, _RIP, _R14, _R15 = map(x86.DWARF_REGISTERS.index, ("rsp", "rip", "r14", "r15"))

# Version 1, then 32-bit numbers: the only form of .eh_frame_hdr that linkers write.
_INDEX_HEADER = b"\x01\x1b\x03\x3b"


class Words(Protocol):
    def word(self, address: int) -> int: ...


class Frame(NamedTuple):
    pc: int
    stack_pointer: int
    symbol: Symbol | None
    path: str | None  # of the program or library
    # What the VM's two registers hold in this frame, whether or not it uses them so.
    execute_data: int
    opline: int


def unwind(
    registers: x86.Registers, memory: Words, symbols: Symbols, stubs: Stubs | None
) -> Iterator[Frame]:
    """zdbg's own code is left out: a stub stands for its handler."""
    symbols.refresh()
    values = dict(enumerate(registers.place()))
    hooks = stubs.hooks if stubs else []
    if stubs and registers.rip in stubs.slots:
        values[_RIP] = stubs.handlers[(registers.rip - stubs.start) // x86.STUB_SIZE]
    back = 0  # a return address may be past the end of its function
    try:
        while values.get(_RIP) or not back:
            pc, stack = values[_RIP], values[_RSP]
            if hook := next((h for h in hooks if 0 <= pc - h < x86.HOOK_SIZE), None):
                stack += 8 * (pc - hook in x86.HOOK_CALLING)
                values |= {_RIP: memory.word(stack), _RSP: stack + 8}
            else:
                module = symbols.module_at(pc - back)
                path = module.image.path if module else None
                vm = values.get(_R14, 0), values.get(_R15, 0)
                yield Frame(pc, stack, symbols.at(pc - back), path, *vm)
                row = module and _row(module.image.path, pc - back - module.bias)
                values = _caller(row, values, memory) if row else {}
                if values.get(_RSP, 0) <= stack:
                    return
            back = 1
    except Unreadable:
        return


def _caller(row: dict[Any, Any], values: dict[int, int], memory: Words) -> dict[int, int]:
    """The caller's registers, or none if the rules for them are expressions."""
    if row["cfa"].reg not in values:
        return {}
    frame = values[row["cfa"].reg] + row["cfa"].offset
    caller = {number: value for number, value in values.items() if number != _RIP}
    for number, rule in row.items():
        if not isinstance(number, int) or rule.type == "SAME_VALUE":
            continue
        if rule.type == "OFFSET":
            caller[number] = memory.word(frame + rule.arg)
        elif rule.type == "REGISTER" and rule.arg in values:
            caller[number] = values[rule.arg]
        else:
            caller.pop(number, None)
    return caller | {_RSP: frame}


def function_start(module: Module, address: int) -> int | None:
    """Where the function that holds an address starts, whether or not it has a name."""
    entry = _entry(module.image.path, address - module.bias)
    return entry["initial_location"] + module.bias if entry else None


@functools.lru_cache(4096)
def _row(path: str, address: int) -> dict[Any, Any] | None:
    """The rules that hold at an address of a file."""
    rows = entry.get_decoded().table if (entry := _entry(path, address)) else []
    return next((row for row in reversed(rows) if row["pc"] <= address), None)


@functools.lru_cache(4096)
def _entry(path: str, address: int) -> Any:
    if not (tables := _tables(path)):
        return None
    information, index_at, index = tables
    found = bisect.bisect(index[::2], address - index_at) - 1
    if found < 0:
        return None
    # pyelftools has no public way to one entry, and all of PHP's take it many seconds.
    entry = information._parse_entry_at(index_at + index[2 * found + 1] - information.address)
    return entry if address < entry["initial_location"] + entry["address_range"] else None


@functools.cache
def _tables(path: str) -> tuple[Any, int, memoryview] | None:
    """A file's .eh_frame, and the address and pairs (function, entry) of its sorted index."""
    from elftools.dwarf.callframe import CallFrameInfo
    from elftools.dwarf.structs import DWARFStructs
    from elftools.elf.elffile import ELFFile

    try:
        file = open(path, "rb")
    except OSError:
        return None
    with file:
        elf = ELFFile(file)
        frames, header = map(elf.get_section_by_name, (".eh_frame", ".eh_frame_hdr"))
        if not frames or not header or not (index := header.data()).startswith(_INDEX_HEADER):
            return None
        stream = io.BytesIO(frames.data())
    structs = DWARFStructs(little_endian=True, dwarf_format=32, address_size=8)
    information = CallFrameInfo(stream, frames["sh_size"], frames["sh_addr"], structs, True)
    size = 8 * int.from_bytes(index[8:12], "little")
    return information, header["sh_addr"], memoryview(index)[12 : 12 + size].cast("i")
