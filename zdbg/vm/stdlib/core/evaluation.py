"""Running code that a built-in has been given as a string."""

from __future__ import annotations

from zdbg.vm.constants import IS_NULL
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.errors import zend_get_executed_filename, zend_get_executed_lineno
from zdbg.vm.runtime.execution.executor import zend_execute
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.string import zend_string_init, zend_string_release
from zdbg.vm.values.zval import Zval, new_zval


def zend_eval_string(code: bytes, kind: str) -> Zval | None:
    """What the code returns, which the caller owns. None if it does not parse."""
    place = f"{zend_get_executed_filename()}({zend_get_executed_lineno()}) : {kind}"
    source = zend_string_init(code)
    op_array = upcalls.compile_string(source, place.encode("latin-1"))
    zend_string_release(source)
    if op_array is None:
        return None
    result, scope = new_zval(IS_NULL), EG.scope
    zend_execute(op_array, result)
    EG.scope = scope
    return result
