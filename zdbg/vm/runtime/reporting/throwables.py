"""Making exception objects, and reporting one that nothing has caught."""

from __future__ import annotations

from zdbg.vm.constants import E_PARSE, E_WARNING, IS_OBJECT, IS_STRING
from zdbg.vm.globals import CG, EG
from zdbg.vm.macro import build
from zdbg.vm.runtime.core.errors import (
    zend_error,
    zend_get_executed_filename,
    zend_get_executed_lineno,
)
from zdbg.vm.runtime.core.exceptions import (
    FILE_SLOT,
    LINE_SLOT,
    MESSAGE_SLOT,
    STRING_SLOT,
    TRACE_SLOT,
    zend_throw_exception_internal,
)
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.execution.backtrace import zend_fetch_debug_backtrace
from zdbg.vm.runtime.execution.callables import callback_for_engine
from zdbg.vm.runtime.execution.calls import call_method
from zdbg.vm.runtime.execution.class_lookup import builtin_class_entry
from zdbg.vm.runtime.objects.creation import object_init_ex
from zdbg.vm.runtime.objects.named_properties import (
    zend_update_property,
    zend_update_property_long,
    zend_update_property_string,
)
from zdbg.vm.runtime.operations.conversions import zval_get_bytes, zval_get_long
from zdbg.vm.runtime.reporting.error_display import php_error_cb
from zdbg.vm.specialiser.hot import hot
from zdbg.vm.structures.class_entry import ClassEntry
from zdbg.vm.values.native import assign, to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.string import cstr, new_string, zend_string_copy, zend_string_init
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    ZVAL_ARR,
    ZVAL_LONG,
    ZVAL_STR,
    new_zval,
    zval_ptr_dtor,
)


@hot
def record_origin(exception: ZendObject, skip_last: bool) -> None:
    """An exception remembers where it was made, not where it is thrown."""
    if CG.compiled_filename is not None and exception.ce.name.val == b"ParseError":
        filename, lineno = zend_string_copy(CG.compiled_filename), CG.zend_lineno
    else:
        filename = zend_string_init(zend_get_executed_filename().val)
        lineno = zend_get_executed_lineno()
    calls = zend_fetch_debug_backtrace(skip_last)
    if build.exact:
        base = i_get_exception_base(exception)
        zend_update_property_string(base, exception, b"file", filename)
        zend_update_property_long(base, exception, b"line", lineno)
        zend_update_property(base, exception, b"trace", calls)
        return
    file, line, trace = exception.properties_table[FILE_SLOT : TRACE_SLOT + 1]
    zval_ptr_dtor(file)  # a subclass may have given these two a default
    zval_ptr_dtor(line)
    ZVAL_STR(file, filename)
    ZVAL_LONG(line, lineno)
    ZVAL_ARR(trace, calls)


def throw_builtin(class_name: str, message: str, code: int) -> None:
    ce, holder = builtin_class_entry(class_name), new_zval()
    assert instance_of(ce, "Throwable")
    object_init_ex(holder, ce)
    exception = holder.value
    zend_update_property_string(ce, exception, b"message", new_string(message.encode("latin-1")))
    if code:
        zend_update_property_long(ce, exception, b"code", code)
    zend_throw_exception_internal(exception)


def i_get_exception_base(exception: ZendObject) -> ClassEntry:
    """Exception or Error: the class that declares the private properties."""
    return builtin_class_entry("Exception" if instance_of(exception.ce, "Exception") else "Error")


def zend_try_exception_handler() -> None:
    """Hands an exception that has left the script to the handler of set_exception_handler()."""
    exception = EG.exception
    if exception is None or not EG.user_exception_handler.type:
        return
    EG.exception = None
    handler = to_zval(EG.user_exception_handler)
    callback = callback_for_engine(handler)
    result = None if callback is None else callback.call([new_zval(IS_OBJECT, exception)])
    zval_ptr_dtor(handler)
    if result is None:
        EG.exception = exception
    else:
        zval_ptr_dtor(result)
        OBJ_RELEASE(exception)


def zend_exception_error(ex: ZendObject, severity: int) -> None:
    """Reports an uncaught exception, and lets go of it."""
    EG.exception = None
    if ex.ce.name.val == b"ParseError":
        _report(ex, E_PARSE, _text(ex, MESSAGE_SLOT))
    else:
        _store_description(ex)
        _report(ex, severity, f"Uncaught {_text(ex, STRING_SLOT)}\n  thrown")
    OBJ_RELEASE(ex)


def _store_description(exception: ZendObject) -> None:
    description = call_method(exception, b"__tostring")
    name = exception.ce.name
    if inner := EG.exception:
        message = (
            f"Uncaught {inner.ce.name} in exception handling during call to {name}::__tostring()"
        )
        _report(inner, E_WARNING, message)
    elif description is None or description.type != IS_STRING:
        zend_error(E_WARNING, f"{name}::__toString() must return a string")
    else:
        assign(exception.properties_table[STRING_SLOT], description)
    if description is not None:
        zval_ptr_dtor(description)


def _text(exception: ZendObject, slot: int) -> str:
    return cstr(zval_get_bytes(exception.properties_table[slot]))


def _report(exception: ZendObject, type: int, message: str) -> None:
    line = zval_get_long(exception.properties_table[LINE_SLOT])
    php_error_cb(type, _text(exception, FILE_SLOT) or "Unknown", line, message)
