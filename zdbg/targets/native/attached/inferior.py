"""What a running process and a core file have in common: they are read, and never written."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from typing import NoReturn

from zdbg.errors import DebuggerError
from zdbg.targets.native.attached.files import MappedFiles
from zdbg.targets.native.process import x86
from zdbg.targets.native.process.backtrace import Frame, unwind
from zdbg.targets.native.process.probe import Php
from zdbg.targets.native.process.symbols import Symbols


class Stopped:
    """It fits the C level's `Inferior` and the PHP level's `Source`."""

    #: It is never known to stand just before an opline, and is not looked at once it has ended.
    opline = ending = None
    #: The target finds these.
    handlers: Sequence[int] = ()

    pid: int
    php: Php
    #: The binary's path, as the process knows it.
    name: str
    files: MappedFiles
    symbols: Symbols
    registers: x86.Registers
    # As `Outside` has them.
    title: str
    heading: str
    root = ""
    since: float

    def read(self, address: int, size: int) -> bytes:
        raise NotImplementedError

    def vector_registers(self) -> bytes:
        """As FXSAVE stores them."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        return []

    def close(self) -> None:
        raise NotImplementedError

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, 8), "little")

    def doubles(self) -> Sequence[float]:
        return struct.unpack_from("<" + "d8x" * 8, self.vector_registers(), x86.XSAVE_XMM0)

    def slot_at(self, opline: int) -> None:
        """Several slots may hold one handler, and only a stub could tell which was taken."""

    def backtrace(self) -> Iterator[Frame]:
        return unwind(self.registers, self, self.symbols, None)

    def refuse(self, *_: object) -> NoReturn:
        raise DebuggerError(f"zdbg only reads {self.title}: it changes and calls nothing there.")

    write = set_registers = refuse
