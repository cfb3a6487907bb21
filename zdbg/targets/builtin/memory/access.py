"""Reads and writes bytes at an address, by asking the fields that lie there."""

from __future__ import annotations

from collections.abc import Iterator
from struct import pack
from typing import Any, TypeAlias, TypeVar

from zdbg.cview.target import Position
from zdbg.errors import DebuggerError, MemoryFault, WriteRefused
from zdbg.targets.builtin.memory.blocks import UNKNOWN, Block, Field
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.symbols.functions import code_symbol
from zdbg.vm.values.heap import HEAP_START, heap

T = TypeVar("T")

#: A scalar member: its address, its size, its field, and what that is asked of.
Leaf: TypeAlias = tuple[int, int, Field, Any]

#: While a watchpoint works out what it depends on, each read is added to the last of these.
trails: list[list[tuple[Block, list[Leaf]]]] = []


def live_block(address: int) -> Block:
    block = space.find_block(address)
    if block is None:
        in_heap = heap.top <= address < HEAP_START
        reason = "what was there has been freed, or zdbg does not model it" if in_heap else None
        raise MemoryFault(address, reason)
    if reason := block.gone(address - block.address):
        raise MemoryFault(address, reason)
    return block


def block_at(address: int) -> Block | None:
    """The live block that an address lies in, if there is one."""
    block = space.find_block(address)
    return None if block is None or block.gone(address - block.address) else block


def ask(field: Field, owner: Any) -> Any:
    """An attribute that the engine has not set is, in C, memory that it has not written."""
    try:
        return field.get(owner)
    except AttributeError:
        return UNKNOWN


def leaves(block: Block, base: int, start: int, end: int) -> list[Leaf]:
    """The scalars between two addresses, of a block that lies at `base`."""
    found: list[Leaf] = []
    for offset, size, nested, field, owner in block.parts(start - base, end - base):
        if not nested:
            found.append((base + offset, size, field, owner))
        elif type(thing := ask(field, owner)) in (int, bytes):
            found.append((base + offset, size, field, owner))
        elif inner := space.view(thing):
            found += leaves(inner, base + offset, start, min(end, base + offset + size))
    return found


def bits_of(thing: Any) -> int | None:
    """What a field gave, as an integer. None if that is not modelled."""
    if isinstance(thing, int):
        return thing
    if thing is None:
        return 0
    if isinstance(thing, float):
        return int.from_bytes(pack("<d", thing), "little")
    try:
        return space.address_of(thing)
    except AttributeError:  # the engine is still building it
        return None


def _encode(thing: Any, size: int) -> bytes | None:
    if isinstance(thing, bytes):
        return thing
    bits = bits_of(thing)
    return None if bits is None else (bits & (1 << 8 * size) - 1).to_bytes(size, "little")


def read(address: int, size: int) -> tuple[bytes, int]:
    """The bytes, and a bit for each that is not modelled, as is all past the end of the block."""
    block = live_block(address)
    found = leaves_at(block, address, size)
    if trails:
        trails[-1].append((block, found))
    return assemble(found, address, size)


def leaves_at(block: Block, address: int, size: int) -> list[Leaf]:
    return leaves(block, block.address, address, min(address + size, block.address + block.size))


def assemble(found: list[Leaf], address: int, size: int) -> tuple[bytes, int]:
    if len(found) == 1 and found[0][:2] == (address, size):
        content = _encode(ask(*found[0][2:]), size)
        return (bytes(size), (1 << size) - 1) if content is None else (content, 0)
    data, known = bytearray(size), 0
    for start, length, field, owner in found:
        if (content := _encode(ask(field, owner), length)) is not None:
            offset = max(start - address, 0)
            content = content[max(address - start, 0) :][: size - offset]
            data[offset : offset + len(content)] = content
            known |= (1 << len(content)) - 1 << offset
    return bytes(data), (1 << size) - 1 ^ known


def read_c_string(address: int, limit: int) -> tuple[bytes, bool]:
    """At most `limit` bytes before a NUL, and whether the string ends there."""
    block = live_block(address)
    room = block.address + block.size - address
    data, unknown = read(address, min(limit + 1, room))
    text = data.partition(b"\0")[0]
    if unknown >> len(text) & 1 or len(text) == room:
        raise MemoryFault(address + len(text), "zdbg does not model what lies there")
    return text[:limit], len(text) <= limit


def write(address: int, data: bytes) -> None:
    """Changes the fields whose bytes differ. If one refuses, the others are put back."""
    block = live_block(address)
    changes = list(_changes(block, address, data))
    done = []
    try:
        for field, owner, old, new in changes:
            if field.put is None:
                raise WriteRefused("zdbg works this field out from others, and does not store it")
            field.put(owner, new)
            done.append((field.put, owner, old))
        if done:
            block.written(address - block.address)
    except DebuggerError:
        for put, owner, old in reversed(done):
            put(owner, old)
        raise


def _changes(block: Block, address: int, data: bytes) -> Iterator[tuple[Field, Any, int, int]]:
    """Each field with its old bits and its new ones."""
    covered = 0
    for start, size, field, owner in leaves_at(block, address, len(data)):
        if (old := _encode(ask(field, owner), size)) is not None:
            piece = data[max(start - address, 0) : start + size - address]
            before = max(address - start, 0)
            new = old[:before] + piece + old[before + len(piece) :]
            covered += len(piece)
            if new != old:
                yield field, owner, int.from_bytes(old, "little"), int.from_bytes(new, "little")
    if covered < len(data):
        raise WriteRefused("zdbg does not model that memory")


def things_at(address: int) -> Iterator[Any]:
    """The engine's objects that start at an address, the outermost first."""
    if (block := block_at(address)) is None:
        return
    offset = address - block.address
    while block is not None:
        if not offset and block.thing is not None:
            yield block.thing
        part = next((part for part in block.parts(offset, offset + 1) if part[2]), None)
        if part is None:
            return
        block, offset = space.view(ask(part[3], part[4])), offset - part[0]


def thing_at(address: int, kind: type[T]) -> T | None:
    return next((thing for thing in things_at(address) if isinstance(thing, kind)), None)


def symbol_at(address: int) -> Position | None:
    """The function or global variable that an address lies in, and how far into it."""
    if address >> 24 != 0x555555:
        return None
    if found := code_symbol(address):
        return Position(*found, is_code=True)
    block = space.find_block(address)
    if block is None or block.symbol is None:
        return None
    return Position(block.symbol, address - block.address, is_code=False)
