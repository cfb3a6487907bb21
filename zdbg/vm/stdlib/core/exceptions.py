"""Throwable, and the classes that implement it."""

from __future__ import annotations

from collections.abc import Sequence

from zdbg.vm.constants import (
    E_ERROR,
    IS_ARRAY,
    IS_LONG,
    IS_NULL,
    IS_OBJECT,
    IS_STRING,
    IS_UNDEF,
    ZEND_ACC_FINAL,
    ZEND_ACC_INTERFACE,
    ZEND_ACC_PRIVATE,
    ZEND_ACC_PROTECTED,
    ZEND_USER_CLASS,
)
from zdbg.vm.globals import EG
from zdbg.vm.macro import build, inline
from zdbg.vm.runtime.core.errors import (
    zend_error_noreturn,
    zend_throw_error,
    zend_throw_exception,
)
from zdbg.vm.runtime.core.exceptions import (
    CODE_SLOT,
    FILE_SLOT,
    LINE_SLOT,
    MESSAGE_SLOT,
    PREVIOUS_SLOT,
    STRING_SLOT,
    TRACE_SLOT,
    exception_chain,
)
from zdbg.vm.runtime.core.instanceof import instance_of, instanceof_function
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry
from zdbg.vm.runtime.execution.type_checks import uses_strict_types
from zdbg.vm.runtime.objects.creation import object_properties_init
from zdbg.vm.runtime.objects.handlers import std_object_handlers, zend_objects_new
from zdbg.vm.runtime.objects.named_properties import zend_read_property, zend_update_property
from zdbg.vm.runtime.operations.coercion import zend_verify_weak_scalar_type_hint
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_long
from zdbg.vm.runtime.reporting.throwables import i_get_exception_base, record_origin
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.stdlib.builtin import (
    builtin_class,
    method,
)
from zdbg.vm.stdlib.core import exception_kinds  # noqa: F401  (they load with their parents)
from zdbg.vm.stdlib.core.trace_text import trace_text
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.native import Native, assign
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import ZVAL_DEREF, Zval

_PROPERTIES: list[tuple[bytes, int, Native]] = [
    (b"message", ZEND_ACC_PROTECTED, b""),
    (b"string", ZEND_ACC_PRIVATE, b""),
    (b"code", ZEND_ACC_PROTECTED, 0),
    (b"file", ZEND_ACC_PROTECTED, None),
    (b"line", ZEND_ACC_PROTECTED, None),
    (b"trace", ZEND_ACC_PRIVATE, None),
    (b"previous", ZEND_ACC_PRIVATE, None),
]
_PROPERTY_TYPES = IS_STRING, IS_STRING, IS_LONG, IS_STRING, IS_LONG, IS_ARRAY, IS_OBJECT
_SEVERITY_SLOT = 7

_handlers = std_object_handlers.derive(clone_obj=None)


class ExceptionObject(ZendObject):
    #: __toString has been here. PHP 7.0.12 never clears this guard against cycles, so a second
    #: description leaves out the previous exceptions.
    described: bool
    __slots__ = tuple(__annotations__)


@hot
def zend_default_exception_new(class_type: ClassEntry) -> ZendObject:
    return zend_default_exception_new_ex(class_type, False)


def zend_error_exception_new(class_type: ClassEntry) -> ZendObject:
    """Its trace leaves out the error handler's own call."""
    return zend_default_exception_new_ex(class_type, True)


@inline
def zend_default_exception_new_ex(class_type: ClassEntry, skip_last: bool) -> ZendObject:
    """Makes an exception, with the file, the line and the calls in progress."""
    exception = zend_objects_new(class_type, ExceptionObject)
    exception.handlers, exception.described = _handlers, False
    object_properties_init(exception, class_type)
    record_origin(exception, skip_last)
    return exception


def _set_up_exception(ce: ClassEntry) -> None:
    ce.create_object = zend_default_exception_new
    builtin_class_entry("Exception")  # every throwable is tested against it


def _set_up_error_exception(ce: ClassEntry) -> None:
    ce.create_object = zend_error_exception_new


