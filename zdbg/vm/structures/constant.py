"""zend_constant: what `define` and `const` make."""

from __future__ import annotations

from zdbg.vm.values.heap import heap
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval


class Constant:
    def __init__(self, name: ZendString, value: Zval, flags: int) -> None:
        self.address = heap.reserve(32)
        self.name = name
        self.value = value
        #: CONST_CS if the name's case matters, and CONST_PERSISTENT for a built-in.
        self.flags = flags
