"""Whether a process, or one of its children, is asleep until something comes through a pipe."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from select import POLLIN

from zdbg.targets.native.process import syscalls

_READS = syscalls.numbers("read readv")
_SELECTS, _POLL, _PPOLL = (
    syscalls.numbers("select pselect6"),
    *map(syscalls.NUMBERS.get, ("poll", "ppoll")),
)
_POLLED = struct.Struct("<ih2x")
_MOST_DESCRIPTORS = 1024


def is_awaited(pipe: int, pid: int) -> bool:
    """A wait that has a time limit does not count."""
    wanted, family = os.fstat(pipe), [pid]
    for member in family:
        with suppress(OSError, ValueError):  # it is running, or has gone
            with open(f"/proc/{member}/task/{member}/children") as children:
                family += map(int, children.read().split())
        with suppress(OSError, ValueError):
            for descriptor in _awaited_by(member):
                if os.path.samestat(os.stat(f"/proc/{member}/fd/{descriptor}"), wanted):
                    return _is_asleep(member)
    return False


def _is_asleep(pid: int) -> bool:
    with open(f"/proc/{pid}/stat", "rb") as status:
        return status.read().rpartition(b") ")[2].startswith(b"S")


def _awaited_by(pid: int) -> Iterator[int]:
    with open(f"/proc/{pid}/syscall") as call:
        number, *arguments = (int(word, 0) for word in call.read().split())
    if number in _READS:
        yield arguments[0]
    elif number in _SELECTS and arguments[1] and not arguments[4]:
        count = min(arguments[0], _MOST_DESCRIPTORS)
        bits = int.from_bytes(_read(pid, arguments[1], (count + 7) // 8), "little")
        yield from (descriptor for descriptor in range(count) if bits >> descriptor & 1)
    elif (number == _POLL and arguments[2] & 1 << 31) or (number == _PPOLL and not arguments[2]):
        polled = _read(pid, arguments[0], min(arguments[1], _MOST_DESCRIPTORS) * _POLLED.size)
        yield from (found for found, events in _POLLED.iter_unpack(polled) if events & POLLIN)


def _read(pid: int, address: int, size: int) -> bytes:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)
