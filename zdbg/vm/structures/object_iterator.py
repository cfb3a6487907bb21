"""zend_object_iterator: how `foreach` and built-ins walk a Traversable."""

from __future__ import annotations

from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import ZVAL_LONG, Zval, zval_ptr_dtor


class ObjectIterator(ZendObject):
    """An object itself, with a handle, as in Zend. Any method may leave an exception in EG."""

    #: The object that is walked, which the iterator holds.
    data: Zval
    #: The number of elements that have been passed.
    index: int
    __slots__ = tuple(__annotations__)

    def rewind(self) -> None:
        raise NotImplementedError

    def valid(self) -> bool:
        raise NotImplementedError

    def current(self) -> Zval | None:
        """A borrowed cell."""
        raise NotImplementedError

    def key(self, result: Zval) -> None:
        ZVAL_LONG(result, self.index)

    def move_forward(self) -> None:
        raise NotImplementedError

    def cells(self) -> list[Zval]:
        """What the iterator holds."""
        return [self.data]

    def dtor(self) -> None:
        for cell in self.cells():
            zval_ptr_dtor(cell)
