"""What objects of the engine's own classes hold besides their properties."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from zdbg.php.links import Link, link_to, pointer_link
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Object
from zdbg.targets.native.values.containers import contents
from zdbg.targets.native.values.expressions import Expression
from zdbg.targets.native.values.frames import Frame, suspended_frames
from zdbg.targets.native.values.functions import OpArray, function_at
from zdbg.targets.native.values.memory import Record, per_stop
from zdbg.targets.native.values.roots import each, objects
from zdbg.targets.native.values.zvals import Counted, Zval


def internals(value: Counted) -> Iterator[Link]:
    if isinstance(value, Expression):
        for leaf in value.leaves():
            if isinstance(leaf, OpArray):
                yield pointer_link("function", "", leaf)
            else:
                yield link_to("literal", "operand", leaf)
    elif isinstance(value, Object):
        if value.ce.flagged("ce_flags", "ZEND_ACC_USE_GUARDS"):
            offset = len(value.properties_table) * value.memory.layout.zval_size
            guard = Zval(value.memory, value.place("properties_table") + offset)
            yield from each("state", "guard", [guard])
        if value.laziness:
            yield from _lazy(value)
        if not _is_plain(Record(value.memory, value.get("handlers"), "zend_object_handlers")):
            yield from _state(value)


def has_internals(obj: Object) -> bool:
    """False if no object with its class and handlers has any, unless it is lazy."""
    handlers = Record(obj.memory, obj.get("handlers"), "zend_object_handlers")
    return obj.ce.flagged("ce_flags", "ZEND_ACC_USE_GUARDS") or not _is_plain(handlers)


@per_stop
def _is_plain(handlers: Record) -> bool:
    """An object that is freed in the standard way has nothing more to let go of."""
    standard = Record(
        handlers.memory, handlers.memory.symbol("std_object_handlers"), handlers.struct
    )
    return handlers.get("free_obj") == standard.get("free_obj")


def _state(obj: Object) -> Iterable[Link]:
    if obj.ce.is_internal and (known := _BY_CLASS.get(obj.ce.name.val)):
        return known(obj)
    held = contents(obj)
    return [Link("hidden", "", None, None)] if held is None else held


def _closure(obj: Object) -> Iterator[Link]:
    closure = Record(obj.memory, obj.address, "zend_closure")
    if (this := closure.inner("this_ptr", Zval)).type:
        yield link_to("variable", b"this", this)
    function = function_at(obj.memory, closure.place("func"))
    if isinstance(function, OpArray):
        yield pointer_link("function", "", function)
    if function and (name := function.function_name):
        yield pointer_link("name", "name", name, certain=False)


def _generator(obj: Object) -> Iterator[Link]:
    generator = Record(obj.memory, obj.address, "zend_generator")
    yield link_to("state", "yield from", generator.inner("values", Zval))
    yield from objects("state", "yield from", obj.memory, _delegates(generator))
    if frame := generator.follow("execute_data", Frame):
        yield pointer_link("frame", "", frame)
    yield link_to("yielded", "key", generator.inner("key", Zval))
    yield link_to("yielded", "value", generator.inner("value", Zval))
    yield link_to("state", "return value", generator.inner("retval", Zval))


def _delegates(generator: Record) -> Iterable[int]:
    """In PHP 7 only the outermost generator holds the others, and it holds them all."""
    memory, leaf = generator.memory, generator.address
    if memory.layout.version >= (8, 0):
        return [generator.get("node.parent")]
    path: dict[int, None] = {}
    address = leaf if generator.get("node.children") else generator.get("node.ptr.root")
    while address and address != leaf and address not in path:
        path[address] = None
        node = Record(memory, address, generator.struct)
        if node.get("node.children") > 1:
            child = Array(memory, node.get("node.child.ht")).find(leaf)
            address = child.pointer if child else 0
        else:
            address = node.get("node.child.single.child")
    return path


def _fiber(obj: Object) -> Iterator[Link]:
    fiber = Record(obj.memory, obj.address, "zend_fiber")
    yield link_to("state", "function", fiber.inner("fci.function_name", Zval))
    yield link_to("state", "return value", fiber.inner("result", Zval))
    yield from (pointer_link("frame", "", frame) for frame in suspended_frames(obj))


def _weak_map(obj: Object) -> Iterator[Link]:
    """Its keys are the addresses of objects, which it does not keep alive."""
    shape = obj.memory.layout["zend_weakmap"]
    table = Array(obj.memory, obj.address - shape.offset("std") + shape.offset("ht"))
    return each("state", "value", (z for _, z in table.items()))


def _iterator(obj: Object) -> Iterator[Link]:
    """What `foreach` makes of an object. One for a class in PHP keeps the current value."""
    memory = obj.memory
    iterator = Record(memory, obj.address, "zend_object_iterator")
    subject = iterator.inner("data", Zval)
    yield link_to("state", "subject", subject)
    functions = Record(memory, iterator.get("funcs"), "zend_object_iterator_funcs")
    if functions.get("get_current_data") == memory.symbol("zend_user_it_get_current_data"):
        yield link_to(
            "state", "value", Record(memory, obj.address, "zend_user_iterator").inner("value", Zval)
        )
    elif not (isinstance(subject.value, Object) and subject.value.is_of("zend_ce_generator")):
        yield Link("hidden", "", None, None)


def _lazy(obj: Object) -> Iterator[Link]:
    memory = obj.memory
    if instance := obj.instance:
        yield pointer_link("state", "instance", instance)
    elif entry := obj.lazy_entry:
        callee = Record(memory, entry, "zend_fcall_info_cache")
        yield from objects("state", "initializer", memory, map(callee.get, ("object", "closure")))
        yield link_to(
            "state", "initializer", Zval(memory, entry + memory.layout[callee.struct].size)
        )


_BY_CLASS: dict[bytes, Callable[[Object], Iterable[Link]]] = {
    b"Closure": _closure,
    b"Generator": _generator,
    b"Fiber": _fiber,
    b"WeakMap": _weak_map,
    b"WeakReference": lambda _: (),
    b"__iterator_wrapper": _iterator,
}
