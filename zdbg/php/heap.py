"""What is alive on PHP's heap, and which of it only the cycle collector can free."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy

from zdbg.php.engine import Engine
from zdbg.php.holders import Holders, garbage_root
from zdbg.php.links import Link
from zdbg.php.names import name_of
from zdbg.php.refcounts import account_for, is_explained, path_text
from zdbg.php.text import php_text
from zdbg.php.values import IS_OBJECT, Counted, Pointer, kind_of
from zdbg.php.variables import predefined_names

_MOST_ROWS, _VALUE_WIDTH, _PATH_WIDTH = 40, 28, 36
#: What PHP makes for every script, and what belongs to the compiled code.
_FIXTURES = ("fixture", "literal", "name", "default")

Edges = dict[Counted, list[Counted]]


class Heap:
    def __init__(self, engine: Engine, in_opline: bool) -> None:
        self._engine = engine
        holders = Holders(engine, in_opline)
        found, self._opaque = holders.by_value(), len(holders.opaque)
        self._accounts = {
            value: account_for(value, links) for value, links in found.items() if value.is_counted
        }
        self._holds: Edges = {}
        self._held_by: Edges = {}
        for value, account in self._accounts.items():
            for link in account.holders:
                if link.parent is not None:
                    self._holds.setdefault(link.parent.value, []).append(value)
                    self._held_by.setdefault(value, []).append(link.parent.value)
        self._scripts = self._reached(lambda it: not _is_fixture(engine, it))
        self._alive = self._reached(lambda it: True)
        self._cyclic = in_cycles(self._holds, self._held_by)

    def _reached(self, counts: Callable[[Link], bool]) -> set[Counted]:
        """What the roots that count lead to. A count that no holder explains is a root too."""
        starts = [
            value
            for value, account in self._accounts.items()
            if (account.rest > 0 and not account.is_name)
            or any(it.parent is None and counts(it) for it in account.holders)
        ]
        return set(_spread(starts, self._holds, set()))

    def _names(self) -> set[Counted]:
        """A closure leads to its own name, which is part of the code all the same."""
        return {
            value
            for value, account in self._accounts.items()
            if {link.kind for link in account.holders} in ({"name"}, {"name", "key"})
        }

    def text(self, everything: bool) -> str:
        shown = self._alive if everything else self._scripts - self._names()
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
        rests = [(value, it.rest) for value, it in self._accounts.items() if not it.is_name]
        if wrong := sum(not is_explained(self._engine, *pair) for pair in rests):
            lines.append(f"Refcounts that the holders do not add up to: {wrong}.")
            if self._opaque:
                lines.append(f"Objects that hide what they hold: {self._opaque}.")
        return "".join(f"{line}\n" for line in lines)

    def _table(self, values: list[Counted]) -> list[str]:
        if not values:
            return []
        rows = [
            ("Address", "Refcount", "Value", "Held by", ""),
            *map(self._row, values[:_MOST_ROWS]),
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows]
        return lines + [f"  ... and {len(values) - _MOST_ROWS} more"] * (len(values) > _MOST_ROWS)

    def _row(self, value: Counted) -> tuple[str, str, str, str, str]:
        holders, rest = self._accounts[value]
        named = holders[:2] if value in self._alive else map(_from_its_object, holders[:2])
        paths = [path_text(link, _PATH_WIDTH) for link in named]
        paths += ["..."] * (len(holders) > 2) + ["C code"] * (rest > 0)
        marks = ["cycle"] * (value in self._cyclic) + ["root buffer"] * value.in_root_buffer
        text = php_text(Pointer(value), _VALUE_WIDTH // 2)
        text = text if len(text) <= _VALUE_WIDTH else f"{text[: _VALUE_WIDTH - 3]}..."
        marked = f"[{', '.join(marks)}]" if marks else ""
        return f"{value.address:#x}", str(value.refcount), text, ", ".join(paths), marked


def _is_fixture(engine: Engine, root: Link) -> bool:
    is_global = root.kind == "variable" and root.container == engine.globals
    return root.kind in _FIXTURES or (is_global and name_of(root.key) in predefined_names(engine))


def _from_its_object(link: Link) -> Link:
    """No variable leads to garbage, so its path may as well start at the nearest object."""
    if link.parent is None or link.parent.value.gc_type != IS_OBJECT:
        return link
    near = copy(link)
    near.parent = garbage_root(link.parent.value)
    return near


def _tally(values: list[Counted]) -> str:
    kinds = Counter(map(kind_of, values))
    return ", ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in sorted(kinds.items())) or "nothing"


def _spread(starts: list[Counted], edges: Edges, seen: set[Counted]) -> list[Counted]:
    """The starts and all that they lead to, apart from what has been seen."""
    found = [value for value in starts if value not in seen]
    seen.update(found)
    for value in found:
        for other in edges.get(value, ()):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def in_cycles(holds: Edges, held_by: Edges) -> set[Counted]:
    """The values that lead back to themselves, by Kosaraju's two walks."""
    cyclic: set[Counted] = set()
    seen: set[Counted] = set()
    for value in reversed(_finishing_order(holds)):
        group = _spread([value], held_by, seen)
        if len(group) > 1 or (group and value in holds.get(value, ())):
            cyclic.update(group)
    return cyclic


def _finishing_order(edges: Edges) -> list[Counted]:
    order: list[Counted] = []
    seen: set[Counted] = set()
    path: list[tuple[Counted | None, Iterator[Counted]]] = [(None, iter(edges))]
    while path:
        value = next((it for it in path[-1][1] if it in edges and it not in seen), None)
        if value is not None:
            seen.add(value)
            path.append((value, iter(edges[value])))
        elif (finished := path.pop()[0]) is not None:
            order.append(finished)
    return order
