"""What the C view needs from a stopped PHP, be it a traced process, an attached one or a core."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from zdbg.targets.native.process.backtrace import Frame
from zdbg.targets.native.process.symbols import Symbols
from zdbg.targets.native.process.x86 import Registers


class Inferior(Protocol):
    """One that must not be changed raises a DebuggerError from `write` and `set_registers`."""

    @property
    def symbols(self) -> Symbols: ...

    @property
    def handlers(self) -> Sequence[int]:
        """The address in each slot of the handler table."""

    @property
    def registers(self) -> Registers: ...

    def doubles(self) -> Sequence[float]:
        """What the registers that pass floating-point arguments hold."""

    def read(self, address: int, size: int) -> bytes: ...

    def backtrace(self) -> Iterator[Frame]: ...

    def write(self, address: int, data: bytes) -> None: ...

    def set_registers(self, registers: Registers) -> None: ...
