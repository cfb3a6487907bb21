"""zend_object, and the store that gives each object its handle."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from zdbg.vm.constants import IS_OBJ_DESTRUCTOR_CALLED, IS_OBJ_FREE_CALLED, IS_OBJECT
from zdbg.vm.macro import inline, macro
from zdbg.vm.values.counted import Collectable
from zdbg.vm.values.heap import efree, emalloc
from zdbg.vm.values.roots import gc_remove_from_buffer

if TYPE_CHECKING:
    from zdbg.vm.structures.class_entry import ClassEntry
    from zdbg.vm.structures.object_handlers import ObjectHandlers
    from zdbg.vm.values.array import ZendArray
    from zdbg.vm.values.zval import Zval

#: The handles that the store has room for at first.
STORE_SIZE = 1024


class ZendObject(Collectable):
    """A built-in class with state of its own subclasses this, as its C struct embeds it."""

    #: The IS_OBJ_ flags, and in the low bits how deep a recursive walk is inside the object.
    flags: int
    handle: int
    ce: ClassEntry
    handlers: ObjectHandlers
    #: Built on demand: dynamic properties, and an IS_INDIRECT cell for each declared one.
    properties: ZendArray | None
    #: The declared properties, by PropertyInfo.slot.
    properties_table: list[Zval]
    #: By property name, the magic methods that are running for it.
    guards: ZendArray | None
    __slots__ = tuple(__annotations__)
    gc_type = IS_OBJECT

    #: The size of the C struct without declared properties.
    struct_size = 40

    #: PHP 7.0 has no lazy objects.
    laziness, instance = "", None

    @property
    def is_being_freed(self) -> bool:
        return bool(self.flags & IS_OBJ_FREE_CALLED)


class ObjectsStore:
    def __init__(self) -> None:
        #: By handle. Handle 0 is never used.
        self.object_buckets: list[ZendObject | None] = [None]
        #: Handles given back; the last is taken first.
        self.free_handles: list[int] = []


objects_store = ObjectsStore()

Object = TypeVar("Object", bound=ZendObject)


def zend_object_std_init(obj: Object, ce: ClassEntry, handlers: ObjectHandlers) -> Object:
    """Gives a fresh object a count of one, an address and a handle, but no properties yet."""
    obj.refcount = 1
    obj.address = emalloc(obj.struct_size + 16 * len(ce.default_properties_table))
    obj.gc_info = obj.flags = 0
    obj.ce = ce
    obj.handlers = handlers
    obj.properties = obj.guards = None
    obj.properties_table = []
    zend_objects_store_put(obj)
    return obj


@inline
def zend_objects_store_put(obj: ZendObject) -> None:
    """Gives an object the handle that was given back last, or else a new one."""
    if objects_store.free_handles:
        obj.handle = objects_store.free_handles.pop()
        objects_store.object_buckets[obj.handle] = obj
    else:
        obj.handle = len(objects_store.object_buckets)
        objects_store.object_buckets.append(obj)
        if obj.handle >= STORE_SIZE and not obj.handle & obj.handle - 1:
            emalloc(8 * obj.handle)  # the store doubles, and never shrinks


def zend_objects_store_del(object: ZendObject) -> None:
    """Runs the destructor and then, unless that kept the object alive, frees it."""
    if objects_store.object_buckets[object.handle] is not object:
        return
    if not object.flags & IS_OBJ_DESTRUCTOR_CALLED:
        object.flags |= IS_OBJ_DESTRUCTOR_CALLED
        object.refcount += 1
        object.handlers.dtor_obj(object)
        object.refcount -= 1
        if object.refcount:
            return
    free_object(object)
    if object.gc_info:
        gc_remove_from_buffer(object)


@macro
def free_object(object: ZendObject) -> None:
    objects_store.object_buckets[object.handle] = None
    if not object.flags & IS_OBJ_FREE_CALLED:
        object.flags |= IS_OBJ_FREE_CALLED
        object.refcount += 1
        object.handlers.free_obj(object)
        object.refcount -= 1
    efree(object.address, object.struct_size + 16 * len(object.properties_table))
    objects_store.free_handles.append(object.handle)


ZendObject.destroy = zend_objects_store_del  # type: ignore[assignment]
