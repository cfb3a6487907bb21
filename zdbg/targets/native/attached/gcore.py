"""Writes a core file of a stopped process, with what the kernel would put into one."""

from __future__ import annotations

import errno
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Protocol

from zdbg.errors import DebuggerError, MemoryFault
from zdbg.targets.native.attached import core_format as form
from zdbg.targets.native.attached import procfs
from zdbg.targets.native.attached.files import DELETED
from zdbg.targets.native.process import x86
from zdbg.targets.native.process.memory import PAGE, Mapping, parse_mapping

_CHUNK = 1 << 18
_ZEROS = bytes(_CHUNK)
_MOST_SEGMENTS = 0xFFFE


class Dumped(Protocol):
    @property
    def pid(self) -> int: ...

    @property
    def registers(self) -> x86.Registers: ...

    def vector_registers(self) -> bytes: ...

    def read(self, address: int, size: int) -> bytes: ...


def write_core(process: Dumped, path: str) -> None:
    """A file that is there is replaced only by a whole core. Only its owner can read that."""
    real = os.path.realpath(path)
    if os.path.exists(real) and not os.path.isfile(real):
        raise DebuggerError(f"Cannot write a core to {path}: it is not a regular file.")
    draft = ""
    try:
        descriptor, draft = tempfile.mkstemp(prefix=".core-", dir=os.path.dirname(real))
        with open(descriptor, "wb") as file:
            _write(process, file)
            file.flush()
            os.fsync(descriptor)
        procfs.read(process.pid, "auxv")[0]  # one that was killed meanwhile has none
        os.replace(draft, real)
    except OSError as error:
        raise DebuggerError(f"Cannot write a core to {path}: {error.strerror or error}.") from None
    except IndexError:
        raise DebuggerError("The process has been killed.") from None
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _write(process: Dumped, file: IO[bytes]) -> None:
    kept = dict(_kept_sizes(process.pid))
    if len(kept) >= _MOST_SEGMENTS:
        raise DebuggerError("The process has more mappings than a core file can list.")
    notes, header, segment = _notes(process, list(kept)), form.HEADER, form.SEGMENT
    at = header.size + segment.size * (len(kept) + 1)
    sizes = header.size, header.size, segment.size, len(kept) + 1
    head = [
        header.pack(form.MAGIC, form.CORE, form.X86_64, 1, *sizes),
        segment.pack(form.NOTES, 0, at, 0, len(notes), 0, 4),
    ]
    at = (at + len(notes) + PAGE - 1) & -PAGE
    for mapping, size in kept.items():
        start, end, permissions, *_ = mapping
        flags = sum(4 >> bit for bit, letter in enumerate(permissions[:3]) if letter != "-")
        head.append(segment.pack(form.LOAD, flags, at, start, size, end - start, PAGE))
        for offset in _used_chunks(process.pid, mapping, size):
            data = _read(process, start + offset, min(_CHUNK, size - offset))
            if not _ZEROS.startswith(data):  # those are left as holes
                file.seek(at + offset)
                file.write(data)
        at += size
    file.seek(0)
    file.write(b"".join(head) + notes)
    file.truncate(at)


def _kept_sizes(pid: int) -> Iterator[tuple[Mapping, int]]:
    """Of a file that is unchanged, only the first page, by which it is known again."""
    for entry in re.split(rb"\n(?=[0-9a-f]+-)", procfs.read(pid, "smaps")):
        if not entry:
            return
        line, _, details = entry.partition(b"\n")
        mapping = parse_mapping(line + b"\n")
        is_changed = re.search(rb"(?m)^(Anonymous|Swap|Private_Hugetlb): +[1-9]", details)
        if re.search(rb"(?m)^VmFlags:.* (dd|io|pf)\b", details) or mapping.path == "[vsyscall]":
            yield mapping, 0
        elif is_changed or mapping.path == "[vdso]" or mapping.path.endswith(DELETED):
            yield mapping, mapping.end - mapping.start
        else:
            yield mapping, PAGE if mapping.path.startswith("/") and not mapping.offset else 0


def _used_chunks(pid: int, mapping: Mapping, size: int) -> Iterator[int]:
    """Reading shared memory allocates it, and most of opcache's is unused. Root can tell which."""
    offsets = range(0, size, _CHUNK)
    path = f"/proc/{pid}/map_files/{mapping.start:x}-{mapping.end:x}"
    if not (size and mapping.permissions.endswith("s") and os.path.isfile(path)):
        yield from offsets
        return
    with open(path, "rb", buffering=0) as shared:
        for offset in offsets:
            try:
                used = shared.seek(mapping.offset + offset, os.SEEK_DATA) - mapping.offset
            except OSError as error:
                if error.errno == errno.ENXIO:
                    return
                raise
            if used < offset + _CHUNK:
                yield offset


def _read(process: Dumped, start: int, size: int) -> bytes:
    """A page that cannot be read, as one past the end of its file, counts as zeros."""
    try:
        return process.read(start, size)
    except MemoryFault:
        if size == PAGE:
            return bytes(PAGE)
        return b"".join(_read(process, at, PAGE) for at in range(start, start + size, PAGE))


def _notes(process: Dumped, mappings: list[Mapping]) -> bytes:
    pid, files = process.pid, [it for it in mappings if it.path.startswith("/")]
    command = procfs.read(pid, "cmdline").replace(b"\0", b" ")[:79]
    contents = {
        form.THREAD: form.THREAD_NOTE.pack(0, pid, bytes(process.registers), True),
        form.PROCESS: form.PROCESS_NOTE.pack(pid, procfs.read(pid, "comm").strip(), command),
        form.AUXILIARY: procfs.read(pid, "auxv"),
        form.FILES: form.FILES_NOTE.pack(len(files), PAGE)
        + b"".join(form.FILE_ROW.pack(it.start, it.end, it.offset // PAGE) for it in files)
        + b"".join(os.fsencode(it.path) + b"\0" for it in files),
        form.VECTORS: process.vector_registers()[: x86.FXSAVE_SIZE],
    }
    return b"".join(
        form.NOTE.pack(len(form.OWNER), len(content), kind) + _pad(form.OWNER) + _pad(content)
        for kind, content in contents.items()
    )


def _pad(data: bytes) -> bytes:
    return data.ljust(form.padded(len(data)), b"\0")
