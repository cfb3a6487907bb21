"""An opline has room for one trap. This shares it between those who want one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias

from zdbg.php.code import Frame, Opline
from zdbg.targets.process import Guard, Oplines, Trap

Owner: TypeAlias = Literal["breakpoints", "declarations", "watchpoints", "motion"]


class Traps:
    def __init__(self, oplines: Oplines) -> None:
        self._oplines = oplines
        self._by_owner: dict[Owner, dict[Opline, Trap]] = {}
        #: For the breakpoints' traps, where every breakpoint there has one.
        self.guards: dict[Opline, list[Guard]] = {}

    def replace(self, owner: Owner, traps: dict[Opline, Trap]) -> None:
        self._forget_displaced(traps)
        old, self._by_owner[owner] = self._by_owner.get(owner, {}), traps
        for opline in old | traps:
            self._set(opline)

    def add(self, owner: Owner, traps: dict[Opline, Trap]) -> None:
        self._forget_displaced(traps)
        self._by_owner.setdefault(owner, {}).update(traps)
        for opline in traps:
            self._set(opline)

    def _forget_displaced(self, oplines: Iterable[Opline]) -> None:
        """An opline may lie where one with a trap lay, in code that has been freed."""
        for traps in self._by_owner.values():
            for opline in [it for it in oplines if it in traps and not self._oplines.has_trap(it)]:
                del traps[opline]

    def _set(self, opline: Opline) -> None:
        wanted = [traps[opline] for traps in self._by_owner.values() if opline in traps]

        def call_each(frame: Frame) -> None:
            for trap in wanted:
                trap(frame)

        if len(wanted) == 1 and opline in self._by_owner.get("breakpoints", ()):
            self._oplines.set_trap(opline, wanted[0], self.guards.get(opline, ()))
        else:
            self._oplines.set_trap(opline, call_each if wanted[1:] else next(iter(wanted), None))
