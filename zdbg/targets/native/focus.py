"""Which process the C level and the PHP level read: the present one, a replay or a sandbox."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.values.arrays import Array


class _Position(NamedTuple):
    execute_data: int
    opline: int


class Focus:
    """A replay has everything at the addresses of the run, so views hold across a change."""

    def __init__(self, c: NativeCTarget, engine: NativeEngine) -> None:
        self.c, self.engine = c, engine
        self._process: Process | None = None

    @property
    def process(self) -> Process:
        assert self._process is not None
        return self._process

    def turn_to(self, process: Process | None) -> None:
        self._process = self.c.inferior = process
        self.moved()

    def moved(self) -> None:
        """To be called whenever the process has run."""
        self.engine.look_at(self._process)

    def forget_memory(self) -> None:
        self.engine.memory.clear()

    def locate(self) -> None:
        """In the middle of an opline, finds out which that is. It may take unwinding the stack."""
        process, frame = self.process, self.engine.current_frame()
        if process.opline or process.ending:
            return
        if frame and frame.runs_php:
            self.engine.look_at(
                process, _Position(frame.address, self.c.executor.opline(frame.address))
            )
        registers, copying = process.registers, process.symbols.find("zend_array_dup")
        if copying and registers.rip == copying.address:
            self.engine.separating = registers.rdi

    def locate_copy(self) -> Array | None:
        """Quicker, as zend_array_dup starts: a handler saves its opline before it allocates."""
        process, engine = self.process, self.engine
        if (frame := engine.current_frame()) and frame.runs_php:
            engine.look_at(process, _Position(frame.address, frame.get("opline")))
        engine.separating = process.registers.rdi
        return Array.at(engine.memory, engine.separating)

    @contextmanager
    def on(self, process: Process) -> Iterator[None]:
        """For a while, after which that process is ended."""
        before = self._process
        try:
            with process:
                self.turn_to(process)
                yield
        finally:
            self.turn_to(before)
