"""What an opline has changed: the difference between two states.

It is found in the copy of the engine that has run the opline, where the old text of a zval can no
longer be read. So a line names that zval by its hash, which is the same in the original, and
`worded` fills the text in there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from zdbg.php.explain.state import Content, State, content_of, shape_of, zvals_in
from zdbg.php.text import describe_value, php_text, temporary_text
from zdbg.php.values import (
    IS_ARRAY,
    IS_REFERENCE,
    IS_STRING,
    Counted,
    Pointer,
    Zval,
    plain,
    pointee,
)

_MOST_ZVALS, _MOST_VALUES, _WIDTH = 14, 12, 56


class Earlier(NamedTuple):
    """Stands for the "text" or the "name" that a zval had, or the text of a "value"."""

    aspect: str
    identity: int


Line = list[str | Earlier]


class Changes(NamedTuple):
    zvals: list[Line]
    values: list[Line]
    #: The names of the operands' variables that are as they were, with all that they hold.
    untouched: list[str]


def zval_text(z: Zval, state: State) -> str:
    if z.type_name == "IS_INDIRECT":
        target = (state.name_of(z.indirect) or "a zval") if z.indirect else "a string's offset"
        return f"IS_INDIRECT, a pointer to {target}"
    return temporary_text(z, _WIDTH)


def worded(lines: list[Line], before: State) -> list[str]:
    """To be called while the engine is as `before` has it."""
    wanted = {part.identity for line in lines for part in line if isinstance(part, Earlier)}
    cells = (z for record in before.values.values() for z in record.cells or ())
    named = [it.zval for it in before.roots.values()] + [it.zval for it in before.values.values()]
    known = chain(named, before.values, cells)
    things: dict[int, Any] = {hash(thing): thing for thing in known if hash(thing) in wanted}
    words: dict[str, Callable[[Any], str]] = {
        "text": lambda z: zval_text(z, before),
        "name": before.name_of,
        "value": describe_value,
    }
    return [
        "".join(it if isinstance(it, str) else words[it.aspect](things[it.identity]) for it in line)
        for line in lines
    ]


class Comparison:
    def __init__(
        self,
        before: State,
        after: State,
        copies: dict[Counted, Counted],
        is_new: Callable[[Counted], bool],
    ) -> None:
        """`copies` has the source of each array that zend_array_dup has made."""
        self._before, self._after, self._copies = before, after, copies
        self._is_new = is_new
        self._changed = {value: None for value in before.values if self._has_changed(value)}

    def changes(self, operands: list[Zval]) -> Changes:
        zvals = chain(self._root_lines(), *map(self._content_lines, islice(self._changed, 100)))
        values = chain(self._count_lines(), self._new_lines())
        return Changes(
            _bounded(zvals, _MOST_ZVALS), _bounded(values, _MOST_VALUES), self._untouched(operands)
        )

    def _has_changed(self, value: Counted) -> bool:
        record = self._before.values[value]
        if not value.refcount or record.shape != shape_of(value, record.cells is not None):
            return bool(value.refcount)
        if record.cells is None:
            return False
        now = [(z, content_of(z)) for z in zvals_in(self._before.engine, value)]
        return list(record.cells.items()) != now

    # Zvals

    def _root_lines(self) -> Iterator[Line]:
        before, after = self._before, self._after
        arrivals = {root.zval: root for key, root in after.roots.items() if key not in before.roots}
        for key, root in before.roots.items():
            content = before.contents[key]
            if key in after.roots:
                if after.contents[key] != content:
                    yield self._replaced(root.name, root.zval, content, after.roots[key].zval)
            elif root.zval in arrivals and content_of(root.zval) == content and content[0]:
                yield [f"{root.name} becomes {arrivals.pop(root.zval).name}: the same zval"]
            elif root.kind == "temporary":
                yield [f"{root.name} is used up"]
            elif content[0] and root.kind not in ("this", "static"):
                yield [f"{root.name} is gone; it was ", Earlier("text", hash(root.zval))]
        for z, root in arrivals.items():
            if (z.type or root.kind == "temporary") and root.kind != "static":
                yield [f"{root.name} = {zval_text(z, after)}"]

    def _replaced(self, name: str | Earlier, was: Zval, content: Content, z: Zval) -> Line:
        line: Line = [name, ": ", Earlier("text", hash(was)), f" -> {zval_text(z, self._after)}"]
        held = z if z.indirect else plain(z)
        is_copy = held.type == content[0] == IS_ARRAY and self._copies.get(held.value) == content[1]
        if is_copy and (old := self._before.values.get(content[1])) and old.refcount > 1:
            line.append("  (separated: the array was shared, so it is copied first)")
        return line

    def _content_lines(self, value: Counted) -> Iterator[Line]:
        record = self._before.values[value]
        name = self._after.path_to(value) or Earlier("name", hash(record.zval))
        if value.gc_type == IS_STRING:
            text = php_text(Pointer(value), _WIDTH)
            yield [name, ": ", Earlier("text", hash(record.zval)), f" -> {text}  (in place)"]
            return
        if record.shape != (shape := shape_of(value, with_bytes=False)):
            yield ["the array in ", name, f": {record.shape} -> {shape}"]
        if record.cells is None:
            return
        cells = dict.fromkeys(zvals_in(self._before.engine, value))
        kept = [z for z in record.cells if z in cells]
        if kept != list(cells)[: len(kept)] or (record.cells and cells and not kept):
            text = php_text(Pointer(value), _WIDTH)
            yield [name, ": ", Earlier("text", hash(record.zval)), f" -> {text}  (in place)"]
        else:
            yield from self._cell_lines(value, record.cells, cells)

    def _cell_lines(
        self, value: Counted, contents: dict[Zval, Content], cells: dict[Zval, None]
    ) -> Iterator[Line]:
        for z, content in contents.items():
            if z not in cells:
                yield [Earlier("name", hash(z)), " is gone; it was ", Earlier("text", hash(z))]
            elif content_of(z) != content:
                yield self._replaced(
                    self._sharers(value) or Earlier("name", hash(z)), z, content, z
                )
        if value in self._after.values:
            for z in (z for z in cells if z not in contents):
                yield [f"{self._after.path(z, value)} = {zval_text(z, self._after)}  (added)"]

    def _sharers(self, value: Counted) -> str:
        """A write into a reference shows under all its names."""
        if value.gc_type != IS_REFERENCE:
            return ""
        names = list(islice(self._after.paths_to(value), 5))
        names[4:] = ["..."] * (len(names) > 4)
        return f"the reference behind {', '.join(names)}" if names else ""

    def _untouched(self, operands: list[Zval]) -> list[str]:
        """The variables among the operands, and those that shared a value with one."""
        before, after = self._before, self._after
        contents = {root.zval: before.contents[key] for key, root in before.roots.items()}
        shared = [
            content[1] for z in operands if (content := contents.get(z)) and content[0] >= IS_STRING
        ]
        return [
            f"{root.name} = {zval_text(root.zval, after)}"
            for key, root in before.roots.items()
            if (root.zval in operands or _is_among(before.contents[key][1], shared, before))
            and root.zval.type
            and root.kind in ("variable", "this")
            and after.contents.get(key) == before.contents[key]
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
                yield [Earlier("value", hash(value)), f": refcount {record.refcount} -> 0, freed"]
                continue
            facts = []
            if value.refcount != record.refcount and value.is_counted:
                facts.append(f"refcount {record.refcount} -> {value.refcount}")
            if value.in_root_buffer and not record.in_root_buffer:
                facts.append("noted as a possible root of a garbage cycle")
            if facts:
                yield [f"{describe_value(value)}: {', '.join(facts)}"]

    def _new_lines(self) -> Iterator[Line]:
        for value in self._after.values:
            if value not in self._before.values and self._is_new(value):
                source = self._copies.get(value)
                origin = f"a new copy of {source.address:#x}" if source else "new"
                yield [f"{describe_value(value)}: {origin}, refcount {value.refcount}"]


def _is_among(value: object, shared: list[object], state: State) -> bool:
    return value in shared and value in state.values


def _bounded(lines: Iterable[Line], most: int) -> list[Line]:
    first = list(islice(lines, most + 1))
    return first if len(first) <= most else [*first[:most], ["... and more"]]
