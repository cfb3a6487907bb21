"""An object's properties. No table is built to find them, and no handler or hook is called."""

from __future__ import annotations

from collections.abc import Iterator

from zdbg.php.links import Link, link_to
from zdbg.php.values import IS_DOUBLE, Object


def properties(obj: Object) -> Iterator[Link]:
    """In PHP's order. A declared one that is unset or uninitialised may be there, as IS_UNDEF."""
    obj = obj.instance or obj
    if (table := obj.properties) is None:
        yield from declared_properties(obj)
        return
    for key, z in table.buckets():
        if (declared := z.indirect) is None:
            if z.type:
                yield link_to("property", key, z, table)
        elif declared.type or uninitialised_type(obj, declared):
            yield link_to("property", key, declared, obj)


def declared_properties(obj: Object, counted_only: bool = False) -> Iterator[Link]:
    for declaration, z in zip(obj.ce.slot_properties, obj.properties_table, strict=False):
        if z.type > IS_DOUBLE or not counted_only:
            yield link_to("property", declaration.name if declaration else b"?", z, obj)


def uninitialised_type(obj: Object, z: object) -> str:
    """The type of the property that lies in this zval; empty if it has none."""
    obj = obj.instance or obj
    slots = zip(obj.ce.slot_properties, obj.properties_table, strict=False)
    return next((it.type_name for it, slot in slots if slot == z and it), "")
