"""An opline has room for one trap. This shares it between those who want one."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.specialiser.probes import set_trap
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.opline import Op

Trap = Callable[[ExecuteData], None]


class Traps:
    def __init__(self) -> None:
        self._by_owner: dict[str, dict[Op, Trap]] = {}

    def replace(self, owner: str, traps: dict[Op, Trap]) -> None:
        old, self._by_owner[owner] = self._by_owner.get(owner, {}), traps
        for opline in old | traps:
            self._set(opline)

    def add(self, owner: str, traps: dict[Op, Trap]) -> None:
        self._by_owner.setdefault(owner, {}).update(traps)
        for opline in traps:
            self._set(opline)

    def _set(self, opline: Op) -> None:
        wanted = [traps[opline] for traps in self._by_owner.values() if opline in traps]

        def call_each(execute_data: ExecuteData) -> None:
            for trap in wanted:
                trap(execute_data)

        set_trap(opline, call_each if len(wanted) > 1 else next(iter(wanted), None))
