"""Memory that a fork would share with its original, and so could change or see changed."""

from __future__ import annotations

import mmap
import os

from zdbg.targets.native.process.errors import ProcessError
from zdbg.targets.native.process.memory import PAGE, Mapping
from zdbg.targets.native.process.symbols import Symbols
from zdbg.targets.native.process.syscalls import Arguments
from zdbg.targets.native.process.tracee import Tracee

MAP_FIXED = 0x10
PRIVATE_IN_PLACE = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_FIXED

_READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
_CHUNK = 1 << 24


def writable(tracee: Tracee) -> list[Mapping]:
    return [m for m in tracee.memory.mappings() if m.permissions[1::2] == "ws"]


def may_change(pid: int, arguments: Arguments) -> bool:
    """Whether what `mmap` has mapped can change without the process storing to it."""
    _, _, protection, flags, descriptor, _ = arguments
    if not flags & mmap.MAP_SHARED:
        return False
    if protection & mmap.PROT_WRITE or flags & mmap.MAP_ANONYMOUS:
        return True
    # The link's own permissions are those that the file was opened with.
    return bool(os.lstat(f"/proc/{pid}/fd/{descriptor & 0xFFFFFFFF}").st_mode & 0o200)


def make_private(tracee: Tracee, mapping: Mapping, used: int | None = None) -> None:
    """Replaces a mapping with a private copy of its first `used` bytes."""
    size = mapping.end - mapping.start
    used = size if used is None else used
    protection = _READ_WRITE if "w" in mapping.permissions else mmap.PROT_READ
    for at in range(0, size, _CHUNK):
        start, length = mapping.start + at, min(_CHUNK, size - at)
        content = tracee.memory.read(start, max(0, min(length, used - at)))
        if tracee.system_call("mmap", start, length, protection, PRIVATE_IN_PLACE, -1, 0) != start:
            raise ProcessError("Cannot copy the process's shared memory.")
        tracee.memory.write(start, content)


def make_opcache_private(tracee: Tracee, symbols: Symbols) -> list[tuple[int, int]]:
    """Gives each copy of the process a cache of its own. Returns the spans that are in use."""
    # Memory that has no file is said to be deleted.
    shared = [m for m in tracee.memory.mappings() if "s" in m.permissions and "(deleted)" in m.path]
    if not shared:
        return []
    pointers = _opcaches_variables(tracee, symbols)
    spans = []
    for mapping in shared:
        if any(mapping.start <= pointer < mapping.end for pointer in pointers):
            used = _touched(tracee, mapping)
            make_private(tracee, mapping, used)
            spans.append((mapping.start, used))
    return spans


def _opcaches_variables(tracee: Tracee, symbols: Symbols) -> list[int]:
    """Words that tell its memory from any other extension's, which must stay shared."""
    for module in symbols.modules():
        if found := module.image.symbols.get("smm_shared_globals"):
            return [tracee.memory.word(module.bias + found[0])]
        if os.path.basename(module.image.path) == "opcache.so":  # not every version exports it
            spans = [(part.start & -8, len(part) & -8) for part in module.segments("w")]
            return memoryview(b"".join(tracee.memory.read(*s) for s in spans)).cast("Q").tolist()
    return []


def _touched(tracee: Tracee, mapping: Mapping) -> int:
    """How far the pages go that exist. Opcache fills its 128 MiB from the start."""
    size = mapping.end - mapping.start
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    answer = tracee.system_call("mmap", 0, size // PAGE, _READ_WRITE, flags, -1, 0)
    if tracee.system_call("mincore", mapping.start, size, answer) == 0:
        used = len(tracee.memory.read(answer, size // PAGE).rstrip(b"\0")) * PAGE
    else:
        used = size
    tracee.system_call("munmap", answer, size // PAGE)
    return used
