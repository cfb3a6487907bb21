"""assert(), and the options that say what a failure does."""

from __future__ import annotations

from zdbg.vm.constants import E_ERROR, E_RECOVERABLE_ERROR, E_WARNING, IS_NULL, IS_OBJECT, IS_STRING
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import (
    php_error_docref,
    zend_get_executed_filename,
    zend_get_executed_lineno,
    zend_throw_exception,
)
from zdbg.vm.runtime.core.exceptions import zend_throw_exception_object
from zdbg.vm.runtime.core.instanceof import instance_of
from zdbg.vm.runtime.execution.callables import call_user_function
from zdbg.vm.runtime.operations.conversions import zend_is_true, zval_get_bytes, zval_get_string
from zdbg.vm.runtime.request.ini import ini_bool, ini_get, ini_set
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.stdlib.builtin import (
    IntConstant,
    Refusal,
    builtin,
)
from zdbg.vm.stdlib.core.evaluation import zend_eval_string
from zdbg.vm.upcalls import Bailout
from zdbg.vm.values.native import Native, assign, to_zval
from zdbg.vm.values.string import cstr
from zdbg.vm.values.zval import ZVAL_COPY, ZVAL_LONG, Zval, new_zval, zval_ptr_dtor

ASSERT_ACTIVE: IntConstant = 1
ASSERT_CALLBACK: IntConstant = 2
ASSERT_BAIL: IntConstant = 3
ASSERT_WARNING: IntConstant = 4
ASSERT_QUIET_EVAL: IntConstant = 5
ASSERT_EXCEPTION: IntConstant = 6

_SETTINGS = {
    ASSERT_ACTIVE: "assert.active",
    ASSERT_BAIL: "assert.bail",
    ASSERT_WARNING: "assert.warning",
    ASSERT_QUIET_EVAL: "assert.quiet_eval",
    ASSERT_EXCEPTION: "assert.exception",
}


class _FailureCallback:
    """assert_options() and the setting `assert.callback` both set it, and the later one wins."""

    def __init__(self) -> None:
        self.cell = new_zval(IS_NULL)
        keepers["assert callback"] = lambda: [self.cell]
        self.setting: bytes | None = None

    def get(self) -> Zval:
        if (setting := ini_get("assert.callback")) != self.setting:
            self.setting = setting
            assign(self.cell, setting or None)
        return self.cell


_callback = _FailureCallback()


@builtin
def zif_assert(assertion: Zval, description: Zval | None = None) -> bool:
    """The compiler passes the source of the call as the description, if there is none."""
    if not ini_bool("assert.active"):
        return True
    code = assertion.value.val if assertion.type == IS_STRING else None
    holds = zend_is_true(assertion) if code is None else _evaluate(code)
    if holds:
        return True
    if holds is None:
        detail = cstr(code or b"")
        detail = detail if description is None else f'{_text(description)}:"{detail}"'
        php_error_docref(E_RECOVERABLE_ERROR, f"Failure evaluating code: \n{detail}")
    else:
        _call_back(code, description)
        _complain(code, description)
    if ini_bool("assert.bail"):
        raise Bailout
    return False


def _evaluate(code: bytes) -> bool | None:
    """None if the code does not parse."""
    quiet, error_reporting = ini_bool("assert.quiet_eval"), EG.error_reporting
    if quiet:
        EG.error_reporting = 0
    result = zend_eval_string(b"return %b;" % code, "assert code")
    if result is None:
        return None
    if quiet:
        EG.error_reporting = error_reporting
    holds = zend_is_true(result)
    zval_ptr_dtor(result)
    return holds


def _call_back(code: bytes | None, description: Zval | None) -> None:
    callback = _callback.get()
    if callback.type == IS_NULL:
        return
    values: list[Native] = [
        zend_get_executed_filename().val,
        zend_get_executed_lineno(),
        code or b"",
    ]
    if description is not None:
        values.append(zval_get_string(description))
    arguments = [to_zval(value) for value in values]
    result = call_user_function(callback, arguments)
    for cell in *arguments, result or new_zval():
        zval_ptr_dtor(cell)


def _complain(code: bytes | None, description: Zval | None) -> None:
    if ini_bool("assert.exception"):
        if (
            description
            and description.type == IS_OBJECT
            and instance_of(description.value.ce, "Throwable")
        ):
            zend_throw_exception_object(to_zval(description))
        else:
            zend_throw_exception(
                "AssertionError", _text(description) if description else "", E_ERROR
            )
    elif ini_bool("assert.warning"):
        subject = "Assertion" if description is None else _text(description)
        if code is not None:
            subject += f'{"" if description is None else ":"} "{cstr(code)}"'
        php_error_docref(E_WARNING, f"{subject} failed")


def _text(description: Zval) -> str:
    return cstr(zval_get_bytes(description))


@builtin
def zif_assert_options(what: int, value: Zval | None = None, *, return_value: Zval) -> None:
    if what == ASSERT_CALLBACK:
        ZVAL_COPY(return_value, _callback.get())
        if value is not None:
            assign(_callback.cell, value)
    elif what in _SETTINGS:
        ZVAL_LONG(return_value, int(ini_bool(_SETTINGS[what])))
        if value is not None:
            ini_set(_SETTINGS[what], zval_get_bytes(value))
    else:
        raise Refusal(f"Unknown value {what}")