def _set_up_throwable(ce: ClassEntry) -> None:
    ce.interface_gets_implemented = zend_implement_throwable


def zend_implement_throwable(interface: ClassEntry, ce: ClassEntry) -> bool:
    if ce.type == ZEND_USER_CLASS and not (
        instance_of(ce, "Exception") or instance_of(ce, "Error")
    ):
        message = f"Class {ce.name} cannot implement interface {interface.name}"
        zend_error_noreturn(E_ERROR, f"{message}, extend Exception or Error instead")
    return True


@builtin_class("Throwable", flags=ZEND_ACC_INTERFACE, setup=_set_up_throwable)
class ThrowableMethods:
    @method
    def getMessage() -> None: ...
    @method
    def getCode() -> None: ...
    @method
    def getFile() -> None: ...
    @method
    def getLine() -> None: ...
    @method
    def getTrace() -> None: ...
    @method
    def getPrevious() -> None: ...
    @method
    def getTraceAsString() -> None: ...
    @method
    def __toString() -> None: ...


@builtin_class("Error", implements=["Throwable"], properties=_PROPERTIES, setup=_set_up_exception)
@builtin_class(
    "Exception", implements=["Throwable"], properties=_PROPERTIES, setup=_set_up_exception
)
class ExceptionMethods:
    @method(ZEND_ACC_PRIVATE | ZEND_ACC_FINAL)
    def __clone() -> None:
        zend_throw_exception("Exception", "Cannot clone object using __clone()")

    @method
    def __construct(this: ZendObject, *arguments: Zval) -> None:
        usage = "[string $message [, long $code [, Throwable $previous = NULL]]]"
        _initialise(this, arguments, (MESSAGE_SLOT, CODE_SLOT, PREVIOUS_SLOT), usage)

    @method
    def __wakeup(this: ZendObject, *_: Zval) -> None:
        """Unsets the properties to which unserialize() has given a wrong type."""
        base = i_get_exception_base(this)
        for cell, type in zip(this.properties_table, _PROPERTY_TYPES, strict=False):
            foreign = cell.type == IS_OBJECT and not instanceof_function(cell.value.ce, base)
            if cell.type > IS_NULL and (cell.type != type or foreign):
                assign(cell, None)
                cell.type = IS_UNDEF
                if this.properties is not None:
                    this.properties.has_empty_indirect = True

    @method(ZEND_ACC_FINAL)
    def getMessage(this: ZendObject) -> Native:
        return _property(this, MESSAGE_SLOT)

    @method(ZEND_ACC_FINAL)
    def getCode(this: ZendObject) -> Native:
        return _property(this, CODE_SLOT)

    @method(ZEND_ACC_FINAL)
    def getFile(this: ZendObject) -> Native:
        return _property(this, FILE_SLOT)

    @method(ZEND_ACC_FINAL)
    def getLine(this: ZendObject) -> Native:
        return _property(this, LINE_SLOT)

    @method(ZEND_ACC_FINAL)
    def getTrace(this: ZendObject) -> Native:
        return _property(this, TRACE_SLOT)

    @method(ZEND_ACC_FINAL)
    def getPrevious(this: ZendObject) -> Native:
        previous = this.properties_table[PREVIOUS_SLOT]
        return previous if previous.type else None

    @method(ZEND_ACC_FINAL)
    def getTraceAsString(this: ZendObject) -> bytes | bool:
        trace = this.properties_table[TRACE_SLOT]
        return trace.type == IS_ARRAY and trace_text(trace.value).encode("latin-1")

    @method
    def __toString(this: ZendObject) -> Native:
        descriptions = []
        for exception in exception_chain(this):
            assert isinstance(exception, ExceptionObject)
            if exception.described and exception is not this:
                break
            descriptions.append(_describe(exception))
            exception.described = True
            _property(exception, PREVIOUS_SLOT)  # only for the notice, if it is unset
        text = this.properties_table[STRING_SLOT]
        assign(text, "\n\nNext ".join(reversed(descriptions)).encode("latin-1"))
        return text


