"""zend_object, the structs that embed it, and its handlers."""

from __future__ import annotations

from typing import Any

from zdbg.cview.datatypes.ctype import signed
from zdbg.targets.builtin.memory.blocks import (
    UNKNOWN,
    Block,
    Model,
    Record,
    opaque,
    row_of,
    writable,
)
from zdbg.targets.builtin.memory.space import Views
from zdbg.targets.builtin.models.counted import GC_INFO, Counted, header
from zdbg.targets.builtin.models.zvals import ZVAL_WITH_U2
from zdbg.targets.builtin.symbols.functions import code_address
from zdbg.vm import constants as c
from zdbg.vm.runtime.execution.closures import Closure
from zdbg.vm.runtime.execution.generator_state import Generator
from zdbg.vm.structures.object_handlers import ObjectHandlers
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.object import ZendObject, objects_store

HEADER_SIZE = 40


def _flags(obj: ZendObject) -> int:
    guarded = c.IS_OBJ_USE_GUARDS if obj.ce.ce_flags & c.ZEND_ACC_USE_GUARDS else 0
    return obj.flags | guarded | (c.IS_OBJ_HAS_GUARDS if obj.guards else 0)


OBJECT = Model(
    "zend_object",
    header(c.IS_OBJECT, _flags, GC_INFO)
    | {
        "handle": "handle",
        "ce": "ce",
        "handlers": "handlers",
        "properties": "properties",
        "properties_table": lambda obj: row_of("zval", obj.properties_table),
    },
    flexible="properties_table",
)


def _embedded_object(obj: ZendObject) -> Block:
    """The struct is zeroed first, and so is the one property that `std` has room for."""
    return Record(_EMBEDDED, obj)


_EMBEDDED = Model("zend_object", {**OBJECT.fields, "properties_table": 0})

CLOSURE = Model(
    "zend_closure",
    {
        "std": _embedded_object,
        "func": "func",
        "this_ptr": "this_ptr",
        "called_scope": "called_scope",
        "orig_internal_handler": None,
    },
)


def _children(generator: Generator) -> Any:
    """Zend's tree of the generators that yield from this one is known only if there are none."""
    objects = objects_store.object_buckets
    return UNKNOWN if any(getattr(other, "parent", None) is generator for other in objects) else 0


def _iterator(generator: Generator) -> Any:
    """Zend keeps the last that a `foreach` made, until that is destroyed."""
    made = (it for it in objects_store.object_buckets if isinstance(it, ObjectIterator))
    return UNKNOWN if any(it.data.value is generator for it in made) else None


GENERATOR = Model(
    "zend_generator",
    {
        "std": _embedded_object,
        "execute_data": "execute_data",
        "iterator": _iterator,
        "stack": lambda generator: opaque("stack", generator.address),
        "value": "value",
        "key": "key",
        "retval": "retval",
        "send_target": "send_target",
        "largest_used_integer_key": writable("largest_used_integer_key", signed),
        "values": lambda generator: Record(ZVAL_WITH_U2, generator.values),
        "node.parent": "parent",
        "node.children": _children,
        "flags": "generator_flags",
    },
)
ITERATOR = Model(
    "zend_object_iterator", {"std": _embedded_object, "data": "data", "index": "index"}
)


class ObjectBlock(Counted):
    def __init__(self, obj: ZendObject, model: Model = OBJECT) -> None:
        super().__init__(model, obj, "object", obj.struct_size + 16 * len(obj.properties_table))

    def gone(self, offset: int) -> str | None:
        """An object whose count has reached zero lives on until it has left the store."""
        in_store = objects_store.object_buckets[self.thing.handle] is self.thing
        return None if in_store else super().gone(offset)


HANDLERS = Model(
    "zend_object_handlers",
    {
        **{name: name for name in ObjectHandlers.__slots__},
        **dict.fromkeys(("get", "set", "call_method", "do_operation", "compare")),
        "offset": 0,
        "get_class_name": lambda _: code_address("zend_std_object_get_class_name"),
    },
)

VIEWS: Views = {
    ZendObject: ObjectBlock,
    Closure: lambda closure: ObjectBlock(closure, CLOSURE),
    Generator: lambda generator: ObjectBlock(generator, GENERATOR),
    ObjectIterator: lambda iterator: ObjectBlock(iterator, ITERATOR),
    ObjectHandlers: lambda handlers: Record(HANDLERS, handlers),
}
