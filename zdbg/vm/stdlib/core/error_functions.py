"""Raising and logging errors, and the script's own handlers for errors and exceptions."""

from __future__ import annotations

from zdbg.vm.constants import (
    E_ALL,
    E_USER_DEPRECATED,
    E_USER_ERROR,
    E_USER_NOTICE,
    E_USER_WARNING,
    E_WARNING,
    IS_NULL,
    IS_UNDEF,
)
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.errors import active_function_name, php_error_docref, zend_error
from zdbg.vm.runtime.execution.callables import callable_name, zend_is_callable
from zdbg.vm.runtime.operations.conversions import zval_get_bytes
from zdbg.vm.runtime.reporting.error_display import ErrorRecord, append_to_file, php_log_err
from zdbg.vm.runtime.request.ini import ini_set
from zdbg.vm.runtime.request.output import write_to_stderr
from zdbg.vm.stdlib.builtin import (
    Path,
    Refusal,
    alias,
    builtin,
)
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import Native, new_map
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_COPY_VALUE, Zval, new_zval, zval_ptr_dtor

_USER_LEVELS = E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, E_USER_DEPRECATED
_LOG_BY_MAIL, _LOG_BY_NETWORK, _LOG_TO_FILE, _LOG_TO_SAPI = 1, 2, 3, 4


@builtin
def zif_error_reporting(new_error_level: Zval | None = None) -> int:
    old_level = EG.error_reporting
    if new_error_level is not None:
        ini_set("error_reporting", zval_get_bytes(new_error_level))
    return old_level


@builtin
def zif_trigger_error(message: bytes, error_type: int = E_USER_NOTICE) -> bool:
    if error_type not in _USER_LEVELS:
        zend_error(E_WARNING, "Invalid error type specified")
        return False
    zend_error(error_type, cstr(message))
    return True


zif_user_error = alias(zif_trigger_error)


@builtin
def zif_set_error_handler(error_handler: Zval, error_types: int = E_ALL) -> Native:
    replaced = _replace_handler(EG.user_error_handler, error_handler)
    if replaced is not None:
        EG.user_error_handlers.append((replaced, EG.user_error_handler_error_reporting))
    EG.user_error_handler_error_reporting = error_types
    return replaced


@builtin
def zif_restore_error_handler() -> bool:
    _drop_handler(EG.user_error_handler)
    if EG.user_error_handlers:
        handler, EG.user_error_handler_error_reporting = EG.user_error_handlers.pop()
        ZVAL_COPY_VALUE(EG.user_error_handler, handler)
    return True


@builtin
def zif_set_exception_handler(exception_handler: Zval) -> Native:
    replaced = _replace_handler(EG.user_exception_handler, exception_handler)
    if replaced is not None:
        EG.user_exception_handlers.append(replaced)
    return replaced


@builtin
def zif_restore_exception_handler() -> bool:
    _drop_handler(EG.user_exception_handler)
    if EG.user_exception_handlers:
        ZVAL_COPY_VALUE(EG.user_exception_handler, EG.user_exception_handlers.pop())
    return True


def _replace_handler(current: Zval, handler: Zval) -> Zval | None:
    """Gives the old handler, if there was one, with its count. Null sets none."""
    if handler.type != IS_NULL and not zend_is_callable(handler):
        argument = f"the argument ({cstr(callable_name(handler))})"
        zend_error(
            E_WARNING, f"{active_function_name()}() expects {argument} to be a valid callback"
        )
        raise Refusal("", None)
    replaced = new_zval(current.type, current.value) if current.type else None
    ZVAL_COPY(current, new_zval() if handler.type == IS_NULL else handler)
    return replaced


def _drop_handler(current: Zval) -> None:
    handler = new_zval(current.type, current.value)
    current.type = IS_UNDEF
    zval_ptr_dtor(handler)


@builtin
def zif_error_get_last() -> ZendArray | None:
    if (error := ErrorRecord.last) is None:
        return None
    message, file = error.message.encode("latin-1"), error.filename.encode("latin-1")
    return new_map({b"type": error.type, b"message": message, b"file": file, b"line": error.lineno})


@builtin
def zif_error_clear_last() -> None:
    ErrorRecord.last = None


@builtin
def zif_error_log(
    message: bytes, message_type: int = 0, destination: Path = b"", extra_headers: bytes = b""
) -> bool:
    if message_type == _LOG_BY_MAIL:
        hooks.note("zdbg sends no mail")
        return False
    if message_type == _LOG_BY_NETWORK:
        raise Refusal("TCP/IP option not available!")
    if message_type == _LOG_TO_FILE:
        return _log_to_file(destination, message)
    if message_type == _LOG_TO_SAPI:
        write_to_stderr(message + b"\n")
    else:
        php_log_err(message)
    return True


def _log_to_file(path: bytes, message: bytes) -> bool:
    try:
        append_to_file(path, message)
    except OSError as error:
        php_error_docref(E_WARNING, f"failed to open stream: {error.strerror}", cstr(path))
        return False
    return True
