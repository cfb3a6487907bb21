"""zend_resource: a numbered handle on something outside the script, such as a stream."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import IS_RESOURCE
from zdbg.vm.values.counted import Refcounted
from zdbg.vm.values.heap import efree_size, zend_mm_alloc_small

#: EG(regular_list), by handle.
regular_list: dict[int, Resource] = {}


class Resource(Refcounted):
    """`ptr` has a `close` method. A closed resource has no `ptr`, and its type is "Unknown"."""

    __slots__ = ("handle", "ptr", "type_name")
    gc_type = IS_RESOURCE
    last_handle = 0

    def __init__(self, ptr: Any, type_name: str) -> None:
        self.refcount = 1
        self.address = zend_mm_alloc_small(24)
        self.handle = Resource.last_handle = Resource.last_handle + 1
        self.ptr = ptr
        self.type_name = type_name
        regular_list[self.handle] = self

    def close(self) -> None:
        ptr, self.ptr, self.type_name = self.ptr, None, "Unknown"
        if ptr is not None:
            ptr.close()

    def destroy(self) -> None:
        regular_list.pop(self.handle, None)
        efree_size(24)
        self.close()
