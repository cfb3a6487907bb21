"""Decides who gets an error: the script's own handler, or PHP's."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_COMPILE_ERROR,
    E_COMPILE_WARNING,
    E_CORE_ERROR,
    E_CORE_WARNING,
    E_ERROR,
    E_PARSE,
    E_WARNING,
    IS_FALSE,
    IS_UNDEF,
)
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.errors import zend_get_executed_filename, zend_get_executed_lineno
from zdbg.vm.runtime.core.frames import innermost_php_frame
from zdbg.vm.runtime.core.symbol_tables import zend_rebuild_symbol_table
from zdbg.vm.runtime.execution.callables import call_user_function
from zdbg.vm.runtime.reporting.error_display import FATAL_ERRORS, php_error_cb
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.native import to_zval
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.separation import zend_array_dup
from zdbg.vm.values.zval import ZVAL_COPY_VALUE, new_zval, zval_ptr_dtor

#: What no handler may see, because the engine may not be fit to run one.
_UNSAFE = E_ERROR | E_PARSE | E_CORE_ERROR | E_CORE_WARNING | E_COMPILE_ERROR | E_COMPILE_WARNING


def zend_error_impl(type: int, message: str) -> None:
    """Finds where an error happened, and hands it on."""
    if EG.exception is not None and type & FATAL_ERRORS:
        _report_pending_exception(EG.exception)
    filename, lineno = _place(type)
    if not type & FATAL_ERRORS:
        hooks.error(type, message)
    if EG.user_error_handler.type and type & EG.user_error_handler_error_reporting & ~_UNSAFE:
        _call_user_handler(type, filename, lineno, message)
    else:
        php_error_cb(type, filename, lineno, message)


def _report_pending_exception(exception: ZendObject) -> None:
    frame = innermost_php_frame()
    if frame is not None and frame.opline is EG.exception_op and EG.opline_before_exception:
        frame.opline = EG.opline_before_exception
    upcalls.exception_error(exception, E_WARNING)
    EG.exception = None


def _place(type: int) -> tuple[str, int]:
    if not type & (E_CORE_ERROR | E_CORE_WARNING):
        if CG.in_compilation:
            return f"{CG.compiled_filename}", CG.zend_lineno
        if innermost_php_frame() is not None:
            return f"{zend_get_executed_filename()}", zend_get_executed_lineno()
    return "Unknown", 0


def _call_user_handler(type: int, filename: str, lineno: int, message: str) -> None:
    """An error inside the handler goes to PHP's own, as does one that the handler declines."""
    frame = innermost_php_frame()
    variables = None if frame is None else zend_array_dup(zend_rebuild_symbol_table(frame))
    values = (type, message.encode("latin-1"), filename.encode("latin-1"), lineno, variables)
    arguments = [to_zval(value) for value in values]
    handler = new_zval(EG.user_error_handler.type, EG.user_error_handler.value)
    EG.user_error_handler.type = IS_UNDEF
    # The handler may include a file, while another is half compiled.
    compiling = CG.in_compilation, CG.active_class_entry
    CG.in_compilation, CG.active_class_entry = False, None
    result = call_user_function(handler, arguments)
    CG.in_compilation, CG.active_class_entry = compiling
    if EG.exception is None and (result is None or result.type == IS_FALSE):
        php_error_cb(type, filename, lineno, message)
    if result is not None:
        zval_ptr_dtor(result)
    for argument in reversed(arguments):
        zval_ptr_dtor(argument)
    if EG.user_error_handler.type:
        zval_ptr_dtor(handler)
    else:
        ZVAL_COPY_VALUE(EG.user_error_handler, handler)
