"""What is inside a value. `children` is lazy, since an array may be huge."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.php.engine import Engine
from zdbg.php.links import Kind, Link, link_to
from zdbg.php.properties import properties
from zdbg.php.values import (
    IS_ARRAY,
    IS_DOUBLE,
    IS_OBJECT,
    IS_REFERENCE,
    Array,
    Object,
    Zval,
    pointee,
)
from zdbg.php.variables import table_variables, variables


def children(engine: Engine, z: Zval) -> Iterator[Link]:
    """The zvals one step inside a zval's value, scalars too."""
    if (value := pointee(z)) is None:
        if (target := z.indirect) is not None:
            yield link_to("indirect", "", target)
    elif z.type == IS_ARRAY:
        for key, element in value.buckets():
            if element.type:
                yield link_to("element", key, element, value)
    elif z.type == IS_REFERENCE:
        yield link_to("reference", "", value.val, value)
    elif z.type == IS_OBJECT:
        yield from properties(value)
        yield from _captured(engine, value)


def child_zvals(engine: Engine, z: Zval) -> Iterator[Zval]:
    """The zvals of `children`, without the cost of a link for each element."""
    if z.type == IS_ARRAY and pointee(z):
        return (element for _, element in z.value.buckets() if element.type)
    return (link.zval for link in children(engine, z))


def counted_elements(array: Array, kind: Kind, parent: Link) -> list[Link]:
    """Those of `children` that have a count. Behind IS_INDIRECT, a slot has it."""
    return [
        Link(kind, key, z, value, array, parent)
        for key, z in array.buckets()
        if z.type > IS_DOUBLE and hasattr(value := z.value, "gc_type")
    ]


def _captured(engine: Engine, obj: Object) -> Iterator[Link]:
    """What a closure has bound, and what a generator or a fiber keeps between two turns."""
    links = list(engine.internals(obj))
    yield from (link for link in links if link.kind in ("variable", "yielded"))
    for link in links:
        if link.kind == "function" and link.value.static_variables:
            yield from table_variables(link.value.static_variables)
        elif link.kind == "frame" and link.value.runs_php:
            yield from variables(engine, link.value)
