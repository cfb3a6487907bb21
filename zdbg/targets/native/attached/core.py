"""A core file from the kernel, gdb or zdbg. What it leaves out is read from the mapped files."""

from __future__ import annotations

import bisect
import os
import stat
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from zdbg.errors import DebuggerError
from zdbg.system.signals import signal_name
from zdbg.targets.native.attached import core_format as form
from zdbg.targets.native.attached.files import DELETED, MappedFiles
from zdbg.targets.native.attached.inferior import Stopped
from zdbg.targets.native.process import x86
from zdbg.targets.native.process.errors import Unreadable
from zdbg.targets.native.process.memory import Mapping
from zdbg.targets.native.process.probe import identify
from zdbg.targets.native.process.symbols import Symbols

_MOST_NOTE_BYTES = 1 << 26


class _Span(NamedTuple):
    start: int
    end: int
    offset: int


class Core(Stopped):
    def __init__(self, path: str, program: str) -> None:
        self.title, self._path = f"core file {path}", path
        try:
            self._file = open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0)
        except OSError as error:
            raise DebuggerError(f"{path}: {error.strerror}.") from None
        try:
            entry = self._take_notes(self._read_segments())
            first = next(it for it in self._mapped if it.start <= entry < it.end)
        except (struct.error, KeyError, ValueError, StopIteration):
            raise DebuggerError(f'"{path}" is damaged: its notes cannot be read.') from None
        self.name = first.path.removesuffix(DELETED)
        named = [os.path.abspath(program)] if program else []
        self.files = MappedFiles(
            lambda: self._mapped, self._stored, lambda it: named * (it.path == first.path)
        )
        found = self.files.find(first)
        if found is None or named not in ([], [found]):
            raise self._wrong_program(program or self.name)
        self.php = identify(found, f"The program of that core file, {self.name},")
        self.symbols = Symbols(found, self.files.readable)

    def _wrong_program(self, path: str) -> DebuggerError:
        why = "is another binary" if os.path.isfile(path) else "is not there"
        return DebuggerError(
            f'"{self._path}" is a core of {self.name} as that was then, and {path} {why}.',
            "`core-file CORE PHP`, or `--php PHP -c CORE`, names a copy of that very binary",
        )

    def _read_segments(self) -> list[bytes]:
        """Gives the segments of notes."""
        status = os.fstat(self._file.fileno())
        self._size, self.since = status.st_size, status.st_mtime
        if not stat.S_ISREG(status.st_mode) or self._file.read(4) != form.MAGIC[:4]:
            raise DebuggerError(f'"{self._path}" is not a core dump: file format not recognized')
        magic, kind, machine, _, start, _, _, count = form.HEADER.unpack(
            self._part(0, form.HEADER.size)
        )
        if (magic, kind, machine) != (form.MAGIC, form.CORE, form.X86_64):
            raise DebuggerError(f'"{self._path}" is not a core dump of x86-64 Linux.')
        segments = list(form.SEGMENT.iter_unpack(self._part(start, count * form.SEGMENT.size)))
        self._part(max((at + size for _, _, at, _, size, _, _ in segments if size), default=0), 0)
        self._spans = sorted(
            _Span(address, address + size, at)
            for kind, _, at, address, size, _, _ in segments
            if kind == form.LOAD and size
        )
        return [
            self._part(at, min(size, _MOST_NOTE_BYTES))
            for kind, _, at, _, size, _, _ in segments
            if kind == form.NOTES
        ]

    def _part(self, start: int, size: int) -> bytes:
        if start + size > self._size:
            raise DebuggerError(
                f'"{self._path}" is truncated: it has {self._size} bytes, '
                f"and should have at least {start + size}."
            )
        return os.pread(self._file.fileno(), size, start)

    def _take_notes(self, segments: list[bytes]) -> int:
        """Gives the program's entry point. PHP runs in the main thread, whichever has crashed."""
        notes = [note for segment in segments for note in _notes_in(segment)]
        by_kind = dict(reversed(notes))
        self.pid, _, command = form.PROCESS_NOTE.unpack(by_kind[form.PROCESS])
        threads = [index for index, (kind, _) in enumerate(notes) if kind == form.THREAD]
        ids = [form.THREAD_NOTE.unpack(notes[index][1])[1] for index in threads]
        own = dict(reversed(notes[threads[ids.index(self.pid)] :]))
        self.registers = x86.Registers.from_buffer_copy(
            form.THREAD_NOTE.unpack(own[form.THREAD])[2]
        )
        self._vectors = own.get(form.VECTORS, b"").ljust(x86.FXSAVE_SIZE, b"\0")
        self._mapped = sorted(_files_in(by_kind[form.FILES]))
        words = os.fsdecode(command.partition(b"\0")[0]).strip()
        self.heading = f"Core was generated by `{words}'."
        if number := form.THREAD_NOTE.unpack(by_kind[form.THREAD])[0]:
            self.heading += f"\nProgram terminated with signal {signal_name(number)}."
        return dict(form.PAIR.iter_unpack(by_kind[form.AUXILIARY]))[form.ENTRY_POINT]

    def read(self, address: int, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            at, wanted = address + len(data), size - len(data)
            if not (piece := self._from_core(at, wanted) or self._from_file(at, wanted)):
                raise Unreadable(at)
            data += piece
        return bytes(data)

    def _stored(self, address: int, size: int) -> bytes:
        if len(data := self._from_core(address, size)) < size:
            raise Unreadable(address)
        return data

    def _from_core(self, address: int, most: int) -> bytes:
        index = bisect.bisect(self._spans, (address + 1,))
        if not index or address >= (span := self._spans[index - 1]).end:
            return b""
        at = span.offset + address - span.start
        return os.pread(self._file.fileno(), min(most, span.end - address), at)

    def _from_file(self, address: int, most: int) -> bytes:
        index = bisect.bisect(self._mapped, (address + 1,))
        if index and address < (mapping := self._mapped[index - 1]).end:
            with (
                suppress(OSError, OverflowError),
                open(self.files.find(mapping) or "", "rb") as file,
            ):
                at = mapping.offset + address - mapping.start
                return os.pread(file.fileno(), min(most, mapping.end - address), at)
        return b""

    def vector_registers(self) -> bytes:
        return self._vectors

    def close(self) -> None:
        self._file.close()


def _notes_in(segment: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(segment):
        owner_size, size, kind = form.NOTE.unpack_from(segment, at)
        if not owner_size:
            return
        at += form.NOTE.size
        start = at + form.padded(owner_size)
        if segment[at : at + owner_size] == form.OWNER:
            yield kind, segment[start : start + size]
        at = start + form.padded(size)


def _files_in(note: bytes) -> Iterator[Mapping]:
    """It does not say which of them hold code, so any may."""
    count, unit = form.FILES_NOTE.unpack_from(note)
    paths_at = form.FILES_NOTE.size + count * form.FILE_ROW.size
    rows = form.FILE_ROW.iter_unpack(note[form.FILES_NOTE.size : paths_at])
    for (start, end, offset), path in zip(rows, note[paths_at:].split(b"\0"), strict=False):
        yield Mapping(start, end, "r-xp", offset * unit, os.fsdecode(path))
