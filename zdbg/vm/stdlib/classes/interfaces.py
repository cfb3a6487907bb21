"""stdClass, and the interfaces that the engine itself acts on."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.vm.constants import (
    E_CORE_ERROR,
    E_ERROR,
    ZEND_ACC_CTOR,
    ZEND_ACC_INTERFACE,
    ZEND_INTERNAL_CLASS,
)
from zdbg.vm.runtime.core.errors import zend_error, zend_error_noreturn
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.objects.iterators import (
    zend_user_it_get_iterator,
    zend_user_it_get_new_iterator,
)
from zdbg.vm.stdlib.builtin import builtin_class, method
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.zval import Zval


@builtin_class("stdClass")
class StdClassMethods:
    pass


def _hook(on_implement: Callable[[ClassEntry, ClassEntry], bool]) -> Callable[[ClassEntry], None]:
    return lambda interface: setattr(interface, "interface_gets_implemented", on_implement)


def zend_implement_traversable(interface: ClassEntry, class_type: ClassEntry) -> bool:
    """Only a built-in class can be Traversable without being one of its two kinds."""
    if class_type.get_iterator or (class_type.parent and class_type.parent.get_iterator):
        return True
    if not instance_of(class_type, "Iterator") and not instance_of(class_type, "IteratorAggregate"):
        zend_error_noreturn(
            E_CORE_ERROR,
            f"Class {class_type.name} must implement interface Traversable "
            "as part of either Iterator or IteratorAggregate",
        )
    return True


def zend_implement_aggregate(interface: ClassEntry, class_type: ClassEntry) -> bool:
    """From now on `foreach` calls the class's `getIterator`."""
    if class_type.get_iterator is not None and class_type.type == ZEND_INTERNAL_CLASS:
        return True
    if class_type.get_iterator is not None and instance_of(class_type, "Iterator"):
        _refuse_both(class_type, interface, "Iterator")
    class_type.get_iterator = zend_user_it_get_new_iterator
    return True


def zend_implement_iterator(interface: ClassEntry, class_type: ClassEntry) -> bool:
    """From now on `foreach` calls the class's five methods."""
    if class_type.get_iterator is zend_user_it_get_new_iterator:
        _refuse_both(class_type, interface, "IteratorAggregate")
    if class_type.get_iterator not in (None, zend_user_it_get_iterator):
        return class_type.type == ZEND_INTERNAL_CLASS
    class_type.get_iterator = zend_user_it_get_iterator
    return True


def _refuse_both(ce: ClassEntry, interface: ClassEntry, other: str) -> None:
    message = f"Class {ce.name} cannot implement both {interface.name} and {other} at the same time"
    zend_error(E_ERROR, message)


def zend_implement_serializable(interface: ClassEntry, class_type: ClassEntry) -> bool:
    """A class cannot undo its parent's refusal to be serialized."""
    return class_type.parent is None or class_type.parent.serializable


@builtin_class("Traversable", flags=ZEND_ACC_INTERFACE, setup=_hook(zend_implement_traversable))
class TraversableMethods:
    pass


@builtin_class(
    "IteratorAggregate",
    implements=["Traversable"],
    flags=ZEND_ACC_INTERFACE,
    setup=_hook(zend_implement_aggregate),
)
class IteratorAggregateMethods:
    @method
    def getIterator() -> None: ...


@builtin_class(
    "Iterator",
    implements=["Traversable"],
    flags=ZEND_ACC_INTERFACE,
    setup=_hook(zend_implement_iterator),
)
class IteratorMethods:
    @method
    def current() -> None: ...

    @method
    def next() -> None: ...

    @method
    def key() -> None: ...

    @method
    def valid() -> None: ...

    @method
    def rewind() -> None: ...


@builtin_class("ArrayAccess", flags=ZEND_ACC_INTERFACE)
class ArrayAccessMethods:
    @method
    def offsetExists(offset: Zval) -> None: ...

    @method
    def offsetGet(offset: Zval) -> None: ...

    @method
    def offsetSet(offset: Zval, value: Zval) -> None: ...

    @method
    def offsetUnset(offset: Zval) -> None: ...


@builtin_class("Serializable", flags=ZEND_ACC_INTERFACE, setup=_hook(zend_implement_serializable))
class SerializableMethods:
    @method
    def serialize() -> None: ...

    @method(ZEND_ACC_CTOR)
    def unserialize(serialized: Zval) -> None: ...


@builtin_class("Countable", flags=ZEND_ACC_INTERFACE)
class CountableMethods:
    @method
    def count() -> None: ...
