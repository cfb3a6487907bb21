"""The text of `info heap` and `path`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from itertools import compress, count, islice
from operator import and_, mul

from zdbg.php.heap.census import GARBAGE, PHPS, SCRIPTS, Census
from zdbg.php.heap.graph import sum_upwards
from zdbg.php.heap.marks import News
from zdbg.php.heap.routes import Routes
from zdbg.php.heap.totals import by_kind, by_root
from zdbg.php.links import Link
from zdbg.php.refcounts import path_text
from zdbg.php.tables import amount, table
from zdbg.php.text import php_text, value_title
from zdbg.php.values import Counted, Pointer

TYPES = "array", "string", "reference", "resource", "constant_ast"
_MOST_ROWS, _MOST_TOTALS, _MOST_ROOTS = 40, 12, 6
#: Up to so many values are listed one by one without being asked for.
_FEW = 12
_VALUE_WIDTH, _PATH_WIDTH, _EXAMPLE_WIDTH = 28, 36, 60


class Heap:
    """With `news`, it sees only what is new, and only the bytes that were gained."""

    def __init__(self, census: Census, news: News | None = None) -> None:
        self._census, self._news, self._routes = census, news, Routes(census)
        self._sizes = news.sizes if news else census.sizes

    @cached_property
    def _retained(self) -> list[int]:
        return sum_upwards(self._sizes, self._census.graph.dominators)

    def _flags(self, *owners: int) -> bytes:
        flags = self._census.owned_by(*owners)
        return bytes(map(and_, flags, self._news.flags)) if self._news else flags

    def _bytes(self, *owners: int) -> int:
        return sum(compress(self._sizes, self._census.owned_by(*owners)))

    def summary(self) -> str:
        alive, news = self._flags(SCRIPTS), self._news
        heading = f"{'New' if news else 'Alive'}: {self._tally(alive)}."
        if size := self._bytes(SCRIPTS):
            heading += f" {'With what has grown, they' if news else 'They'} take {amount(size)}."
        lines = [heading, *self._kinds(alive), *self._roots()]
        if 0 < alive.count(1) <= _FEW:
            lines += ["One by one:", *self._values(alive, _FEW)]
        if news:
            lines.append(f"Freed since the mark: {news.freed:,}, of {amount(news.freed_bytes)}.")
        else:
            lines += self._remainder()
        return _text([*lines, *self._garbage(_FEW), *self._doubts()])

    def everything(self) -> str:
        alive = self._flags(SCRIPTS, PHPS)
        lines = [f"Alive: {self._tally(alive)}.", *self._values(alive, _MOST_ROWS)]
        return _text([*lines, *self._garbage(_MOST_ROWS), *self._doubts()])

    def instances(self, title: str, kinds: set[str]) -> str:
        """Those that retain the most come first."""
        wanted = map(kinds.__contains__, self._census.kinds)
        flags = bytes(map(mul, wanted, self._flags(SCRIPTS, GARBAGE)))
        if not (number := flags.count(1)):
            return f"No {title} is alive.\n"
        nodes = nlargest(_MOST_ROWS, compress(count(), flags), key=self._retained.__getitem__)
        heading = f"{title}: {number:,}, of {amount(sum(compress(self._sizes, flags)))}."
        rows = [(amount(self._retained[n]), *row) for n, row in self._rows(nodes).items()]
        header = ">Retained", "Address", "Refcount", "Value", "Held by", ""
        return _text([heading, *table(header, rows, number)])

    def path(self, node: int) -> str:
        links = [self._routes.to(node)]
        while (parent := links[-1].parent) is not None:
            links.append(parent)
        title, last = value_title(links[0].value), links[0]
        if self._census.owners[node] == GARBAGE:
            return f"No root leads to {title}: it is garbage, until the cycle collector runs.\n"
        steps: list[tuple[Link, Counted]] = []
        for link in reversed(links):
            if link.kind == "reference":
                steps[-1] = steps[-1][0], link.value
            elif link.kind != "property table":
                steps.append((link, link.value))
        rows = [(_step_text(link), value_title(value)) for link, value in steps]
        lines = [steps[-1][0].path, *table(None, rows)]
        if links[-1].kind == "garbage":
            lines.append("That is held by C code, or by an object that hides what it holds.")
        lines.append(f"{title} retains {amount(self._retained[node])}.")
        if (others := last.value.refcount - 1) > 0:
            lines[-1] += f" `holders` lists its {others:,} other holder{'s' * (others > 1)}."
        return _text(lines)

    # Parts

    def _tally(self, flags: bytes) -> str:
        types: Counter[str] = Counter()
        for kind, number in Counter(compress(self._census.kinds, flags)).items():
            types[kind if kind in TYPES else "object"] += number
        parts = (f"{n:,} {kind}{'s' * (n > 1)}" for kind, n in sorted(types.items()))
        return ", ".join(parts) or "nothing"

    def _kinds(self, flags: bytes) -> list[str]:
        totals = by_kind(self._census, flags, self._sizes, self._retained)
        rows = [
            (it.kind, f"{it.count:,}", amount(it.own), amount(it.retained), self._name(it.largest))
            for it in totals[:_MOST_TOTALS]
        ]
        header = "Class or type", ">Count", ">Own", ">Retained", "The largest"
        return table(header, rows, len(totals))

    def _name(self, node: int) -> str:
        return path_text(self._routes.to(node), _EXAMPLE_WIDTH)

    def _roots(self) -> list[str]:
        census = self._census
        sizes = list(map(mul, self._sizes, census.owned_by(SCRIPTS)))
        roots = by_root(census, sizes)
        rows = [
            (
                path_text(census.roots[node], _EXAMPLE_WIDTH),
                amount(size),
                amount(self._retained[node]),
                _value_text(census.roots[node].value),
            )
            for node, size in roots[:_MOST_ROOTS]
        ]
        lines = table(("Root", ">Reaches", ">Retained", "Value"), rows, len(roots))
        return ["Kept alive by:", *lines] if rows else []

    def _remainder(self) -> list[str]:
        scanner, lines = self._census.scanner, []
        if others := self._flags(PHPS).count(1):
            lines.append(f"`info heap all` adds {others:,} in literals and PHP's own variables.")
        if usage := scanner.memory_usage():
            values, handles = sum(self._sizes), scanner.object_table()
            lines.append(
                f"memory_get_usage() is {amount(usage)}: {amount(values)} in values, "
                f"{amount(handles)} in the table of objects, "
                f"and {amount(max(usage - values - handles, 0))} in code, stacks and C data."
            )
        return lines

    def _garbage(self, most: int) -> list[str]:
        flags = self._flags(GARBAGE)
        if not (number := flags.count(1)):
            return ["No new garbage." if self._news else "No garbage."]
        return [
            f"Garbage that only the cycle collector can free: {self._tally(flags)}. "
            f"It takes {amount(self._bytes(GARBAGE))}.",
            *(self._kinds(flags) if number > most else self._values(flags, most)),
        ]

    def _doubts(self) -> list[str]:
        if not (wrong := self._census.miscounted()):
            return []
        lines = [f"Refcounts that the holders do not add up to: {wrong}."]
        opaque = self._census.opaque
        return lines + [f"Objects that hide what they hold: {opaque}."] * bool(opaque)

    def _values(self, flags: bytes, most: int) -> list[str]:
        rows = self._rows(list(islice(compress(count(), flags), most)))
        header = "Address", "Refcount", "Value", "Held by", ""
        return table(header, list(rows.values()), flags.count(1))

    def _rows(self, nodes: Sequence[int]) -> dict[int, tuple[str, ...]]:
        census = self._census
        rows: dict[int, tuple[str, ...]] = {}
        for node, holders in self._routes.holders(nodes, 3).items():
            value = self._routes.value(node)
            paths = [path_text(link, _PATH_WIDTH) for link in holders[:2]]
            paths += ["..."] * (len(holders) > 2) + ["C code"] * (census.rests.get(node, 0) > 0)
            marks = ["cycle"] * (node in census.graph.cyclic)
            marks += ["root buffer"] * value.in_root_buffer
            marked = f"[{', '.join(marks)}]" if marks else ""
            numbers = f"{value.address:#x}", str(value.refcount)
            rows[node] = (*numbers, _value_text(value), ", ".join(paths), marked)
        return rows


def _step_text(link: Link) -> str:
    return link.place + link.name if link.kind != "key" else f"key {link.name}"


def _value_text(value: Counted) -> str:
    text = php_text(Pointer(value), _VALUE_WIDTH // 2)
    return text if len(text) <= _VALUE_WIDTH else f"{text[: _VALUE_WIDTH - 3]}..."


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
