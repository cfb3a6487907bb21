"""The bytes of a process, just as they are, and its mappings."""

from __future__ import annotations

import functools
import os
from typing import NamedTuple

from zdbg.targets.native.process.errors import Unreadable

PAGE = 4096
WORD_MASK = (1 << 64) - 1


class Mapping(NamedTuple):
    start: int
    end: int
    permissions: str  # such as "rw-p"
    offset: int
    path: str


class Memory:
    """Writing works on code and constants too, as it does for any tracer."""

    def __init__(self, pid: int, access: int = os.O_RDWR) -> None:
        self._pid = pid
        self._file = os.open(f"/proc/{pid}/mem", access)

    def read(self, address: int, size: int) -> bytes:
        try:
            data = os.pread(self._file, size, address)
        except (OSError, OverflowError, MemoryError):
            raise Unreadable(address) from None
        if len(data) < size:
            raise Unreadable(address + len(data))
        return data

    def write(self, address: int, data: bytes) -> None:
        try:
            written = os.pwrite(self._file, data, address)
        except (OSError, OverflowError):
            raise Unreadable(address) from None
        if written < len(data):
            raise Unreadable(address + written)

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, 8), "little")

    def set_word(self, address: int, value: int) -> None:
        self.write(address, (value & WORD_MASK).to_bytes(8, "little"))

    def mappings(self) -> list[Mapping]:
        if self._file < 0:
            return []
        with open(f"/proc/{self._pid}/maps", "rb") as file:
            return [parse_mapping(line) for line in file]

    def close(self) -> None:
        if self._file >= 0:
            os.close(self._file)
            self._file = -1


@functools.lru_cache(2048)
def parse_mapping(line: bytes) -> Mapping:
    span, permissions, offset, _device, _inode, *path = os.fsdecode(line[:-1]).split(None, 5)
    start, end = span.split("-")
    return Mapping(int(start, 16), int(end, 16), permissions, int(offset, 16), "".join(path))
