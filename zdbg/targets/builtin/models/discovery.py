"""Finds what lies at an address that no pointer has led to: one typed in, or from another fork."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from zdbg.errors import DebuggerError
from zdbg.targets.builtin.memory.access import live_block, read
from zdbg.targets.builtin.memory.space import space
from zdbg.targets.builtin.models.arrays import Buckets, bucket_address
from zdbg.targets.builtin.models.oplines import Literals, Oplines
from zdbg.targets.builtin.models.stack import live_frames, stack_block
from zdbg.targets.builtin.models.variables import place_variable_at
from zdbg.targets.builtin.models.walk import everything
from zdbg.vm.globals import EG, EXECUTOR_GLOBALS_ADDRESS
from zdbg.vm.structures.frame import VmStack
from zdbg.vm.structures.function import OpArray
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.heap import HEAP_START, heap

_STATICS = range(0x555555A20000, 0x555555C00000)


def discover(address: int) -> None:
    if address in _STATICS:
        place_variable_at(address)
    elif HEAP_START <= address < EG.vm_stack.address + (1 << 27):
        stack_block(_main_stack())
    elif heap.top <= address < HEAP_START:
        _search_heap(address)
    elif (owner := space.side_owner(address)) is not None:
        _read_again(owner)


def _main_stack() -> VmStack:
    stacks = (frame.stack for frame in live_frames() if frame.stack.address > HEAP_START)
    return next(stacks, EG.vm_stack)


def _search_heap(address: int) -> None:
    """Places whatever starts nearest below the address."""
    nearest, holder = 0, None
    for thing in everything(strings=True):
        for start in _starts(thing):
            if nearest < start <= address:
                nearest, holder = start, thing
        if nearest == address:
            break
    if holder is not None:
        _place_all(holder)


def _starts(thing: Any) -> tuple[int, ...]:
    if isinstance(thing, ZendArray) and thing.data_address:
        return thing.address, Buckets.start_of(thing)
    if isinstance(thing, OpArray):
        return thing.address, thing.opcodes_address, thing.literals_address
    return (getattr(thing, "address", 0),)


def _place_all(thing: Any) -> None:
    space.address_of(thing)
    if isinstance(thing, ZendArray):
        bucket_address(thing)
    elif isinstance(thing, OpArray):
        space.place(Oplines(thing))
        if thing.literals:
            space.place(Literals(thing))


def _read_again(owner: int) -> None:
    """Reading a struct places all that it points to, at the addresses that they had before."""
    for address in _struct_addresses(owner):
        with suppress(DebuggerError):
            block = live_block(address)
            read(address, block.address + block.size - address)


def _struct_addresses(owner: int) -> Iterator[int]:
    for code in everything() if heap.top <= owner < HEAP_START else ():
        if isinstance(code, OpArray) and code.opcodes_address == owner:
            yield space.address_of(code) or 0
            break
    else:
        yield owner if owner > 1 else EXECUTOR_GLOBALS_ADDRESS
    for (key, _), start in list(space.side.items()):
        if (key[1] == owner or max(key[1], owner) <= 1) and space.known_block(start):
            yield start
