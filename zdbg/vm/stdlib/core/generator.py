"""The class Generator, and the iterator through which `foreach` drives one."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_CORE_ERROR,
    IS_OBJECT,
    ZEND_ACC_FINAL,
    ZEND_ACC_RETURN_REFERENCE,
    ZEND_GENERATOR_AT_FIRST_YIELD,
    ZEND_GENERATOR_CURRENTLY_RUNNING,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error_noreturn, zend_throw_error, zend_throw_exception
from zdbg.vm.runtime.core.exceptions import zend_throw_exception_object
from zdbg.vm.runtime.execution.generator_state import (
    Generator,
    stop_delegating,
)
from zdbg.vm.runtime.execution.generators import (
    zend_generator_close,
    zend_generator_dtor_storage,
    zend_generator_ensure_initialized,
    zend_generator_get_current,
    zend_generator_resume,
    zend_generator_throw_exception,
)
from zdbg.vm.runtime.objects.handlers import std_object_handlers
from zdbg.vm.runtime.objects.iterators import new_iterator
from zdbg.vm.runtime.objects.lifetime import zend_object_std_dtor
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    builtin_class,
    method,
)
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.native import Native, to_zval
from zdbg.vm.values.object import ZendObject, zend_object_std_init
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_DEREF, Zval, new_zval, zval_ptr_dtor


def zend_generator_rewind(generator: Generator) -> None:
    zend_generator_ensure_initialized(generator)
    if not generator.generator_flags & ZEND_GENERATOR_AT_FIRST_YIELD:
        zend_throw_exception("Exception", "Cannot rewind a generator that was already run")


@macro
def _current(generator: Generator) -> Generator:
    """The generator that has the current key and value, once there are any."""
    if not generator.value.type:
        zend_generator_ensure_initialized(generator)
    return generator if generator.parent is None else zend_generator_get_current(generator)


@macro
def _shown(generator: Generator, cell: Zval) -> Zval | None:
    """A finished generator keeps its last key and value, but does not show them."""
    return ZVAL_DEREF(cell) if generator.execute_data is not None and cell.type else None


def zend_generator_iterator_rewind(iterator: ObjectIterator) -> None:
    zend_generator_rewind(iterator.data.value)


def zend_generator_iterator_move_forward(iterator: ObjectIterator) -> None:
    generator = iterator.data.value
    if not generator.value.type:
        zend_generator_ensure_initialized(generator)
    zend_generator_resume(generator)


class GeneratorIterator(ObjectIterator):
    __slots__ = ()

    rewind = zend_generator_iterator_rewind
    move_forward = zend_generator_iterator_move_forward

    def valid(self) -> bool:
        generator = self.data.value
        if not generator.value.type or generator.parent is not None:
            _current(generator)
        return generator.execute_data is not None

    def current(self) -> Zval:
        generator = self.data.value
        is_own = generator.value.type and generator.parent is None
        return generator.value if is_own else _current(generator).value

    def key(self, result: Zval) -> None:
        key = _current(self.data.value).key
        ZVAL_COPY(result, ZVAL_DEREF(key) if key.type else EG.uninitialized_zval)


def zend_generator_get_iterator(
    ce: ClassEntry, object: Zval, by_ref: bool
) -> ObjectIterator | None:
    """Starts a `foreach` over a generator."""
    frame = object.value.execute_data
    if frame is None:
        message = "Cannot traverse an already closed generator"
    elif by_ref and not frame.func.fn_flags & ZEND_ACC_RETURN_REFERENCE:
        message = (
            "You can only iterate a generator by-reference "
            "if it declared that it yields by-reference"
        )
    else:
        return new_iterator(GeneratorIterator(), object)
    zend_throw_exception("Exception", message)
    return None


@hot
def zend_generator_free_storage(generator: Generator) -> None:
    """Frees the frame, and the last key and value."""
    stop_delegating(generator)
    zend_generator_close(generator, False)
    for cell in generator.value, generator.key, generator.retval:
        zval_ptr_dtor(cell)
    zend_object_std_dtor(generator)


def _refuse_instantiation(_: ZendObject) -> None:
    zend_throw_error(
        'The "Generator" class is reserved for internal use and cannot be manually instantiated'
    )


_handlers = std_object_handlers.derive(
    free_obj=zend_generator_free_storage,
    dtor_obj=zend_generator_dtor_storage,
    clone_obj=None,
    get_constructor=_refuse_instantiation,
    # PHP 7.0's collector does not look into the frame, so a cycle through that is never freed.
    get_gc=lambda generator: (generator.value, generator.key, generator.retval),
)


@hot
def zend_generator_create(ce: ClassEntry) -> Generator:
    generator = zend_object_std_init(Generator(), ce, _handlers)
    generator.execute_data = generator.send_target = generator.parent = generator.leaf = None
    generator.value, generator.key = new_zval(), new_zval()
    generator.retval, generator.values = new_zval(), new_zval()
    generator.largest_used_integer_key = -1
    generator.generator_flags = 0
    generator.path = []
    return generator


def _set_up(ce: ClassEntry) -> None:
    ce.create_object = zend_generator_create
    ce.get_iterator = zend_generator_get_iterator
    ce.serializable = False


@builtin_class("Generator", implements=["Iterator"], flags=ZEND_ACC_FINAL, setup=_set_up)
class GeneratorMethods:
    @method
    def rewind(this: Generator) -> None:
        zend_generator_rewind(this)

    @method
    def valid(this: Generator) -> bool:
        _current(this)
        return this.execute_data is not None

    @method
    def current(this: Generator) -> Native:
        return _shown(this, _current(this).value)

    @method
    def key(this: Generator) -> Native:
        return _shown(this, _current(this).key)

    @method
    def next(this: Generator) -> None:
        zend_generator_ensure_initialized(this)
        zend_generator_resume(this)

    @method
    def send(this: Generator, value: Zval) -> Native:
        root = _current(this)
        if this.execute_data is None:
            return None
        if (
            root.send_target is not None
            and not root.generator_flags & ZEND_GENERATOR_CURRENTLY_RUNNING
        ):
            ZVAL_COPY(root.send_target, value)
        zend_generator_resume(this)
        return _shown(this, zend_generator_get_current(this).value)

    @method
    def throw(this: Generator, exception: Zval) -> Native:
        root = _current(this)
        if exception.type != IS_OBJECT:
            zend_error_noreturn(E_CORE_ERROR, "Need to supply an object when throwing an exception")
        if this.execute_data is None:
            zend_throw_exception_object(to_zval(exception))
            return None
        zend_generator_throw_exception(root, to_zval(exception))
        zend_generator_resume(this)
        return _shown(this, zend_generator_get_current(this).value)

    @method
    def getReturn(this: Generator) -> Native:
        zend_generator_ensure_initialized(this)
        if EG.exception is None and not this.retval.type:
            message = "Cannot get return value of a generator that hasn't returned"
            zend_throw_exception("Exception", message)
        return this.retval if EG.exception is None else None

    @method
    def __wakeup(this: Generator) -> None:
        zend_throw_exception("Exception", "Unserialization of 'Generator' is not allowed")
