"""Throwing: an exception waits in EG.exception until a frame handles it."""

from __future__ import annotations

from zdbg.vm.constants import E_CORE_ERROR, E_ERROR, IS_NULL, IS_OBJECT
from zdbg.vm.globals import EG
from zdbg.vm.hooks import hooks
from zdbg.vm.runtime.core.errors import zend_error_noreturn, zend_throw_error
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import OBJ_RELEASE, ZVAL_DEREF, ZVAL_OBJ, Zval, zval_ptr_dtor

#: The slots of the properties that Exception and Error declare.
MESSAGE_SLOT = 0
STRING_SLOT = 1
CODE_SLOT = 2
FILE_SLOT = 3
LINE_SLOT = 4
TRACE_SLOT = 5
PREVIOUS_SLOT = 6


def zend_throw_exception_object(exception: Zval) -> None:
    """Throws the object of a `throw` statement, and takes over the caller's count."""
    if instance_of(exception.value.ce, "Throwable"):
        zend_throw_exception_internal(exception.value)
    else:
        zend_throw_error("Cannot throw objects that do not implement Throwable")
        zval_ptr_dtor(exception)


def zend_throw_exception_internal(exception: ZendObject | None) -> None:
    """Sends the running frame to HANDLE_EXCEPTION. None passes on what is being thrown already."""
    if exception is not None:
        previous = EG.exception
        EG.exception = exception
        if previous is not None:
            zend_exception_set_previous(exception, previous)
        hooks.thrown(exception)
        if previous is not None:
            return
    frame = EG.current_execute_data
    if frame is None:
        _throw_outside_script(exception)
    elif frame.runs_php and frame.opline is not EG.exception_op:
        EG.opline_before_exception = frame.opline
        frame.opline = EG.exception_op


def _throw_outside_script(exception: ZendObject | None) -> None:
    if exception is not None and exception.ce.name.val == b"ParseError":
        return  # the script itself does not parse, which its caller reports
    if EG.exception is not None:
        upcalls.exception_error(EG.exception, E_ERROR)
    zend_error_noreturn(E_CORE_ERROR, "Exception thrown without a stack frame")


def exception_chain(exception: ZendObject) -> list[ZendObject]:
    """An exception and all that came before it, each once."""
    chain = {exception: None}
    while (link := ZVAL_DEREF(exception.properties_table[PREVIOUS_SLOT])).type == IS_OBJECT:
        exception = link.value
        if exception in chain or not instance_of(exception.ce, "Throwable"):
            break
        chain[exception] = None
    return list(chain)


def zend_exception_set_previous(
    exception: ZendObject | None, add_previous: ZendObject | None
) -> None:
    """Hangs `add_previous` at the end of a chain, and takes over the caller's count of it."""
    if exception is None or add_previous is None:
        return
    chain = exception_chain(exception)
    end = ZVAL_DEREF(chain[-1].properties_table[PREVIOUS_SLOT])
    if end.type <= IS_NULL and set(chain).isdisjoint(exception_chain(add_previous)):
        ZVAL_OBJ(end, add_previous)
    elif add_previous not in chain:  # Zend keeps the count of one that is there already
        OBJ_RELEASE(add_previous)


def zend_exception_save() -> None:
    """Puts the pending exception aside, so that PHP code can run."""
    if EG.exception is not None:
        zend_exception_set_previous(EG.exception, EG.prev_exception)
        EG.prev_exception, EG.exception = EG.exception, None


def zend_exception_restore() -> None:
    """Brings back the exception that was put aside, behind any that was thrown meanwhile."""
    if EG.prev_exception is not None:
        if EG.exception is None:
            EG.exception = EG.prev_exception
        else:
            zend_exception_set_previous(EG.exception, EG.prev_exception)
        EG.prev_exception = None
