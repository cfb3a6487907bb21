"""What is alive on PHP's heap, and which of it only the cycle collector can free."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator

from zdbg.debugger.insight.census import is_buffered, zval_for
from zdbg.debugger.insight.differences import kind_of
from zdbg.debugger.insight.ownership import (
    account_for,
    holdings_by_value,
    is_being_separated,
    is_interned,
    path_text,
)
from zdbg.php.text import php_text
from zdbg.vm.runtime.references.holders import describe_value
from zdbg.vm.runtime.references.holding import Holding
from zdbg.vm.runtime.request.auto_globals import PREDEFINED_VARIABLES
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.object import ZendObject

_MOST_ROWS, _VALUE_WIDTH, _PATH_WIDTH = 40, 28, 36
#: What PHP makes for every script, and what belongs to the compiled code.
_PREDEFINED = {f"${name.decode()}" for name in PREDEFINED_VARIABLES}
_IS_C_GLOBAL = re.compile(r"[A-Z]+G\(\w+\)").fullmatch
_FIXTURES = ("literal", "name", "default")

Edges = dict[Refcounted, list[Refcounted]]


class Survey:
    def __init__(self, in_opline: bool) -> None:
        found = holdings_by_value(in_opline)
        self._accounts = {
            value: account_for(value, holdings)
            for value, holdings in found.items()
            if not is_interned(value)
        }
        self._holds: Edges = {}
        self._held_by: Edges = {}
        for value, account in self._accounts.items():
            for holding in account.holders:
                if holding.owner is not None:
                    self._holds.setdefault(holding.owner.value, []).append(value)
                    self._held_by.setdefault(value, []).append(holding.owner.value)
        self._scripts = self._reached(lambda it: not _is_fixture(it))
        self._alive = self._reached(lambda it: True)
        self._cyclic = in_cycles(self._holds, self._held_by)

    def _reached(self, counts: Callable[[Holding], bool]) -> set[Refcounted]:
        """What the roots that count lead to. A count that no holder explains is a root too."""
        starts = [
            value
            for value, (holders, rest) in self._accounts.items()
            if rest > 0 or any(it.owner is None and counts(it) for it in holders)
        ]
        return set(_spread(starts, self._holds, set()))

    def text(self, everything: bool) -> str:
        shown = self._alive if everything else self._scripts
        alive = [value for value in self._accounts if value in shown]
        garbage = [value for value in self._accounts if value not in self._alive]
        lines = [f"Alive: {_tally(alive)}.", *self._table(alive)]
        if left_out := len(self._alive) - len(alive):
            lines.append(f"`info heap all` adds {left_out} in literals and PHP's own variables.")
        if garbage:
            lines.append(f"Garbage that only the cycle collector can free: {_tally(garbage)}.")
            lines += self._table(garbage)
        else:
            lines.append("No garbage.")
        rests = [(value, rest) for value, (_, rest) in self._accounts.items() if rest]
        if wrong := sum(not is_being_separated(*pair) for pair in rests):
            lines.append(f"Refcounts that the holders do not add up to: {wrong}.")
        return "".join(f"{line}\n" for line in lines)

    def _table(self, values: list[Refcounted]) -> list[str]:
        if not values:
            return []
        rows = [
            ("Address", "Refcount", "Value", "Held by", ""),
            *map(self._row, values[:_MOST_ROWS]),
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows]
        return lines + [f"  ... and {len(values) - _MOST_ROWS} more"] * (len(values) > _MOST_ROWS)

    def _row(self, value: Refcounted) -> tuple[str, str, str, str, str]:
        holders, rest = self._accounts[value]
        named = holders[:2] if value in self._alive else map(_from_its_object, holders[:2])
        paths = [path_text(holding, _PATH_WIDTH) for holding in named]
        paths += ["..."] * (len(holders) > 2) + ["C code"] * (rest > 0)
        marks = ["cycle"] * (value in self._cyclic) + ["root buffer"] * is_buffered(value)
        text = php_text(zval_for(value), _VALUE_WIDTH // 2)
        text = text if len(text) <= _VALUE_WIDTH else f"{text[: _VALUE_WIDTH - 3]}..."
        marked = f"[{', '.join(marks)}]" if marks else ""
        return f"{value.address:#x}", str(value.refcount), text, ", ".join(paths), marked


def _is_fixture(root: Holding) -> bool:
    path = root.path.removeprefix("global ")
    return root.kind in _FIXTURES or path in _PREDEFINED or bool(_IS_C_GLOBAL(path))


def _from_its_object(holding: Holding) -> Holding:
    """No variable leads to garbage, so its path may as well start at the nearest object."""
    owner = holding.owner
    if owner is None or not isinstance(owner.value, ZendObject):
        return holding
    near = Holding(holding.value, holding.kind, holding.name)
    near.owner = Holding(owner.value, "garbage", describe_value(owner.value))
    return near


def _tally(values: list[Refcounted]) -> str:
    kinds = Counter(map(kind_of, values))
    return ", ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in sorted(kinds.items())) or "nothing"


def _spread(starts: list[Refcounted], edges: Edges, seen: set[Refcounted]) -> list[Refcounted]:
    """The starts and all that they lead to, apart from what has been seen."""
    found = [value for value in starts if value not in seen]
    seen.update(found)
    for value in found:
        for other in edges.get(value, ()):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def in_cycles(holds: Edges, held_by: Edges) -> set[Refcounted]:
    """The values that lead back to themselves, by Kosaraju's two walks."""
    cyclic: set[Refcounted] = set()
    seen: set[Refcounted] = set()
    for value in reversed(_finishing_order(holds)):
        group = _spread([value], held_by, seen)
        if len(group) > 1 or (group and value in holds.get(value, ())):
            cyclic.update(group)
    return cyclic


def _finishing_order(edges: Edges) -> list[Refcounted]:
    order: list[Refcounted] = []
    seen: set[Refcounted] = set()
    path: list[tuple[Refcounted | None, Iterator[Refcounted]]] = [(None, iter(edges))]
    while path:
        value = next((it for it in path[-1][1] if it in edges and it not in seen), None)
        if value is not None:
            seen.add(value)
            path.append((value, iter(edges[value])))
        elif (finished := path.pop()[0]) is not None:
            order.append(finished)
    return order
