"""What the kernel tells of another process's open files."""

from __future__ import annotations

from typing import NamedTuple


class DescriptorState(NamedTuple):
    position: int
    flags: int


def descriptor_state(pid: int, descriptor: int) -> DescriptorState | None:
    try:
        with open(f"/proc/{pid}/fdinfo/{descriptor}") as file:
            position, flags = (file.readline().split()[1] for _ in range(2))
    except OSError:
        return None
    return DescriptorState(int(position), int(flags, 8))
