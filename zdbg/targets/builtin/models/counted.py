"""What strings, arrays, objects, resources and references have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zdbg.errors import WriteRefused
from zdbg.targets.builtin.memory.blocks import UNKNOWN, Field, Model, Record, Source, opaque, stored
from zdbg.targets.builtin.memory.space import Views
from zdbg.vm import constants as c
from zdbg.vm.values.counted import Refcounted, colours
from zdbg.vm.values.resource import Resource
from zdbg.vm.values.unresolved import AstRef
from zdbg.vm.values.zval import Reference

_RESOURCE_TYPES = {"Unknown": -1, "stream-context": 1, "stream": 2, "persistent stream": 3}


class Counted(Record):
    """A value on the heap. Once it is freed or has moved, its old address says so."""

    def __init__(self, model: Model, value: Refcounted, noun: str, size: int = 0) -> None:
        super().__init__(model, value, size)
        self.address = value.address
        self.noun = noun

    def gone(self, offset: int) -> str | None:
        if self.thing.address != self.address:
            return (
                f"the {self.noun} that was there has grown, and is at {self.thing.address:#x} now"
            )
        return f"the {self.noun} that was there has been freed" if self.thing.is_freed else None


def put_refcount(value: Refcounted, bits: int) -> None:
    if not 0 < bits < 1 << 28:
        raise WriteRefused("a count must be above 0, which stands for freed, and below 2**28")
    value.refcount = bits


def header(
    type: int, flags: Callable[[Any], int] | int = 0, info: Field | None = None
) -> dict[str, Source]:
    """The members of `gc`."""
    return {
        "gc.refcount": stored("refcount", put_refcount),
        "gc.u.v.type": type,
        "gc.u.v.flags": flags,
        "gc.u.v.gc_info": info or Field(lambda value: colours.get(value, 0), stored=True),
    }


GC_INFO = Field(lambda value: max(value.gc_info, 0), stored=True)

REFERENCE = Model("zend_reference", header(c.IS_REFERENCE) | {"val": "val"})
AST_REF = Model("zend_ast_ref", header(c.IS_CONSTANT_AST) | {"ast": "ast"})
RESOURCE = Model(
    "zend_resource",
    header(c.IS_RESOURCE)
    | {
        "handle": "handle",
        "type": lambda resource: _RESOURCE_TYPES.get(resource.type_name, UNKNOWN),
        "ptr": lambda resource: resource.ptr and opaque("ptr", resource.address),
    },
)

VIEWS: Views = {
    Reference: lambda reference: Counted(REFERENCE, reference, "reference"),
    AstRef: lambda tree: Counted(AST_REF, tree, "constant expression"),
    Resource: lambda resource: Counted(RESOURCE, resource, "resource"),
}