@builtin_class(
    "ErrorException",
    extends="Exception",
    properties=[(b"severity", ZEND_ACC_PROTECTED, E_ERROR)],
    setup=_set_up_error_exception,
)
class ErrorExceptionMethods:
    @method
    def __construct(this: ZendObject, *arguments: Zval) -> None:
        usage = (
            "[string $message [, long $code, [ long $severity, [ string $filename, "
            "[ long $lineno  [, Throwable $previous = NULL]]]]]]"
        )
        slots = MESSAGE_SLOT, CODE_SLOT, _SEVERITY_SLOT, FILE_SLOT, LINE_SLOT, PREVIOUS_SLOT
        if _initialise(this, arguments, slots, usage):
            if len(arguments) < 3:
                assign(ZVAL_DEREF(this.properties_table[_SEVERITY_SLOT]), E_ERROR)
            if len(arguments) == 4:  # the line belonged to another file
                assign(ZVAL_DEREF(this.properties_table[LINE_SLOT]), 0)
            for slot, argument in zip(slots, arguments, strict=False):
                if slot in (MESSAGE_SLOT, FILE_SLOT):  # these are copied, as C strings
                    text = argument.value.val.partition(b"\0")[0]
                    assign(ZVAL_DEREF(this.properties_table[slot]), text)

    @method(ZEND_ACC_FINAL)
    def getSeverity(this: ZendObject) -> Native:
        return _property(this, _SEVERITY_SLOT)


def _initialise(
    exception: ZendObject, arguments: Sequence[Zval], slots: Sequence[int], usage: str
) -> bool:
    """Stores each argument in a property. No code and no previous exception leave the defaults."""
    if len(arguments) > len(slots) or not all(map(_coerce, arguments, slots)):
        zend_throw_error(f"Wrong parameters for {exception.ce.name}({usage})")
        return False
    base = i_get_exception_base(exception) if build.exact else None
    for argument, slot in zip(arguments, slots, strict=False):
        if argument.type != IS_NULL and (slot != CODE_SLOT or argument.value):
            if base is None or slot == _SEVERITY_SLOT:
                assign(ZVAL_DEREF(exception.properties_table[slot]), argument)
            else:
                zend_update_property(base, exception, _PROPERTIES[slot][0], argument)
    return True


def _coerce(argument: Zval, slot: int) -> bool:
    if slot == PREVIOUS_SLOT:
        if argument.type == IS_OBJECT:
            return instance_of(argument.value.ce, "Throwable")
        return argument.type == IS_NULL
    type = IS_LONG if slot == _SEVERITY_SLOT else _PROPERTY_TYPES[slot]
    if argument.type == type:
        return True
    frame = EG.current_execute_data
    assert frame is not None
    is_strict = uses_strict_types(frame.prev_execute_data)
    return not is_strict and zend_verify_weak_scalar_type_hint(type, argument)


def _property(exception: ZendObject, slot: int) -> Zval:
    cell = exception.properties_table[slot]
    if not cell.type or build.exact:
        if slot == _SEVERITY_SLOT:
            cell = zend_read_property(builtin_class_entry("ErrorException"), exception, b"severity")
        else:
            cell = zend_read_property(
                i_get_exception_base(exception), exception, _PROPERTIES[slot][0]
            )
    return ZVAL_DEREF(cell)


def _describe(exception: ZendObject) -> str:
    message = cstr(zval_get_bytes(_property(exception, MESSAGE_SLOT)))
    file = cstr(zval_get_bytes(_property(exception, FILE_SLOT)))
    line = zval_get_long(_property(exception, LINE_SLOT))
    trace = exception.properties_table[TRACE_SLOT]
    calls = trace_text(trace.value) if trace.type == IS_ARRAY else "#0 {main}\n"
    if exception.ce.name.val == b"TypeError" and ", called in " in message:
        message += " and defined"
    heading = f"{exception.ce.name}: {message}" if message else f"{exception.ce.name}"
    return f"{heading} in {file}:{line}\nStack trace:\n{calls}"
