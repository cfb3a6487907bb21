"""What an opline has changed: the difference between two censuses.

It is found after the opline, in a fork. How things read before is filled in by the process that
was forked from, where they are still so: the `id` of an object is the same in both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from zdbg.debugger.insight.census import (
    Census,
    State,
    cells_in,
    is_buffered,
    shape_of,
    state_of,
    zval_for,
)
from zdbg.debugger.views.cells import pointee, temporary_text
from zdbg.php.text import php_text
from zdbg.php.values import plain
from zdbg.targets.builtin.facts.flags import TYPE_NAMES
from zdbg.vm.constants import IS_ARRAY, IS_INDIRECT, IS_STRING
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.typeinfo import is_refcounted
from zdbg.vm.values.zval import Reference, Zval

_MOST_ZVALS, _MOST_VALUES, _WIDTH = 14, 12, 56


class Earlier(NamedTuple):
    """Stands for the "text" or the "name" that a zval had, or the text of a "value"."""

    aspect: str
    identity: int


Line = list[str | Earlier]


class Differences(NamedTuple):
    zvals: list[Line]
    values: list[Line]
    #: The names of the operands' variables that are as they were, with all that they hold.
    untouched: list[str]


def kind_of(value: Refcounted) -> str:
    return TYPE_NAMES[zval_for(value).type].removeprefix("IS_").lower()


def value_text(value: Refcounted) -> str:
    if isinstance(value, Reference):
        return f"reference to {php_text(value.val, _WIDTH // 2)} at {value.address:#x}"
    text = php_text(zval_for(value), _WIDTH // 2).removeprefix("resource ")
    return f"{kind_of(value)} {text} at {value.address:#x}"


def zval_text(z: Zval, census: Census) -> str:
    if z.type == IS_INDIRECT:
        target = (census.name_of(z.value) or "a zval") if z.value else "a string's offset"
        return f"IS_INDIRECT, a pointer to {target}"
    return php_text(z, _WIDTH) if z.type else temporary_text(z)


def worded(lines: list[Line], before: Census) -> list[str]:
    """To be called while the engine is as `before` has it."""
    wanted = {part.identity for line in lines for part in line if isinstance(part, Earlier)}
    cells = (z for record in before.values.values() for z in record.cells or ())
    named = [it.zval for it in before.roots.values()] + [it.zval for it in before.values.values()]
    known = chain(named, before.values, cells)
    things: dict[int, Any] = {id(thing): thing for thing in known if id(thing) in wanted}
    words: dict[str, Callable[[Any], str]] = {
        "text": lambda z: zval_text(z, before),
        "name": before.name_of,
        "value": value_text,
    }
    return [
        "".join(it if isinstance(it, str) else words[it.aspect](things[it.identity]) for it in line)
        for line in lines
    ]


class Comparison:
    def __init__(self, before: Census, after: Census, copies: dict[ZendArray, ZendArray]) -> None:
        """`copies` has the source of each array that zend_array_dup has made."""
        self._before, self._after, self._copies = before, after, copies
        self._changed = {value: None for value in before.values if self._has_changed(value)}

    def differences(self, operands: list[Zval]) -> Differences:
        zvals = chain(self._root_lines(), *map(self._content_lines, islice(self._changed, 100)))
        values = chain(self._count_lines(), self._new_lines())
        return Differences(
            _bounded(zvals, _MOST_ZVALS), _bounded(values, _MOST_VALUES), self._untouched(operands)
        )

    def _has_changed(self, value: Refcounted) -> bool:
        record = self._before.values[value]
        if not value.refcount or record.shape != shape_of(value):
            return bool(value.refcount)
        if record.cells is None:
            return False
        return list(record.cells.items()) != [(z, state_of(z)) for z in cells_in(value)]

    # Zvals

    def _root_lines(self) -> Iterator[Line]:
        before, after = self._before, self._after
        arrivals = {root.zval: root for key, root in after.roots.items() if key not in before.roots}
        for key, root in before.roots.items():
            state = before.states[key]
            if key in after.roots:
                if after.states[key] != state:
                    yield self._replaced(root.name, root.zval, state, after.roots[key].zval)
            elif root.zval in arrivals and state_of(root.zval) == state and state[0]:
                yield [f"{root.name} becomes {arrivals.pop(root.zval).name}: the same zval"]
            elif root.is_temporary:
                yield [f"{root.name} is used up"]
            elif state[0] and root.label != "$this" and not root.label.startswith("static "):
                yield [f"{root.name} is gone; it was ", Earlier("text", id(root.zval))]
        for z, root in arrivals.items():
            if (z.type or root.is_temporary) and not root.label.startswith("static "):
                yield [f"{root.name} = {zval_text(z, after)}"]

    def _replaced(self, name: str | Earlier, was: Zval, state: State, z: Zval) -> Line:
        line: Line = [name, ": ", Earlier("text", id(was)), f" -> {zval_text(z, self._after)}"]
        held = plain(z) if z.type != IS_INDIRECT else z
        is_copy = held.type == state[0] == IS_ARRAY and self._copies.get(held.value) is state[1]
        if is_copy and (old := self._before.values.get(state[1])) and old.refcount > 1:
            line.append("  (separated: the array was shared, so it is copied first)")
        return line

    def _content_lines(self, value: Refcounted) -> Iterator[Line]:
        record = self._before.values[value]
        name = self._after.path_to(value) or Earlier("name", id(record.zval))
        if isinstance(value, ZendString):
            text = php_text(zval_for(value), _WIDTH)
            yield [name, ": ", Earlier("text", id(record.zval)), f" -> {text}  (in place)"]
            return
        if record.shape != shape_of(value):
            yield ["the array in ", name, f": {record.shape} -> {shape_of(value)}"]
        if record.cells is None:
            return
        cells = dict.fromkeys(cells_in(value))
        kept = [z for z in record.cells if z in cells]
        if kept != list(cells)[: len(kept)] or (record.cells and cells and not kept):
            text = php_text(zval_for(value), _WIDTH)
            yield [name, ": ", Earlier("text", id(record.zval)), f" -> {text}  (in place)"]
        else:
            yield from self._cell_lines(value, record.cells, cells)

    def _cell_lines(
        self, value: Refcounted, states: dict[Zval, State], cells: dict[Zval, None]
    ) -> Iterator[Line]:
        for z, state in states.items():
            if z not in cells:
                yield [Earlier("name", id(z)), " is gone; it was ", Earlier("text", id(z))]
            elif state_of(z) != state:
                yield self._replaced(self._sharers(value) or Earlier("name", id(z)), z, state, z)
        if value in self._after.values:
            for z in (z for z in cells if z not in states):
                yield [f"{self._after.path(z, value)} = {zval_text(z, self._after)}  (added)"]

    def _sharers(self, value: Refcounted) -> str:
        """A write into a reference shows under all its names."""
        if not isinstance(value, Reference):
            return ""
        names = list(islice(self._after.paths_to(value), 5))
        names[4:] = ["..."] * (len(names) > 4)
        return f"the reference behind {', '.join(names)}" if names else ""

    def _untouched(self, operands: list[Zval]) -> list[str]:
        """The variables among the operands, and those that shared a value with one."""
        before, after = self._before, self._after
        states = {root.zval: before.states[key] for key, root in before.roots.items()}
        shared = [state[1] for z in operands if (state := states.get(z)) and state[0] >= IS_STRING]
        return [
            f"{root.name} = {zval_text(root.zval, after)}"
            for key, root in before.roots.items()
            if (root.zval in operands or _is_among(before.states[key][1], shared, before))
            and root.zval.type
            and root.label.startswith("$")
            and after.states.get(key) == before.states[key]
            and self._is_intact(root.zval)
        ][:_MOST_VALUES]

    def _is_intact(self, z: Zval) -> bool:
        values = self._before.values
        pending, seen = [z], set()
        while pending:
            value = pointee(pending.pop())
            if value in values and value not in seen:
                if value in self._changed or (cells := values[value].cells) is None:
                    return False
                seen.add(value)
                pending += cells
        return True

    # Counted values

    def _count_lines(self) -> Iterator[Line]:
        for value, record in self._before.values.items():
            if not value.refcount:
                yield [Earlier("value", id(value)), f": refcount {record.refcount} -> 0, freed"]
                continue
            facts = []
            if value.refcount != record.refcount and is_refcounted(zval_for(value)):
                facts.append(f"refcount {record.refcount} -> {value.refcount}")
            if is_buffered(value) and not record.is_buffered:
                facts.append("noted as a possible root of a garbage cycle")
            if facts:
                yield [f"{value_text(value)}: {', '.join(facts)}"]

    def _new_lines(self) -> Iterator[Line]:
        for value in self._after.values:
            if value not in self._before.values and value.address < self._before.heap_top:
                source = self._copies.get(value) if isinstance(value, ZendArray) else None
                origin = f"a new copy of {source.address:#x}" if source else "new"
                yield [f"{value_text(value)}: {origin}, refcount {value.refcount}"]


def _is_among(value: object, shared: list[object], census: Census) -> bool:
    return any(value is other for other in shared) and value in census.values


def _bounded(lines: Iterable[Line], most: int) -> list[Line]:
    first = list(islice(lines, most + 1))
    return first if len(first) <= most else [*first[:most], ["... and more"]]
