"""Functions that PHP has and zdbg lacks. A call of one still compiles as it does in PHP."""

from __future__ import annotations

from functools import cache
from typing import cast

from zdbg.vm.constants import (
    ZEND_ACC_HAS_TYPE_HINTS,
    ZEND_ACC_VARIADIC,
    ZEND_SEND_BY_REF,
    ZEND_SEND_BY_VAL,
    ZEND_SEND_PREFER_REF,
)
from zdbg.vm.globals import EG
from zdbg.vm.runtime.core.extensions import function_signature
from zdbg.vm.runtime.execution.calls import Callback
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.function import ArgInfo, InternalFunction
from zdbg.vm.structures.opline import Op
from zdbg.vm.values.string import ZendString, intern
from zdbg.vm.values.zval import ZVAL_COPY_VALUE, Zval

_SEND_MODES = dict(
    zip(b"-&?", (ZEND_SEND_BY_VAL, ZEND_SEND_BY_REF, ZEND_SEND_PREFER_REF), strict=True)
)

#: By INIT_FCALL: the absent function that it was compiled for.
absent_callees: dict[Op, AbsentFunction] = {}


class AbsentFunction(InternalFunction):
    """It is in no table, so a script finds it missing and may declare a function in its place."""

    __slots__ = ()


@cache
def absent_function(lcname: bytes) -> AbsentFunction | None:
    if (signature := function_signature(lcname)) is None:
        return None
    modes, has_hints = signature
    function = AbsentFunction(intern(lcname), _call_replacement)
    function.arg_info = [ArgInfo(None, _SEND_MODES[mode]) for mode in modes.rstrip(b".")]
    function.num_args = len(function.arg_info)
    if modes.endswith(b"..."):
        function.fn_flags |= ZEND_ACC_VARIADIC
        function.num_args -= 1
    if has_hints:
        function.fn_flags |= ZEND_ACC_HAS_TYPE_HINTS
    return function


def _call_replacement(execute_data: ExecuteData, return_value: Zval) -> None:
    """Code that was compiled to call a built-in cannot enter the script's function by itself."""
    replacement = EG.function_table[cast(ZendString, execute_data.common.function_name).val]
    if result := Callback(replacement).call(execute_data.arguments(), no_separation=False):
        ZVAL_COPY_VALUE(return_value, result)
