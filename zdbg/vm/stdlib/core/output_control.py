"""The ob_ functions."""

from __future__ import annotations

from zdbg.vm.constants import E_NOTICE, E_WARNING
from zdbg.vm.runtime.core.errors import php_error_docref
from zdbg.vm.runtime.execution.callables import resolve_callable
from zdbg.vm.runtime.reporting import output_buffers as buffers
from zdbg.vm.runtime.reporting.output_buffers import OutputHandler, output_handlers
from zdbg.vm.runtime.request.output import OG
from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Nullable,
    Refusal,
    builtin,
)
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.native import new_list, new_map
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import Zval

PHP_OUTPUT_HANDLER_START: IntConstant = buffers.OP_START
PHP_OUTPUT_HANDLER_WRITE: IntConstant = 0
PHP_OUTPUT_HANDLER_FLUSH: IntConstant = buffers.OP_FLUSH
PHP_OUTPUT_HANDLER_CLEAN: IntConstant = buffers.OP_CLEAN
PHP_OUTPUT_HANDLER_FINAL: IntConstant = buffers.OP_FINAL
PHP_OUTPUT_HANDLER_CONT: IntConstant = 0
PHP_OUTPUT_HANDLER_END: IntConstant = buffers.OP_FINAL
PHP_OUTPUT_HANDLER_CLEANABLE: IntConstant = buffers.CLEANABLE
PHP_OUTPUT_HANDLER_FLUSHABLE: IntConstant = buffers.FLUSHABLE
PHP_OUTPUT_HANDLER_REMOVABLE: IntConstant = buffers.REMOVABLE
PHP_OUTPUT_HANDLER_STDFLAGS: IntConstant = buffers.STDFLAGS
PHP_OUTPUT_HANDLER_STARTED: IntConstant = buffers.STARTED
PHP_OUTPUT_HANDLER_DISABLED: IntConstant = buffers.DISABLED


@builtin
def zif_ob_start(
    user_function: Nullable[Zval] = None, chunk_size: int = 0, flags: int = buffers.STDFLAGS
) -> bool:
    callback = None
    if user_function is not None:
        callback, error = resolve_callable(user_function)
        if error:
            php_error_docref(E_WARNING, error)
        if callback is None:
            raise Refusal("failed to create buffer", level=E_NOTICE)
    OutputHandler(callback, max(chunk_size, 0), flags)
    return True


def _active(action: str, lacking: str | None = None) -> OutputHandler:
    if OG.active is None:
        message = f"failed to {action} buffer. No buffer to {lacking or action}"
        raise Refusal(message, level=E_NOTICE)
    return OG.active


def _allows(handler: OutputHandler, flag: int, action: str) -> bool:
    if not handler.flags & flag:
        _complain(handler, action)
    return bool(handler.flags & flag)


def _complain(handler: OutputHandler, action: str) -> None:
    php_error_docref(
        E_NOTICE, f"failed to {action} buffer of {cstr(handler.name)} ({handler.level})"
    )


def _end(handler: OutputHandler, discard: bool) -> bool:
    if removable := _allows(handler, buffers.REMOVABLE, "discard" if discard else "send"):
        handler.end(discard)
    return removable


def _take(handler: OutputHandler, discard: bool) -> bytes:
    content = bytes(handler.buffer)
    if not _end(handler, discard):
        _complain(handler, "delete")
    return content


@builtin
def zif_ob_flush() -> bool:
    handler = _active("flush")
    if flushable := _allows(handler, buffers.FLUSHABLE, "flush"):
        handler.flush()
    return flushable


@builtin
def zif_ob_clean() -> bool:
    handler = _active("delete")
    if cleanable := _allows(handler, buffers.CLEANABLE, "delete"):
        handler.clean()
    return cleanable


@builtin
def zif_ob_end_flush() -> bool:
    return _end(_active("delete and flush", "delete or flush"), discard=False)


@builtin
def zif_ob_end_clean() -> bool:
    return _end(_active("delete"), discard=True)


@builtin
def zif_ob_get_flush() -> bytes:
    return _take(_active("delete and flush", "delete or flush"), discard=False)


@builtin
def zif_ob_get_clean() -> bytes | bool:
    return OG.active is not None and _take(OG.active, discard=True)


@builtin
def zif_ob_get_contents() -> bytes | bool:
    return OG.active is not None and bytes(OG.active.buffer)


@builtin
def zif_ob_get_length() -> int | bool:
    return OG.active is not None and len(OG.active.buffer)


@builtin
def zif_ob_get_level() -> int:
    return 0 if OG.active is None else OG.active.level + 1


@builtin
def zif_ob_list_handlers() -> ZendArray:
    return new_list(handler.name for handler in output_handlers())


@builtin
def zif_ob_get_status(full_status: bool = False) -> ZendArray:
    if full_status or OG.active is None:
        return new_list(map(_status, output_handlers()))
    return _status(OG.active)


def _status(handler: OutputHandler) -> ZendArray:
    return new_map(
        {
            b"name": handler.name,
            b"type": handler.flags & 0xF,
            b"flags": handler.flags,
            b"level": handler.level,
            b"chunk_size": handler.chunk_size,
            b"buffer_size": handler.capacity,
            b"buffer_used": len(handler.buffer),
        }
    )


@builtin
def zif_ob_implicit_flush(flag: int = 1) -> None:
    """On the command line, output that has left the buffers is written at once anyway."""


@builtin
def zif_flush() -> None:
    """On the command line, output that has left the buffers has been written already."""
