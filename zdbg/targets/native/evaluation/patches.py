"""Changes to the engine's variables that last only while the user's code runs."""

from __future__ import annotations

from zdbg.targets.native.c.reader import member
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.values.memory import View


class Patches:
    def __init__(self, process: Process) -> None:
        self._memory = process.tracee.memory
        self._originals: dict[int, bytes] = {}

    def keep(self, view: View, path: str) -> None:
        size = member(view.memory.layout.facts, view.struct, path)[1]
        self._keep(view.place(path), size)

    def set(self, view: View, path: str, value: int) -> None:
        size = member(view.memory.layout.facts, view.struct, path)[1]
        self.write(view.place(path), value.to_bytes(size, "little"))
        view.memory.clear()

    def write(self, address: int, data: bytes) -> None:
        self._keep(address, len(data))
        self._memory.write(address, data)

    def _keep(self, address: int, size: int) -> None:
        self._originals.setdefault(address, self._memory.read(address, size))

    def undo(self) -> None:
        while self._originals:
            self._memory.write(*self._originals.popitem())
