"""Who else points to a value, as far as a short walk from the variables can tell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from zdbg.php.children import children
from zdbg.php.engine import Engine
from zdbg.php.values import IS_DOUBLE, IS_STRING, Counted, Zval, pointee
from zdbg.php.walk import Walk

#: The `holders` command walks the whole heap. A step has time for only so many zvals.
_BUDGET, _EACH, _MOST_NAMED = 640, 64, 8


class Sharing:
    def __init__(self, engine: Engine, roots: Iterable[tuple[str, Zval]]) -> None:
        """Each root comes with its name."""

        def inside(step: tuple[str, Zval]) -> Iterator[tuple[str, Zval]]:
            for link in islice(children(engine, step[1]), _EACH):
                yield step[0] + link.step if link.zval.type > IS_DOUBLE else "", link.zval

        self._holders: dict[Counted, dict[Zval, str]] = {}
        for name, z in Walk(_enterable, inside, _BUDGET).steps(roots):
            if (value := pointee(z)) is not None:
                self._holders.setdefault(value, {}).setdefault(z, name)

    def holders(self, value: Counted) -> list[str]:
        return list(self._holders.get(value, {}).values())

    def others(self, z: Zval) -> tuple[str, ...]:
        holders = self._holders.get(pointee(z), {})
        return tuple(islice((name for other, name in holders.items() if other != z), _MOST_NAMED))


def _enterable(step: tuple[str, Zval]) -> Counted | None:
    return pointee(step[1]) if step[1].type > IS_STRING else None
