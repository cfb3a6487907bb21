"""What a generator holds: its frame, its current value, and whatever it is yielding from."""

from __future__ import annotations

from typing import Any

from zdbg.vm.constants import IS_ARRAY, IS_INDIRECT, IS_LONG, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.frame import ExecuteData, VmStack
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import OBJ_RELEASE, ZVAL_COPY, Zval, new_zval, zval_ptr_dtor


class Generator(ZendObject):
    #: None once the generator has finished.
    execute_data: ExecuteData | None
    stack: VmStack
    value: Zval
    key: Zval
    retval: Zval
    #: The array or iterator that `yield from` is going through.
    values: Zval
    #: Where the result of the waiting `yield` goes, if it is used.
    send_target: Zval | None
    largest_used_integer_key: int
    generator_flags: int
    #: The generator that this one is yielding from.
    parent: Generator | None
    #: If others are yielding from this one, one at the far end of such a chain.
    leaf: Generator | None
    #: Of a leaf: its parent, that one's parent and so on, as last seen. It holds them all.
    path: list[Generator]
    __slots__ = tuple(__annotations__)

    struct_size = 344


class DelegationFrame(ExecuteData):
    """Stands between the running generator and its caller, for those that are yielding from it."""

    __slots__ = ()

    def __init__(self, generator: Generator) -> None:
        self.func = self.call = self.return_value = self.symbol_table = self.called_scope = None
        self.prev_execute_data = EG.current_execute_data
        self.this = generator
        self.call_info = self.num_args = self.base = 0
        self.stack = generator.stack
        self.slots = []


def zend_generator_check_placeholder_frame(frame: ExecuteData) -> ExecuteData:
    """Links the frames that a DelegationFrame stands for, and gives the innermost."""
    if isinstance(frame, DelegationFrame):
        generator: Any = frame.this
        below = frame.prev_execute_data
        while generator.parent is not None and generator.execute_data is not None:
            frame = generator.execute_data
            frame.prev_execute_data = below
            generator, below = generator.parent, frame
    return frame


@macro
def stop_delegating(generator: Generator) -> None:
    if generator.values.type:
        drop_delegated_values(generator)
    if generator.parent is not None:
        _drop_parents(generator)


def _drop_parents(generator: Generator) -> None:
    """A leaf lets go of its path from the root on."""
    generator.parent = None
    for ancestor in generator.path:
        if ancestor.leaf is generator:
            ancestor.leaf = None
    while generator.path:
        OBJ_RELEASE(generator.path.pop())


def drop_delegated_values(generator: Generator) -> None:
    replace_value(generator.values, _NOTHING)


_NOTHING = new_zval()


@macro
def replace_value(cell: Zval, value: Zval) -> None:
    old = new_zval(cell.type, cell.value)
    ZVAL_COPY(cell, value)
    zval_ptr_dtor(old)


def take_delegated_value(generator: Generator) -> bool:
    """Makes the next of the `values` current, if there is one."""
    take = _take_element if generator.values.type == IS_ARRAY else _take_from_iterator
    if take(generator, generator.values.value):
        return True
    drop_delegated_values(generator)
    return False


@hot
def _take_element(generator: Generator, array: ZendArray) -> bool:
    for position in range(generator.values.u2, len(array.data)):
        cell = array.data[position]
        if (cell := cell.value if cell.type == IS_INDIRECT else cell).type:
            generator.values.u2 = position + 1
            key = array.key_at(position)
            replace_value(generator.value, cell)
            replace_value(
                generator.key, new_zval(IS_LONG if isinstance(key, int) else IS_STRING, key)
            )
            return True
    return False


def _take_from_iterator(generator: Generator, iterator: ObjectIterator) -> bool:
    iterator.index += 1
    if iterator.index > 1:
        iterator.move_forward()
    if EG.exception or not iterator.valid() or not (value := iterator.current()) or EG.exception:
        return False
    replace_value(generator.value, value)
    replace_value(generator.key, _NOTHING)
    iterator.key(generator.key)
    return EG.exception is None
