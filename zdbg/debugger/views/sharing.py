"""Who else points to a value, as far as a short walk from the variables can tell."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Any

from zdbg.debugger.views.cells import Cell, inside, pointee
from zdbg.vm.constants import IS_STRING
from zdbg.vm.values.zval import Zval

#: The `holders` command walks the whole heap. A step has time for only so many zvals.
_BUDGET, _EACH = 600, 64


class Sharing:
    def __init__(self, roots: Iterable[tuple[str, Cell]]) -> None:
        """Each root comes with its name."""
        self._holders: dict[Any, dict[Zval, str]] = {}
        queue = deque((name, cell.zval) for name, cell in roots)
        budget = _BUDGET
        while queue:
            name, z = queue.popleft()
            if (value := pointee(z)) is None:
                continue
            if value not in self._holders and z.type != IS_STRING and budget > 0:
                cells = list(islice(inside(z), _EACH))
                queue += [(name + cell.label, cell.zval) for cell in cells]
                budget -= len(cells)
            self._holders.setdefault(value, {}).setdefault(z, name)

    def holders(self, value: object) -> list[str]:
        return list(self._holders.get(value, {}).values())

    def others(self, z: Zval) -> tuple[str, ...]:
        holders = self._holders.get(pointee(z), {})
        return tuple(islice((name for cell, name in holders.items() if cell is not z), 8))
