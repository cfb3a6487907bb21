"""Walking objects that implement Iterator or IteratorAggregate."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TypeVar

from zdbg.vm.constants import E_ERROR, IS_OBJECT, IS_UNDEF, ZEND_INTERNAL_CLASS
from zdbg.vm.globals import CG, EG
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_error, zend_throw_exception
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.execution.executor import MAX_NESTING
from zdbg.vm.runtime.objects.accessors import discard, take_truth
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.object import ZendObject, zend_object_std_init
from zdbg.vm.values.string import intern
from zdbg.vm.values.zval import (
    ZVAL_COPY,
    ZVAL_COPY_VALUE,
    ZVAL_DEREF,
    ZVAL_LONG,
    Zval,
    new_zval,
    zval_ptr_dtor,
    zval_ptr_dtor_nogc,
)

It = TypeVar("It", bound=ObjectIterator)


@cache
def _wrapper_class() -> ClassEntry:
    return ClassEntry(intern(b"__iterator_wrapper"), ZEND_INTERNAL_CLASS)


_iterator_handlers = std_object_handlers.derive(
    free_obj=lambda iterator: iterator.dtor(),
    dtor_obj=lambda iterator: None,
    clone_obj=None,
    get_gc=lambda iterator: iterator.cells(),
)


def zend_iterator_init(iter: ObjectIterator) -> None:
    zend_object_std_init(iter, _wrapper_class(), _iterator_handlers)


def new_iterator(iterator: It, data: Zval) -> It:
    """Gives an iterator its handle, and a count on the object that it walks."""
    zend_iterator_init(iterator)
    iterator.data = to_zval(data)
    iterator.index = 0
    return iterator


class UserIterator(ObjectIterator):
    """Calls the five methods of Iterator."""

    #: What `current` gave, kept until the iterator moves.
    value: Zval
    __slots__ = tuple(__annotations__)

    def rewind(self) -> None:
        self._invalidate_current()
        discard(call_method(self.data.value, b"rewind"))

    def valid(self) -> bool:
        return take_truth(call_method(self.data.value, b"valid"))

    def current(self) -> Zval | None:
        if self.value.type == IS_UNDEF:
            retval = call_method(self.data.value, b"current")
            if retval is None:
                return None
            ZVAL_COPY_VALUE(self.value, retval)
        return self.value

    def key(self, result: Zval) -> None:
        retval = call_method(self.data.value, b"key")
        if retval is None:
            ZVAL_LONG(result, 0)
        else:
            ZVAL_COPY(result, ZVAL_DEREF(retval))
            zval_ptr_dtor_nogc(retval)

    def move_forward(self) -> None:
        self._invalidate_current()
        discard(call_method(self.data.value, b"next"))

    def cells(self) -> list[Zval]:
        return [self.value, self.data]

    def _invalidate_current(self) -> None:
        old = new_zval(self.value.type, self.value.value)
        self.value.type = IS_UNDEF
        zval_ptr_dtor(old)


def zend_user_it_get_iterator(ce: ClassEntry, object: Zval, by_ref: bool) -> ObjectIterator | None:
    """The iterator for an object that implements Iterator."""
    if by_ref:
        zend_throw_error("An iterator cannot be used with foreach by reference")
        return None
    iterator = new_iterator(UserIterator(), object)
    iterator.value = new_zval()
    return iterator


def zend_user_it_get_new_iterator(
    ce: ClassEntry, object: Zval, by_ref: bool
) -> ObjectIterator | None:
    """The iterator for an IteratorAggregate: that of whatever its `getIterator` gives."""
    chain = [object]
    iterator = None
    while (inner := _call_get_iterator(chain[-1].value)) is not None:
        chain.append(inner)
        ce = inner.value.ce
        assert ce.get_iterator is not None
        if ce.get_iterator is not zend_user_it_get_new_iterator:
            iterator = ce.get_iterator(ce, inner, by_ref)
            break
        if len(chain) > MAX_NESTING:
            zend_error(E_ERROR, f"Maximum nesting level of {MAX_NESTING} aggregates reached")
    for inner in reversed(chain[1:]):
        zval_ptr_dtor(inner)
    return iterator


def _call_get_iterator(aggregate: ZendObject) -> Zval | None:
    """Another Traversable, which the caller owns. None if it threw."""
    inner = call_method(aggregate, b"getiterator")
    if inner is None:
        return None
    if inner.type == IS_OBJECT and inner.value.ce.get_iterator and inner.value is not aggregate:
        return inner
    zend_throw_exception(
        "Exception",
        f"Objects returned by {aggregate.ce.name}::getIterator() must be traversable "
        "or implement interface Iterator",
    )
    zval_ptr_dtor(inner)
    return None


def iterate(z: Zval) -> Iterator[ObjectIterator]:
    """Yields a Traversable's iterator at each element, until the end or an exception."""
    ce = z.value.ce
    iterator = ce.get_iterator(ce, z, False)
    if iterator is None:
        return
    try:
        iterator.rewind()
        while EG.exception is None and iterator.valid() and EG.exception is None:
            yield iterator
            if EG.exception is None:
                iterator.index += 1
                iterator.move_forward()
    except GeneratorExit:  # the caller left its loop early
        pass
    if not CG.unclean_shutdown:
        zval_ptr_dtor_nogc(new_zval(IS_OBJECT, iterator))
